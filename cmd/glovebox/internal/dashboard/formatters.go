package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"glovebox/internal/base/clip"
)

// maxShown bounds a text on a page. An export has all of it.
const maxShown = 50_000

// formatters are how templates write values for people.
var formatters = template.FuncMap{
	"ago":      humanize.Time,
	"moment":   func(t time.Time) string { return t.Format("2006-01-02 15:04:05 MST") },
	"duration": duration,
	"amount":   func(n int64) string { return amount(float64(n)) },
	"count":    func(n int) string { return humanize.Comma(int64(n)) },
	"bytes":    humanize.IBytes,
	"indented": indented,
	"list":     func(items ...string) []string { return items },
	"lower":    strings.ToLower,
	"once":     onceField,
}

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
