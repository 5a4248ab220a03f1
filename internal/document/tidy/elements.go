package tidy

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// traits are what the standard's tree construction makes of an element.
type traits uint16

const (
	special    traits = 1 << iota // the end tag of an ordinary element does not reach past it
	block                         // it ends an open paragraph
	boundary                      // of the scope in which an end tag looks for its element
	formatting                    // it would be opened again after anything else had ended it
	void
	rawText
	metadata // it may stand in the head
	heading
	optionalEnd
	tablePart
	rare // left to the full parser
)

func traitsOf(name atom.Atom) traits {
	switch name {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Center, atom.Details, atom.Dir, atom.Div, atom.Dl,
		atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup, atom.Main, atom.Menu,
		atom.Nav, atom.Ol, atom.Pre, atom.Section, atom.Summary, atom.Ul:
		return special | block
	case atom.Dialog, atom.Search:
		return block
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return special | block | heading
	case atom.P, atom.Li, atom.Dd, atom.Dt:
		return special | block | optionalEnd
	case atom.Option, atom.Optgroup:
		return optionalEnd
	case atom.A, atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
		return formatting
	case atom.Area, atom.Br, atom.Embed, atom.Img, atom.Input, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return special | void
	case atom.Hr:
		return special | void | block
	case atom.Base, atom.Link, atom.Meta:
		return special | void | metadata
	case atom.Noscript, atom.Script, atom.Style, atom.Title:
		return special | rawText | metadata
	case atom.Iframe, atom.Textarea:
		return special | rawText
	case atom.Html, atom.Object, atom.Select, atom.Table, atom.Template:
		return special | boundary
	case atom.Caption, atom.Td, atom.Th:
		return special | boundary | tablePart
	case atom.Col, atom.Colgroup, atom.Tbody, atom.Tfoot, atom.Thead, atom.Tr:
		return special | tablePart
	case atom.Body, atom.Button, atom.Head:
		return special
	case atom.Applet, atom.Basefont, atom.Bgsound, atom.Frame, atom.Frameset, atom.Image, atom.Keygen, atom.Listing, atom.Marquee,
		atom.Math, atom.Nobr, atom.Noembed, atom.Noframes, atom.Plaintext, atom.Rb, atom.Rp, atom.Rt, atom.Rtc, atom.Xmp:
		return rare
	default:
		return 0
	}
}

// The levels of a table, from the outside in.
const (
	tableLevel = iota + 1
	sectionLevel
	rowLevel
	cellLevel
)

// levelOf is 0 for what is not a table or one of those parts.
func levelOf(name atom.Atom) int {
	switch name {
	case atom.Table:
		return tableLevel
	case atom.Tbody, atom.Tfoot, atom.Thead:
		return sectionLevel
	case atom.Tr:
		return rowLevel
	case atom.Td, atom.Th:
		return cellLevel
	default:
		return 0
	}
}

// holdsOnlyParts reports whether text and ordinary elements would be moved out of n, as they are out of a row.
func holdsOnlyParts(n *html.Node) bool {
	level := levelOf(n.DataAtom)
	return level != 0 && level != cellLevel || n.DataAtom == atom.Colgroup
}
