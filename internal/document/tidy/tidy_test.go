package tidy

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

func describe(out *strings.Builder, n *html.Node) string {
	fmt.Fprintf(out, "(%d %q %q %q %q", n.Type, n.Namespace, n.Data, n.DataAtom, n.Attr)
	for child := range n.ChildNodes() {
		describe(out, child)
	}
	out.WriteString(")")
	return out.String()
}

// agrees fails if source is taken and gives another tree than the full parser's. It reports whether it was taken.
func agrees(t *testing.T, source string) bool {
	t.Helper()
	got := Parse(source)
	if got == nil {
		return false
	}
	want, err := html.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatalf("%q was taken, and the full parser says %v", source, err)
	}
	if got, want := describe(&strings.Builder{}, got), describe(&strings.Builder{}, want); got != want {
		t.Fatalf("%q:\ngot  %s\nwant %s", source, got, want)
	}
	return true
}

var ordinary = []string{
	``,
	"<!DOCTYPE html>\r\n<html lang=en>\r\n<head><title>A &amp; B</title><script>if (a<b) c('</p>')</script></head>\r\n<body>x</body>\r\n</html>\r\n",
	`<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "strict.dtd"><!--[if IE]><p><![endif]--><meta charset=utf-8><P CLASS=a class=b>x`,
	`<ul><li><a title=b href="?a=1&copy=2&amp;b&lt">x</a><li><p>y<li>z</ul></span><dl><dt>a<dd>b</dl></p>`,
	`<table> <caption>c</caption><colgroup><col></colgroup><tr><th>a<td><table><td>b</table><tr><td>c</table>`,
	"<form><select><optgroup><option>a<option>b</select><textarea>\nx</textarea><input value='a'></form><pre>\nx</pre>",
	`<button><svg viewbox="0 0 1 1"><title>x</title><clippath/><use xlink:href="#a"></use></svg></button><template><p>x</p></template>`,
}

func TestOrdinaryPagesAreTaken(t *testing.T) {
	for _, source := range ordinary {
		if !agrees(t, source) {
			t.Errorf("%q was left to the full parser", source)
		}
	}
}

func TestWhatWouldDifferOrPassALimitIsDeclined(t *testing.T) {
	for _, source := range []string{
		"<b id=1><b><i><b><b><b></b></b></b></b>x",
		strings.Repeat("<div>", maxDepth),
		strings.Repeat("<br a b c d e f g h>", maxAllAttributes/8+1),
	} {
		if Parse(source) != nil {
			t.Errorf("%.50q was taken", source)
		}
	}
}

var (
	families = []string{
		"html head body title meta script style noscript template p div link",
		"table tbody thead tr td th caption colgroup col b p div select template script form object",
		"p div li ul ol dl dd dt h1 h2 a b span button address dialog section x-y br hr pre",
		"select option optgroup input hr p li form button object textarea template div b",
		"svg g title desc foreignObject clipPath a style p font td div body math TEXTAREA",
		"a i font nobr img image iframe xmp listing rt ruby marquee frameset search label param Ünï DIV",
	}
	scraps = []string{
		"x", " ", "\n", "\r\n", "\r", "&amp;", "&#13;", "&#32;", "&copy", "&notit;", "&NotEqualTilde;", "&semi;", "&", "&#", "&#x41", "=", ";", "é", "\x00",
		"<", ">", "/", "</", `"`, "'", "<!--", "-->", "--!>", "-", "<!-- &lt; -->", "<!doctype html>", "<!DOCTYPE a", "<![CDATA[", "]]>", "<?x?>", "<!", "<script", "</script",
	}
	attributeParts = []string{" ", " ", " b", " A", " viewbox", " xlink:href", " color", "=", "=", `="`, `"`, "'", "/", "&lt", "&amp;", "&ltx;", "&#65", "1", "\r"}
)

// soup is random markup from one family of elements, most of whose end tags are in their place.
func soup(random *rand.Rand) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	names := strings.Fields(pick(families))
	var out strings.Builder
	var open []string
	for i := range random.IntN(14) {
		switch roll := random.IntN(10); {
		case roll < 5:
			name := pick(names)
			if i == 0 && roll < 4 {
				name = names[0]
			}
			open = append(open, name)
			out.WriteString("<" + name)
			for range max(0, random.IntN(24)-16) {
				out.WriteString(pick(attributeParts))
			}
			out.WriteString(">")
		case roll < 7 && len(open) > 0:
			out.WriteString("</" + open[len(open)-1] + ">")
			open = open[:len(open)-1]
		case roll < 8:
			out.WriteString("</" + pick(names) + ">")
		default:
			out.WriteString(pick(scraps))
		}
	}
	return out.String()
}

func TestRandomMarkupGivesTheFullParsersTree(t *testing.T) {
	const tries = 20_000
	random := rand.New(rand.NewPCG(1, 2))
	taken := 0
	for range tries {
		if agrees(t, soup(random)) {
			taken++
		}
	}
	if taken < tries/4 {
		t.Errorf("only %d of %d were taken", taken, tries)
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range ordinary {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) { agrees(t, source) })
}
