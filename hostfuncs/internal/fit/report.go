package fit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"glovebox/internal/artifacts"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/format"
	"glovebox/internal/runs/dryrun"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/runtime/fault"
)

// The most bytes that each part of a report keeps when the whole does not fit.
const (
	resultPreview = 8000
	bodyBytes     = 500 // of each write of a dry run
	messageBytes  = 2000
	linesBytes    = 2000 // of logs, and of notes
)

// Report is a run's report, cut to fit a reply if it has to be.
type Report struct {
	sandbox.Report
	RowCount    int    `json:"row_count,omitempty"`
	ResultStart string `json:"result_start,omitempty"` // the first bytes of a result that was left out
	Artifact    string `json:"artifact,omitempty"`
	Path        string `json:"path,omitempty"` // the artifact's copy in output_dir
	Next        string `json:"next,omitempty"`

	lack string
}

// Lack says that the report is cut, and where the whole is. It is empty for a whole report.
func (r *Report) Lack() string { return r.lack }

// Failure returns the run's error, or nil.
func (r *Report) Failure() *fault.Error { return r.Error }

// ReportWriter takes a run's rows, and then fits its report. It keeps in memory the rows
// that a reply could hold and spills the rest to a file, so that a million rows take no
// more memory than a thousand. It is not for concurrent use.
type ReportWriter struct {
	Files   *artifacts.Files
	Room    int  // bytes of the reply that the report may take
	Replace bool // an artifact of the same name may hold another report

	first []json.RawMessage
	count int
	bytes int
	spill *format.Spool // each later row, after a comma
}

// Add takes the next row.
func (w *ReportWriter) Add(row json.RawMessage) error {
	w.bytes += len(row) + 1
	if w.bytes > history.MaxRowBytes {
		return history.ErrTooManyRows
	}
	if w.count == 0 || w.bytes <= w.Room {
		w.first = append(w.first, bytes.Clone(row))
	} else if err := w.spillRow(row); err != nil {
		return err
	}
	w.count++
	return nil
}

func (w *ReportWriter) spillRow(row json.RawMessage) (err error) {
	if w.spill == nil {
		if w.spill, err = format.NewSpool(); err != nil {
			return err
		}
	}
	_, err = fmt.Fprintf(w.spill, ",\n%s", row)
	return err
}

// Close removes the spilled rows.
func (w *ReportWriter) Close() {
	if w.spill != nil {
		w.spill.Close()
	}
}

// Finish returns the report whole, with the rows, if it fits. Otherwise it stores
// that as the artifact name, and returns what matters most.
func (w *ReportWriter) Finish(name string, report *sandbox.Report) *Report {
	fitted := &Report{Report: *report}
	fitted.Rows = w.first
	if w.spill == nil && encodedSize(fitted) <= w.Room {
		return fitted
	}
	saved, err := w.store(name, report)
	if saved.Artifact == "" {
		fitted.Next = "This report is cut short, and the whole could not be stored: " + fault.From(err).Message
	} else {
		fitted.Artifact = saved.Artifact
		fitted.Path = saved.Path
		fitted.Next = "This report is cut short; the artifact holds all of it. " + howToRead(saved.Artifact, 0)
		if err != nil {
			fitted.Next += ". It was not copied to output_dir: " + fault.From(err).Message
		}
	}
	fitted.lack = fitted.Next
	fitted.RowCount = w.count
	fitted.shrink(min(w.Room, Budget))
	return fitted
}

// store saves the whole report, with one row to a line.
func (w *ReportWriter) store(name string, report *sandbox.Report) (artifacts.Saved, error) {
	if _, err := w.Files.Path(name); err == nil && !w.Replace {
		return artifacts.Saved{Artifact: name}, nil
	}
	withoutRows := plainjson.Must(report)
	if w.count == 0 {
		return w.Files.SaveOverflow(name, bytes.NewReader(withoutRows))
	}
	head := append(bytes.TrimSuffix(withoutRows, []byte("}")), `,"rows":[`...)
	for i, row := range w.first {
		if i > 0 {
			head = append(head, ',')
		}
		head = append(append(head, '\n'), row...)
	}
	parts := []io.Reader{bytes.NewReader(head)}
	if w.spill != nil {
		later, err := w.spill.Rewind()
		if err != nil {
			return artifacts.Saved{}, err
		}
		parts = append(parts, later)
	}
	parts = append(parts, strings.NewReader("\n]}\n"))
	return w.Files.SaveOverflow(name, io.MultiReader(parts...))
}

// shrink cuts each part to its share of budget, and gives the rows what is left.
func (r *Report) shrink(budget int) {
	if preview := resultPreview * budget / Budget; len(r.Result) > preview {
		r.ResultStart = cutEncoded(string(r.Result[:preview]), preview)
		r.Result = nil
	}
	if r.Error != nil {
		r.Error = &fault.Error{Code: r.Error.Code, Message: cutEncoded(r.Error.Message, messageBytes), Next: cutEncoded(r.Error.Next, messageBytes)}
	}
	r.Logs = firstLines(r.Logs)
	r.Incomplete = firstLines(r.Incomplete)
	if len(r.Health.Reasons) > 0 {
		r.Health.Reasons = firstLines(r.Health.Reasons)
	}
	for encodedSize(r.Healed) > budget/4 {
		r.Healed = r.Healed[:len(r.Healed)-1]
	}
	r.DryRun = shrinkDryRun(r.DryRun, budget/3)
	rows := r.Rows
	r.Rows = nil
	room := budget - encodedSize(r) - len(`,"rows":[]`)
	for _, row := range rows {
		room -= len(row) + 1
		if room < 0 {
			break
		}
		r.Rows = append(r.Rows, row)
	}
}

// shrinkDryRun keeps the first writes, with the start of each body. A meta is kept whole or not at all.
func shrinkDryRun(whole *dryrun.Report, room int) *dryrun.Report {
	if whole == nil || encodedSize(whole) <= room {
		return whole
	}
	short := *whole
	short.Writes = []dryrun.Write{}
	short.Changes = firstLines(whole.Changes)
	short.Hosts = firstLines(whole.Hosts)
	short.Caveats = firstLines(whole.Caveats)
	if encodedSize(short) > room {
		short.Meta = dryrun.Meta{}
	}
	room -= encodedSize(short)
	for _, write := range whole.Writes {
		if start := cutEncoded(write.Body, bodyBytes); start != write.Body {
			write.Body = start
			write.Unseen = "the artifact has more of the body"
		}
		room -= encodedSize(write) + 1
		if room < 0 {
			break
		}
		short.Writes = append(short.Writes, write)
	}
	short.WritesLeftOut += len(whole.Writes) - len(short.Writes)
	return &short
}

func firstLines(lines []string) []string {
	var kept []string
	room := linesBytes
	for i, line := range lines {
		if room <= 0 {
			return append(kept, fmt.Sprintf("(%d more in the artifact)", len(lines)-i))
		}
		line = cutEncoded(line, linesBytes)
		kept = append(kept, line)
		room -= encodedSize(line) + 1
	}
	return kept
}
