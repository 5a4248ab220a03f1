package form

import (
	"cmp"
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/dev/must"
	"glovebox/internal/runs/contract"
)

// post returns the input, or else the problems. Like a browser, it sends the values that are shown unless others are typed.
func post(t *testing.T, schema string, typed ...string) (*Form, string) {
	f := New([]byte(schema))
	posted := url.Values{}
	for _, field := range f.Fields {
		if field.Options == nil {
			posted.Set(field.ID, strings.ReplaceAll(withUnixLines(field.Value), "\n", "\r\n"))
		}
		for _, option := range field.Options {
			if option.Chosen {
				posted.Add(field.ID, option.JSON)
			}
		}
	}
	if len(typed) > 0 {
		posted[f.Fields[0].ID] = typed
	}
	input := must.Get(f.Read(posted, must.Get(contract.New(t.Context(), []byte(schema), nil))))
	var problems []string
	for _, field := range f.Fields {
		if field.Problem != "" {
			problems = append(problems, field.Label+": "+field.Problem)
		}
	}
	return f, cmp.Or(strings.Join(append(problems, f.Problems...), " "), string(input))
}

func TestWhatIsTypedBecomesTheInput(t *testing.T) {
	const texts = `{"type": "array", "items": {"type": "string"}}`
	for _, c := range []struct {
		property    string
		kind        Kind
		typed, want string
	}{
		{`{"type": "string"}`, Text, ` 12 `, `{"a":" 12 "}`},
		{`{"type": "string"}`, Text, ``, `{}`},
		{`{"type": "string", "default": "x"}`, Text, ``, `{"a":""}`},
		{`{"type": "string", "default": "x\ny"}`, Lines, "x\r\nz", `{"a":"x\nz"}`},
		{`{"type": ["string", "null"]}`, Text, `plain text`, `{"a":"plain text"}`},
		{`{"anyOf": [{"type": "string"}, {"type": "null"}], "default": "x"}`, Text, ``, `{"a":null}`},
		{`{"$ref": "#/$defs/count"}`, Number, `0`, `a: This must be at least 1.`},
		{`{"type": "number"}`, Number, `.5`, `{"a":0.5}`},
		{`{"type": "integer"}`, Number, `9007199254740993`, `{"a":9007199254740993}`},
		{`{"type": "number"}`, Number, `1,5`, `a: “1,5” is not a number. Write it like 12 or 0.5.`},
		{`{"type": "number"}`, Number, `1e999`, `a: “1e999” is not a number. Write it like 12 or 0.5.`},
		{texts, List, `flask, beaker`, `{"a":["flask","beaker"]}`},
		{texts, List, "Smith, Ann\r\n\r\nLee\r\n", `{"a":["Smith, Ann","Lee"]}`},
		{texts, List, `http://a.test/?at=1,2,http://b.test/, c`, `{"a":["http://a.test/?at=1,2","http://b.test/","c"]}`},
		{texts, List, `["a, b"]`, `{"a":["a, b"]}`},
		{`{"type": "array", "default": ["x"]}`, List, ``, `{"a":[]}`},
		{`{"type": "array", "items": {"$ref": "#/$defs/count"}}`, List, `3, 0, -1`, `a: Item 2 must be at least 1. Item 3 must be at least 1.`},
		{`{"type": "array", "items": {"enum": ["x", 2]}}`, Choices, `2`, `{"a":[2]}`},
		{`{"type": "boolean"}`, Choice, `false`, `{"a":false}`},
		{`{"enum": ["x"]}`, Choice, `"forged"`, `{}`},
		{`{}`, JSON, `words`, `{"a":"words"}`},
		{`{}`, JSON, `{"b": `, `a: This must be JSON, such as {"name": "text"} or [1, 2].`},
		{`{"type": "array", "items": {"type": "object", "required": ["b"]}}`, JSON, `[{}]`, `a: [0].b is required.`},
		{`{"properties": {"b.c": {"type": "integer"}}}`, Number, `1`, `{"a":{"b.c":1}}`},
		{`{"properties": {"b": {"type": "integer"}, "c": {}}, "required": ["c"]}`, Number, `1`, `a › c: This is required.`},
	} {
		f, got := post(t, `{"$defs": {"count": {"type": "integer", "minimum": 1}}, "properties": {"a": `+c.property+`}}`, c.typed)
		if got != c.want || f.Fields[0].Kind != c.kind {
			t.Errorf("%+v: got %s from a field of the kind %s", c, got, f.Fields[0].Kind)
		}
	}
}

func TestAFormLeftAsItIs(t *testing.T) {
	for schema, want := range map[string]string{
		``: `{}`,
		`{"required": ["a", "b"], "properties": {"a": {"type": "string"}, "b": {"type": "integer"}}}`:         `a: This is required. b: This is required.`,
		`{"required": ["a", "b"], "properties": {"a": {"type": ["string", "null"]}, "b": {"type": "array"}}}`: `{"a":null,"b":[]}`,
		`{"required": ["a"], "properties": {"a": {"required": ["b"], "properties": {"b": {}}}}}`:              `a › b: This is required.`,
		`{"required": ["other"], "properties": {"a": {}}}`:                                                    `other is required.`,
		`{"properties": {"a": {"default": {"b": true}, "properties": {"b": {"type": "boolean"}}}}}`:           `{"a":{"b":true}}`,
		`{"properties": {"a": {"type": "array", "items": {"enum": ["x", "y"]}, "default": ["y"]}}}`:           `{"a":["y"]}`,
	} {
		if _, got := post(t, schema); got != want {
			t.Errorf("%s: got %s, want %s", schema, got, want)
		}
	}
}

func TestAnyDefaultArrivesUnchanged(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("a1 ,\r\n\"[<é")))
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.OneOf(text.AsAny(), rapid.SliceOf(text).AsAny(), rapid.Int32().AsAny(), rapid.SliceOf(rapid.Int8()).AsAny(), rapid.Bool().AsAny()).Draw(r, "default")
		_, input := post(t, `{"properties": {"a": {"default": `+string(plainjson.Must(want))+`}}}`)
		var got, wanted any
		must.Succeed(t, json.Unmarshal([]byte(input), &got))
		must.Succeed(t, json.Unmarshal(plainjson.Must(map[string]any{"a": want}), &wanted))
		if !reflect.DeepEqual(got, wanted) {
			r.Fatalf("got %s", input)
		}
	})
}
