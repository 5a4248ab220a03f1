package e2e

import (
	"fmt"
	"net/http"
	"testing"
)

func TestATracedScriptHasEveryRow(t *testing.T) {
	const tools = `["Saw","Plane","Rasp"]`
	cases := []struct {
		name, html, want string
		notes            []string
	}{
		{"a class for each row", `<table><tr><th>Tool<th>Stock<tr class=model-saw><td>Saw<td>1<tr class=model-plane><td>Plane<td>2<tr class=model-rasp><td>Rasp<td>3</table>`, tools, nil},
		{"states and ids", `<ul><li id=saw class="odd unread">Saw<li id=plane class="even done">Plane<li>Rasp</ul>`, tools, nil},
		{"blocks built alike", `<main><div class=intro><h3>Tools</h3></div><div class=saw><h3>Saw</h3><p>1</div><div class=plane><h3>Plane</h3><p>2</div><div class=rasp><h3>Rasp</h3><p>3</div></main>`, tools, nil},
		{"a class for each value", `<ul><li><b class=red>Saw</b><li><b class=blue>Plane</b><li><b class=grey>Rasp</b></ul>`, tools, nil},
		{"a record's parts", `<div class=card><ul><li class=name>Saw<li class=stock>1</ul></div><div class=card><ul><li class=name>Plane<li class=stock>2</ul></div>`, `["Saw","Plane"]`, nil},
		{"a row without the value", `<ul><li><i class=tool>Plane</i><i class=stock>2</i><li><i class=stock>3</i><li><i class=tool>Saw</i><i class=stock>1</i></ul>`, `["Plane",null,"Saw"]`, nil},
		{"headings", `<h3>Saw</h3><p>1<h3>Plane</h3><p>2<h3>Rasp</h3><p>3`, tools, nil},
		{"two bare parts", `<div><span>Tool</span><span>Plane</span></div>`, `["Plane"]`, []string{"one of 2 like elements"}},
		{"bare parts of records", `<ul><li><div>1</div><div>Saw</div><div>Oak</div><li><div>2</div><div>Plane</div><div>Ash</div></ul>`, `["Saw","Plane"]`, nil},
		{"bare rows in groups", `<div class=box><p>Saw<p>Plane<p>Rasp</div><div class=box><p>Awl<p>File</div>`, tools, []string{"showed 5 elements"}},
		{"rows in rows", `<div class=tool><b>Saw</b></div><div class=tool><div class=tool><b>Rasp</b></div><b>Plane</b></div>`, `["Saw","Plane"]`, []string{"showed 3 elements"}},
		{"a form's fields", `<p class="line tool"><output id=tool name=tool>Plane</output><p class="line maker"><output name=maker>Ash</output>`, `["Plane"]`, nil},
		{"a page's regions", `<div id=menu><b class=tool>Plane</b></div><div id=bar><p><b class=tool>Saw</b></div>`, `["Plane"]`, nil},
		{"groups", `<div class="cutting box"><ul><li>Saw<li>Plane</ul></div><div class="filing box"><ul><li>Rasp</ul></div>`, `["Saw","Plane"]`, []string{"showed 3 elements"}},
		{"a row that was not served", `<ul><li>Saw<li>Plane</ul><script>document.querySelector("ul").innerHTML += "<li>Rasp"</script>`, `["Saw","Plane"]`, []string{"showed 3 elements"}},
	}
	all := visits{
		"in XML": func(_ *testing.T, v *visitor) {
			v.route("/tools", 0, `<?xml version="1.0"?><tools><tool><name>Saw</name><stock>1</stock></tool><tool><name>Plane</name><stock>2</stock></tool></tools>`, "Content-Type", "application/xml")
			v.open(tracedHelpers + `fetch("/tools").then((r) => r.text()).then((xml) =>
				list([...new DOMParser().parseFromString(xml, "text/xml").querySelectorAll("name")].map((n) => ({name: n.textContent}))))</script>`)
			v.wantRun(v.scriptFor("text=Plane").Code, nil, `[{"value":"Saw","stock":"1"},{"value":"Plane","stock":"2"}]`)
		},
		"or says that each has its own request": func(_ *testing.T, v *visitor) {
			v.answer("/tool/", func(r *http.Request) string { return fmt.Sprintf(`{"name":%q}`, "The "+r.URL.Path[len("/tool/"):]) })
			v.open(tracedHelpers + `Promise.all(["saw", "plane"].map((name) => get("/tool/" + name))).then(list)</script>`)
			v.wantRun(v.scriptFor("text=The plane").Code, nil, `{"name":"The plane"}`, "showed 2 elements")
		},
	}
	for _, c := range cases {
		all[c.name] = func(_ *testing.T, v *visitor) {
			v.open(c.html)
			code := "return (await (async () => {" + v.scriptFor("text=Plane").Code + "})()).map((row) => row.value)"
			v.wantRun(code, nil, c.want, c.notes...)
		}
	}
	visit(t, "", all)
}
