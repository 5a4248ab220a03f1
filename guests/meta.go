package guests

import (
	"bytes"
	"encoding/json"
	"maps"
	"strings"

	"glovebox/runtime/fault"
)

// Meta is what a script declares in `export const meta`. It is read without running the script.
type Meta struct {
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`  // a JSON Schema
	Output      json.RawMessage `json:"output,omitempty"` // a JSON Schema
	Allow       []string        `json:"allow,omitempty"`  // narrows the profile to these hosts
	Writes      []string        `json:"writes,omitzero"`  // narrows it to these writes; an empty list, to none
	State       string          `json:"state,omitempty"`  // a saved sign-in to start from
	Repeatable  bool            `json:"repeatable,omitempty"`
}

// ParseMeta refuses a key that it does not know: a misspelt allow would
// otherwise leave a script with more reach than its author meant.
func ParseMeta(literal json.RawMessage) (meta Meta, err error) {
	if len(literal) == 0 {
		return meta, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(literal))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&meta); err != nil {
		return meta, fault.New(fault.Invalid, "meta: %.200s", strings.TrimPrefix(err.Error(), "json: ")).
			Try("Its keys are description and state (strings), input and output (JSON Schemas), allow (a list of hosts), writes (a list of rules) and repeatable (a boolean). A name is given when the script is saved.")
	}
	return meta, nil
}

// Merge returns m with the keys of an object in place of its own. A key that is null is removed.
func (m Meta) Merge(object json.RawMessage) (Meta, error) {
	keys := m.keys()
	if len(object) > 0 && json.Unmarshal(object, &keys) != nil {
		return ParseMeta(object) // for its error
	}
	maps.DeleteFunc(keys, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	merged, _ := json.Marshal(keys) // each value was read from JSON
	return ParseMeta(merged)
}

// Diff returns the object that [Meta.Merge] needs to turn base into m.
func (m Meta) Diff(base Meta) map[string]json.RawMessage {
	changes := m.keys()
	for key, old := range base.keys() {
		if changes[key] == nil {
			changes[key] = json.RawMessage("null")
		} else if bytes.Equal(changes[key], old) {
			delete(changes, key)
		}
	}
	return changes
}

func (m Meta) keys() (keys map[string]json.RawMessage) {
	encoded, _ := json.Marshal(m) // it was read from JSON
	_ = json.Unmarshal(encoded, &keys)
	return keys
}
