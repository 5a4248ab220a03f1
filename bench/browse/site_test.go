package browse

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"glovebox/bench/internal/rig"
)

const (
	formFields    = 10
	renderedPages = 20
	renderedRows  = 25
	tableRows     = 2000
	listProducts  = 50
)

type site struct {
	*httptest.Server
	submitted atomic.Pointer[string] // the last form, encoded
	articles  []rig.Article
}

func repeat(count int, format string, more ...func(int) any) string {
	var text strings.Builder
	for i := range count {
		values := []any{i}
		for _, value := range more {
			values = append(values, value(i))
		}
		fmt.Fprintf(&text, format, values...)
	}
	return text.String()
}

func price(i int) any { return fmt.Sprintf("$%d.%02d", 5+i*7%90, i*13%100) }

const renderer = `<ul id="rows"></ul><script>
fetch("/api" + location.search).then((response) => response.json()).then((rows) => {
  for (const row of rows) {
    const item = document.createElement("li");
    item.className = "row";
    item.innerHTML = "<b></b> <i></i>";
    item.firstChild.textContent = row.name;
    item.lastChild.textContent = row.price;
    document.getElementById("rows").append(item);
  }
});
</script>`

func serve(b *testing.B, articles []rig.Article) *site {
	s := &site{articles: articles}
	pages := map[string]string{
		"/list": `<nav><a href="/list">Home</a> <a href="/form">Contact</a></nav><main><h1>Lamps</h1><ul>` + repeat(listProducts,
			`<li><a href="/product/%[1]d">Lamp %[1]d</a> <span>%[2]s</span> <button>Add to cart</button></li>`, price) + `</ul></main>`,
		"/controls": `<button id="add" onclick="count.textContent++">Add</button> <output id="count">0</output> <label>Name <input id="name"></label>`,
		"/form": `<form method="post" action="/thanks">` +
			repeat(formFields, `<p><label>Field %[1]d <input id="f%[1]d" name="f%[1]d"></label></p>`) + `<button id="send">Send</button></form>`,
		"/thanks":   `<h1>Thank you</h1>`,
		"/rendered": renderer,
		"/table": `<table><tr><th>Order<th>Customer<th>Total<th>Link` +
			repeat(tableRows, `<tr><td>%[1]d<td>Customer %[1]d<td>%[2]s<td><a href="/order/%[1]d">Open</a>`, price) + `</table>`,
	}
	s.Server = rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.URL.Query().Get("n"))
		if r.URL.Path == "/news" {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Encoding", "gzip") // as news sites do, and Glovebox then checks that the page is whole
			_, _ = w.Write(articles[number].Gzipped)
			return
		}
		if r.URL.Path == "/api" {
			var rows []map[string]any
			for i := number * renderedRows; i < (number+1)*renderedRows; i++ {
				rows = append(rows, map[string]any{"name": fmt.Sprint("Item ", i), "price": price(i)})
			}
			_ = json.NewEncoder(w).Encode(rows)
			return
		}
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			s.submitted.Store(new(r.PostForm.Encode()))
		}
		body, ok := pages[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, `<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">`+body)
	}))
	return s
}
