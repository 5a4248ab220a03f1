package heal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/internal/dev/must"
	"glovebox/internal/document"
)

// extracted runs an extract on a page, and returns each row's cells in the order of their names.
func extracted(m *Memory, source, rows, fields string) (cells [][]string) {
	var parsed document.Fields
	must.Do(parsed.UnmarshalJSON([]byte(fields)))
	var result []struct{ Name, Value string }
	must.Do(json.Unmarshal(must.Get(m.Extract(must.Get(document.Parse(source, shop)), shop, rows, parsed)), &result))
	for _, row := range result {
		cells = append(cells, []string{row.Name, row.Value})
	}
	return cells
}

// packages writes a list whose rows are each a name and some parts. A part is "class=text", or a text for a bare span.
func packages(rowClass string, rows ...string) string {
	page := "<h2>Packages</h2><div>"
	for _, row := range rows {
		name, parts, _ := strings.Cut(row, ": ")
		page += fmt.Sprintf("<div class=%s><b>%s</b><ul>", rowClass, name)
		for part := range strings.SplitSeq(parts, ", ") {
			if class, text, named := strings.Cut(part, "="); named {
				page += fmt.Sprintf("<li><span class=%s>%s</span></li>", class, text)
			} else {
				page += "<li><span>" + part + "</span></li>"
			}
		}
		page += "</ul></div>"
	}
	return page + "</div>"
}

func TestAFieldHealsInANewRowWithAClassOfItsOwn(t *testing.T) {
	const fields = `{"name": "i", "value": ".answer"}`
	first := NewMemory("shop", nil, nil)
	extracted(first, `<li><i>a</i> <p class=answer>200 Placed</p><li><i>b</i> <p class=answer>409 Sold</p>`, "li", fields)
	got := extracted(nextRun(first), `<li><i>a</i> <p class="x good"><b>201</b> <u>Placed</u></p><li><i>b</i> <p class="x bad"><b>409</b> <u>Sold</u></p>`, "li", fields)
	if want := "[[a 201 Placed] [b 409 Sold]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAFieldHealsInEveryRowOrIsLost(t *testing.T) {
	before := packages("pkg", "awl: by=Ann, ver=v1.0.2, lic=MIT", "saw: by=Bob, ver=v2.1.0, lic=ISC", "vice: by=Cy, ver=v0.3.1, lic=Zlib")
	cases := []struct {
		name, field, after string
		want               string // the values, with - for null
		lost               bool
	}{
		{
			name: "a new class, in rows with a part fewer", field: ".ver", want: "v4.0.0 v1.0.2 v2.1.0",
			after: packages("pkg", "adze: v=v4.0.0, l=MIT", "awl: a=Ann, v=v1.0.2, l=MIT", "saw: a=Bob, v=v2.1.0"),
		},
		{
			name: "a row that does not show it", field: ".lic", want: "- MIT ISC",
			after: packages("pkg", "adze: a=Di, v=v4.0.0", "awl: a=Ann, v=v1.0.2, l=MIT", "saw: a=Bob, v=v2.1.0, l=ISC"),
		},
		{
			name: "a position, in rows that are all alike", field: ".ver", want: "v4.0.0 v1.0.2 v2.1.0",
			after: packages("pkg", "adze: Di, v4.0.0, MIT", "awl: Ann, v1.0.2, MIT", "saw: Bob, v2.1.0, ISC"),
		},
		{
			name: "a position that holds a licence in a row with a part fewer", field: ".ver", want: "- - -", lost: true,
			after: packages("pkg", "adze: v4.0.0, MIT", "awl: Ann, v1.0.2, MIT", "saw: Bob, v2.1.0, ISC"),
		},
		{
			name: "a position that holds an author in a row with a part more", field: ".ver", want: "- - -", lost: true,
			after: packages("pkg", "adze: New, Di, v4.0.0, MIT", "awl: Ann, v1.0.2, MIT", "saw: Bob, v2.1.0, ISC"),
		},
		{
			name: "a position that is empty in a row that shows it", field: ".lic", want: "- - -", lost: true,
			after: packages("pkg", "adze: v4.0.0, BSD", "awl: Ann, v1.0.2, MIT", "saw: Bob, v2.1.0, ISC"),
		},
		{
			name: "a position that holds other words in a row with a part more", field: ".by", want: "- - -", lost: true,
			after: packages("pkg", "adze: New, Di, v4.0.0, MIT", "awl: Ann, v1.0.2, MIT", "saw: Bob, v2.1.0, ISC"),
		},
		{
			name: "the script's own position, which now holds another field", field: "li:nth-child(2)", want: "v4.0.0 v1.0.2 v2.1.0",
			after: packages("pkg", "adze: v=v4.0.0, a=Di", "awl: v=v1.0.2, a=Ann", "saw: v=v2.1.0, a=Bob"),
		},
		{
			name: "new rows too", field: ".ver", want: "v4.0.0 v1.0.2 v2.1.0",
			after: packages("card", "adze: v=v4.0.0, l=MIT", "awl: a=Ann, v=v1.0.2, l=MIT", "saw: a=Bob, v=v2.1.0, l=ISC"),
		},
		{
			name: "an element that is still there, and has lost its value to another", field: ".by", want: "Di Ann Bob",
			after: packages("pkg", "adze: by=, a=Di", "awl: by=, a=Ann", "saw: by=, a=Bob"),
		},
		{
			name: "a class that is the value's own", field: ".lic", want: "BSD MIT ISC",
			after: packages("pkg", "adze: 'l bsd'=BSD", "awl: 'l mit'=MIT", "saw: 'l isc'=ISC"),
		},
		{
			name: "the old values, each in another row", field: ".by", want: "- - -", lost: true,
			after: packages("pkg", "awl: r=Bob, ver=v1.0.2", "saw: r=Cy, ver=v2.1.0", "vice: r=Ann, ver=v0.3.1"),
		},
		{
			name: "no longer on show", field: ".by", want: "- -", lost: true,
			after: packages("pkg", "awl: ver=v1.0.2, lic=MIT", "saw: ver=v2.1.0, lic=ISC"),
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			fields := fmt.Sprintf(`{"name": "b", "value": %q}`, c.field)
			m := NewMemory("shop", nil, nil)
			extracted(m, before, ".pkg", fields)
			for run := range 2 { // neither a heal nor a loss may teach the next run anything amiss
				m = nextRun(m)
				var values []string
				for _, row := range extracted(m, c.after, ".pkg", fields) {
					values = append(values, cmp.Or(row[1], "-"))
				}
				if got := strings.Join(values, " "); got != c.want || (len(m.Losses()) > 0) != c.lost {
					t.Errorf("run %d: got %q and the losses %v, want %q and lost to be %t", run, got, m.Losses(), c.want, c.lost)
				}
			}
		})
	}
}

func TestTheOldValuesInAnotherFieldAreNoStandIn(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"one that had the same values all along": {
			packages("pkg", "awl: made=1 May, value=1 May", "saw: made=2 May, value=2 May", "vice: made=3 May, value=3 May"),
			packages("pkg", "awl: a=1 May, b=8 June", "saw: a=2 May, b=9 June", "vice: a=3 May, b=3 May"),
		},
		"the regular price, during a sale": {
			packages("pkg", "awl: value=$10", "saw: value=$20", "vice: value=$30"),
			packages("pkg", "awl: value-regular=$10, value-now=$8", "saw: value-regular=$20, value-now=$16", "vice: value-regular=$30, value-now=$24"),
		},
		"small numbers, in other rows": {
			packages("pkg", "awl: value=1, stars=5", "saw: value=2, stars=4", "vice: value=3, stars=4"),
			packages("pkg", "adze: a=7, b=3", "file: a=9, b=1", "rasp: a=8, b=2"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			const fields = `{"name": "b", "value": ".value"}`
			first := NewMemory("shop", nil, nil)
			extracted(first, c.before, ".pkg", fields)
			second := nextRun(first)
			if got := extracted(second, c.after, ".pkg", fields); got[0][1] != "" || len(second.Losses()) == 0 {
				t.Errorf("got %q and the losses %v, want the field to be lost", got, second.Losses())
			}
		})
	}
}

func TestAPositionFollowsItsColumn(t *testing.T) {
	grid := func(rows string) string {
		return "<table><tr><td>" + strings.NewReplacer(", ", "<tr><td>", " ", "<td>").Replace(rows) + "</table>"
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"words in swapped columns": {"awl Ann Bob, saw Cy Di", "adze Ed Fay, awl Bob Ann, saw Di Cy", "[[adze Fay] [awl Ann] [saw Cy]]"},
		"numbers after a new one":  {"awl 11, saw 12", "adze 3 10, awl 4 11, saw 5 12", "[[adze 10] [awl 11] [saw 12]]"},
		"this week's and last":     {"awl 11 1, saw 12 2", "awl 21 11, saw 22 12", "[[awl 21] [saw 22]]"},
		"words that have changed":  {"awl Ann Bob, saw Cy Di", "awl Ed Bob, saw Fay Di", "[[awl Ed] [saw Fay]]"},
	} {
		t.Run(name, func(t *testing.T) {
			const fields = `{"name": "td:first-child", "value": "td:nth-child(2)"}`
			m := NewMemory("shop", nil, nil)
			extracted(m, grid(c.before), "tr", fields)
			for run := range 2 {
				m = nextRun(m)
				if got := fmt.Sprint(extracted(m, grid(c.after), "tr", fields)); got != c.want {
					t.Errorf("run %d: got %s, want %s", run, got, c.want)
				}
			}
		})
	}
}

func TestAnEmptyBlockStaysEmpty(t *testing.T) {
	const rows = `<ul><li><b>awl</b> <i>$1</i><li><b>saw</b> <i>$2</i></ul>`
	const fields = `{"name": "b", "value": "i"}`
	first := NewMemory("shop", nil, nil)
	extracted(first, `<div id=todo>`+rows+`</div><div id=done></div>`, "#todo li", fields)
	if got := extracted(nextRun(first), `<div id=todo></div><div id=done>`+rows+`</div>`, "#todo li", fields); len(got) > 0 {
		t.Errorf("got %q, want no rows", got)
	}
}

// Whatever becomes of the names, the order and the records, a value is its own record's, and one that is missed is reported.
func TestAHealedFieldIsNeverAnothersValue(t *testing.T) {
	kinds := []string{"author", "version", "licence", "price", "stars"}
	valueOf := func(kind string, record int) string {
		word := string(rune('a'+record)) + "x"
		return map[string]string{
			"author": "Ann " + word, "version": fmt.Sprintf("v%d.0.1", record), "licence": "Free" + word,
			"price": fmt.Sprint("$", 40+record), "stars": fmt.Sprint(700 + record),
		}[kind]
	}
	rapid.Check(t, func(t *rapid.T) {
		field := rapid.SampledFrom(kinds).Draw(t, "field")
		var rows []string
		for record := range 5 {
			var parts []string
			for _, kind := range kinds {
				parts = append(parts, kind+"="+valueOf(kind, record))
			}
			rows = append(rows, fmt.Sprintf("tool%c: %s", 'a'+record, strings.Join(parts, ", ")))
		}
		fields := fmt.Sprintf(`{"name": "b", "value": ".%s"}`, field)
		first := NewMemory("shop", nil, nil)
		extracted(first, packages("pkg", rows...), ".pkg", fields)

		order := rapid.Permutation(kinds).Draw(t, "order")
		classes := rapid.SliceOfN(rapid.SampledFrom([]string{"", "a=", "b=", "c=", "d=", "e="}), len(kinds), len(kinds)).Draw(t, "classes")
		records := rapid.SliceOfNDistinct(rapid.IntRange(0, 7), 2, 8, rapid.ID).Draw(t, "records")
		rows = nil
		var want [][]string
		whole := rapid.SampledFrom(records).Draw(t, "whole") // with no such row, nothing shows that the others differ
		for _, record := range records {
			missing := len(kinds)
			if record != whole {
				missing = rapid.IntRange(0, 3*len(kinds)).Draw(t, "missing")
			}
			var parts []string
			for i, kind := range order {
				if i != missing {
					parts = append(parts, classes[i]+valueOf(kind, record))
				}
			}
			row := []string{fmt.Sprintf("tool%c", 'a'+record), valueOf(field, record)}
			if missing == slices.Index(order, field) {
				row[1] = ""
			}
			rows = append(rows, row[0]+": "+strings.Join(parts, ", "))
			want = append(want, row)
		}
		second := nextRun(first)
		got := extracted(second, packages("pkg", rows...), ".pkg", fields)
		isLost := len(second.Losses()) > 0 && !slices.ContainsFunc(got, func(row []string) bool { return row[1] != "" })
		if !isLost && !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q from %q", got, want, rows)
		}
	})
}

func TestAPartOfEachRecordIsNotTakenForItsRow(t *testing.T) {
	each := func(row string, records ...string) string {
		page := "<h2>Tools</h2><div>"
		for _, record := range records {
			name, about, _ := strings.Cut(record, ": ")
			if about != "" {
				about = "<p class=about>" + about + "</p>"
			}
			page += fmt.Sprintf(row, name, about)
		}
		return page + "</div>"
	}
	const (
		awl    = "awl: Makes holes in leather and in soft wood"
		saw    = "saw: Cuts planks along or across their grain"
		vice   = "vice: Holds the work while both hands are busy"
		old    = `<section class="tool sharp"><div class=body><h3 class=name>%s</h3>%s</div></section>`
		both   = `{"name": ".name", "value": ".about"}`
		titles = `{"name": ".name"}`
	)
	for name, c := range map[string]struct{ before, after, fields, want string }{
		"a part that some records lack":    {old, `<section class=tool><h4>%s</h4><div>%s</div></section>`, both, "[]"},
		"a wrapper in a row of a new kind": {old, `<section class=tool><div class=body><h3 class=name>%s</h3>%s</div></section>`, both, "[]"},
		"the one field, in a wordier row": {
			`<p class=sharp><b class=name>%s</b>%.0s</p>`, `<article><h4>%s</h4> <i>%.0sIn stock</i></article>`, titles, "[[adze ] [awl ] [saw ] [vice ]]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			first := NewMemory("shop", nil, nil)
			extracted(first, each(c.before, awl, saw, vice), ".sharp", c.fields)
			if got := fmt.Sprint(extracted(nextRun(first), each(c.after, "adze", awl, saw, vice), ".sharp", c.fields)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRowsThatGiveNoFieldAreNoStandIn(t *testing.T) {
	each := func(row string) string {
		page := "<h2>Tools</h2><div>"
		for _, name := range []string{"bradawl", "fretsaw", "spokeshave"} {
			page += fmt.Sprintf(row, name)
		}
		return page + "</div>"
	}
	for _, fields := range []string{`{"name": ".name"}`, `{"name": ".name", "sold": {"css": ".sold", "type": "boolean"}, "tags": {"css": "i", "all": true}}`} {
		first := NewMemory("shop", nil, nil)
		extracted(first, each(`<section class=tool><b class=name>%s</b></section>`), ".tool", fields)
		second := nextRun(first)
		got := extracted(second, each(`<h4>%s</h4>`), ".tool", fields)
		if heals, _ := second.Outcome(true); len(got) > 0 || len(heals) > 0 {
			t.Errorf("%s: got %q and the heals %v, want neither", fields, got, heals)
		}
	}
}
