package document

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// next returns the node after n in document order, or nil at the end of top.
func next(n, top *html.Node) *html.Node {
	if n.FirstChild != nil {
		return n.FirstChild
	}
	return after(n, top)
}

// after is next without n's descendants.
func after(n, top *html.Node) *html.Node {
	for ; n != top; n = n.Parent {
		if n.NextSibling != nil {
			return n.NextSibling
		}
	}
	return nil
}

// inert reports whether n is a template that browsers neither show nor search.
// One that holds a serialised shadow root is part of the page.
func inert(n *html.Node) bool {
	return n.DataAtom == atom.Template && !has(n, "shadowrootmode")
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

func lookup(n *html.Node, name string) (string, bool) {
	for i := range n.Attr {
		if key := n.Attr[i].Key; len(key) == len(name) && strings.EqualFold(key, name) {
			return n.Attr[i].Val, true
		}
	}
	return "", false
}

func attr(n *html.Node, name string) string {
	value, _ := lookup(n, name)
	return value
}

func has(n *html.Node, name string) bool {
	_, ok := lookup(n, name)
	return ok
}

func textContent(top *html.Node) string {
	var text strings.Builder
	for n := top; n != nil; n = next(n, top) {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}
