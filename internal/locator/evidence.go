package locator

import (
	"cmp"
	"math"
	"path"
	"strings"
)

// A Clue is one way in which a candidate can be like or unlike the element that is sought.
type Clue struct {
	Name string
	// Weight is what the clue adds, at full strength, to the log of the odds.
	// BenchmarkFit in bench/heal derives the weights.
	Weight   float64
	strength func(old, now *traits) float64 // from 0 to 1
}

// fold is about where a page's first screen ends.
const fold = 1000

// Clues are all that the scorer goes by.
var Clues = []Clue{
	{"", -14.4, func(_, _ *traits) float64 { return 1 }},
	{"same text", 1.9, func(old, now *traits) float64 { return same(old.text, now.text) }},
	{"similar text", 0.3, func(old, now *traits) float64 { return old.words.like(now.words) }},
	{"shared words", 1.8, func(old, now *traits) float64 { return old.words.within(now.words) }},
	{"no text, as before", 1.8, func(old, now *traits) float64 { return is(old.text == "" && now.text == "") }},
	{"other text", -3.7, func(old, now *traits) float64 {
		return differs(old.text, now.text) * (1 - old.words.within(now.words))
	}},
	{"the only one with its text", 0.7, func(_, now *traits) float64 { return is(now.onlyText) }},
	{"same id", 2.0, func(old, now *traits) float64 { return same(old.ID, now.ID) }},
	{"same name or test id", 3.1, func(old, now *traits) float64 { return max(same(old.Name, now.Name), same(old.TestID, now.TestID)) }},
	{"same link", 1.5, func(old, now *traits) float64 { return same(old.link, now.link) }},
	{"similar link", 0.4, func(old, now *traits) float64 { return old.linkWords.like(now.linkWords) }},
	{"other link", -2.1, func(old, now *traits) float64 { return differs(old.link, now.link) }},
	{"same tag", 2.1, func(old, now *traits) float64 { return same(old.Tag, now.Tag) }},
	{"same kind", 1.8, func(old, now *traits) float64 { return same(old.kind, now.kind) }},
	{"both fields", 1.6, func(old, now *traits) float64 { return is(old.kind == "field" && now.kind == "field") }},
	{"similar classes", 0.3, func(old, now *traits) float64 { return old.classes.like(now.classes) }},
	{"similar nearby text", 1.1, func(old, now *traits) float64 { return old.nearby.within(now.nearby) }},
	{"similar structure", 1.8, func(old, now *traits) float64 { return old.steps.like(now.steps) }},
	{"same place", 1.0, func(old, now *traits) float64 { return math.Exp(-old.Box.distance(now.Box) / 100) }},
	{"same region", 2.1, func(old, now *traits) float64 { return math.Exp(-old.Box.distance(now.Box) / 600) }},
	{"same column", 0.3, func(old, now *traits) float64 { return math.Exp(-math.Abs(old.Box.X-now.Box.X) / 20) }},
	{"same height on the page", 1.0, func(old, now *traits) float64 { return ratio(old.Box.Y+100, now.Box.Y+100) }},
	// What is far down moves with the length of the page.
	{"same part of the page", 3.6, func(old, now *traits) float64 { return ratio(min(old.Box.Y, fold)+100, min(now.Box.Y, fold)+100) }},
	{"the only one with its text, at about its height", 1.6, func(old, now *traits) float64 {
		return is(now.onlyText) * ratio(min(old.Box.Y, fold)+100, min(now.Box.Y, fold)+100)
	}},
	{"similar size", 1.6, func(old, now *traits) float64 {
		return ratio(old.Box.Width, now.Box.Width) * ratio(old.Box.Height, now.Box.Height)
	}},
}

// traits is an element made ready for comparing.
type traits struct {
	*Element
	text, link, kind                         string
	words, linkWords, classes, nearby, steps set
	onlyText                                 bool // no other candidate has the text that is sought
}

var kinds = map[string]string{
	"a": "control", "button": "control", "summary": "control", "input": "field", "select": "field", "textarea": "field",
	"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "h5": "heading", "h6": "heading",
}

func traitsOf(e *Element) *traits {
	t := &traits{Element: e, kind: cmp.Or(kinds[e.Tag], "content"), link: destination(e.Href)}
	if e.Role == "button" || e.Role == "link" {
		t.kind = "control"
	}
	t.text = cmp.Or(strings.Join(Words(e.Text), ""), e.Text) // a lone symbol is text too
	t.words, t.nearby = setOf(Words(e.Text)), setOf(Words(e.Nearby))
	_, route, _ := strings.Cut(t.link, "/")
	t.linkWords, t.classes = setOf(Words(route)), setOf(Words(strings.Join(e.Classes, " ")))
	// Each step with its parent's tag says where it hangs, wherever wrappers have been added.
	var parent string
	for step := range strings.SplitSeq(e.Path, "/") {
		t.steps = append(t.steps, parent+"/"+step)
		parent, _, _ = strings.Cut(step, "[")
	}
	t.steps = setOf(t.steps)
	return t
}

// destination is a link without the parts that change while it leads to the same page.
func destination(href string) string {
	_, link, found := strings.Cut(strings.ToLower(href), "://")
	if !found || strings.HasSuffix(link, "#") {
		return ""
	}
	link, _, _ = strings.Cut(strings.TrimPrefix(link, "www."), "?")
	if strings.Contains(link, "/") {
		link = strings.TrimSuffix(link, path.Ext(link))
	}
	return strings.TrimSuffix(link, "/")
}

// distance is between top left corners or between centres, whichever a change of size has moved less.
func (b Box) distance(other Box) float64 {
	dx, dy := b.X-other.X, b.Y-other.Y
	return min(math.Hypot(dx, dy), math.Hypot(dx+(b.Width-other.Width)/2, dy+(b.Height-other.Height)/2))
}

func ratio(a, b float64) float64 { return max(min(a, b), 1) / max(a, b, 1) }

func same(a, b string) float64 { return is(a != "" && a == b) }

func differs(a, b string) float64 { return is(a != "" && b != "" && a != b) }

func is(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
