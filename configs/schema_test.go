package configs

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

func TestSchemaJudgesConfigs(t *testing.T) {
	text, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for config, valid := range map[string]bool{
		shopYAML:        true,
		builtinProfiles: true,
		strings.Replace(shopYAML, "deny", "denny", 1):     false,
		strings.Replace(shopYAML, "readonly", "admin", 1): false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(config), &value); err != nil {
			t.Fatal(err)
		}
		if err := resolved.Validate(value); (err == nil) != valid {
			t.Errorf("%s\ngot %v, want valid to be %v", config, err, valid)
		}
	}
}
