// Package form makes ordinary form controls of a script's input schema, and reads the input back from them.
package form

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxFields = 100
	maxDepth  = 3   // of objects whose members get fields
	longText  = 200 // characters past which a text gets several lines
)

// Kind is the control that a field has.
type Kind string

// The kinds.
const (
	Text    Kind = "text"
	Lines   Kind = "lines" // a text that may have line breaks
	Number  Kind = "number"
	Choice  Kind = "choice"  // one of Options
	Choices Kind = "choices" // any of Options
	List    Kind = "list"    // of texts or numbers
	JSON    Kind = "json"    // whatever no other kind can hold
)

// Form is one showing of a schema's fields. It is not for concurrent use.
type Form struct {
	Fields   []*Field
	Problems []string // those that belong to no field

	root gjson.Result
}

// Field is one member of the input, or all of it.
type Field struct {
	ID, Label, Description string
	Kind                   Kind
	Required               bool
	Options                []Option
	Value                  string // as it is typed
	Problem                string

	path      []string
	types     []string // that the value may have; none means any
	itemTypes []string
	mustExist bool // in its object, if only as null or an empty list
	initial   string
	fallback  json.RawMessage // the schema's default
}

// Option is one value of an enum.
type Option struct {
	Label, JSON string
	Chosen      bool
}

// New returns the form of a schema, filled with its defaults. Without properties, it has one field for JSON.
func New(schema json.RawMessage) *Form {
	f := &Form{root: gjson.ParseBytes(schema)}
	root, _ := f.resolve(f.root)
	f.addMembers(nil, root, root.Get("default"), true)
	if len(f.Fields) == 0 || len(f.Fields) > maxFields {
		f.Fields = []*Field{{ID: "input", Label: "Input", Kind: JSON, Value: "{}"}}
	}
	return f
}

// addMembers takes a member's default from the object's, if it has none of its own. present says that the object itself is required.
func (f *Form) addMembers(path []string, object, defaults gjson.Result, present bool) {
	for key, property := range object.Get("properties").ForEach {
		schema, types := f.resolve(property)
		said := func(keyword string) gjson.Result { return firstOf(property.Get(keyword), schema.Get(keyword)) }
		fallback := firstOf(said("default"), defaults.Map()[key.Str])
		required := slices.ContainsFunc(object.Get("required").Array(), func(name gjson.Result) bool { return name.Str == key.Str })
		inner := append(slices.Clone(path), key.Str)
		if members := schema.Get("properties").Map(); len(members) > 0 && len(inner) < maxDepth && !slices.Contains(types, "null") {
			f.addMembers(inner, schema, fallback, present && required)
			continue
		}
		field := &Field{
			ID: "field-" + strconv.Itoa(len(f.Fields)), Label: strings.Join(inner, " › "), Description: firstOf(said("description"), said("title")).Str,
			path: inner, types: types, mustExist: present && required, fallback: json.RawMessage(fallback.Raw),
		}
		f.chooseControl(field, schema, fallback)
		field.Required = field.mustExist && !field.allows("null") && (!field.allows("array") || schema.Get("minItems").Int() > 0)
		field.show(fallback)
		f.Fields = append(f.Fields, field)
	}
}

func firstOf(a, b gjson.Result) gjson.Result {
	if a.Exists() {
		return a
	}
	return b
}

// resolve follows $ref, and takes "this or null" for this. It returns the types that a value may have.
// Package contract has refused any schema that refers to itself.
func (f *Form) resolve(schema gjson.Result) (_ gjson.Result, types []string) {
	if group, name, found := strings.Cut(strings.TrimPrefix(schema.Get(gjson.Escape("$ref")).Str, "#/"), "/"); found {
		return f.resolve(f.root.Map()[group].Map()[name])
	}
	alternatives := firstOf(schema.Get("anyOf"), schema.Get("oneOf")).Array()
	others := slices.DeleteFunc(slices.Clone(alternatives), func(each gjson.Result) bool { return each.Get("type").Str == "null" })
	if len(alternatives) == 2 && len(others) == 1 {
		schema, types = f.resolve(others[0])
		return schema, append(types, "null")
	}
	for _, name := range schema.Get("type").Array() {
		types = append(types, name.Str)
	}
	return schema, types
}

func (f *Field) allows(typeName string) bool { return slices.Contains(f.types, typeName) }

// soleType returns the one type beside null, or "".
func soleType(types []string) string {
	others := slices.DeleteFunc(slices.Clone(types), func(name string) bool { return name == "null" })
	if len(others) != 1 {
		return ""
	}
	return others[0]
}

func isNumeric(typeName string) bool { return typeName == "number" || typeName == "integer" }

// typeOf names the type of a value, for a schema that gives only a default.
func typeOf(value gjson.Result) []string {
	if value.IsArray() {
		return []string{"array"}
	}
	return map[gjson.Type][]string{gjson.String: {"string"}, gjson.Number: {"number"}, gjson.True: {"boolean"}, gjson.False: {"boolean"}}[value.Type]
}

func (f *Form) chooseControl(field *Field, schema, fallback gjson.Result) {
	if len(field.types) == 0 {
		field.types = typeOf(fallback)
	}
	field.Kind = JSON
	switch typeName := soleType(field.types); {
	case schema.Get("enum").IsArray():
		field.Kind = Choice
		field.Options = optionsOf(schema)
	case typeName == "boolean":
		field.Kind = Choice
		field.Options = []Option{{Label: "Yes", JSON: "true"}, {Label: "No", JSON: "false"}}
	case typeName == "string" && (strings.ContainsAny(fallback.Str, "\r\n") || len(fallback.Str) > longText || schema.Get("maxLength").Int() > longText):
		field.Kind = Lines
	case typeName == "string":
		field.Kind = Text
	case isNumeric(typeName):
		field.Kind = Number
	case typeName == "array":
		f.chooseListControl(field, schema, fallback)
	}
}

func (f *Form) chooseListControl(field *Field, schema, fallback gjson.Result) {
	items, itemTypes := f.resolve(schema.Get("items"))
	if !schema.Get("items").Exists() && !schema.Get("prefixItems").Exists() {
		itemTypes = typeOf(firstOf(fallback.Get("0"), gjson.Parse(`""`)))
	}
	if items.Get("enum").IsArray() {
		field.Kind = Choices
		field.Options = optionsOf(items)
		return
	}
	field.itemTypes = itemTypes
	if itemType := soleType(itemTypes); (itemType == "string" || isNumeric(itemType)) && field.fitsLines(fallback) {
		field.Kind = List
	}
}

// fitsLines reports whether a list is still itself when it has been written with an item on each line and read back.
func (f *Field) fitsLines(list gjson.Result) bool {
	return !slices.ContainsFunc(list.Array(), func(item gjson.Result) bool {
		text := item.String()
		return !slices.Equal(splitList(text+"\n"), []string{text}) || (item.Type == gjson.String) != (soleType(f.itemTypes) == "string")
	})
}

func optionsOf(schema gjson.Result) (options []Option) {
	for _, value := range schema.Get("enum").Array() {
		label := value.String()
		if label == "" {
			label = value.Raw
		}
		options = append(options, Option{Label: label, JSON: compact(value)})
	}
	return options
}

func compact(value gjson.Result) string { return value.Get("@ugly").Raw }

// show fills the control with a value, which may not exist.
func (f *Field) show(value gjson.Result) {
	switch f.Kind {
	case Choice:
		f.choose([]string{compact(value)})
	case Choices:
		var chosen []string
		for _, item := range value.Array() {
			chosen = append(chosen, compact(item))
		}
		f.choose(chosen)
	case List:
		for _, item := range value.Array() {
			f.Value += item.String() + "\n"
		}
	case JSON:
		f.Value = value.Raw
	default:
		f.Value = value.String()
	}
	f.initial = f.Value
}

func (f *Field) choose(values []string) {
	for i, option := range f.Options {
		f.Options[i].Chosen = slices.Contains(values, option.JSON)
	}
}

// Rows is the height of a control that has several lines.
func (f *Field) Rows() int { return min(max(3, strings.Count(f.Value, "\n")+1), 12) }

// Refused reports whether Read has found a problem.
func (f *Form) Refused() bool { return len(f.Problems) > 0 || f.FirstRefused() != nil }

// FirstRefused returns the first field with a problem, or nil.
func (f *Form) FirstRefused() *Field {
	if i := slices.IndexFunc(f.Fields, func(field *Field) bool { return field.Problem != "" }); i >= 0 {
		return f.Fields[i]
	}
	return nil
}
