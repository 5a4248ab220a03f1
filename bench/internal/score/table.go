package score

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Table is rows of cells, the first of them headings. It prints as Markdown.
type Table [][]string

func (t Table) String() string {
	var text strings.Builder
	for i, row := range t {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}

var english = message.NewPrinter(language.English)

// Figure gives a measurement no more decimals than it can bear. Zero stands for none.
func Figure(value float64) string {
	if value == 0 {
		return ""
	}
	format := "%.0f"
	if value < 1 {
		format = "%.2f"
	} else if value < 20 {
		format = "%.1f"
	}
	return english.Sprintf(format, value)
}

// Count writes a whole number with its thousands marked.
func Count(n int) string { return english.Sprint(n) }

// Bold marks a cell that misses its target.
func Bold(cell string, missed bool) string {
	if missed {
		return "**" + cell + "**"
	}
	return cell
}
