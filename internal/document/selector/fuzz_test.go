package selector

import (
	"slices"
	"testing"

	"golang.org/x/net/html"

	"glovebox/runtime/fault"
)

const fuzzedPage = `<form id=f lang=en><b class="k m">1</b><i>2</i><b>3<!--c--></b><select><option disabled>5<option>6</select></form><p><a href=/x>7</a>`

func FuzzCSS(f *testing.F) {
	fuzzSelectors(f, "css=", `form > b.k + i ~ *`, `#f :not(:has(> a, ~ i)):nth-last-child(2n+1)`, `[class~="K" i], [href^=\/]:lang(en)`,
		`:scope :is(b, p):has-text("3"):only-of-type`, `option:checked, :empty, \62`)
}

func FuzzXPath(f *testing.F) {
	fuzzSelectors(f, "xpath=", `(//b | //a/@href)[last() - 1]/ancestor-or-self::*`, `//*[contains(concat(" ", @class), 'k') or not(text() >= 2)]/following::node()`,
		`substring(translate(normalize-space(.), "1", ""), 1.5, -sum(//b) mod 2)`, `//form//comment()/preceding-sibling::text()[position() != 2]/..`)
}

// fuzzSelectors wants of any text an error with a next step, or matches in document order, each once.
func fuzzSelectors(f *testing.F, prefix string, seeds ...string) {
	tree := parsed(f, fuzzedPage)
	inOrder := slices.Insert(slices.Collect(tree.Root.Descendants()), 0, tree.Root)
	for _, seed := range seeds {
		if _, err := findAll(tree, prefix+seed); err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		found, err := findAll(tree, prefix+text)
		if refusal := fault.From(err); err != nil && (refusal.Code == fault.Internal || refusal.Next == "") {
			t.Fatalf("got %v", err)
		}
		last := -1
		for _, match := range found {
			if match.Type == html.TextNode && match.Parent == nil {
				continue // an attribute or a computed value
			}
			at := slices.Index(inOrder, match)
			if at <= last {
				t.Fatalf("got node %d after node %d", at, last)
			}
			last = at
		}
	})
}
