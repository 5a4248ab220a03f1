package format

import (
	"bufio"
	"errors"
	"io"
	"strconv"

	"github.com/tidwall/gjson"

	"glovebox/internal/format/sheet"
	"glovebox/runtime/fault"
)

const maxColumns = sheet.MaxColumns

// A layout is a format with a header and cells.
type layout interface {
	measure(column int, cell gjson.Result) // sees every cell before any is written
	header(names []string)
	line(cells []gjson.Result)
	footer()
}

// A gridEncoder writes a format with a header. It spools the rows until end, to learn
// the columns from all of them, in the order in which they first appear.
type gridEncoder struct {
	layout  layout
	names   []string
	columns map[string]int
	spool   *Spool
}

// EachCell visits a row's cells. Those of an array are named from 1, and a scalar is one cell named "value".
func EachCell(row gjson.Result, visit func(name string, cell gjson.Result)) {
	if row.Type != gjson.JSON {
		visit("value", row)
		return
	}
	row.ForEach(func(key, cell gjson.Result) bool {
		if key.Type == gjson.Number {
			key.Str = strconv.Itoa(int(key.Num) + 1)
		}
		visit(key.Str, cell)
		return true
	})
}

func (e *gridEncoder) row(row gjson.Result) (err error) {
	if e.spool == nil {
		if e.spool, err = NewSpool(); err != nil {
			return err
		}
		e.columns = map[string]int{}
	}
	EachCell(row, func(name string, cell gjson.Result) {
		column, known := e.columns[name]
		switch {
		case known:
		case len(e.names) == maxColumns:
			err = fault.New(fault.TooLarge, "the rows have more than %d different keys", maxColumns).Try("Give rows the same keys, or use --format jsonl.")
			return
		default:
			column = len(e.names)
			e.columns[name] = column
			e.names = append(e.names, name)
		}
		e.layout.measure(column, cell)
	})
	if err != nil {
		return err
	}
	e.spool.WriteString(jsonLine(row))
	return e.spool.WriteByte('\n')
}

func (e *gridEncoder) end() error {
	if e.spool == nil {
		return nil
	}
	defer e.spool.Close()
	spooled, err := e.spool.Rewind()
	if err != nil {
		return err
	}
	e.layout.header(e.names)
	rows := bufio.NewReader(spooled)
	cells := make([]gjson.Result, len(e.names))
	for {
		row, err := rows.ReadString('\n')
		if errors.Is(err, io.EOF) {
			e.layout.footer()
			return nil
		}
		if err != nil {
			return err
		}
		clear(cells)
		EachCell(gjson.Parse(row), func(name string, cell gjson.Result) { cells[e.columns[name]] = cell })
		e.layout.line(cells)
	}
}
