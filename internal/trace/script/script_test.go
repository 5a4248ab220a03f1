package script

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
	"glovebox/internal/document"
	"glovebox/internal/trace"
)

var capturedAt = time.Date(2025, 6, 10, 12, 0, 0, 0, time.UTC)

// resembling traces a page that cannot be repeated.
func resembling(t *testing.T, element *trace.Element, capture trace.Capture) []*trace.Source {
	sources, _ := trace.Trace(t.Context(), element, capture, trace.Options{Limit: 3, Received: true})
	return sources
}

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
		element := &trace.Element{Text: "Desk lamp"}
		capture := trace.Capture{Now: capturedAt, Exchanges: []*trace.Exchange{
			{Method: "GET", URL: "http://shop.test/builds", Body: `{"latest":90417}`}, {Method: "GET", URL: "http://shop.test/api?" + c.query, Body: c.body},
		}}
		script := must.Get(Write(t.Context(), element, capture, resembling(t, element, capture)[0]))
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
		{"shop=1&limit=3", "shop=2&limit=3", 3, "If it is an id"},
		{"q=a&seite=1", "q=b&seite=2", 5, "return found"},
	} {
		element := &trace.Element{Text: "Desk lamp", List: &trace.List{Count: c.shown}}
		capture := trace.Capture{Exchanges: []*trace.Exchange{
			{Method: "GET", URL: "http://shop.test/api?" + c.first, Body: `[{"name":"Desk lamp"},{"name":"Rug"},{"name":"Stool"}]`},
			{Method: "GET", URL: "http://shop.test/api?" + c.second, Body: `[{"name":"Shelf"},{"name":"Bench"}]`},
		}}
		script := must.Get(Write(t.Context(), element, capture, resembling(t, element, capture)[0]))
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
		element := &trace.Element{Text: "Desk lamp", Selector: "li", List: &trace.List{Rows: c.rows, Row: "li"}}
		capture := trace.Capture{Exchanges: []*trace.Exchange{{Method: "GET", URL: "http://shop.test/", Own: true, Body: c.html}}}
		script := must.Get(Write(t.Context(), element, capture, resembling(t, element, capture)[0]))
		if got := strings.Join(script.Notes, "\n"); got != c.note {
			t.Errorf("%s: got the notes %q, want %q", c.html, got, c.note)
		}
	}
}

func TestAFieldIsReadWhereItWasServed(t *testing.T) {
	page := must.Get(document.Parse(`<ul><li><b>Saw</b><i class=price>12</i><input value=3></ul>`, "http://shop.test/"))
	s := &trace.Subject{Element: &trace.Element{List: &trace.List{Rows: "ul > li", Field: "b", Fields: []struct{ Name, Selector string }{
		{"name", "b > span"}, {"price", "i.price > span"}, {"badge", "em"}, {"stock", "input@value"},
	}}}}
	if got, want := extractFields(s, page, s.List), `{ value: "b", "price": "i.price", "stock": "input@value" }`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAnchorHoldsNoPartOfACredential(t *testing.T) {
	e := &trace.Exchange{Own: true, Body: `<script>a = {"nonce":"zzzzz9"}; b = {"password":"hushhush","nonce":"yyyyy8"}; c = {"user":"hush","nonce":"xxxxx7"}</script>`}
	givens := givensIn(trace.PartsOf(e)[0], func(value string) bool { return value == "yyyyy8" })
	if len(givens) != 1 || givens[0].code != "" {
		t.Errorf("got %+v, want one value that has no place", givens[0])
	}
}

func TestAListIsTheInnermostThatHasThePagesRows(t *testing.T) {
	element := &trace.Element{Text: "35 / 120", List: &trace.List{Peers: []string{"12 / 400", "0 / 120"}}}
	capture := trace.Capture{Exchanges: []*trace.Exchange{{Body: `{"result":{"lots":[{"size":400},{"size":120},{"size":120}]}}`}}}
	script := must.Get(Write(t.Context(), element, capture, resembling(t, element, capture)[0]))
	if !strings.Contains(script.Code, "found = data.result.lots;") {
		t.Errorf("got:\n%s\nwant it to return the lots", script.Code)
	}
}

func TestOnlyAPositionIsPaged(t *testing.T) {
	for query, pages := range map[string]bool{
		"from=2024&to=2025": false, "from=0&to=50": false, "start=2024": false, "p=4471": false,
		"from=0": true, "start=40&rows=20": true, "p=1": true, "page=7": true, "offset=40": true,
	} {
		if got := requestOf(&trace.Exchange{URL: "http://shop.test/api?" + query}, 0).paging(nil, nil); (got != nil) != pages {
			t.Errorf("%s: got the paging %+v", query, got)
		}
	}
}

func TestALinkHeaderIsFollowedBesideACursor(t *testing.T) {
	element := &trace.Element{Text: "Desk lamp"}
	capture := trace.Capture{Now: capturedAt, Exchanges: []*trace.Exchange{{
		Method: "GET", URL: "http://shop.test/api", Body: `{"items":[{"name":"Desk lamp"}],"cursor":"b2"}`,
		ResponseHeaders: map[string]string{"link": `</api?since=b2>; rel="next"`},
	}}}
	recipe, err := Write(t.Context(), element, capture, resembling(t, element, capture)[0])
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(recipe.Code, "await get(next)") || strings.Contains(recipe.Code, "query") {
		t.Errorf("got:\n%s\nwant it to follow the link, and change no parameter", recipe.Code)
	}
}

func TestDamagedBodiesAreSurvived(t *testing.T) {
	const body = `<script id=__NUXT_DATA__ type=application/json>[{"a":1,"b":0},[2,0],"Lamp 12"]</script><script>window.S = {"a":[{"n":"Lamp 12"}]};var T=JSON.parse("[12]")</script>`
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		damaged := []byte(body)
		damaged[random.IntN(len(body))] = `"[]{},:\ `[random.IntN(9)]
		text := string(damaged[:len(body)-random.IntN(60)])
		element := &trace.Element{Text: "Lamp 12"}
		capture := trace.Capture{Now: capturedAt, Exchanges: []*trace.Exchange{{Own: true, Body: text}, {Body: text[47:]}}}
		for _, source := range resembling(t, element, capture) {
			if _, err := Write(t.Context(), element, capture, source); err != nil || source.Confidence > 1 {
				t.Fatalf("%s: got %+v, %v", text, source, err)
			}
		}
	}
}

func TestAKeyOrATopicWithACredentialIsInNoScript(t *testing.T) {
	for _, e := range []*trace.Exchange{
		{Body: `{"/api/lamp?token=hu5h7":{"price":1234.56}}`},
		{Streams: true, Messages: []trace.Message{{Data: `{"channel":"prices?token=hu5h7","price":1234.56}`}}},
	} {
		element := &trace.Element{Text: "1234.56"}
		capture := trace.Capture{Exchanges: []*trace.Exchange{e}}
		if recipe, err := Write(t.Context(), element, capture, resembling(t, element, capture)[0]); err == nil {
			t.Errorf("got:\n%s\nwant no script", recipe.Code)
		}
	}
}

func TestRowsInEnvelopesMayComeUnderSeveralTopics(t *testing.T) {
	for _, envelope := range []string{"MESSAGE\ndestination:/topic/%s\n\n{%s}\x00", `42["row",{"kind":"%s",%s}]`} {
		element := &trace.Element{Text: "45.17", List: &trace.List{Peers: []string{"12.99"}}}
		capture := trace.Capture{Exchanges: []*trace.Exchange{{Streams: true, Messages: []trace.Message{
			{Data: fmt.Sprintf(envelope, "lights", `"price":12.99`)}, {Data: fmt.Sprintf(envelope, "floors", `"price":45.17`)},
		}}}}
		recipe, err := Write(t.Context(), element, capture, resembling(t, element, capture)[0])
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(recipe.Code, "floors") {
			t.Errorf("got:\n%s\nwant it to take every topic", recipe.Code)
		}
	}
}

func TestOnlyTheFirstFieldsOfAMessageAreTakenForTopics(t *testing.T) {
	element := &trace.Element{Text: "1234.56"}
	capture := trace.Capture{Exchanges: []*trace.Exchange{{Streams: true, Messages: []trace.Message{{Data: "{" + strings.Repeat(`"type":"x",`, 5000) + `"price":1234.56}`}}}}}
	recipe, err := Write(t.Context(), element, capture, resembling(t, element, capture)[0])
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(recipe.Code, "data.type"); got > 200 {
		t.Errorf("got %d conditions, want at most 200", got)
	}
}
