package document

import (
	"cmp"
	"encoding/json"
	"iter"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"glovebox/internal/document/dom"
	"glovebox/internal/document/number"
	"glovebox/internal/document/selector"
	"glovebox/runtime/fault"
)

const maxResultBytes = 64 << 20

// Extract returns a JSON array with one object for each element that match selects, or for
// d itself if match is empty. A table gives one object for each of its rows
// when there are no fields, or a field names a column.
func (d *Document) Extract(match string, f Fields) (json.RawMessage, error) {
	return d.extract(match, f, func(x *extraction, whole *field) {
		for n := range x.matches(whole, d.node) {
			x.match(f.list, n)
		}
	})
}

// extract returns the array that write fills.
func (d *Document) extract(match string, f Fields, write func(*extraction, *field)) (json.RawMessage, error) {
	whole := field{selector: match, all: true, fields: f.list}
	x := extraction{page: d.page, selectors: map[string]selector.Selector{}}
	if err := x.compile(whole); err != nil {
		return nil, err
	}
	err := d.search(func(s *selector.Search) {
		x.Search = s
		x.out = append(make([]byte, 0, 4096), '[')
		write(&x, &whole)
		x.close(']')
	})
	return x.out, err
}

// An extraction is the state of one call of Extract. It writes its JSON as it goes:
// each value is followed by a comma, and close removes the last one.
type extraction struct {
	*selector.Search
	page      *page
	selectors map[string]selector.Selector
	tables    map[*html.Node]*namedTable
	out       []byte
	lenient   bool // a grid may lack a column that a field names, since it draws only some
}

// compile checks every selector first, so a bad one fails on pages with no match too.
func (x *extraction) compile(f field) (err error) {
	if f.selector != "" {
		if x.selectors[f.selector], err = selector.Compile(f.selector); err != nil {
			return err
		}
	}
	for _, inner := range f.fields {
		if err := x.compile(inner); err != nil {
			return err
		}
	}
	return nil
}

// scopeOf is the cell of a field that names a column, which is nil if the row has none.
func (x *extraction) scopeOf(f *field, row *html.Node) *html.Node {
	if f.column != "" {
		return x.cellUnder(row, f.column)
	}
	return row
}

func (x *extraction) firstMatch(f *field, row *html.Node) *html.Node {
	scope := x.scopeOf(f, row)
	if scope != nil && f.selector != "" {
		return selector.First(x.selectors[f.selector], x.Search, scope)
	}
	return scope
}

func (x *extraction) matches(f *field, row *html.Node) iter.Seq[*html.Node] {
	scope := x.scopeOf(f, row)
	if scope != nil && f.selector != "" {
		return x.selectors[f.selector].Find(x.Search, scope)
	}
	return func(yield func(*html.Node) bool) {
		if scope != nil {
			yield(scope)
		}
	}
}

func (x *extraction) writeRaw(value string) {
	if x.out = append(append(x.out, value...), ','); len(x.out) > maxResultBytes {
		x.Abort(fault.New(fault.TooLarge, "the extracted data is over %d MiB", maxResultBytes>>20).Try("Extract fewer or smaller fields."))
	}
}

func (x *extraction) writeString(value string) {
	x.out = gjson.AppendJSONString(x.out, value)
	x.writeRaw("")
}

func (x *extraction) writeKey(name string) { x.out = append(gjson.AppendJSONString(x.out, name), ':') }

func (x *extraction) open(bracket byte) { x.out = append(x.out, bracket) }

func (x *extraction) close(bracket byte) {
	if last := len(x.out) - 1; x.out[last] == ',' {
		x.out = x.out[:last]
	}
	x.out = append(x.out, bracket)
}

func (x *extraction) end(bracket byte) {
	x.close(bracket)
	x.writeRaw("")
}

// match writes what one match gives.
func (x *extraction) match(fields []field, n *html.Node) {
	if len(fields) == 0 {
		x.defaultRow(n)
	} else {
		x.objects(fields, n)
	}
}

// objects writes the fields of n, or of each row if n is a table read by column.
func (x *extraction) objects(fields []field, n *html.Node) {
	switch {
	case !namesColumn(fields):
		x.object(fields, n)
	case isTable(n):
		for _, row := range x.table(n).body() {
			x.object(fields, row.node)
		}
	case !x.continuesRow(n):
		x.object(fields, n)
	}
}

func (x *extraction) object(fields []field, n *html.Node) {
	x.open('{')
	for i := range fields {
		x.writeKey(fields[i].name)
		x.field(&fields[i], n)
	}
	x.end('}')
}

func (x *extraction) field(f *field, scope *html.Node) {
	if f.all {
		x.list(f, scope)
		return
	}
	switch match := x.firstMatch(f, scope); {
	case match != nil:
		x.value(f, match)
	case f.kind == "boolean":
		x.writeRaw("false")
	default:
		x.writeRaw("null")
	}
}

func (x *extraction) list(f *field, scope *html.Node) {
	x.open('[')
	for match := range x.matches(f, scope) {
		if f.fields != nil {
			x.objects(f.fields, match)
		} else {
			x.value(f, match)
		}
	}
	x.end(']')
}

func (x *extraction) value(f *field, n *html.Node) {
	switch {
	case f.fields != nil:
		x.object(f.fields, n)
	case f.kind == "boolean" && !selector.IsFalse(n) && (f.attr == "" || dom.HasAttr(n, f.attr)):
		x.writeRaw("true")
	case f.kind == "boolean":
		x.writeRaw("false")
	case f.attr != "" && !dom.HasAttr(n, f.attr):
		x.writeRaw("null")
	case f.kind == "table":
		x.open('[')
		x.tableRows(n)
		x.end(']')
	case f.kind == "html":
		markup := dom.Serialise(n, true)
		x.SpendBytes(len(markup))
		x.writeString(markup)
	case f.kind == "headings":
		x.headings(n)
	case f.kind == "metadata":
		x.Spend(x.page.Nodes)
		text, _ := json.Marshal((&Document{x.page, n}).Metadata()) // its JSON-LD has been checked
		x.writeRaw(string(text))
	case f.kind == "number":
		x.writeNumber(f, n)
	case f.kind == "date":
		x.writeDate(f, n)
	case f.kind == "json":
		x.embeddedJSON(x.fieldText(f, n, 0))
	case f.kind == "url":
		x.writeString(x.page.base.resolve(x.fieldText(f, n, 0)))
	default:
		x.writeString(x.fieldText(f, n, 0))
	}
}

// fieldText is the text that a field reads from an element. If mark is set, it precedes each superscript.
func (x *extraction) fieldText(f *field, n *html.Node, mark byte) string {
	switch {
	case f.attr != "":
		return x.page.attributeValue(f.attr, dom.Attr(n, f.attr))
	case n.DataAtom == atom.Meta:
		return dom.Attr(n, "content")
	}
	return x.TextWithSuperscripts(n, mark)
}

func (x *extraction) writeNumber(f *field, n *html.Node) {
	text := x.fieldText(f, n, number.SuperscriptMark)
	if marker := number.RedactionMarker(text); marker != "" {
		x.writeString(marker) // as redaction would make of the number itself
		return
	}
	value, err := number.Parse(text, cmp.Or(f.locale, x.page.languageAt(n)))
	if err != nil {
		x.Abort(fault.New(fault.Ambiguous, "field %q: %v", f.name, err).Try("%s", number.Advice(err)))
	}
	x.writeRaw(cmp.Or(value, "null"))
}

func (p *page) languageAt(n *html.Node) string {
	for ; n != nil; n = n.Parent {
		if language := cmp.Or(dom.Attr(n, "lang"), dom.Attr(n, "xml:lang")); language != "" {
			return language
		}
	}
	return p.language
}

// embeddedJSON writes JSON that a page holds, or null if it is not JSON.
func (x *extraction) embeddedJSON(text string) {
	value, _ := lenientJSON(text)
	x.writeRaw(cmp.Or(string(value), "null"))
}

// Number reads the first number in text as a field of type number does, going by
// locale where the text alone is ambiguous. It gives JSON: null if there is none.
func Number(text, locale string) (string, error) {
	if marker := number.RedactionMarker(text); marker != "" {
		return "", fault.New(fault.Denied, "%.60q is no number, since %s was redacted from it (rule: secrets)", text, marker).
			Try("Read it in a fresh session, which hides only the profile's secrets.")
	}
	found, err := number.Parse(text, locale)
	if err != nil {
		return "", fault.New(fault.Ambiguous, "%v", err).Try("%s", number.Advice(err))
	}
	return cmp.Or(found, "null"), nil
}
