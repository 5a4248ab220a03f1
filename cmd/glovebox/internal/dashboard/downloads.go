package dashboard

import (
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"glovebox/internal/format"
	"glovebox/internal/runs/history"
)

// ofRun makes a view of something that the run in the path has.
func (d *dashboard) ofRun(send func(http.ResponseWriter, *http.Request, history.Record) error) view {
	return func(w http.ResponseWriter, r *http.Request) error {
		record, err := d.record(r)
		if err != nil {
			return err
		}
		return send(w, r, record)
	}
}

// asDownload has the browser save the response, and never show it: a page or a script wrote it.
func asDownload(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func sendScreenshot(w http.ResponseWriter, r *http.Request, record history.Record) error {
	number, _ := strconv.Atoi(r.PathValue("n"))
	picture, err := record.Screenshot(r.Context(), number)
	if err != nil {
		return err
	}
	return sendPicture(w, picture)
}

func sendPicture(w http.ResponseWriter, picture []byte) error {
	kind := http.DetectContentType(picture)
	if !strings.HasPrefix(kind, "image/") {
		return errNoPage
	}
	w.Header().Set("Content-Type", kind)
	_, _ = w.Write(picture) // it fails only if nobody is left to tell
	return nil
}

func sendExport(w http.ResponseWriter, r *http.Request, record history.Record) error {
	formatName := r.PathValue("format")
	if _, err := format.NewWriter(io.Discard, formatName); err != nil {
		return err
	}
	extension, _ := format.FileType(formatName)
	asDownload(w, record.ID+extension)
	if err := record.Export(r.Context(), w, formatName); err != nil {
		panic(http.ErrAbortHandler) // a download that is cut short must not look whole
	}
	return nil
}

func sendResult(w http.ResponseWriter, r *http.Request, record history.Record) error {
	outcome, err := record.Outcome(r.Context())
	if err == nil {
		asDownload(w, record.ID+"-result.json")
		_, _ = w.Write(outcome.Result)
	}
	return err
}

func sendFile(w http.ResponseWriter, r *http.Request, record history.Record) error {
	file, err := artifactsOf(record).Open(r.PathValue("name"))
	if err != nil {
		return err
	}
	defer file.Close()
	asDownload(w, r.PathValue("name"))
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

func sendCode(w http.ResponseWriter, r *http.Request, record history.Record) error {
	request, err := record.Request(r.Context())
	if err == nil {
		asDownload(w, request.Source.Name)
		_, _ = w.Write(request.Source.Code)
	}
	return err
}

func sendLogs(w http.ResponseWriter, r *http.Request, record history.Record) error {
	logs, err := record.Logs(r.Context())
	if err == nil {
		asDownload(w, record.ID+".log")
		_, _ = io.WriteString(w, format.Printable(strings.Join(logs, "\n"))+"\n")
	}
	return err
}
