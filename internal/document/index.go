package document

import (
	"strconv"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
)

// An Index numbers the nodes of a page in document order. The numbers hold again
// when the same source is parsed anew, so they can stand for elements in a guest.
type Index struct {
	page    *page
	nodes   []*html.Node
	numbers map[*html.Node]int
}

// Index numbers d's page.
func (d *Document) Index() *Index {
	index := &Index{d.page, make([]*html.Node, 0, d.page.nodes), make(map[*html.Node]int, d.page.nodes/2)}
	for n := d.page.root; n != nil; n = next(n, d.page.root) {
		if n.Type == html.ElementNode || n == d.page.root {
			index.numbers[n] = len(index.nodes)
			index.nodes = append(index.nodes, n)
		}
	}
	return index
}

// Element is nil for a number that no element has. The document itself is 0.
func (x *Index) Element(number int) *Document {
	if number < 0 || number >= len(x.nodes) {
		return nil
	}
	return &Document{x.page, x.nodes[number]}
}

// AppendJSON describes an element with what is nearly always asked of it next:
// [number, tag, text, link, attribute, value, attribute, value…]. The text is null
// unless the element holds nothing else. The link is its href or src, made absolute.
func (x *Index) AppendJSON(out []byte, element *Document) []byte {
	n := element.node
	add := func(text string) { out = gjson.AppendJSONString(append(out, ','), text) }
	out = strconv.AppendInt(append(out, '['), int64(x.numbers[n]), 10)
	add(n.Data)
	if child := n.FirstChild; child != nil && child.Type == html.TextNode && child.NextSibling == nil {
		add(child.Data)
	} else {
		out = append(out, ",null"...)
	}
	link, ok := lookup(n, "href")
	if !ok {
		link, ok = lookup(n, "src")
	}
	if ok {
		link = x.page.base.resolve(link)
	}
	add(link)
	for _, a := range n.Attr {
		add(a.Key)
		add(a.Val)
	}
	return append(out, ']')
}
