package trace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"glovebox/internal/base/plainjson"
)

var testNow = time.Date(2025, 6, 10, 12, 0, 0, 0, time.UTC)

func traceIn(text, body string) []*Source {
	capture := Capture{Now: testNow, Exchanges: []*Exchange{{Method: "GET", URL: "http://shop.test/api", Body: body}}}
	return resemble(&Element{Text: text, Zone: "UTC"}, capture, Options{Limit: 5, Received: true})
}

// resemble traces a page that cannot be repeated.
func resemble(element *Element, capture Capture, options Options) []*Source {
	sources, _ := Trace(context.Background(), element, capture, options)
	return sources
}

func TestFormats(t *testing.T) {
	for _, c := range []struct {
		shown, stored string
		same          bool
	}{
		{"$10.00", "9.996", true}, {"1.299", "1299", true}, {"1.299", "1.299", true}, {"−4.20", "-4.2", true}, {"CHF 1'299.50", "129950", true},
		{"12K", "12499", true}, {"3 hours ago", `"2025-06-10T08:40:00Z"`, true}, {"2:30 PM", `"2025-01-01T14:30:00Z"`, true},
		{"5 March 2024", "1709640000000", true}, {"Tom & Co", `"Tom &amp; Co"`, true}, {"Привет", `"привет"`, true}, {"Sale", `"<b>Sale</b>"`, true},
		{"3:47", "227913", true}, {"1.5 MB", "1572864", true}, {"1,150", `"{\"bid\":1150}"`, true}, {"Rs.625", "625", true},
		{"١٬٢٩٩٫٥٠", "1299.5", true}, {"87.6万", "876210", true}, {"2025-05-09", `"20250509"`, true}, {"21.03.2025", `"/Date(1742515200000)/"`, true},
		{"3 years ago", `"2022-01-17"`, true}, {"8:30 am", `"08:30:00"`, true}, {"42.7%", "0.427", true},
		{"August 2016", `"2016-08-17"`, true}, {"August 2016", `"2016-09-17"`, false}, {"5m ago", `"2025-06-10T11:54:40Z"`, true}, {"2 mo. ago", `"2025-04-01"`, true},
		{"$87", "88.2", false}, {"87", "86.2", false}, {"3:47", "228000", false}, {"12", `"Room 12"`, false},
		{"$12.99", "1298", false}, {"12.99", `"1,299"`, false}, {"12K", "13000", false}, {"March 5, 2024", `"2023-03-05"`, false},
		{"Cartwheel", `"cart"`, false}, {"true", "true", false},
	} {
		if found := traceIn(c.shown, `{"v":`+c.stored+`}`); (len(found) == 1) != c.same {
			t.Errorf("%s from %s: got %d sources, want a match to be %t", c.shown, c.stored, len(found), c.same)
		}
	}
}

func TestAnyRoundedNumberIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		stored := 1 + random.Float64()*float64(int(1)<<random.IntN(20))
		if shown := fmt.Sprintf("%.*f", random.IntN(4), stored); len(traceIn(shown, fmt.Sprintf(`[{"v":%f}]`, stored))) != 1 {
			t.Fatalf("%s was not traced to %f", shown, stored)
		}
	}
}

func TestATieIsNeverSure(t *testing.T) {
	found := traceIn("A rather long and rare title", `{"a":"A rather long and rare title","b":"A rather long and rare title"}`)
	if len(found) != 2 || found[0].Confidence > 0.8 {
		t.Errorf("got %d sources, the first %+v", len(found), found[0])
	}
}

func TestAGuessAtACredentialResemblesNothing(t *testing.T) {
	for shown, body := range map[string]string{
		"https://feeds.test/all?api_key=hu…":  `{"link":"https://feeds.test/all?api_key=hu5h7"}`,
		"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJod…": `{"value":"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJodXNoIn0.hu5h7"}`,
		"4821":                                `{"pin":4821}`,
	} {
		if found := traceIn(shown, body); len(found) > 0 {
			t.Errorf("%s: got %+v, which says that the guess is right", shown, found[0])
		}
		for _, l := range NewSubject(&Element{Text: shown}, Capture{}).leavesOf(Capture{Exchanges: []*Exchange{{Body: body}}}) {
			if l.alike.Quality > 0 {
				t.Errorf("%s: %s would be tried first, which takes another time", shown, l.text)
			}
		}
	}
}

func TestAGuessBesideAValueIsComparedWithNoCredential(t *testing.T) {
	beside := func(guess string) string {
		element := &Element{Text: "Amber", Neighbours: []struct {
			Text     string
			Distance int
		}{{Text: guess}}}
		const body = `[{"name":"Amber","town":"Whitby"},{"name":"Amber","town":"Alnwick","password":"hu5h7-and-more"},{"name":"Amber"}]`
		return plainjson.Literal(resemble(element, Capture{Exchanges: []*Exchange{{Body: body}}}, Options{Limit: 5, Received: true}))
	}
	wrong := beside("wr0ng")
	for guess, same := range map[string]bool{"hu5h7": true, "hu5h7-and-more": true, "Alnwick": false} {
		if got := beside(guess); (got == wrong) != same {
			t.Errorf("beside %s: got %s\nand beside a wrong guess %s", guess, got, wrong)
		}
	}
}

func TestAKeyWithACredentialIsMasked(t *testing.T) {
	answer := plainjson.Literal(traceIn("Amber", `{"/api/me?token=hu5h7":{"first":"Amber","last":"Heron"}}`))
	if !strings.Contains(answer, "[masked]") || strings.Contains(answer, "hu5h7") {
		t.Errorf("got %s, want a source that is masked", answer)
	}
}

func TestLongColumnNamesDoNotMultiplyATable(t *testing.T) {
	table := strings.Repeat("n", 5000) + strings.Repeat("\n1", 5000)
	if got := len(csvAsJSON(table)); got > 70*len(table) {
		t.Errorf("%d bytes became %d", len(table), got)
	}
}

func TestANumberInAConditionIsNoData(t *testing.T) {
	part := &Part{Exchange: &Exchange{Own: true}, Text: `<script>show(n <= 50 ? "Good" : n <= 100 ? "Fair" : "Poor", {"most": 300})</script>`}
	var numbers []string
	for _, l := range part.leaves() {
		if l.kind == numberLeaf {
			numbers = append(numbers, l.text)
		}
	}
	if got := strings.Join(numbers, " "); got != "300" {
		t.Errorf("got the numbers %s, want 300", got)
	}
}
