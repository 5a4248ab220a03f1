package trace

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/document"
)

// searchHTML looks for the element in the page's own HTML, or in a fragment that it fetched.
// For the page's own, it also returns the JSON that is embedded in it.
func (s *subject) searchHTML(p *part, global func(string) string) (states []*payload, found []*Source) {
	e := p.exchange
	page, err := document.Parse(tablePrefix(p.text)+p.text, e.URL)
	if err != nil {
		return nil, nil // past the parser's limits
	}
	source := s.sourceInMarkup(e)
	if e.Own {
		states = statesIn(page, e, global)
	}
	switch {
	case s.isShownAt(page, s.Selector):
		source.Path = s.Selector
		source.Confidence = mostUnconfirmed
		source.Evidence = []string{"the HTML has this text at the element's place"}
	case s.isShownAt(page, s.Step):
		source.Path = s.Step
		source.Evidence = []string{"the HTML has this text in an element of the same kind"}
		source.Confidence = mostUnconfirmed * distinctiveness(s.shown.alphanumeric)
	default:
		return states, nil
	}
	if s.List != nil {
		for _, rows := range []string{s.List.Row, s.List.Rows} {
			if s.isShownAt(page, below(rows, s.List.Field)) {
				source.rows = rows
			}
		}
	}
	if source.rows != "" && source.Path != s.Selector {
		source.Path = below(source.rows, s.List.Field)
	}
	return states, []*Source{source}
}

func (s *subject) sourceInMarkup(e *Exchange) *Source {
	if e.Own {
		return &Source{Kind: HTML, URL: e.URL, Value: s.Text, Request: e.ID, exchange: e}
	}
	return &Source{Kind: REST, URL: e.URL, Value: s.Text, Request: e.ID, Method: e.Method, exchange: e}
}

// tablePrefix is what a fragment needs before it, since a parser drops rows outside a table.
func tablePrefix(fragment string) string {
	if start := strings.TrimSpace(fragment); strings.HasPrefix(start, "<tr") || strings.HasPrefix(start, "<tbody") {
		return "<table>"
	}
	return ""
}

// isShownAt reports whether any match of a selector shows what the element does.
func (s *subject) isShownAt(page *document.Document, selector string) bool {
	matches, _ := page.Select(strings.TrimSpace(selector), 0) // a selector that only Chrome knows matches nothing
	return slices.ContainsFunc(matches, func(element *document.Document) bool {
		if attribute := s.servedAttribute(); attribute != "" {
			return attributesOf(element)[attribute] == s.Text
		}
		return s.isShownBy(element.TextContent())
	})
}

// servedAttribute is where HTML has the element's value, unless that is its text.
func (e *Element) servedAttribute() string {
	if e.Attribute == "" && e.Tag == "input" {
		return "value"
	}
	return e.Attribute
}

func (s *subject) isShownBy(text string) bool {
	return strings.ReplaceAll(normalise(text), " ", "") == strings.ReplaceAll(s.shown.text, " ", "")
}

func attributesOf(element *document.Document) map[string]string {
	tokens := html.NewTokenizer(strings.NewReader(element.HTML(false)))
	tokens.Next()
	attributes := map[string]string{}
	for _, a := range tokens.Token().Attr {
		attributes[a.Key] = a.Val
	}
	return attributes
}
