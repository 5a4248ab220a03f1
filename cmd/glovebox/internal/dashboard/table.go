package dashboard

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"glovebox/internal/format"
	"glovebox/internal/runs/history"
)

const (
	rowsShown  = 100
	maxColumns = 40
	maxCell    = 500 // bytes
)

// table is one page of a run's rows, with the columns and cells that its CSV has.
type table struct {
	Columns            []string
	Rows               [][]cell
	First, Last, Total int // from 1
	Previous           int // where the page before starts
	MoreColumns        bool
}

type cell struct {
	Text   string
	Number bool
}

// tableOfRun starts after from rows. A run with none has the items of its result, if that is a list.
func tableOfRun(ctx context.Context, record history.Record, result json.RawMessage, from int) (table, error) {
	t := table{Total: record.RowCount}
	rows := record.Rows(ctx)
	if list := gjson.ParseBytes(result); t.Total == 0 && list.IsArray() {
		t.Total = int(list.Get("#").Int())
		rows = func(yield func(json.RawMessage, error) bool) {
			list.ForEach(func(_, item gjson.Result) bool { return yield(json.RawMessage(item.Raw), nil) })
		}
	}
	from = max(0, min(from, t.Total-1))
	t.First = from + 1
	t.Previous = max(0, from-rowsShown)
	for row, err := range rows {
		if err != nil {
			return t, err
		}
		if t.Last++; t.Last > from {
			t.add(gjson.ParseBytes(row))
		}
		if len(t.Rows) == rowsShown {
			break
		}
	}
	for i, row := range t.Rows {
		t.Rows[i] = row[:len(t.Columns)]
	}
	t.Total = max(t.Total, t.Last) // a live run's rows may be ahead of its count
	return t, nil
}

func (t *table) add(row gjson.Result) {
	cells := make([]cell, maxColumns)
	format.EachCell(row, func(name string, value gjson.Result) {
		name = shortened(name, maxCell)
		column := slices.Index(t.Columns, name)
		if column < 0 && len(t.Columns) == maxColumns {
			t.MoreColumns = true
			return
		}
		if column < 0 {
			column = len(t.Columns)
			t.Columns = append(t.Columns, name)
		}
		cells[column] = cell{shortened(format.CellText(value), maxCell), value.Type == gjson.Number}
	})
	t.Rows = append(t.Rows, cells)
}

// Numeric reports whether a column starts with a number, so that its heading can align with it.
func (t table) Numeric(column int) bool { return t.Rows[0][column].Number }
