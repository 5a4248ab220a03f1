package format

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonEncoder writes an array with one row on each line.
type jsonEncoder struct {
	out     *bufio.Writer
	started bool
}

func (e *jsonEncoder) row(row gjson.Result) error {
	before := ",\n  "
	if !e.started {
		before, e.started = "[\n  ", true
	}
	e.out.WriteString(before)
	e.out.WriteString(jsonLine(row))
	return nil
}

func (e *jsonEncoder) end() error {
	_, err := e.out.WriteString("\n]\n")
	return err
}

func (e *jsonEncoder) value(value gjson.Result) {
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(cmp.Or(jsonLine(value), "null")), "", "  ") // it is valid JSON
	e.out.Write(append(indented.Bytes(), '\n'))
}

type jsonLinesEncoder struct{ out *bufio.Writer }

func (e jsonLinesEncoder) row(row gjson.Result) error {
	e.out.WriteString(jsonLine(row))
	return e.out.WriteByte('\n')
}

func (jsonLinesEncoder) end() error { return nil }

// jsonLine is a value on one line. JSON allows DEL and the C1 controls unescaped, and terminals obey them.
func jsonLine(value gjson.Result) string {
	line := value.Raw
	if strings.ContainsAny(line, "\n\r\t") {
		line = value.Get("@ugly").Raw
	}
	return escapeControls(line, "")
}
