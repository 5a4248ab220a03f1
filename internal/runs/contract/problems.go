package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	detailed "github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/plainjson"
)

const (
	maxProblems     = 50
	problemsQuoted  = 5       // in a message
	maxQuoted       = 200     // bytes of a name, a pattern or a list of choices
	maxExplainBytes = 1 << 20 // of a value, since every fault in it costs memory
)

// Problem is one way in which a value does not fit its schema.
type Problem struct {
	Path []string // the keys and indexes that lead to the part at fault
	Text string   // what follows that part's name, such as "must be at least 1"
}

func (p Problem) String() string {
	var name strings.Builder
	for _, step := range p.Path {
		if _, err := strconv.Atoi(step); err == nil {
			name.WriteString("[" + step + "]")
		} else {
			name.WriteString("." + step)
		}
	}
	return clip.Marked(cmp.Or(strings.TrimPrefix(name.String(), "."), "it"), maxQuoted) + " " + p.Text
}

// sentenceOf lists the first problems.
func sentenceOf(problems []Problem) string {
	var parts []string
	for _, problem := range problems[:min(len(problems), problemsQuoted)] {
		parts = append(parts, problem.String())
	}
	if len(problems) > problemsQuoted {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, "; ")
}

// explain returns the problems of a value that has been refused, or none if it cannot tell. The validator that gives
// the verdict is quick to set up, but names only the first fault and not its place. So a second one is asked for the words.
func explain(schemaText, text json.RawMessage) []Problem {
	if len(text) > maxExplainBytes {
		return nil
	}
	const location = "urn:glovebox:schema"
	compiler := detailed.NewCompiler()
	compiler.UseLoader(detailed.SchemeURLLoader{}) // which reads no file and no URL
	var value any
	if json.Unmarshal(text, &value) != nil {
		return nil
	}
	document, err := detailed.UnmarshalJSON(bytes.NewReader(schemaText))
	if err != nil || compiler.AddResource(location, document) != nil {
		return nil
	}
	compiled, err := compiler.Compile(location)
	if err != nil {
		return nil
	}
	refusal, refused := errors.AsType[*detailed.ValidationError](compiled.Validate(value))
	if !refused {
		return nil
	}
	problems := problemsOf(refusal)
	slices.SortStableFunc(problems, func(a, b Problem) int { return slices.CompareFunc(a.Path, b.Path, compareSteps) })
	return problems[:min(len(problems), maxProblems)]
}

// compareSteps orders keys by the alphabet, and indexes by number.
func compareSteps(a, b string) int {
	first, _ := strconv.Atoi(a)
	second, _ := strconv.Atoi(b)
	return cmp.Or(cmp.Compare(first, second), cmp.Compare(a, b))
}

func problemsOf(e *detailed.ValidationError) (problems []Problem) {
	ofMembers := func(names []string, text string) {
		for _, name := range names {
			problems = append(problems, Problem{append(slices.Clone(e.InstanceLocation), name), text})
		}
	}
	switch fault := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range e.Causes {
			problems = append(problems, problemsOf(cause)...)
		}
	case *kind.AnyOf:
		return problemsOfChoice(e)
	case *kind.OneOf:
		if len(fault.Subschemas) == 0 {
			return problemsOfChoice(e)
		}
		return []Problem{{e.InstanceLocation, "fits more than one of the forms that it may have"}}
	case *kind.Required:
		ofMembers(fault.Missing, "is required")
	case *kind.DependentRequired:
		ofMembers(fault.Missing, "is required along with "+quoted(fault.Prop))
	case *kind.Dependency:
		ofMembers(fault.Missing, "is required along with "+quoted(fault.Prop))
	case *kind.AdditionalProperties:
		ofMembers(fault.Properties, "is not a known name")
	case *kind.Format: // it has no part in the verdict
	default:
		return []Problem{{e.InstanceLocation, wordsFor(fault)}}
	}
	return problems
}

// problemsOfChoice speaks of the one alternative that has the value's type, if there is just one.
func problemsOfChoice(e *detailed.ValidationError) []Problem {
	var wanted kind.Type
	var sameType []*detailed.ValidationError
	for _, cause := range e.Causes {
		if other, ok := cause.ErrorKind.(*kind.Type); ok && len(cause.InstanceLocation) == len(e.InstanceLocation) {
			wanted = kind.Type{Got: other.Got, Want: append(wanted.Want, other.Want...)}
		} else {
			sameType = append(sameType, cause)
		}
	}
	switch len(sameType) {
	case 0:
		return []Problem{{e.InstanceLocation, wordsFor(&wanted)}}
	case 1:
		return problemsOf(sameType[0])
	}
	return []Problem{{e.InstanceLocation, "fits none of the forms that it may have"}}
}

var typeNames = map[string]string{
	"string": "text", "number": "a number", "integer": "a whole number", "boolean": "true or false", "array": "a list", "object": "an object", "null": "null",
}

// wordsFor never quotes the value, which may be a password or a page's text.
func wordsFor(fault detailed.ErrorKind) string {
	switch fault := fault.(type) {
	case *kind.Type:
		var names []string
		for _, name := range fault.Want {
			names = append(names, typeNames[name])
		}
		wanted := "must be " + english.WordSeries(slices.Compact(names), "or")
		if fault.Got == "number" && slices.Contains(fault.Want, "integer") {
			return wanted
		}
		return wanted + ", not " + typeNames[fault.Got]
	case *kind.Enum:
		return "must be one of " + quoted(fault.Want...)
	case *kind.Const:
		return "must be " + quoted(fault.Want)
	case *kind.Minimum:
		return "must be at least " + decimal(fault.Want)
	case *kind.Maximum:
		return "must be at most " + decimal(fault.Want)
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(fault.Want)
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(fault.Want)
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(fault.Want)
	case *kind.MinLength:
		return "must have at least " + english.Plural(fault.Want, "character", "")
	case *kind.MaxLength:
		return "must have at most " + english.Plural(fault.Want, "character", "")
	case *kind.Pattern:
		return "must match the pattern " + clip.Marked(fault.Want, maxQuoted)
	case *kind.MinItems:
		return "must have at least " + english.Plural(fault.Want, "item", "")
	case *kind.MaxItems:
		return "must have at most " + english.Plural(fault.Want, "item", "")
	case *kind.MinProperties:
		return "must have at least " + english.Plural(fault.Want, "member", "")
	case *kind.MaxProperties:
		return "must have at most " + english.Plural(fault.Want, "member", "")
	case *kind.UniqueItems:
		return "must not have the same item twice"
	case *kind.FalseSchema, *kind.Not:
		return "is not allowed"
	}
	return fmt.Sprintf("breaks the schema's rule %q", strings.Join(fault.KeywordPath(), "/"))
}

func quoted(values ...any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(plainjson.Must(value))
	}
	return clip.Marked(strings.Join(texts, ", "), maxQuoted)
}

func decimal(number *big.Rat) string {
	value, _ := number.Float64()
	return string(plainjson.Must(value))
}
