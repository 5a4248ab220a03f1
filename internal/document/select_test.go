package document

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func joined(separator string, least, most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), least, most), func(list []string) string { return strings.Join(list, separator) })
}

func TestCSSAgreesWithCascadia(t *testing.T) {
	markup := joined("", 0, 80, "<div>", "<div class=a>", "<span id=b>", "<i></i>", "<i></i><i></i><b></b><i></i><i></i><i></i>", "</div>", "</span>", "text")
	compound := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"div", "span", "i", "body *"}).Draw(t, "tag") + joined("", 0, 2,
			".a", "#b", "[class]", ":first-child", ":last-of-type", ":nth-child(2n+1)", ":nth-last-child(-n + 3)", ":nth-of-type(3)",
			":nth-last-of-type(even)", ":not(.a, div > i)", ":has(i)", ":empty").Draw(t, "tests")
	})
	rapid.Check(t, func(t *rapid.T) {
		selector := compound.Draw(t, "first")
		for range rapid.IntRange(0, 3).Draw(t, "more") {
			selector += rapid.SampledFrom([]string{" ", " > ", "+", " ~ ", ", "}).Draw(t, "combinator") + compound.Draw(t, "next")
		}
		d, _ := Parse(markup.Draw(t, "markup"), "")
		got, err := d.Select(selector, 0)
		want := cascadia.QueryAll(d.node, cascadia.MustCompile(selector))
		if err != nil || !slices.EqualFunc(got, want, func(a *Document, b *html.Node) bool { return a.node == b }) {
			t.Fatalf("%s: got %d matches (%v), want %d", selector, len(got), err, len(want))
		}
	})
}

func TestAnySelectorAndMarkupGiveJSONOrAnError(t *testing.T) {
	selectors := joined("", 1, 6, "a", "tr", "table", "*", " ", ">", "~", ",", ":not(", ":has(", ")", "[", "]", ".", "#", ":", "//", "/", "@", "..", "'", "1", "count(", "|", `\`)
	markup := joined("", 0, 30, "<table>", "<tr>", "<th rowspan=0>", "<td colspan=2>", "</table>", "<a href=/>", "<h1>", "<p>", "<pre>", "<ul><li>", "<svg>", "<template>", "<img>",
		"<figure>", "\"\x01", "A sentence that is long enough to count as prose. ")
	rapid.Check(t, func(t *rapid.T) {
		d, _ := Parse(markup.Draw(t, "markup"), "")
		if got, err := d.Extract(selectors.Draw(t, "selector"), Fields{}); err == nil && !json.Valid(got) {
			t.Fatalf("not JSON: %s", got)
		}
		if whole, main := d.Text(false), d.Text(true); len(strings.Fields(main)) > len(strings.Fields(whole)) || d.Markdown(true) != "" && d.Markdown(false) == "" {
			t.Fatalf("the main content %q has more than the page %q", main, whole)
		}
	})
}

func TestPlainPathsResolveAsTheStandardHasIt(t *testing.T) {
	const base = "https://shop.test:8443/a/b?c#d"
	rapid.Check(t, func(t *rapid.T) {
		link := "/" + rapid.StringOfN(rapid.RuneFrom([]rune(`aZ09/.-_?=&%\ @[{'é`)), 0, 8, -1).Draw(t, "link")
		if want, err := whatwg.ParseRef(base, link); err == nil && newBaseURL(base).resolve(link) != want.Href(false) {
			t.Fatalf("got %s, want %s", newBaseURL(base).resolve(link), want)
		}
	})
}
