package api

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"glovebox/internal/base/pause"
	"glovebox/internal/format"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// These say of a run's rows what their formats cannot. For a live run they are trailers.
const (
	statusHeader     = "Glovebox-Status"
	healthHeader     = "Glovebox-Health"
	incompleteHeader = "Glovebox-Incomplete"
	dryRunHeader     = "Glovebox-Dry-Run"
)

// noRows is what stands for no rows in the formats of which an empty file is not well formed.
var noRows = map[string]string{"json": "[]\n"}

func (a *API) artifact(w http.ResponseWriter, r *http.Request) error {
	name := r.PathValue("name")
	file, err := a.Glovebox.Parts().Dispatcher.OpenArtifact(r.Context(), a.callerOf(r), name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	nameDownload(w, name)
	http.ServeContent(w, r, name, info.ModTime(), file)
	return nil
}

func nameDownload(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

// rows sends a run's rows, and follows a live run to its end.
func (a *API) rows(w http.ResponseWriter, r *http.Request) error {
	download, err := a.newDownload(w, r)
	if err != nil {
		return err
	}
	if r.ProtoAtLeast(1, 1) {
		err = download.send(r.Context())
	} else {
		err = download.sendWhole(r.Context())
	}
	if err != nil && download.begun {
		panic(http.ErrAbortHandler) // rows that are cut short must not look whole
	}
	return err
}

// rowDownload is one request for rows. It is the writer of its response, whose header waits for the first byte.
type rowDownload struct {
	response   http.ResponseWriter
	find       func(context.Context) (history.Record, error)
	runID      string
	formatName string
	partial    bool // the rows of a run that did not complete are wanted too

	spool                  *format.Spool // if set, it takes the rows in place of the response
	written, begun, failed bool
}

func (a *API) newDownload(w http.ResponseWriter, r *http.Request) (_ *rowDownload, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fault.New(fault.Invalid, "cannot read the query string: %v", err).Try("Write it like format=csv&partial=true.")
	}
	d := &rowDownload{response: w, runID: r.PathValue("run_id"), formatName: strings.ToLower(cmp.Or(query.Get("format"), format.Names[0]))}
	d.find = func(ctx context.Context) (history.Record, error) {
		return a.Glovebox.Parts().Dispatcher.FindRun(ctx, a.Caller(ctx), d.runID)
	}
	for name := range query {
		if name != "format" && name != "partial" {
			return nil, fault.New(fault.Invalid, "there is no parameter %.40q", name).Try("Use format and partial.")
		}
	}
	if d.partial, err = strconv.ParseBool(cmp.Or(query.Get("partial"), "false")); err != nil {
		return nil, fault.New(fault.Invalid, "partial: got %.40q, want true or false", query.Get("partial")).Try("Write partial=true.")
	}
	return d, nil
}

// sendWhole sends nothing until it has all the rows, and then their length first. It is for HTTP/1.0, which
// nginx speaks to a server by default: that has no trailers, and a cut connection reads as the end of the body.
func (d *rowDownload) sendWhole(ctx context.Context) (err error) {
	if d.spool, err = format.NewSpool(); err != nil {
		return err
	}
	defer d.spool.Close()
	if err := d.send(ctx); err != nil {
		return err
	}
	rows, err := d.spool.Rewind()
	if err != nil {
		return err
	}
	d.response.Header().Set("Content-Length", strconv.FormatInt(rows.Size(), 10))
	d.begin()
	_, err = io.Copy(d.response, rows)
	return err
}

func (d *rowDownload) send(ctx context.Context) (err error) {
	writer, err := format.NewWriter(d, d.formatName)
	if err != nil {
		return err
	}
	defer func() {
		d.failed = err != nil
		err = cmp.Or(err, writer.Close())
		if err == nil && !d.written {
			_, err = io.WriteString(d, noRows[d.formatName])
		}
	}()
	var read history.RowCursor
	for {
		record, err := d.find(ctx)
		if err != nil {
			return err
		}
		if record.Ended() {
			if err := d.judge(ctx, record); err != nil {
				return err
			}
		}
		if err := record.WriteRows(ctx, writer, &read); err != nil || record.Ended() {
			return err
		}
		if err := cmp.Or(writer.Flush(), d.flush(), pause.For(ctx, history.Heartbeat/2)); err != nil {
			return err
		}
	}
}

// judge returns why an ended run's rows are not all that it was to give, and else tells the client how it went.
func (d *rowDownload) judge(ctx context.Context, record history.Record) error {
	outcome, err := record.Outcome(ctx)
	if err != nil {
		return err
	}
	const orTakeThem = "Add partial=true for the rows that there are."
	if !d.partial && record.Status != store.Completed {
		cause := history.Failure(record.Run)
		return fault.New(cause.Code, "run %s did not complete: %s", record.ID, cause.Message).Try(orTakeThem)
	}
	if lack := outcome.LacksRows(); !d.partial && lack != nil {
		return fault.From(lack).Try(orTakeThem)
	}
	prefix := ""
	if d.begun {
		prefix = http.TrailerPrefix
	}
	header := d.response.Header()
	header.Set(prefix+statusHeader, record.Status)
	header.Set(prefix+healthHeader, string(outcome.Health.Status))
	header.Set(prefix+incompleteHeader, strconv.FormatBool(len(outcome.Incomplete) > 0))
	header.Set(prefix+dryRunHeader, strconv.FormatBool(outcome.DryRun != nil))
	return nil
}

func (d *rowDownload) Write(data []byte) (int, error) {
	if d.failed {
		return 0, io.ErrClosedPipe
	}
	d.written = true
	if d.spool != nil {
		return d.spool.Write(data)
	}
	d.begin()
	return d.response.Write(data)
}

func (d *rowDownload) begin() {
	if d.begun {
		return
	}
	d.begun = true
	extension, mediaType := format.FileType(d.formatName)
	nameDownload(d.response, d.runID+extension)
	d.response.Header().Set("Content-Type", mediaType)
	d.response.Header().Set("X-Accel-Buffering", "no") // or nginx would hold a live run's rows back
}

func (d *rowDownload) flush() error {
	if !d.begun {
		return nil
	}
	return http.NewResponseController(d.response).Flush()
}
