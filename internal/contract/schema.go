package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"glovebox/runtime/fault"
)

// Validation runs on the host, where no fuel bounds it, so a schema is bounded instead.
const (
	maxSchemaBytes  = 64 << 10
	maxSchemaValues = 10_000 // with every $ref written out
)

func compile(what string, text json.RawMessage) (*jsonschema.Resolved, error) {
	if len(text) == 0 || string(text) == "null" {
		return nil, nil
	}
	resolved, err := resolve(text)
	if err != nil {
		return nil, fault.New(fault.Invalid, "%s is not a usable JSON Schema: %.300v", what, err).
			Try(`Write it like {"type": "object", "required": ["url"], "properties": {"url": {"type": "string"}}}.`)
	}
	return resolved, nil
}

func resolve(text json.RawMessage) (*jsonschema.Resolved, error) {
	if len(text) > maxSchemaBytes {
		return nil, fmt.Errorf("got %d bytes, want at most %d", len(text), maxSchemaBytes)
	}
	var schema jsonschema.Schema
	var tree any
	if err := errors.Join(json.Unmarshal(text, &schema), json.Unmarshal(text, &tree)); err != nil {
		return nil, err
	}
	if err := (&expansion{root: tree, room: maxSchemaValues}).walk(tree); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// expansion follows references as the validator will, which has no guard against a loop.
type expansion struct {
	root any
	room int
}

func (e *expansion) walk(value any) error {
	if e.room--; e.room < 0 {
		return fmt.Errorf("it refers to itself, or has more than %d values", maxSchemaValues)
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := e.walk(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, member := range value {
			if err := e.member(key, member); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *expansion) member(key string, value any) error {
	text, isText := value.(string)
	switch {
	case !isText:
		return e.walk(value)
	case strings.EqualFold(key, "$id") || strings.EqualFold(key, "$dynamicRef"):
		return fmt.Errorf("%s is not supported", key)
	case strings.EqualFold(key, "$ref"):
		group, name, _ := strings.Cut(strings.TrimPrefix(text, "#/"), "/")
		root, _ := e.root.(map[string]any)
		definitions, _ := root[group].(map[string]any)
		if !strings.HasPrefix(text, "#/") || strings.ContainsAny(text, "~%") || strings.Contains(name, "/") || definitions[name] == nil {
			return fmt.Errorf(`$ref: got %q, want "#/$defs/NAME" of a definition in this schema`, text)
		}
		return e.walk(definitions[name])
	}
	return nil
}
