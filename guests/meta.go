package guests

import (
	"bytes"
	"encoding/json"
	"strings"

	"glovebox/runtime/fault"
)

// Meta is what a guest says of itself, known without running it.
type Meta struct {
	Name        string          `json:"name,omitempty"`
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`  // a JSON Schema
	Output      json.RawMessage `json:"output,omitempty"` // a JSON Schema
	Allow       []string        `json:"allow,omitempty"`  // narrows the profile to these hosts
	State       string          `json:"state,omitempty"`  // a saved sign-in to start from
	Repeatable  bool            `json:"repeatable,omitempty"`
}

// ParseMeta refuses a key that it does not know: a misspelt allow would
// otherwise leave a script with more reach than its author meant.
func ParseMeta(literal json.RawMessage) (Meta, error) { return Meta{}.With(literal) }

// With returns meta with each key that literal has replaced.
func (meta Meta) With(literal json.RawMessage) (Meta, error) {
	if len(literal) == 0 {
		return meta, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(literal))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&meta); err != nil {
		return meta, fault.New(fault.Invalid, "meta: %.200s", strings.TrimPrefix(err.Error(), "json: ")).
			Try("Its keys are name, description and state (strings), input and output (JSON Schemas), allow (a list of hosts) and repeatable (a boolean).")
	}
	return meta, nil
}
