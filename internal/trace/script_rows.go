package trace

import (
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
)

// extractFields returns the fields for extract, as JavaScript: the value, and the rest of its row. rows is empty if it is in none.
func (s *subject) extractFields(page *document.Document, rows string) string {
	own := ""
	if rows != "" {
		own = s.List.Field
	}
	if attribute := s.servedAttribute(); attribute != "" {
		own += "@" + attribute
	}
	members := []string{`value: { xpath: "." }`}
	if own != "" {
		members[0] = "value: " + plainjson.Literal(own)
	}
	if rows == "" {
		return "{ " + members[0] + " }"
	}
	selectors := []string{"", own}
	taken := map[string]int{"value": 1}
	for _, field := range s.List.Fields {
		selector := asServed(page, rows, field.Selector)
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
	for field != "" && countIn(page, rows+" "+strings.TrimSuffix(field, "@value")) == 0 {
		field = field[:max(0, strings.LastIndex(field, " > "))]
	}
	return field
}

// countIn is 0 for a selector that does not parse.
func countIn(page *document.Document, selector string) int {
	matches, _ := page.Select(selector, 0)
	return len(matches)
}

// rowSelector is a list's: its parent, the row's tag, and up to two classes.
var rowSelector = lazy.Regexp(`^(.* > )?([\w-]+)(\.(?:\\.|[\w-])+)(\.(?:\\.|[\w-])+)?$`)

// loosened selects the rows of a list by less than all their classes, since one may tell a state that a later row lacks, as "unread" does.
func loosened(page *document.Document, rows, field string) string {
	parts := rowSelector().FindStringSubmatch(rows)
	if parts == nil {
		return rows
	}
	now := countIn(page, rows)
	hasField := ":has(" + field + ")"
	byClass := parts[1] + parts[2] + parts[3]
	switch {
	case parts[1] != "" && countIn(page, parts[1]+parts[2]+hasField) == now:
		return parts[1] + parts[2] + hasField
	case countIn(page, byClass) == now:
		return byClass
	case parts[1] != "" && countIn(page, byClass+hasField) > now:
		return byClass + hasField
	}
	return rows
}

var placeInParent = lazy.Regexp(`:nth-of-type\(\d+\)`)

// hasOtherGroups reports whether a selector of rows would find more of them, but that it names what holds them by its place.
func hasOtherGroups(page *document.Document, rows string) bool {
	holder, _, _ := strings.Cut(rows, ":has(")
	anywhere := placeInParent().ReplaceAllString(holder, "") + strings.TrimPrefix(rows, holder)
	return countIn(page, anywhere) > countIn(page, rows)
}
