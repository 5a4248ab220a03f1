package tidy

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// https://html.spec.whatwg.org/multipage/parsing.html#tree-construction

// innermost returns the place of the last open element that is wanted, or 0 if there is none or a stop comes first.
func (p *parser) innermost(wanted func(*html.Node) bool, stops traits) int {
	for i := len(p.open) - 1; i > 0; i-- {
		if wanted(p.open[i]) {
			return i
		}
		if traitsOf(p.open[i].DataAtom)&stops != 0 {
			break
		}
	}
	return 0
}

func (p *parser) isOpen(name atom.Atom) bool { return p.countOpen(name) > 0 }

func (p *parser) countOpen(name atom.Atom) (count int) {
	for _, n := range p.open {
		if n.DataAtom == name {
			count++
		}
	}
	return count
}

// closeAt ends the open element at a place, unless that is 0, and those inside it.
// It gives up on any of those that would outlast its end.
func (p *parser) closeAt(place int) bool {
	if place == 0 {
		return true
	}
	inside := p.open[place+1:]
	p.open = p.open[:place]
	return !slices.ContainsFunc(inside, func(n *html.Node) bool {
		return traitsOf(n.DataAtom)&formatting != 0 || n.DataAtom == atom.Form || n.DataAtom == atom.Template || n.DataAtom == atom.Object
	})
}

// paragraph is the place of the paragraph that a block would end, or 0.
func (p *parser) paragraph() int {
	place := p.innermost(func(n *html.Node) bool { return n.DataAtom == atom.P || n.DataAtom == atom.Button }, boundary)
	if p.open[place].DataAtom != atom.P {
		return 0
	}
	return place
}

func (p *parser) startTag(t *tag) bool {
	is := traitsOf(t.atom)
	switch {
	case p.top().Namespace != "":
		return p.startInSVG(t)
	case t.atom == atom.Html:
		return p.startFrame(t, beforeHTML)
	case t.atom == atom.Head:
		return p.startFrame(t, beforeHead)
	case t.atom == atom.Body:
		return p.startFrame(t, afterHead)
	case is&rare != 0, p.stage < inBody && t.atom == atom.Template, p.stage == afterHead && is&metadata != 0:
		return false
	case p.stage < inBody && is&metadata != 0:
		p.reach(inHead)
	default:
		p.reach(inBody)
		p.stage = inBody
	}
	switch {
	case is&tablePart != 0:
		return p.startTablePart(t)
	case holdsOnlyParts(p.top()) && (t.atom != atom.Script || p.top().DataAtom == atom.Colgroup), !p.makeRoomFor(t.atom, is):
		return false
	case is&rawText != 0:
		return p.readRawText(t)
	case t.atom == atom.Svg:
		return p.startInSVG(t)
	case is&formatting != 0: // as the full parser leaves them
		slices.SortFunc(t.attributes, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	}
	p.add(t)
	if is&void != 0 {
		p.pop()
	}
	return true
}

// startFrame opens html, head or body, each of which belongs to one stage.
func (p *parser) startFrame(t *tag, at stage) bool {
	if p.stage > at {
		return false
	}
	p.reach(at)
	p.add(t)
	p.stage++
	return true
}

// makeRoomFor ends the elements that a start tag ends.
func (p *parser) makeRoomFor(name atom.Atom, is traits) bool {
	var ok bool
	switch name {
	case atom.A, atom.Button:
		ok = !p.isOpen(name)
	case atom.Form:
		ok = !p.isOpen(atom.Form) && !p.isOpen(atom.Template)
	case atom.Select, atom.Input, atom.Hr:
		ok = !p.isOpen(atom.Select)
	case atom.Table:
		ok = p.paragraph() == 0 // the doctype decides whether that ends
	case atom.Li, atom.Dd, atom.Dt:
		ok = p.closeAt(p.item(name))
	case atom.Option, atom.Optgroup:
		if p.top().DataAtom == atom.Option {
			p.pop()
		}
		around := p.top().DataAtom
		ok = traitsOf(around)&optionalEnd == 0 || name == atom.Option && around == atom.Optgroup
	default: // the standard forgets the first of four like formatting elements, whose end tag then ends another
		ok = is&formatting == 0 || p.countOpen(name) < 3
	}
	ok = ok && (is&block == 0 || p.closeAt(p.paragraph()))
	if is&heading != 0 && traitsOf(p.top().DataAtom)&heading != 0 {
		p.pop()
	}
	return ok
}

// item is the place of the list's item that the next one ends, or 0.
func (p *parser) item(next atom.Atom) int {
	place := p.innermost(func(n *html.Node) bool {
		return traitsOf(n.DataAtom)&special != 0 && n.DataAtom != atom.Address && n.DataAtom != atom.Div && n.DataAtom != atom.P
	}, 0)
	found := p.open[place].DataAtom
	if found == next || next != atom.Li && (found == atom.Dd || found == atom.Dt) {
		return place
	}
	return 0
}

func (p *parser) startTablePart(t *tag) bool {
	level := levelOf(t.atom)
	if level == 0 {
		around := p.top().DataAtom
		p.add(t)
		if t.atom == atom.Col {
			p.pop()
			return around == atom.Colgroup
		}
		return around == atom.Table
	}
	for {
		place := p.innermost(func(n *html.Node) bool { return traitsOf(n.DataAtom)&(tablePart|boundary) != 0 }, 0)
		switch around := levelOf(p.open[place].DataAtom); {
		case around == 0:
			return false
		case around >= level:
			if !p.closeAt(place) {
				return false
			}
		case around == level-1:
			p.add(t)
			return true
		case around == tableLevel:
			p.imply(atom.Tbody)
		default:
			p.imply(atom.Tr)
		}
	}
}

func (p *parser) endTag(t *tag) bool {
	top := p.top()
	switch {
	case top.Namespace != "":
		p.pop()
		return strings.EqualFold(top.Data, t.name)
	case p.stage < inBody:
		ok := p.stage == inHead && t.atom == atom.Head
		p.reach(afterHead)
		return ok
	case t.atom == atom.Body, t.atom == atom.Html:
		p.stage = afterBody
		if t.atom == atom.Html {
			p.stage = afterHTML
		}
		return p.innermost(func(n *html.Node) bool { return n.DataAtom == atom.Body }, boundary) != 0
	}
	p.stage = inBody
	if top.Data == t.name {
		p.pop()
		return true
	}
	return top.DataAtom != atom.Template && top.DataAtom != atom.Colgroup && p.endOuter(t)
}

// endOuter takes an end tag that is not that of the innermost element.
func (p *parser) endOuter(t *tag) bool {
	is := traitsOf(t.atom)
	isNamed := func(n *html.Node) bool { return n.Data == t.name }
	switch {
	case t.atom == atom.Table || is&tablePart != 0:
		place := p.innermost(func(n *html.Node) bool { return isNamed(n) || n.DataAtom == atom.Table }, 0)
		return place != 0 && isNamed(p.open[place]) && p.closeAt(place)
	case holdsOnlyParts(p.top()), t.atom == atom.Br, is&rare != 0:
		return false
	case t.atom == atom.P:
		if p.paragraph() == 0 {
			p.imply(atom.P)
		}
		return p.closeAt(p.paragraph())
	case is&formatting != 0, t.atom == atom.Form, t.atom == atom.Template:
		place := p.innermost(isNamed, special)
		return !p.isOpen(t.atom) || is&formatting != 0 && place != 0 && p.closeAt(place)
	case is&heading != 0:
		return p.closeAt(p.innermost(func(n *html.Node) bool { return traitsOf(n.DataAtom)&heading != 0 }, boundary))
	case t.atom == atom.Li:
		place := p.innermost(func(n *html.Node) bool { return isNamed(n) || n.DataAtom == atom.Ol || n.DataAtom == atom.Ul }, boundary)
		return !isNamed(p.open[place]) || p.closeAt(place)
	case is&(special|block) != 0:
		return p.closeAt(p.innermost(isNamed, boundary))
	}
	return p.closeAt(p.innermost(isNamed, special))
}
