package format

import (
	"bufio"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// yamlEncoder quotes every string, so that no reader of any YAML version takes
// "no" for false or "1:30" for ninety.
type yamlEncoder struct{ out *bufio.Writer }

func (e yamlEncoder) row(row gjson.Result) error {
	e.out.WriteString("- ")
	e.write(row, "  ")
	return nil
}

func (yamlEncoder) end() error { return nil }

func (e yamlEncoder) value(value gjson.Result) { e.write(value, "") }

// write continues the current line with value. Its further lines start with indent.
func (e yamlEncoder) write(value gjson.Result, indent string) {
	if !isBlock(value, indent) {
		e.out.WriteString(yamlScalar(value) + "\n")
		return
	}
	lead := ""
	value.ForEach(func(key, member gjson.Result) bool {
		switch {
		case value.IsArray():
			e.out.WriteString(lead + "- ")
		case isBlock(member, indent+"  "):
			e.out.WriteString(lead + yamlKey(key.Str) + ":\n" + indent + "  ")
		default:
			e.out.WriteString(lead + yamlKey(key.Str) + ": ")
		}
		e.write(member, indent+"  ")
		lead = indent
		return true
	})
}

// maxNesting is how deep a format unfolds a value. Below that it stays one line of
// JSON, since each level reads or indents all that it holds again.
const maxNesting = 32

func isBlock(value gjson.Result, indent string) bool {
	return value.Type == gjson.JSON && len(indent) < 2*maxNesting && strings.TrimSpace(value.Raw[1:len(value.Raw)-1]) != ""
}

func yamlScalar(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return "null"
	case gjson.String:
		return strconv.Quote(value.Str) // Go's escapes are a subset of YAML's
	}
	return jsonLine(value)
}

func yamlKey(key string) string {
	switch strings.ToLower(key) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
	default:
		if isPlainName(key) {
			return key
		}
	}
	return strconv.Quote(key)
}

// isPlainName reports whether name needs no quoting as a YAML key or an XML element.
func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_'
		if !isLetter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}
