package history

import (
	"context"
	"errors"
	"io"

	"glovebox/internal/format"
)

// Export writes all of the run's rows or, if it emitted none, its result.
func (r Record) Export(ctx context.Context, to io.Writer, formatName string) (err error) {
	writer, err := format.NewWriter(to, formatName)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	for row, err := range r.Rows(ctx) {
		if err == nil {
			err = writer.Row(row)
		}
		if err != nil {
			return err
		}
	}
	outcome, err := r.Outcome(ctx)
	if err != nil || writer.Rows() > 0 || len(outcome.Result) == 0 {
		return err
	}
	return writer.Value(outcome.Result)
}
