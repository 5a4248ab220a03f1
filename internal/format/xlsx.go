package format

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/format/sheet"
)

// xlsxEncoder writes a workbook of one sheet.
type xlsxEncoder struct {
	gridEncoder
	out *bufio.Writer
}

func (e *xlsxEncoder) end() error {
	book := sheet.NewWriter(e.out)
	e.layout = xlsxLayout{book}
	return cmp.Or(e.gridEncoder.end(), book.Close())
}

type xlsxLayout struct{ book *sheet.Writer }

func (xlsxLayout) measure(int, gjson.Result) {}

func (l xlsxLayout) header(names []string) { l.line(asCells(names)) }

// maxSheetDigits is how many digits of a whole number a spreadsheet keeps. A longer one is written as text.
const maxSheetDigits = 15

func (l xlsxLayout) line(values []gjson.Result) {
	cells := make([]sheet.Cell, len(values))
	for i, value := range values {
		isLong := len(strings.TrimPrefix(value.Raw, "-")) > maxSheetDigits && !strings.ContainsAny(value.Raw, ".eE")
		cells[i].Text = Printable(strings.ReplaceAll(CellText(value), "\r\n", "\n"))
		cells[i].IsLiteral = value.IsBool() || value.Type == gjson.Number && !isLong
	}
	l.book.Row(cells)
}

func (xlsxLayout) footer() {}
