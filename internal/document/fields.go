package document

import (
	"slices"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document/selector"
	"glovebox/runtime/fault"
)

const maxFieldsBytes = 64 << 10

// Fields says what to read from each match. It decodes from a JSON object and
// keeps the order of its keys. The zero value reads each match whole.
type Fields struct{ list []field }

type field struct {
	name     string
	selector string // "" is the match itself
	column   string
	attr     string
	kind     string
	locale   string
	all      bool
	fields   []field
}

var fieldTypes = []string{"text", "number", "date", "boolean", "url", "html", "json", "table", "headings", "metadata"}

// UnmarshalJSON checks the fields' shape. Their selectors are checked by Extract.
func (f *Fields) UnmarshalJSON(data []byte) (err error) {
	if len(data) > maxFieldsBytes {
		return fault.New(fault.TooLarge, "fields has %d bytes, and the limit is %d", len(data), maxFieldsBytes).Try("Extract fewer fields at a time.")
	}
	f.list = nil
	if spec := gjson.ParseBytes(data); spec.Type != gjson.Null {
		f.list, err = decodeFields(spec)
	}
	return err
}

func decodeFields(spec gjson.Result) (list []field, err error) {
	if !spec.IsObject() {
		return nil, errBadField("fields", "got %s, want an object", spec.Raw)
	}
	spec.ForEach(func(name, value gjson.Result) bool {
		f := field{name: name.Str}
		err = f.decode(value)
		list = append(list, f)
		return err == nil
	})
	return list, err
}

var trailingAttribute = lazy.Regexp(`(?s)^(.*?)\s*@([\w:.-]+)$`)

func (f *field) decode(spec gjson.Result) (err error) {
	switch {
	case spec.Type == gjson.String:
		f.selector = spec.Str
		if parts := trailingAttribute().FindStringSubmatch(spec.Str); parts != nil && !selector.IsXPath(spec.Str) {
			f.selector = parts[1]
			f.attr = parts[2]
		}
		return nil
	case !spec.IsObject():
		return errBadField(f.name, "got %s, want a selector or an object", spec.Raw)
	}
	spec.ForEach(func(key, value gjson.Result) bool {
		err = f.set(key.Str, value)
		return err == nil
	})
	return err
}

func (f *field) set(key string, value gjson.Result) (err error) {
	switch {
	case key == "fields":
		f.fields, err = decodeFields(value)
	case key == "all" && value.IsBool():
		f.all = value.Bool()
	case value.Type != gjson.String || key == "all":
		return errBadField(f.name, "%s cannot be %s", key, value.Raw)
	case (key == "css" || key == "xpath") && f.selector != "":
		return errBadField(f.name, "it has both css and xpath")
	case key == "css":
		return f.decode(value)
	case key == "xpath":
		f.selector = "xpath=" + value.Str
	case key == "column":
		f.column = value.Str
	case key == "attr":
		f.attr = value.Str
	case key == "locale":
		f.locale = value.Str
	case key == "type" && value.Str == "string":
	case key == "type" && slices.Contains(fieldTypes, value.Str):
		f.kind = value.Str
	case key == "type":
		return errBadField(f.name, "got type %q, want one of %q", value.Str, fieldTypes)
	default:
		return errBadField(f.name, "%q is not a known key", key)
	}
	return err
}

func errBadField(name, format string, args ...any) error {
	return fault.New(fault.Invalid, "field %q: "+format, append([]any{name}, args...)...).
		Try(`A field is "css", "css@attr", "@attr" or {css | xpath, column, attr, type, locale, all, fields}.`)
}

// A ValueField is a field that reads one value from an element inside its row, or with no selector from the row itself.
type ValueField struct{ Name, Selector, Attr string }

// ValueFields returns the fields that are such: no lists, objects, columns or booleans.
func (f Fields) ValueFields() (values []ValueField) {
	for _, one := range f.list {
		if one.column == "" && one.fields == nil && !one.all && one.kind != "boolean" {
			values = append(values, ValueField{one.name, one.selector, one.attr})
		}
	}
	return values
}

// WithSelector returns a copy of f in which the named field has another selector.
func (f Fields) WithSelector(name, selector string) Fields {
	list := slices.Clone(f.list)
	for i := range list {
		if list[i].name == name {
			list[i].selector = selector
		}
	}
	return Fields{list}
}
