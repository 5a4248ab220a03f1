package format

import (
	"bufio"
	"encoding/xml"

	"github.com/tidwall/gjson"
)

// xmlEncoder writes <rows><row>…</row></rows>, with an element for each key and <item> for each member of an array.
type xmlEncoder struct {
	out     *bufio.Writer
	started bool
}

func (e *xmlEncoder) start() {
	if !e.started {
		e.out.WriteString(xml.Header + "<rows>\n")
		e.started = true
	}
}

func (e *xmlEncoder) row(row gjson.Result) error {
	e.start()
	e.out.WriteString("  ")
	e.element("row", row, 0)
	return e.out.WriteByte('\n')
}

func (e *xmlEncoder) end() error {
	e.start()
	_, err := e.out.WriteString("</rows>\n")
	return err
}

// element writes a key that cannot be an element's name as <field name="…">.
func (e *xmlEncoder) element(name string, value gjson.Result, depth int) {
	if isPlainName(name) {
		e.out.WriteString("<" + name + ">")
	} else {
		e.out.WriteString(`<field name="`)
		e.text(name)
		e.out.WriteString(`">`)
		name = "field"
	}
	if value.Type != gjson.JSON || depth == maxNesting {
		e.text(CellText(value))
	} else {
		value.ForEach(func(key, member gjson.Result) bool {
			if value.IsArray() {
				key.Str = "item"
			}
			e.element(key.Str, member, depth+1)
			return true
		})
	}
	e.out.WriteString("</" + name + ">")
}

func (e *xmlEncoder) text(text string) {
	_ = xml.EscapeText(e.out, []byte(escapeControls(text, "\n\r\t"))) // the buffer keeps the error
}
