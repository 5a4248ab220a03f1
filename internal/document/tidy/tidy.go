// Package tidy parses HTML that needs no repair, in a fraction of the time that [html.Parse] takes, and to the same tree.
// It closes the elements whose end tags may be left out, and drops stray end tags. It gives up wherever the
// standard would move or copy a node, and on rare elements, so none of that logic is here.
package tidy

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Parse returns nil if source is not tidy. The tree shares the source's memory.
func Parse(source string) *html.Node {
	if strings.IndexByte(source, 0) >= 0 {
		return nil
	}
	if strings.IndexByte(source, '\r') >= 0 {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	}
	p := parser{rest: source}
	root := p.newNode(html.DocumentNode, "")
	p.open = append(make([]*html.Node, 0, 32), root)
	for p.rest != "" {
		if !p.next() || len(p.open) > maxDepth || p.attributeCount > maxAllAttributes {
			return nil
		}
	}
	p.reach(inBody)
	return root
}

// Past these the parser gives up, which keeps its work linear, and its memory below the limit that the full parser is held to.
const (
	maxAllAttributes = 1 << 20
	maxDepth         = 256
	maxAttributes    = 64
	maxJoinedText    = 1024
	maxSVGNames      = 256
)

// A stage is how far the document's frame has come.
type stage int

const (
	beforeHTML stage = iota
	beforeHead
	inHead
	afterHead
	inBody
	afterBody
	afterHTML
)

// parser is the state of one call of Parse. A method that returns false has given up.
type parser struct {
	rest       string
	open       []*html.Node // the document, and the elements that have not ended
	stage      stage
	hasDoctype bool
	svgNames   map[string]*html.Node // see probe

	// Nodes and attributes are allocated many at a time.
	spareNodes      []html.Node
	spareAttributes []html.Attribute
	attributeCount  int
}

func (p *parser) top() *html.Node { return p.open[len(p.open)-1] }
func (p *parser) pop()            { p.open = p.open[:len(p.open)-1] }

// spareCount is how many nodes or attributes to allocate: about as many as the rest of the source has, up to a limit.
func (p *parser) spareCount() int { return min(8+len(p.rest)/32, 256) }

func (p *parser) newNode(kind html.NodeType, data string) *html.Node {
	if len(p.spareNodes) == 0 {
		p.spareNodes = make([]html.Node, p.spareCount())
	}
	n := &p.spareNodes[0]
	p.spareNodes = p.spareNodes[1:]
	n.Type = kind
	n.Data = data
	return n
}

// add appends an element, and leaves it open.
func (p *parser) add(t *tag) *html.Node {
	n := p.newNode(html.ElementNode, t.name)
	n.DataAtom = t.atom
	n.Attr = t.attributes
	p.top().AppendChild(n)
	p.open = append(p.open, n)
	return n
}

func (p *parser) imply(name atom.Atom) { p.add(&tag{atom: name, name: name.String()}) }

// reach supplies the tags of the frame that were left out before a stage.
func (p *parser) reach(wanted stage) {
	for ; p.stage < wanted; p.stage++ {
		switch p.stage {
		case beforeHTML:
			p.imply(atom.Html)
		case beforeHead:
			p.imply(atom.Head)
		case inHead:
			p.pop()
		case afterHead:
			p.imply(atom.Body)
		default:
		}
	}
}

const whitespace = " \t\r\n\f"

func (p *parser) text(text string) bool {
	top := p.top()
	if top.Namespace != "" {
		return p.addText(text)
	}
	if p.stage == inBody && !holdsOnlyParts(top) {
		return p.addText(text)
	}
	words := strings.TrimLeft(text, whitespace)
	switch {
	case p.stage >= inBody:
		if words != "" {
			p.stage = inBody
		}
		return (words == "" || !holdsOnlyParts(top)) && p.addText(text)
	case p.stage >= inHead && !p.addText(text[:len(text)-len(words)]):
		return false
	case words != "":
		p.reach(inBody)
	}
	return p.addText(words)
}

func (p *parser) addText(text string) bool {
	top := p.top()
	last := top.LastChild
	if last == nil && top.Namespace == "" && (top.DataAtom == atom.Pre || top.DataAtom == atom.Textarea) {
		text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
	}
	switch {
	case text == "":
	case last == nil || last.Type != html.TextNode:
		top.AppendChild(p.newNode(html.TextNode, text))
	case len(last.Data) > maxJoinedText:
		return false
	default:
		last.Data += text
	}
	return true
}

func (p *parser) comment(text string) {
	parent := p.top()
	switch p.stage {
	case afterBody:
		parent = p.open[1]
	case afterHTML:
		parent = p.open[0]
	default:
	}
	parent.AppendChild(p.newNode(html.CommentNode, html.UnescapeString(text)))
}

// doctype leaves the reading of a declaration to the full parser.
func (p *parser) doctype(declaration string) bool {
	if p.stage != beforeHTML || p.hasDoctype {
		return false
	}
	p.hasDoctype = true
	n := p.newNode(html.DoctypeNode, "html")
	if !strings.EqualFold(declaration, "<!doctype html>") {
		root, _ := html.Parse(strings.NewReader(declaration)) // only depth makes it fail
		n = root.FirstChild
		root.RemoveChild(n)
	}
	p.top().AppendChild(n)
	return true
}
