package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
	"glovebox/internal/trace"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

const maxFields = 12

// fewestBare is how many bare siblings make a list. Two are as often a caption and its value.
const fewestBare = 3

// chooseRows decides what the script extracts from markup: the element's list, or else the element.
func (script *Script) chooseRows(data *templateData, page *document.Document) {
	s := script.subject
	data.IsList = true
	if s.Bare != nil && s.Bare.Count >= fewestBare && page != nil && s.IsShownAt(page, s.Bare.Rows) {
		s.Element = new(*s.Element)
		s.List = s.Bare
		data.Rows = s.Bare.Rows
		data.Fields = extractFields(s, page, s.Bare)
		return
	}
	served := servedList(s, page, script.source)
	data.Fields = extractFields(s, page, served)
	if served != nil {
		data.Rows = served.Rows
		return
	}
	data.IsOne = true
	data.Rows = script.source.Path
	if page != nil && countIn(page, s.Stateless) == 1 && s.IsShownAt(page, s.Stateless) {
		data.Rows = s.Stateless
		if strings.Contains(s.Stateless, "):nth-of-type") && !strings.Contains(script.source.Path, ":nth-of-type") {
			data.Named = script.source.Path
		}
	}
	if s.Bare != nil {
		data.Notes = append(data.Notes, fmt.Sprintf("The script reads one of %d like elements by its place. If they are a list, it lacks the others.", s.Bare.Count))
	}
}

// servedList is the element's list in the markup of its source. It is nil if the element is in none there.
func servedList(s *trace.Subject, page *document.Document, source *trace.Source) *trace.List {
	switch {
	case s.List == nil || page == nil:
		return nil
	case source.Rows != "":
		return &trace.List{Rows: source.Rows, Field: s.List.Field, Fields: s.List.Fields}
	}
	// The page has built its rows from other markup, such as XML.
	found, _ := page.Select(source.Path, 2) // a selector that only Chrome knows matches nothing
	if len(found) != 1 {
		return nil
	}
	var row *document.Document
	var rows document.List
	for _, list := range page.Lists() {
		first := list.Rows[0]
		areSiblings := len(list.Rows) > 1 && first.Parent().Is(list.Rows[len(list.Rows)-1].Parent()) && first.Tag() != "td"
		at := slices.IndexFunc(list.Rows, func(one *document.Document) bool { return one.Holds(found[0]) })
		if areSiblings && at >= 0 && (row == nil || row.Holds(list.Rows[at])) {
			row = list.Rows[at]
			rows = list
		}
	}
	if row == nil || rows.Selector() == "" {
		return nil
	}
	list := &trace.List{Rows: rows.Selector()}
	if !row.Is(found[0]) {
		list.Field = found[0].SelectorIn(row)
	}
	for _, part := range row.Inner(10 * maxFields) {
		if len(list.Fields) < maxFields && len(part.Inner(1)) == 0 && part.Value("") != "" {
			list.Fields = append(list.Fields, struct{ Name, Selector string }{part.Tag(), part.SelectorIn(row)})
		}
	}
	return list
}

// extractFields returns the fields for extract, as JavaScript: the value, and the rest of its row. list is nil if it is in none.
func extractFields(s *trace.Subject, page *document.Document, list *trace.List) string {
	own := ""
	if list != nil {
		own = list.Field
	}
	if attribute := s.ServedAttribute(); attribute != "" {
		own += "@" + attribute
	}
	members := []string{`value: { xpath: "." }`}
	if own != "" {
		members[0] = "value: " + plainjson.Literal(own)
	}
	if list == nil {
		return "{ " + members[0] + " }"
	}
	selectors := []string{"", own}
	taken := map[string]int{"value": 1}
	for _, field := range list.Fields {
		selector := asServed(page, list.Rows, field.Selector)
		if slices.Contains(selectors, selector) {
			continue
		}
		selectors = append(selectors, selector)
		if taken[field.Name]++; taken[field.Name] > 1 {
			field.Name += strconv.Itoa(taken[field.Name])
		}
		members = append(members, plainjson.Literal(field.Name)+": "+plainjson.Literal(selector))
	}
	return "{ " + strings.Join(members, ", ") + " }"
}

// asServed is a field's selector in the HTML as it was served, where the page's code has not yet wrapped a text in an element of its own.
// It is empty if the HTML has no such field, which would be null in every row.
func asServed(page *document.Document, rows, field string) string {
	found, _ := page.Select(rows, 0) // they have been found before
	hasField := func(row *document.Document) bool { return countIn(row, strings.TrimSuffix(field, "@value")) > 0 }
	for field != "" && !slices.ContainsFunc(found, hasField) {
		field = field[:max(0, strings.LastIndex(field, " > "))]
	}
	return field
}

// countIn is 0 for a selector that does not parse.
func countIn(page *document.Document, selector string) int {
	matches, _ := page.Select(selector, 0)
	return len(matches)
}

// shortfall is a note if the page shows more elements like the traced one than the script has rows for. page is the source's markup, if it is that.
func (script *Script) shortfall(data *templateData, page *document.Document, capture trace.Capture) string {
	list := script.subject.List
	if list == nil || data.Streams || slices.Contains(data.Notes, noteGroup) || slices.Contains(data.Notes, noteMore) {
		return ""
	}
	shown := list.Count
	var rows int
	switch {
	case data.Rows != "" && page != nil:
		rows = countIn(page, data.Rows)
		likes := list.Likes
		if data.Paging != nil { // the tab may show later pages too
			served := strings.Join(strings.Fields(page.TextContent()+data.exchange.Body), "")
			likes = slices.DeleteFunc(slices.Clone(likes), func(like string) bool { return !strings.Contains(served, strings.ReplaceAll(like, " ", "")) })
		}
		shown = len(likes)
	case data.Rows != "" || data.Paging != nil || !script.hasRowsElsewhere(capture):
		return ""
	case data.IsList:
		rows = jsonpath.SizeOf(script.want)
	default:
		rows = 1
	}
	if rows >= shown {
		return ""
	}
	return fmt.Sprintf("The page showed %d elements like the traced one, and the script reads %d of them. The others are in another group or response.", shown, rows)
}

// hasRowsElsewhere reports whether another response is built as the source's is, and has what another row shows.
// Without that, like elements may be the members of one record, or the parts of one text.
func (script *Script) hasRowsElsewhere(capture trace.Capture) bool {
	c := script.source.Found
	return slices.ContainsFunc(capture.Exchanges, func(e *trace.Exchange) bool {
		if e == c.Exchange || e.URL == c.Exchange.URL && e.PostData == c.Exchange.PostData {
			return false
		}
		first := slices.Clone(c.Path)
		if at := first.InnermostList(); at >= 0 {
			first[at].Key = gjson.Parse("0")
		}
		v := likeness.ValueIn(first.Follow(gjson.Parse(e.Body)))
		return v != nil && slices.ContainsFunc(script.subject.List.Likes, func(like string) bool {
			return script.subject.Read(like).Match(v).Quality > 0
		})
	})
}
