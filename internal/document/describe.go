package document

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/document/dom"
)

// Tag is the element's name.
func (d *Document) Tag() string { return d.node.Data }

// Classes are those of the element that CSS can name without escapes.
func (d *Document) Classes() []string {
	return slices.DeleteFunc(strings.Fields(dom.Attr(d.node, "class")), func(name string) bool {
		return name[0] <= '9' || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_-") != ""
	})
}

// classSelector is CSS for the elements that have this one's tag and first two classes.
func (d *Document) classSelector() string {
	classes := d.Classes()
	return strings.Join(append([]string{d.Tag()}, classes[:min(len(classes), 2)]...), ".")
}

// Parent is the node that holds the element.
func (d *Document) Parent() *Document { return &Document{d.page, d.node.Parent} }

// Is reports whether both are the same element.
func (d *Document) Is(other *Document) bool { return d.node == other.node }

// Holds reports whether other is d, or is inside it.
func (d *Document) Holds(other *Document) bool {
	n := other.node
	for n != nil && n != d.node {
		n = n.Parent
	}
	return n != nil
}

// Value is an attribute of the element, or with none named its text, on one line.
func (d *Document) Value(attribute string) string {
	if attribute != "" {
		return dom.Attr(d.node, attribute)
	}
	return strings.Join(strings.Fields(dom.TextContent(d.node)), " ")
}

// Shown is the first of the texts that the element shows, with a space between each and the next.
func (d *Document) Shown() string {
	var words []string
	for _, text := range shownTexts(d.node, 30) {
		words = append(words, strings.Fields(text.Data[:min(len(text.Data), 400)])...)
	}
	return strings.Join(words, " ")
}

func shownTexts(top *html.Node, limit int) (texts []*html.Node) {
	for n := top; n != nil && len(texts) < limit; {
		if n.Type == html.ElementNode && dom.IsHidden(n) {
			n = dom.NextAfter(n, top)
			continue
		}
		if n.Type == html.TextNode && strings.TrimSpace(n.Data) != "" {
			texts = append(texts, n)
		}
		n = dom.Next(n, top)
	}
	return texts
}

// Kind is what the element has in common with those that a style sheet or a test takes for the same.
func (d *Document) Kind() string { return d.classSelector() + namingAttribute(d.node) }

// Layout is the same for two elements if they stand among the same kinds of element, at each level of their rows.
func (d *Document) Layout(row *Document) string {
	var layout strings.Builder
	for n := d.node; n != row.node; n = n.Parent {
		for sibling := range n.Parent.ChildNodes() {
			if sibling.Type == html.ElementNode && sibling.Data == n.Data {
				layout.WriteString((&Document{d.page, sibling}).Kind() + " ")
			}
		}
		layout.WriteString("/")
	}
	return layout.String()
}

// Inner returns the first limit elements inside d.
func (d *Document) Inner(limit int) (elements []*Document) {
	for n := dom.Next(d.node, d.node); n != nil && len(elements) < limit; n = dom.Next(n, d.node) {
		if n.Type == html.ElementNode {
			elements = append(elements, &Document{d.page, n})
		}
	}
	return elements
}

// SelectorIn returns a selector whose first match in row is d. If it can, that is one by a name that no other part of
// the row has: its own, its parent's or that of what it holds, such as an icon. Otherwise it goes by position.
func (d *Document) SelectorIn(row *Document) string {
	for name := range d.NamesIn(row) {
		return name
	}
	own := d.classSelector()
	if first, _ := row.Select(own, 1); len(first) == 1 && first[0].Is(d) {
		return own
	}
	return "." + pathBelow(row.node, d.node)
}

// NamesIn yields the selectors that find d by a name, and no other part of the row.
func (d *Document) NamesIn(row *Document) iter.Seq[string] {
	own := d.classSelector()
	names := []string{own, d.Tag() + namingAttribute(d.node)}
	for _, class := range d.Classes() {
		names = append(names, d.Tag()+"."+class)
	}
	if d.node.Parent != row.node {
		names = append(names, (&Document{d.page, d.node.Parent}).Kind()+" > "+own)
	}
	for _, inner := range d.Inner(2) {
		names = append(names, own+":has("+inner.Kind()+")")
	}
	return func(yield func(string) bool) {
		for _, name := range names {
			if found, _ := row.Select(name, 2); len(found) == 1 && found[0].Is(d) && !yield(name) {
				return
			}
		}
	}
}

// namingAttribute is CSS for an attribute that says what the element is for, if it has one that needs no escapes and numbers no record.
func namingAttribute(n *html.Node) string {
	for _, name := range []string{"data-testid", "data-test", "data-cy", "data-qa", "itemprop", "data-label", "rel"} {
		if value := dom.Attr(n, name); value != "" && strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz_- ") == "" {
			return fmt.Sprintf("[%s=%q]", name, value)
		}
	}
	return ""
}

// pathBelow is the XPath from top to n, such as "/div[2]/a[1]".
func pathBelow(top, n *html.Node) string {
	if n == top {
		return ""
	}
	position := 1
	for other := dom.PreviousElement(n); other != nil; other = dom.PreviousElement(other) {
		if other.Data == n.Data {
			position++
		}
	}
	return fmt.Sprintf("%s/%s[%d]", pathBelow(top, n.Parent), n.Data, position)
}
