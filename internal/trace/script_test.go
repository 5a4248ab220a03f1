package trace

import (
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/document"
)

func TestOnlyAPagerIsFollowed(t *testing.T) {
	for _, c := range []struct{ address, html, first string }{
		{"/issues?state=open&page=3", `<a href="?page=2&state=open&labels=">2</a>`, "/issues?state=open"},
		{"/books/", `<a href="?p=1">2</a>`, "/books/"},
		{"/books/", `<a href="?seite=2">2</a>`, "/books/"},
		{"/edit.php", `<a href="?paged=2">›</a>`, "/edit.php"},
		{"/blog/page/2/", `<link rel=next href="/blog/page/3/">`, "/blog/"},
		{"/log", `<a rel=next href="?before=c41">Older</a>`, ""},
		{"/books/?by=title", `<form><input type=hidden name=page value=2><button>Weiter</button></form>`, "/books/?by=title"},
		{"/books/", `<form><select name=page><option value=1>1<option value=2>2</select></form>`, "/books/"},
		{"/books/", `<form><input type=hidden name=page value=1><select name=guests><option value=1>1<option value=2>2</select></form>`, "none"},
		{"/books/", `<form method=post><button name=page value=2>2</button></form>`, "none"},
		{"/?p=104", `<a rel=next href="/?p=105">Storing a saw</a>`, "none"},
		{"/manual/joints.html", `<a rel=next href="glue.html">Next</a>`, "none"},
		{"/books/", `<a href="?year=2024">2024</a><a href="/loans/?page=2">2</a><a href="//other.test/books/?page=2">2</a>`, "none"},
	} {
		address := "http://shop.test" + c.address
		got := "none"
		if p := pagingInHTML(must.Get(document.Parse(c.html, address)), address); p != nil {
			got = strings.TrimPrefix(p.FirstPage, "http://shop.test")
		}
		if got != c.first {
			t.Errorf("%s with %s: got the first page %q, want %q", c.address, c.html, got, c.first)
		}
	}
}

func TestAScriptSaysWhatItMayLack(t *testing.T) {
	const lamps = `[{"name":"Desk lamp"},{"name":"Floor lamp"}]`
	for _, c := range []struct{ query, body, note string }{
		{"time=1749556790", lamps, "could not be repeated"},
		{"since=2020-01-01&order=4471", lamps, ""},
		{"build=90417", lamps, "an earlier response has it too"},
		{"limit=2", lamps, noteMore},
		{"limit=20", lamps, ""},
		{"anzahl=3", `[{"name":"Desk lamp"},{},{}]`, noteMore},
		{"seite=1", `[{"name":"Desk lamp"}` + strings.Repeat(",{}", 19) + `]`, noteMore},
		{"shop=1", lamps, ""},
		{"offset=120", lamps, "by its name alone"},
		{"offset=120&limit=20", lamps, ""},
		{"", `{"total":3,"items":` + lamps + `}`, noteMore},
		{"mark=b", `{"previous":"/api?mark=a","next":null,"items":` + lamps + `}`, noteEarlier},
		{"", `[{"items":` + lamps + `},{"items":[]}]`, noteGroup},
		{"page=1&api_key=hu5h7", lamps, noteOnePage},
	} {
		element := &Element{Text: "Desk lamp"}
		capture := Capture{Now: testNow, Exchanges: []*Exchange{
			{Method: "GET", URL: "http://shop.test/builds", Body: `{"latest":90417}`}, {Method: "GET", URL: "http://shop.test/api?" + c.query, Body: c.body},
		}}
		script := must.Get(WriteScript(t.Context(), element, capture, resemble(element, capture, Options{Limit: 1, Received: true})[0]))
		notes := strings.Join(script.Notes, "\n")
		if len(script.Notes) != min(1, len(c.note)) || !strings.Contains(notes, c.note) || !strings.Contains(script.Code, notes) {
			t.Errorf("%s, %s: got the notes %q, want %q, also in\n%s", c.query, c.body, notes, c.note, script.Code)
		}
	}
}

func TestAPositionIsFoundUnderAnyName(t *testing.T) {
	for _, c := range []struct {
		first, second string
		shown         int
		want          string
	}{
		{"ab=0", "ab=3", 3, "query.ab += found.length"},
		{"q=a", "q=a&seite=2", 5, "query.seite++"},
		{"blatt=0&n=3", "blatt=1&n=3", 3, "query.blatt = 0"},
		{"shop=1", "shop=2", 3, "return found"},
		{"q=a&seite=1", "q=b&seite=2", 5, "return found"},
	} {
		element := &Element{Text: "Desk lamp", List: &List{Count: c.shown}}
		capture := Capture{Exchanges: []*Exchange{
			{Method: "GET", URL: "http://shop.test/api?" + c.first, Body: `[{"name":"Desk lamp"},{"name":"Rug"},{"name":"Stool"}]`},
			{Method: "GET", URL: "http://shop.test/api?" + c.second, Body: `[{"name":"Shelf"},{"name":"Bench"}]`},
		}}
		script := must.Get(WriteScript(t.Context(), element, capture, resemble(element, capture, Options{Limit: 1, Received: true})[0]))
		if !strings.Contains(script.Code, c.want) {
			t.Errorf("%s, then %s: want %s in\n%s", c.first, c.second, c.want, script.Code)
		}
	}
}

func TestAScriptForHTMLSaysWhatItMayLack(t *testing.T) {
	const lamps = `<ul><li>Desk lamp<li>Floor lamp</ul>`
	for _, c := range []struct{ rows, html, note string }{
		{"ul > li", lamps + `<form method=post><input type=submit value=">" title=Next></form>`, noteMore},
		{"ul > li", lamps + `<form method=post><button name=seite value=2>2</button></form>`, noteMore},
		{"ul > li", lamps + `<button>Load more…</button>`, noteMore},
		{"ul > li", lamps + `<button disabled>Next</button><a href="/soon">Next year's lamps</a>`, ""},
	} {
		element := &Element{Text: "Desk lamp", Selector: "li", List: &List{Rows: c.rows, Row: "li"}}
		capture := Capture{Exchanges: []*Exchange{{Method: "GET", URL: "http://shop.test/", Own: true, Body: c.html}}}
		script := must.Get(WriteScript(t.Context(), element, capture, resemble(element, capture, Options{Limit: 1, Received: true})[0]))
		if got := strings.Join(script.Notes, "\n"); got != c.note {
			t.Errorf("%s: got the notes %q, want %q", c.html, got, c.note)
		}
	}
}

func TestAFieldIsReadWhereItWasServed(t *testing.T) {
	page := must.Get(document.Parse(`<ul><li><b>Saw</b><i class=price>12</i><input value=3></ul>`, "http://shop.test/"))
	s := &subject{Element: &Element{List: &List{Rows: "ul > li", Field: "b", Fields: []struct{ Name, Selector string }{
		{"name", "b > span"}, {"price", "i.price > span"}, {"badge", "em"}, {"stock", "input@value"},
	}}}}
	if got, want := s.extractFields(page, s.List), `{ value: "b", "price": "i.price", "stock": "input@value" }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAnchorHoldsNoPartOfACredential(t *testing.T) {
	e := &Exchange{Own: true, Body: `<script>a = {"nonce":"zzzzz9"}; b = {"password":"hushhush","nonce":"yyyyy8"}; c = {"user":"hush","nonce":"xxxxx7"}</script>`}
	givens := givensIn(partsOf(e)[0], func(value string) bool { return value == "yyyyy8" })
	if len(givens) != 1 || givens[0].code != "" {
		t.Errorf("got %+v, want one value that has no place", givens[0])
	}
}

func TestAListIsTheInnermostThatHasThePagesRows(t *testing.T) {
	element := &Element{Text: "35 / 120", List: &List{Peers: []string{"12 / 400", "0 / 120"}}}
	capture := Capture{Exchanges: []*Exchange{{Body: `{"result":{"lots":[{"size":400},{"size":120},{"size":120}]}}`}}}
	script := must.Get(WriteScript(t.Context(), element, capture, resemble(element, capture, Options{Limit: 1, Received: true})[0]))
	if !strings.Contains(script.Code, "found = data.result.lots;") {
		t.Errorf("got:\n%s\nwant it to return the lots", script.Code)
	}
}
