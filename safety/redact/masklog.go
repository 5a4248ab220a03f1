package redact

import (
	"encoding/json"
	"io"
	"strings"

	"glovebox/internal/base/lazy"
)

var (
	// An error quotes its guest's code: a script's after its place, and a query's over a caret.
	quotedCode = lazy.Regexp(`(\n  at [^\n]*?:\d+:\d+): [^\n]*|\n  [^\n]*\n +\^`)
	// unescapedUser is a user and a password whose signs were not escaped. What could be a port is no password.
	unescapedUser = lazy.Regexp(`://[^/?#\s"\\:[]*:\d*[^\d/?#\s"\\][^\s"\\@]*@([^/?#\s"\\]*@)?`)
	// bareUser is the user and password of an address that lacks its scheme.
	bareUser = lazy.Regexp(`(^|")[\w.%-]+:[^\s/@"]+@([\w-]+[.:]\w)`)
)

// MaskForLog returns a text as it may be kept or passed on: in the audit log, in a run's
// timeline, logs and error, in the process's log or to a webhook. At every permission
// level it takes out quoted lines of code, which may hold what was typed, and
// credentials. In an address, a credential's name is enough, whatever its value.
func MaskForLog(text string) string {
	if !strings.ContainsAny(text, "=@\n\"'") && !strings.Contains(text, "eyJ") {
		return text // as most addresses and targets are
	}
	if strings.Contains(text, "\n  ") {
		text = quotedCode().ReplaceAllString(text, "$1")
	}
	text = masker{nameIsEnough: true}.mask(text, maxNesting)
	if strings.Contains(text, "@") {
		text = unescapedUser().ReplaceAllString(text, "://"+Masked+"@")
		text = bareUser().ReplaceAllString(text, "${1}"+Masked+"@$2")
	}
	return text
}

// MaskJSONForLog applies [MaskForLog] to each string of valid JSON.
func MaskJSONForLog(data []byte) []byte { return mapScalars(data, MaskForLog) }

// NewLogWriter returns a writer that passes on a log's entries with [MaskForLog] applied to each string.
// Each write must be one entry, in JSON.
func NewLogWriter(to io.Writer) io.Writer { return logWriter{to} }

type logWriter struct{ to io.Writer }

func (l logWriter) Write(entry []byte) (int, error) {
	var masked []byte
	if json.Valid(entry) {
		masked = MaskJSONForLog(entry)
	} else {
		masked = []byte(MaskForLog(string(entry)))
	}
	_, err := l.to.Write(masked)
	return len(entry), err
}
