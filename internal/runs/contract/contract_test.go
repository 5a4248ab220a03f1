package contract

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"glovebox/runtime/fault"
)

func TestOutputIsTheRowsOrTheResult(t *testing.T) {
	const (
		list   = `{"type": "array", "minItems": 2, "items": {"$ref": "#/$defs/row"}, "$defs": {"row": {"required": ["n"]}}}`
		object = `{"type": "object", "required": ["n"]}`
	)
	for _, c := range []struct{ schema, rows, result, want string }{
		{list, `{"n":1} {"n":2}`, `"a summary"`, ""},
		{list, ``, `[{"n":1},{"n":2}]`, ""},
		{list, `{"n":1} {"m":2}`, ``, "row 2 does not fit meta.output: n is required"},
		{list, `{"n":1}`, ``, "got 1 rows"},
		{list, ``, `[{"n":1},{}]`, "the result"},
		{`{"type": "array"}`, ``, ``, ""},
		{object, `7`, `{"n":1}`, ""},
		{object, `{"n":1} 7`, ``, "row 2"},
		{object, ``, `null`, "the result"},
		{object, ``, ``, "returned nothing"},
		{``, `7`, `8`, ""},
	} {
		terms, err := New(t.Context(), nil, []byte(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		for row := range strings.FieldsSeq(c.rows) {
			terms.Row([]byte(row))
		}
		if err := terms.Output([]byte(c.result)); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestASchemaThatCouldStallTheHostIsRefused(t *testing.T) {
	doubling := `{"$ref": "#/$defs/0", "$defs": {"40": {}`
	for i := range 40 {
		doubling += fmt.Sprintf(`, "%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]}`, i, i+1)
	}
	for _, schema := range []string{
		`{"$ref": "#"}`, `{"$REF": "#"}`, `{"$ref": "#", "$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a"}}}`, doubling + "}}",
		`{"$dynamicAnchor": "a", "$dynamicRef": "#a"}`, `{"$ref": "https://schemas.test/a"}`, `{"$ref": "#/$defs/a", "$defs": {"a": {}}, "$DEFS": {"a": {"$ref": "#/$defs/a"}}}`,
		`{"pattern": "("}`, `[]`, `{"type": "text"}`, `{"properties": {"a": {"type": "str"}}}`, `{"title": "` + strings.Repeat("x", maxSchemaBytes) + `"}`,
	} {
		if _, err := New(t.Context(), []byte(schema), nil); !fault.Is(err, fault.Invalid) {
			t.Errorf("%.80s: got %v, want invalid", schema, err)
		}
	}
}

func TestProblemsAreInPlainWords(t *testing.T) {
	for _, c := range []struct{ schema, input, want string }{
		{`{"properties": {"most": {"minimum": 1}}, "required": ["url"]}`, `{"most": 0}`, "most must be at least 1; url is required"},
		{`{"properties": {"n": {"type": "integer"}}}`, `{"n": 1.5}`, "n must be a whole number"},
		{`{"properties": {"n": {"exclusiveMaximum": 0.25}}}`, `{"n": 1}`, "n must be less than 0.25"},
		{`{"properties": {"a": {"properties": {"b": {"items": {"maxLength": 1}}}}}}`, `{"a": {"b": ["x", "xx"]}}`, "a.b[1] must have at most 1 character"},
		{`{"properties": {"mode": {"enum": ["quick", 2]}}}`, `{"mode": 1}`, `mode must be one of "quick", 2`},
		{`{"properties": {"u": {"anyOf": [{"type": "null"}, {"type": "string", "pattern": "^h"}]}}}`, `{"u": "f"}`, "u must match the pattern ^h"},
		{`{"properties": {"u": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}`, `{"u": 1}`, "u must be text or null, not a number"},
		{`{"properties": {"u": {"$ref": "#/$defs/u"}}, "$defs": {"u": {"minItems": 2}}}`, `{"u": []}`, "u must have at least 2 items"},
		{`{"additionalProperties": false}`, `{"typo": 1}`, "typo is not a known name"},
		{`{"type": "object"}`, `[]`, "it must be an object, not a list"},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"format": "email"}, {"minLength": 2}]}`, `["a", "a"]`, "[1] must have at least 2 characters"},
		{`{"items": false}`, `[0,1,2,3,4,5,6,7,8,9,10]`, "[0] is not allowed; [1] is not allowed; [2] is not allowed; [3] is not allowed; [4] is not allowed; and more"},
		{`{"maxLength": 1}`, `"a"`, ""},
		{`{"required": ["a", "a"]}`, `{}`, `it breaks a rule: required: missing properties: ["a" "a"]`},
	} {
		terms, err := New(t.Context(), []byte(c.schema), nil)
		if err != nil {
			t.Fatal(err)
		}
		if problems, err := terms.InputProblems([]byte(c.input)); err != nil || sentenceOf(problems) != c.want {
			t.Errorf("%+v: got %q, %v", c, sentenceOf(problems), err)
		}
	}
}

func TestAMismatchIsBrief(t *testing.T) {
	terms, err := New(t.Context(), []byte(`{"properties": {"a": {"items": {"type": "number"}}}}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	got := fault.From(terms.Input([]byte(`{"a": [1, "` + strings.Repeat("é", 100_000) + `"]}`))).Message
	if len(got) > 1000 || !strings.Contains(got, "a[1] must be a number, not text") {
		t.Errorf("got %.2000s", got)
	}
}

func TestALongCheckGivesItsVerdictAndCanBeCancelled(t *testing.T) {
	choices := `{"title": "` + strings.Repeat("x", 60_000) + `", "items": {"anyOf": [` + strings.Repeat(`{"type": "string"},`, 100) + `{"type": "number"}]}}`
	ctx, cancel := context.WithCancel(t.Context())
	terms, err := New(ctx, nil, []byte(choices))
	if err != nil {
		t.Fatal(err)
	}
	words := "[" + strings.Repeat(`"a",`, 1000)
	if err := terms.Output([]byte(words + "1]")); err != nil {
		t.Error(err)
	}
	if err := terms.Output([]byte(words + "true]")); !fault.Is(err, fault.ScriptError) {
		t.Errorf("got %.200v, want script_error", err)
	}
	time.AfterFunc(50*time.Millisecond, cancel)
	if err := terms.Output([]byte("[" + strings.Repeat("1,", 1e6) + "1]")); fault.From(err).Code != fault.Cancelled {
		t.Errorf("got %.200v, want cancelled", err)
	}
}
