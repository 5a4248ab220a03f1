package format

import (
	"bufio"
	"html"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/tidwall/gjson"
)

func asCells(texts []string) []gjson.Result {
	cells := make([]gjson.Result, len(texts))
	for i, text := range texts {
		cells[i] = gjson.Result{Type: gjson.String, Str: text}
	}
	return cells
}

type htmlLayout struct{ out *bufio.Writer }

func (htmlLayout) measure(int, gjson.Result) {}

func (l htmlLayout) header(names []string) {
	l.out.WriteString("<!doctype html>\n<meta charset=\"utf-8\">\n<title>Rows</title>\n<table>\n<thead>\n")
	l.cells("th", asCells(names))
	l.out.WriteString("</thead>\n<tbody>\n")
}

func (l htmlLayout) line(cells []gjson.Result) { l.cells("td", cells) }

func (l htmlLayout) footer() { l.out.WriteString("</tbody>\n</table>\n") }

func (l htmlLayout) cells(tag string, cells []gjson.Result) {
	l.out.WriteString("<tr>")
	for _, cell := range cells {
		l.out.WriteString("<" + tag + ">" + html.EscapeString(Printable(CellText(cell))) + "</" + tag + ">")
	}
	l.out.WriteString("</tr>\n")
}

// tableLayout aligns columns for a terminal. A long cell is written whole, and
// pushes only its own row aside.
type tableLayout struct {
	out    *bufio.Writer
	widths []int
}

const maxColumnWidth = 60

var onOneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

func tableText(cell gjson.Result) string { return Printable(onOneLine.Replace(CellText(cell))) }

func (l *tableLayout) measure(column int, cell gjson.Result) {
	if column == len(l.widths) {
		l.widths = append(l.widths, 0)
	}
	l.widths[column] = max(l.widths[column], min(runewidth.StringWidth(tableText(cell)), maxColumnWidth))
}

func (l *tableLayout) header(names []string) {
	headings := asCells(names)
	rules := make([]string, len(names))
	for column, heading := range headings {
		l.measure(column, heading)
		rules[column] = strings.Repeat("-", l.widths[column])
	}
	l.line(headings)
	l.line(asCells(rules))
}

func (l *tableLayout) line(cells []gjson.Result) {
	padded := make([]string, len(cells))
	for column, cell := range cells {
		pad := runewidth.FillRight
		if cell.Type == gjson.Number {
			pad = runewidth.FillLeft
		}
		padded[column] = pad(tableText(cell), l.widths[column])
	}
	l.out.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
}

func (*tableLayout) footer() {}
