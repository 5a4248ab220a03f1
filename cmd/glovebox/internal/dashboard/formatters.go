package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"glovebox/cmd/glovebox/internal/dashboard/form"
	"glovebox/internal/approvals"
	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// maxShown bounds a text on a page. An export has all of it.
const maxShown = 50_000

// formatters are how templates write values for people.
var formatters = template.FuncMap{
	"ago":      humanize.Time,
	"moment":   func(t time.Time) string { return t.Format("2006-01-02 15:04:05 MST") },
	"duration": duration,
	"amount":   func(n int64) string { return amount(float64(n)) },
	"count":    count,
	"plural":   func(n int, thing string) string { return count(n) + " " + english.PluralWord(n, thing, "") },
	"percent":  func(share float64) string { return fmt.Sprintf("%.0f%%", math.Floor(100*share)) },
	"bytes":    humanize.IBytes,
	"size":     func(n int64) string { return humanize.IBytes(uint64(n)) },

	"indented":   indented,
	"gist":       func(value json.RawMessage) string { return clip.Marked(string(value), 48) },
	"brief":      brief,
	"visible":    approvals.Visible,
	"exact":      exact,
	"withCode":   withCode,
	"list":       func(items ...string) []string { return items },
	"join":       strings.Join,
	"lower":      strings.ToLower,
	"pathEscape": url.PathEscape,

	"shownStatus":  shownStatus,
	"codeName":     codeName,
	"advice":       adviceFor,
	"adviceForRun": adviceForRun,
	"control":      controlOf,
	"once":         onceField,
}

func count(n int) string { return humanize.Comma(int64(n)) }

// brief is the start of a text's first line.
func brief(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return clip.Marked(line, 160)
}

// withCode sets what is between backticks as code. All of the text stays text.
func withCode(text string) template.HTML {
	return template.HTML(backticked().ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

var backticked = lazy.Regexp("`([^`]+)`")

// shownStatus does not let a degraded run look like a good one.
func shownStatus(status, health string) string {
	if status == store.Completed && health == store.Degraded {
		return health
	}
	return status
}

// codeName writes an error's code as words.
func codeName(code fault.Code) string {
	words := strings.ReplaceAll(string(code), "_", " ")
	first := min(1, len(words))
	return strings.ToUpper(words[:first]) + words[first:]
}

// control is a form's field, and whether it takes the focus.
type control struct {
	*form.Field
	Focused bool
}

func controlOf(field, focused *form.Field) control { return control{field, field == focused} }

func duration(milliseconds float64) string {
	switch {
	case milliseconds < 10:
		return humanize.FtoaWithDigits(milliseconds, 1) + " ms"
	case milliseconds < 1000:
		return fmt.Sprintf("%.0f ms", milliseconds)
	case milliseconds < 120_000:
		return humanize.FtoaWithDigits(milliseconds/1000, 1) + " s"
	}
	return humanize.FtoaWithDigits(milliseconds/60_000, 1) + " min"
}

func amount(n float64) string {
	value, prefix := humanize.ComputeSI(n)
	return humanize.FtoaWithDigits(value, 1) + prefix
}

func indented(value json.RawMessage) string {
	var text bytes.Buffer
	if len(value) > maxShown || json.Indent(&text, value, "", "  ") != nil {
		return shortened(string(value), maxShown)
	}
	return shortened(text.String(), maxShown)
}

func shortened(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return clip.Marked(text, size) + " (" + humanize.IBytes(uint64(len(text)-size)) + " more)"
}
