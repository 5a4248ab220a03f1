package configs

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"glovebox/safety"
)

// Schema returns the JSON Schema of a config file, as published in docs/config.schema.json.
func Schema() ([]byte, error) {
	one := 1.0
	schema, err := jsonschema.For[fileSettings](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[safety.Permission](): {Enum: []any{safety.ReadOnly, safety.Automation, safety.Full}},
		reflect.TypeFor[safety.WriteMode]():  {Enum: []any{safety.AllowWrite, safety.AskWrite, safety.DenyWrite}},
		reflect.TypeFor[proxyList]():         {Types: []string{"string", "array"}, Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[count]():             {Type: "integer", Minimum: &one},
		reflect.TypeFor[size]():              {Types: []string{"string", "integer"}, Examples: []any{"128MiB"}},
		reflect.TypeFor[duration]():          {Type: "string", Examples: []any{"90s", "1h"}},
	}})
	if err != nil {
		return nil, err
	}
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "Glovebox profiles"
	// permission is always shown, so it has no omitempty; a file need not give it.
	schema.Properties["profiles"].AdditionalProperties.Required = nil
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}
