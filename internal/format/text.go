package format

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// isControl reports whether a terminal would obey r instead of showing it. That
// includes the overrides that show text in another order than it has.
func isControl(r rune) bool {
	return unicode.IsControl(r) || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

// escapeControls spells out control characters, but for those in keep, as JSON does.
func escapeControls(text, keep string) string {
	needsEscape := func(r rune) bool { return (r < ' ' || r > '~') && isControl(r) && !strings.ContainsRune(keep, r) }
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if needsEscape(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Printable makes text from a page safe to show in a terminal. Lines and tabs stay.
func Printable(text string) string { return escapeControls(text, "\n\t") }

// CellText is a value as one cell shows it: nothing for null, and JSON for what nests.
func CellText(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return value.Str
	}
	return value.Raw
}
