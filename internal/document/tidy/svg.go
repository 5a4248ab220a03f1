package tidy

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// startInSVG opens svg or an element inside it. It gives up where HTML would start again.
func (p *parser) startInSVG(t *tag) bool {
	around := p.top()
	holdsHTML := around.Namespace != "" && (around.DataAtom == atom.Title || around.DataAtom == atom.Desc || around.DataAtom == atom.ForeignObject)
	element := p.probe(t.name)
	if holdsHTML || t.atom == atom.Font || element == nil || element.FirstChild == nil {
		return false
	}
	t.name = element.FirstChild.Data
	t.atom = element.FirstChild.DataAtom
	for i, attribute := range t.attributes {
		holder := p.probe(attribute.Key)
		if holder == nil {
			return false
		}
		t.attributes[i].Namespace = holder.Attr[0].Namespace
		t.attributes[i].Key = holder.Attr[0].Key
	}
	p.add(t).Namespace = "svg"
	if t.selfClosing {
		p.pop()
	}
	return true
}

// probe asks the full parser what a name becomes in SVG, which has names such as viewBox and xlink:href. It returns an svg
// element with the name as its attribute and, unless only HTML has such an element, as its child. It is nil after too many.
func (p *parser) probe(name string) *html.Node {
	if known := p.svgNames[name]; known != nil || len(p.svgNames) == maxSVGNames {
		return known
	}
	if p.svgNames == nil {
		p.svgNames = map[string]*html.Node{}
	}
	root, _ := html.Parse(strings.NewReader("<svg " + name + " ><" + name + ">")) // only depth makes it fail
	body := root.FirstChild.LastChild
	if svg := body.FirstChild; svg != nil && len(svg.Attr) == 1 {
		p.svgNames[name] = svg
	}
	return p.svgNames[name]
}
