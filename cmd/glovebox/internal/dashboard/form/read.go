package form

import (
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/runs/contract"
)

// Read fills the form with what was posted, and returns the input that it makes. If that
// does not fit terms, the form is [Form.Refused], and has each problem at its field.
func (f *Form) Read(posted url.Values, terms *contract.Contract) (json.RawMessage, error) {
	members := map[string]any{}
	var whole any = members
	for _, field := range f.Fields {
		field.Value = withUnixLines(posted.Get(field.ID))
		field.choose(posted[field.ID])
		value, given := field.read()
		if given && len(field.path) == 0 {
			whole = value
		} else if given {
			put(members, field.path, value)
		}
	}
	input := plainjson.Must(whole)
	problems, err := terms.InputProblems(input)
	unread := slices.DeleteFunc(slices.Clone(f.Fields), func(field *Field) bool { return field.Problem == "" })
	for _, problem := range problems {
		f.place(problem, unread)
	}
	return input, err
}

// withUnixLines undoes what a browser does to the line breaks of a form.
func withUnixLines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func put(object map[string]any, path []string, value any) {
	for _, key := range path[:len(path)-1] {
		if object[key] == nil {
			object[key] = map[string]any{}
		}
		object = object[key].(map[string]any)
	}
	object[path[len(path)-1]] = value
}

// place gives a problem to the field that it is about. One that could not be read keeps its own.
func (f *Form) place(problem contract.Problem, unread []*Field) {
	placed := false
	for _, field := range f.Fields {
		inside := hasPrefix(problem.Path, field.path)
		missingWithItsObject := field.Required && len(problem.Path) > 0 && hasPrefix(field.path, problem.Path)
		if !inside && !missingWithItsObject {
			continue
		}
		placed = true
		if !slices.Contains(unread, field) {
			field.addProblem(problem.Path[min(len(field.path), len(problem.Path)):], problem.Text)
		}
	}
	if !placed {
		f.Problems = append(f.Problems, problem.String()+".")
	}
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

// addProblem takes the path within the field's value.
func (f *Field) addProblem(path []string, text string) {
	sentence := "This " + text
	if len(path) > 0 {
		sentence = contract.Problem{Path: path, Text: text}.String()
	}
	if index, err := strconv.Atoi(strings.Join(path, ".")); err == nil {
		sentence = fmt.Sprintf("Item %d %s", index+1, text)
	}
	f.Problem = strings.TrimSpace(f.Problem + " " + sentence + ".")
}

// read returns the field's value, or false for one that is left out or has a Problem.
func (f *Field) read() (value any, given bool) {
	typed := strings.TrimSpace(f.Value)
	switch {
	case f.Kind == Choice || f.Kind == Choices:
		return f.readOptions()
	case len(f.fallback) > 0 && f.Value == withUnixLines(f.initial):
		return f.fallback, true // to the byte, though a control cannot hold every text
	case f.Value == "" || typed == "" && f.Kind != Text && f.Kind != Lines:
		return f.empty()
	case f.Kind == Text || f.Kind == Lines:
		return f.Value, true
	case f.Kind == Number:
		return f.readNumber(typed)
	case f.Kind == List && (typed[0] != '[' || !json.Valid([]byte(typed))):
		return f.readList()
	case json.Valid([]byte(typed)):
		return json.RawMessage(typed), true
	case len(f.path) > 0 && (len(f.types) == 0 || f.allows("string")) && !strings.ContainsAny(typed[:1], `{["`):
		return f.Value, true
	}
	f.Problem = `This must be JSON, such as {"name": "text"} or [1, 2].`
	return nil, false
}

// empty is what a control with nothing in it means. That is an empty value where leaving
// it out is not allowed, or where the script would then take the default that was just cleared.
func (f *Field) empty() (value any, given bool) {
	cleared := len(f.fallback) > 0
	switch {
	case !f.mustExist && !cleared:
		return nil, false
	case f.allows("null"):
		return nil, true
	case f.allows("array"):
		return []any{}, true
	}
	return "", !f.mustExist && (f.Kind == Text || f.Kind == Lines)
}

func (f *Field) readOptions() (value any, given bool) {
	var chosen []json.RawMessage
	for _, option := range f.Options {
		if option.Chosen {
			chosen = append(chosen, json.RawMessage(option.JSON))
		}
	}
	switch {
	case len(chosen) == 0:
		return f.empty()
	case f.Kind == Choice:
		return chosen[0], true
	}
	return chosen, true
}

var decimal = lazy.Regexp(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func (f *Field) readNumber(text string) (value any, given bool) {
	number, _ := strconv.ParseFloat(text, 64)
	switch {
	case !decimal().MatchString(text) || math.IsInf(number, 0):
		f.Problem = fmt.Sprintf("“%s” is not a number. Write it like 12 or 0.5.", clip.Marked(text, 60))
		return nil, false
	case json.Valid([]byte(text)):
		return json.RawMessage(text), true // with every digit
	}
	return number, true // such as .5 or 007
}

func (f *Field) readList() (value any, given bool) {
	items := []any{}
	for _, text := range splitList(f.Value) {
		var item any = text
		if isNumeric(soleType(f.itemTypes)) {
			if item, given = f.readNumber(text); !given {
				return nil, false
			}
		}
		items = append(items, item)
	}
	return items, true
}

var commaBetweenURLs = lazy.Regexp(`,(\s|[a-z]+://)`)

// splitList takes an item from each line. A text of one line is split at its commas, but not at those within a URL.
func splitList(text string) (items []string) {
	switch {
	case strings.Contains(text, "\n"):
	case strings.Contains(text, "://"):
		text = commaBetweenURLs().ReplaceAllString(text, "\n$1")
	default:
		text = strings.ReplaceAll(text, ",", "\n")
	}
	for line := range strings.Lines(text) {
		if item := strings.TrimSpace(line); item != "" {
			items = append(items, item)
		}
	}
	return items
}
