package dashboard

import (
	"fmt"
	"html/template"
	"strings"
)

// reordering are the characters that make the text after them read in another order. With them, code
// or an audit entry could look like something that it is not, so a page spells them out wherever they stand.
const reordering = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

var (
	spelledOut   = reorderingAs(`\u{%x}`)
	asReferences = reorderingAs("&#x%x;")
)

func reorderingAs(format string) *strings.Replacer {
	var pairs []string
	for _, r := range reordering {
		pairs = append(pairs, string(r), fmt.Sprintf(format, r))
	}
	return strings.NewReplacer(pairs...)
}

// exact keeps a text from being spelled out. It is for data: a control's value, or a cell of a run's rows.
func exact(text string) template.HTML {
	return template.HTML(asReferences.Replace(template.HTMLEscapeString(text)))
}
