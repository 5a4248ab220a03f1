package dashboard

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/guests"
	"glovebox/internal/runs"
	"glovebox/internal/scripts"
	"glovebox/runtime/fault"
)

func (d *dashboard) scripts(w http.ResponseWriter, r *http.Request) error {
	scripts, err := d.parts.Scripts.List(r.Context(), "")
	if err == nil {
		d.render(w, r, page{Template: "scripts", Section: "Scripts", Title: "Scripts", Body: scripts})
	}
	return err
}

type scriptPage struct {
	scripts.Summary
	Meta guests.Meta
	Code string

	Fields  []field
	Refusal *fault.Error
	History runList
}

// field is one property of a script's input, or all of it if Key is empty.
type field struct {
	ID, Key, Description string
	Kind                 string // text, number or json
	Choices              []choice
	Required             bool
	Value                string
}

type choice struct{ Label, JSON string }

func fieldsOf(schema json.RawMessage) (fields []field) {
	root := gjson.ParseBytes(schema)
	for key, property := range root.Get("properties").ForEach {
		f := field{ID: "field-" + strconv.Itoa(len(fields)), Key: key.Str, Description: property.Get("description").Str, Kind: "json", Value: property.Get("default").Raw}
		f.Required = slices.ContainsFunc(root.Get("required").Array(), func(name gjson.Result) bool { return name.Str == key.Str })
		switch kind := property.Get("type").Str; {
		case property.Get("enum").IsArray():
			for _, value := range property.Get("enum").Array() {
				f.Choices = append(f.Choices, choice{value.String(), value.Raw})
			}
		case kind == "boolean":
			f.Choices = []choice{{"true", "true"}, {"false", "false"}}
		case kind == "string":
			f.Kind = "text"
			f.Value = property.Get("default").Str
		case kind == "number" || kind == "integer":
			f.Kind = "number"
		}
		fields = append(fields, f)
		if key.Str == "" {
			return []field{wholeInput}
		}
	}
	if len(fields) == 0 {
		return []field{wholeInput}
	}
	return fields
}

var wholeInput = field{ID: "input", Kind: "json", Description: "JSON", Value: "{}"}

// inputOf builds the input of filled fields. An empty one is left out.
func inputOf(fields []field) (json.RawMessage, error) {
	input := map[string]any{}
	for _, f := range fields {
		value := json.RawMessage(strings.TrimSpace(f.Value))
		number, notNumber := strconv.ParseFloat(f.Value, 64)
		switch {
		case f.Value == "":
		case f.Kind == "text":
			input[f.Key] = f.Value
		case f.Kind == "number" && notNumber == nil && !json.Valid(value):
			input[f.Key] = number // browsers allow .5 and 007
		case !json.Valid(value):
			return nil, fault.New(fault.Invalid, "%s: got %.60q, want JSON", cmp.Or(f.Key, "the input"), f.Value).Try("Put names and text in double quotes.")
		case f.Key == "":
			return value, nil
		default:
			input[f.Key] = value
		}
	}
	return json.Marshal(input)
}

func (d *dashboard) describe(r *http.Request) (shown scriptPage, err error) {
	name := r.PathValue("name")
	if shown, err = call[scriptPage](d, r, "describe_script", map[string]any{"name": name}); err != nil {
		return shown, err
	}
	shown.Fields = fieldsOf(shown.Meta.Input)
	shown.Code = shortened(shown.Code, maxShown)
	shown.History, err = d.listRuns(r, url.Values{"name": {name}})
	return shown, err
}

func (d *dashboard) script(w http.ResponseWriter, r *http.Request) error {
	shown, err := d.describe(r)
	if err == nil {
		d.render(w, r, page{Template: "script", Section: "Scripts", Title: shown.Name, Body: shown})
	}
	return err
}

// start queues a run, or shows the form again with what was typed and why it was refused.
func (d *dashboard) start(r *http.Request) (done, error) {
	shown, err := d.describe(r)
	if err != nil {
		return done{}, err
	}
	if r.PostForm.Get("version") != strconv.Itoa(shown.Version) {
		return done{}, fault.New(fault.Invalid, "%s was saved again after the form was shown", shown.Name).Try("Open the script again, and look at what it is now.")
	}
	for i, f := range shown.Fields {
		shown.Fields[i].Value = r.PostForm.Get(f.ID)
	}
	var run runs.Summary
	input, err := inputOf(shown.Fields)
	if err == nil {
		run, err = call[runs.Summary](d, r, "start_run", map[string]any{"name": shown.Name, "version": shown.Version, "input": input})
	}
	shown.Refusal = fault.From(err)
	if err != nil {
		return done{}, refusedForm{page{Template: "script", Section: "Scripts", Title: shown.Name, Status: statusOf(err), Body: shown}}
	}
	return done{Address: "/runs/" + run.RunID}, nil
}
