package history

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"glovebox/internal/format"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// rowsLeftOut starts the note of a run that emitted more than is kept.
const rowsLeftOut = "the record keeps only the first "

// LacksRows returns an error if the run emitted rows that its record does not hold.
func (o Outcome) LacksRows() error {
	for _, note := range o.Incomplete {
		if strings.HasPrefix(note, rowsLeftOut) {
			return fault.New(fault.TooLarge, "the export lacks rows: %s", note).Try("Only the run's own output had them all. Run it again, into a file.")
		}
	}
	return nil
}

// Export writes all of the run's rows or, if it emitted none, its result.
func (r Record) Export(ctx context.Context, to io.Writer, formatName string) (err error) {
	writer, err := format.NewWriter(to, formatName)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	return r.WriteRows(ctx, writer, new(RowCursor))
}

// RowCursor is how far a reader has come in a run's rows. The zero value is their start.
type RowCursor struct{ carried, emitted int }

// WriteRows writes the rows that are stored beyond a cursor, and moves it on. It writes the result of a run that has ended with no rows.
func (r Record) WriteRows(ctx context.Context, writer *format.Writer, read *RowCursor) error {
	if err := r.writeLines(ctx, writer, store.CarriedPart, &read.carried); err != nil {
		return err
	}
	if err := r.writeLines(ctx, writer, store.RowsPart, &read.emitted); err != nil || !r.Ended() {
		return err
	}
	outcome, err := r.Outcome(ctx)
	if err != nil || writer.Rows() > 0 || len(outcome.Result) == 0 {
		return err
	}
	return writer.Value(outcome.Result)
}

func (r Record) writeLines(ctx context.Context, writer *format.Writer, kind store.PartKind, next *int) error {
	for part, err := range r.DB.PartsFrom(ctx, r.Seq, kind, *next) {
		if err != nil {
			return err
		}
		for line := range bytes.Lines(part.Data) {
			if err := writer.Row(bytes.TrimSuffix(line, []byte("\n"))); err != nil {
				return err
			}
		}
		*next = part.N + 1
	}
	return nil
}
