package trace

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/document"
	"glovebox/internal/trace/likeness"
)

// searchHTML looks for the element in the page's own HTML, or in a fragment that it fetched.
// For the page's own, it also returns the JSON that is embedded in it.
func (s *Subject) searchHTML(p *Part, global func(string) string) (states []*Payload, found []*Source) {
	e := p.Exchange
	page, err := document.Parse(TablePrefix(p.Text)+p.Text, e.URL)
	if err != nil {
		return nil, nil // past the parser's limits
	}
	source := s.sourceInMarkup(e)
	if e.Own {
		states = statesIn(page, e, global)
	}
	switch {
	case s.IsShownAt(page, s.Selector):
		source.Path = s.Selector
		source.Confidence = mostUnconfirmed
		source.Evidence = []string{"the HTML has this text at the element's place"}
	case s.IsShownAt(page, s.Step):
		source.Path = s.Step
		source.Evidence = []string{"the HTML has this text in an element of the same kind"}
		source.Confidence = mostUnconfirmed * likeness.Distinctiveness(s.shown.Alphanumeric)
	default:
		return states, nil
	}
	if s.List != nil {
		for _, rows := range []string{s.List.Row, s.List.Rows} {
			if s.IsShownAt(page, below(rows, s.List.Field)) {
				source.Rows = rows
			}
		}
	}
	if source.Rows != "" && source.Path != s.Selector {
		source.Path = below(source.Rows, s.List.Field)
	}
	return states, []*Source{source}
}

func (s *Subject) sourceInMarkup(e *Exchange) *Source {
	if e.Own {
		return &Source{Kind: HTML, URL: e.URL, Value: s.Text, Request: e.ID, Exchange: e}
	}
	return &Source{Kind: REST, URL: e.URL, Value: s.Text, Request: e.ID, Method: e.Method, Exchange: e}
}

// TablePrefix is what a fragment needs before it, since a parser drops rows outside a table.
func TablePrefix(fragment string) string {
	if start := strings.TrimSpace(fragment); strings.HasPrefix(start, "<tr") || strings.HasPrefix(start, "<tbody") {
		return "<table>"
	}
	return ""
}

// IsShownAt reports whether any match of a selector shows what the element does.
func (s *Subject) IsShownAt(page *document.Document, selector string) bool {
	matches, _ := page.Select(strings.TrimSpace(selector), 0) // a selector that only Chrome knows matches nothing
	return slices.ContainsFunc(matches, func(element *document.Document) bool {
		if attribute := s.ServedAttribute(); attribute != "" {
			return AttributesOf(element)[attribute] == s.Text
		}
		return s.IsShownBy(element.TextContent())
	})
}

// ServedAttribute is where HTML has the element's value, unless that is its text.
func (e *Element) ServedAttribute() string {
	if e.Attribute == "" && e.Tag == "input" {
		return "value"
	}
	return e.Attribute
}

func (s *Subject) IsShownBy(text string) bool {
	return strings.ReplaceAll(likeness.Normalise(text), " ", "") == strings.ReplaceAll(s.shown.Text, " ", "")
}

func AttributesOf(element *document.Document) map[string]string {
	tokens := html.NewTokenizer(strings.NewReader(element.HTML(false)))
	tokens.Next()
	attributes := map[string]string{}
	for _, a := range tokens.Token().Attr {
		attributes[a.Key] = a.Val
	}
	return attributes
}

// below selects a field in all rows.
func below(rows, field string) string {
	field = strings.TrimPrefix(field, ":scope ")
	return strings.TrimSpace(strings.TrimSuffix(rows, ":has("+field+")") + " " + field)
}
