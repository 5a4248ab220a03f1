package contract

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"glovebox/runtime/child"
)

// Validation cannot be interrupted, and can take as many steps as the schema
// has values times those of the data. Past maxStepsInPlace it runs in a child.
const (
	maxStepsInPlace = 1 << 20
	maxCheckTime    = 10 * time.Second
)

var checkInChild = child.NewTask("checking a value against its schema in meta", maxCheckTime, func(texts [2][]byte) ([]Problem, error) {
	s, err := resolve(texts[0])
	if err != nil {
		return nil, err
	}
	return s.mismatches(texts[1]), nil
})

// check returns the error that refuse makes of why text does not fit. A nil schema allows anything.
func (s *schema) check(ctx context.Context, text json.RawMessage, refuse func(why string) error) error {
	problems, err := s.problems(ctx, text)
	if len(problems) > 0 {
		return refuse(sentenceOf(problems))
	}
	return err
}

func (s *schema) problems(ctx context.Context, text json.RawMessage) ([]Problem, error) {
	if s == nil {
		return nil, nil
	}
	values := 1 + bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("[")) + len(text)/32 // an estimate that needs no parsing
	if values <= maxStepsInPlace/s.steps {
		return s.mismatches(text), nil
	}
	return checkInChild.Run(ctx, [2][]byte{s.text(), text})
}

// mismatches is empty only if text fits.
func (s *schema) mismatches(text json.RawMessage) []Problem {
	var value any
	err := json.Unmarshal(text, &value)
	if err == nil {
		err = s.Validate(value)
	}
	if err == nil {
		return nil
	}
	if problems := explain(s.text(), text); len(problems) > 0 {
		return problems
	}
	// The validator names every schema on the way down, and may quote a whole value.
	why := err.Error()
	for rest := why; strings.HasPrefix(rest, "validating "); _, rest, _ = strings.Cut(rest, ": ") {
		why = strings.TrimPrefix(strings.TrimPrefix(rest, "validating "), "root: ")
	}
	why = strings.ReplaceAll(why, "<invalid reflect.Value>", "null")
	if len(why) > 600 {
		why = strings.ToValidUTF8(why[:300]+"…"+why[len(why)-300:], "")
	}
	return []Problem{{Text: "breaks a rule: " + why}}
}
