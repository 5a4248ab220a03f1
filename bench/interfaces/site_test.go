package interfaces

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"glovebox/bench/internal/rig"
)

// each repeats a text for 0 to n-1, with that number in place of #.
func each(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", strconv.Itoa(i)))
	}
	return all.String()
}

// The form has as many fields at either size, since each keystroke costs Chrome more on a larger page.
const formFields = 100

const product = `<li class="product"><a href="/item/#"><h2>Lamp #</h2></a><p>Of brass and glass.</p><span class="price">$#.50</span><button>Add</button></li>`

func list(n int) string { return "<main><h1>Shop</h1><ul>" + each(n, product) + "</ul></main>" }

// pages are served at /NAME/N. Each holds, or leads to, the names "Lamp 0" to "Lamp N-1".
var pages = map[string]func(n int) string{
	"list":  list,
	"item":  func(n int) string { return fmt.Sprintf("<h1>Lamp %d</h1>", n) },
	"links": func(n int) string { return each(n, `<a href="/item/#">More</a> `) },
	"table": func(n int) string {
		return "<table><tr><th>Name<th>Price" + each(n, "<tr><td>Lamp #<td>$#.50") + "</table>"
	},
	"controls": func(n int) string {
		return `<button id="all" onclick="out.textContent = document.querySelector('ul').textContent">All</button> <input id="field">` +
			list(n) + `<output id="out" hidden></output>`
	},
	"form":   func(int) string { return each(formFields, `<p><label>Field # <input id="f#"></label></p>`) },
	"upload": func(int) string { return `<input id="field" type="file">` },
	"stored": func(n int) string {
		return "<script>" + each(n, `document.cookie = "Lamp-#=1; path=/"; localStorage["Lamp #"] = 1;`) + "</script>"
	},
	"choices":  func(n int) string { return `<select id="field">` + each(n, `<option>Lamp #</option>`) + `</select>` },
	"frames":   func(n int) string { return each(n, `<iframe src="/item/#"></iframe>`) },
	"logs":     func(n int) string { return "<script>" + each(n, `console.log("Lamp #");`) + "</script>" },
	"requests": func(n int) string { return each(n, `<script src="/script/0?Lamp-#"></script>`) },
	"script":   func(int) string { return "" },
	"download": func(n int) string { return fmt.Sprintf(`<a href="/list/%d" download="lamps.html">Get</a>`, n) },
	"file":     func(n int) string { return fmt.Sprint("Lamp ", n) },
	"board": func(n int) string {
		return `<div id="goal" style="height: 200px" ondragover="return false" ondrop="this.append(event.dataTransfer.getData('text'))"></div>` +
			each(n, `<div id="card#" draggable="true" ondragstart="event.dataTransfer.setData('text', this.textContent)">Lamp # </div>`)
	},
	"prompts": func(n int) string {
		return fmt.Sprintf(`<button onclick="out.value = Array.from({length: %d}, () => prompt())">Ask</button> <output id="out"></output>`, n)
	},
	"tools": func(n int) string {
		return "<script>" + each(n, `document.modelContext.registerTool({name: "lamp#", description: "Lamp #", execute: () => "Lamp #"});`) + "</script>"
	},
	"pictures": func(n int) string { return each(n, `<img src="/picture/#">`) },
	"picture":  func(int) string { return `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>` },
	"api": func(n int) string {
		return "[" + strings.TrimSuffix(each(n, `{"name":"Lamp #","price":#.5},`), ",") + "]"
	},
	"csv":  sheetAs("csv"),
	"xlsx": sheetAs("xlsx"),
	"docx": docx,
	"endless": func(n int) string {
		return fmt.Sprintf(`<ul id="out"></ul><script>const more = () => { for (let i = 0; i < 20 && out.children.length < %d; i++)
			out.insertAdjacentHTML("beforeend", "<li style='height: 60px'>Lamp " + out.children.length) };
			more(); onscroll = more</script>`, n)
	},
	"menu": func(n int) string {
		return `<div><button id="field" role="combobox" aria-controls="list" aria-expanded="false" onclick="list.hidden = false; this.ariaExpanded = true">None</button></div>
			<ul id="list" role="listbox" hidden style="height: 200px; overflow: auto"
			onclick="field.textContent = event.target.textContent; this.hidden = true; field.ariaExpanded = false">` + each(n, `<li role="option">Lamp #`) + `</ul>`
	},
	"rendered": func(n int) string {
		return fmt.Sprintf(`<ul id="out"></ul><script>fetch("/api/%d").then((response) => response.json()).then((rows) => {
			out.innerHTML = rows.map((row) => "<li><b>" + row.name + "</b> <i>" + row.price + "</i>").join("") })</script>`, n)
	},
}

var contentTypes = map[string]string{
	"api": "application/json", "script": "text/javascript", "picture": "image/svg+xml", "csv": "text/csv",
	"file": "application/octet-stream", "xlsx": "application/octet-stream", "docx": "application/octet-stream",
}

func serve(b *testing.B) string {
	var made sync.Map // so that no figure includes making a page
	site := rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, size, _ := strings.Cut(r.URL.Path[1:], "/")
		n, err := strconv.Atoi(size)
		if err != nil || pages[name] == nil {
			http.NotFound(w, r)
			return
		}
		body, ok := made.Load(r.URL.Path)
		if !ok {
			body = pages[name](n)
			made.Store(r.URL.Path, body)
		}
		if kind := contentTypes[name]; kind != "" {
			w.Header().Set("Content-Type", kind)
		} else {
			_, _ = io.WriteString(w, `<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">`)
		}
		_, _ = io.WriteString(w, body.(string))
	}))
	return site.URL
}
