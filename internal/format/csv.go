package format

import (
	"bufio"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
)

// csvLayout writes commas, but a spreadsheet may split at semicolons or tabs instead. It then
// honours few of the quotes, so a cell can begin after any such separator or line break in the text.
type csvLayout struct{ out *bufio.Writer }

const (
	formulaSigns = `[-+=@＝＋－＠]`
	blanks       = `\s\pZ`
)

var (
	startsWithSign     = lazy.Regexp(`^[` + blanks + `]*` + formulaSigns)
	signAfterSeparator = lazy.Regexp(`([;\t\n]["` + blanks + `]*)(` + formulaSigns + `)`)
	onlyNumber         = lazy.Regexp(`^ *[-+]?[\d.,]*(\d[eE][-+]?\d+)? *$`)
)

func (csvLayout) measure(int, gjson.Result) {}

func (l csvLayout) header(names []string) { l.line(asCells(names)) }

func (l csvLayout) line(cells []gjson.Result) {
	// Split at semicolons, a line that starts with a signed number is one cell that starts so.
	// With its text in quotes that is no formula, and the number stays a number under commas.
	var signed bool
	for column, cell := range cells {
		text := withoutFormulas(Printable(strings.ReplaceAll(CellText(cell), "\r\n", "\n")))
		if column == 0 {
			signed = startsWithSign().MatchString(text)
		} else {
			l.out.WriteByte(',')
		}
		isEmptyLine := len(cells) == 1 && text == "" // which readers skip
		if isEmptyLine || needsQuotes(text) || signed && !onlyNumber().MatchString(text) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		l.out.WriteString(text)
	}
	l.out.WriteByte('\n')
}

func (csvLayout) footer() {}

// withoutFormulas puts a ' wherever a spreadsheet could read the text as a formula. A signed number is left alone.
func withoutFormulas(text string) string {
	if startsWithSign().MatchString(text) && !onlyNumber().MatchString(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, ";\t\n") {
		text = signAfterSeparator().ReplaceAllString(text, "$1'$2")
	}
	return text
}

// needsQuotes is true of \. too, which alone on a line ends PostgreSQL's COPY.
func needsQuotes(text string) bool {
	return strings.ContainsAny(text, "\",;\t\n") || strings.HasPrefix(text, " ") || text == `\.`
}
