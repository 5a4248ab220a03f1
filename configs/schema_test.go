package configs

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "write docs/config.schema.json")

const schemaFile = "../docs/config.schema.json"

func TestPublishedSchema(t *testing.T) {
	text, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		write(t, schemaFile, string(text))
	}
	if published, _ := os.ReadFile(schemaFile); string(published) != string(text) {
		t.Error("docs/config.schema.json is out of date: run go test ./configs -update")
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

func TestTheManualNamesEverySettingAndItsExampleLoads(t *testing.T) {
	data, err := os.ReadFile("../docs/profiles.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := string(data)
	for key := range overridable("", reflect.TypeFor[Settings]()) {
		if name := key[strings.LastIndexByte(key, '.')+1:]; !regexp.MustCompile(`\b` + name + "[`:]").MatchString(manual) {
			t.Errorf("%s is not in the manual", key)
		}
	}
	_, example, _ := strings.Cut(manual, "```yaml")
	example, _, _ = strings.Cut(example, "```")
	home(t, "config.yaml", example)
	expect(t, mustLoad(t, Options{}), "allow https://www.example.com/", "deny https://example.com/admin/users")
}
