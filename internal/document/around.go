package document

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/document/dom"
)

// Texts are the first of the texts that the element shows.
func (d *Document) Texts() (texts []string) {
	for _, text := range shownTexts(d.node, 30) {
		texts = append(texts, text.Data[:min(len(text.Data), 400)])
	}
	return texts
}

// Mentions reports whether the element, or one inside it, has an attribute or a text that passes the test. A text has no name.
func (d *Document) Mentions(passes func(name, value string) bool) bool {
	for n := d.node; n != nil; n = dom.Next(n, d.node) {
		if n.Type == html.TextNode && passes("", n.Data) || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return passes(a.Key, a.Val) }) {
			return true
		}
	}
	return false
}

// Surroundings are the texts that a page shows outside a list's rows. Each is in the page's order.
type Surroundings struct{ Before, Between, After []*Document }

// Surroundings returns at most limit texts on each side of the list, and all those between its rows.
func (l List) Surroundings(limit int) (s Surroundings) {
	page := l.Rows[0].page
	rows := l.Rows
	for n := page.Root; n != nil && len(s.After) < limit; {
		isRow := len(rows) > 0 && n == rows[0].node
		if isRow {
			rows = rows[1:]
		}
		if isRow || n.Type == html.ElementNode && dom.IsHidden(n) {
			n = dom.NextAfter(n, page.Root)
			continue
		}
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" {
			side := &s.Between
			switch len(rows) {
			case len(l.Rows):
				side = &s.Before
			case 0:
				side = &s.After
			}
			*side = append(*side, &Document{page, n})
		}
		n = dom.Next(n, page.Root)
	}
	s.Before = s.Before[max(len(s.Before)-limit, 0):]
	return s
}
