package configs

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"glovebox/safety"
)

var update = flag.Bool("update", false, "rewrite docs/config.md and docs/config.schema.json")

const referenceIntroduction = "# Config reference\n\n" +
	"<!-- Generated from configs/settings.go by `make docs`. -->\n\n" +
	"Every key of a profile. [Profiles](profiles.md) explains the file, inheritance, environment variables and the entries of\n" +
	"host lists. Write a size like `128MiB` and a time like `90s`. No count, size or time can be zero.\n"

func TestReferenceIsCurrent(t *testing.T) {
	schema, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	home(t)
	defaults, err := json.Marshal(mustLoad(t, Options{}).Effective())
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"../docs/config.schema.json": string(schema), "../docs/config.md": reference(t, string(defaults))} {
		if *update {
			write(t, path, want)
		}
		if got, _ := os.ReadFile(path); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
			t.Errorf("%s is behind the settings: run `make docs`", path)
		}
	}
}

// reference has a table of the profile's own keys, and then one for each section.
func reference(t *testing.T, defaults string) string {
	const header = "| Key | Type | Default | Meaning |\n|---|---|---|---|\n"
	var own, sections string
	for field := range reflect.TypeFor[Settings]().Fields() {
		if section := sectionOf(field.Type); section != nil {
			sections += fmt.Sprintf("\n## %s\n\n%s\n\n%s%s", keyOf(field), meaningOf(t, field), header, rowsOf(t, keyOf(field), field, defaults))
		} else {
			own += rowsOf(t, keyOf(field), field, defaults)
		}
	}
	return referenceIntroduction + "\n" + header + own + sections
}

func rowsOf(t *testing.T, key string, field reflect.StructField, defaults string) (rows string) {
	section := sectionOf(field.Type)
	if section == nil {
		usual := gjson.Get(defaults, key).String()
		if field.Type.Kind() == reflect.Bool {
			usual = cmp.Or(usual, "false")
		}
		if usual != "" {
			usual = "`" + strings.TrimSuffix(usual, "0m0s") + "`"
		}
		return fmt.Sprintf("| `%s` | %s | %s | %s |\n", key, typeName(field.Type), usual, meaningOf(t, field))
	}
	if strings.Contains(key, ".") {
		rows = fmt.Sprintf("| `%s` | | | %s |\n", key, meaningOf(t, field))
	}
	if field.Type.Kind() == reflect.Slice {
		key += "[]"
	}
	for inner := range section.Fields() {
		rows += rowsOf(t, key+"."+keyOf(inner), inner, defaults)
	}
	return rows
}

// sectionOf returns the struct that a setting is, or is a list of, or else nil.
func sectionOf(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Slice:
		return sectionOf(t.Elem())
	case reflect.Struct:
		return t
	}
	return nil
}

func typeName(t reflect.Type) string {
	if t.Kind() == reflect.Slice {
		return "list of " + typeName(t.Elem()) + "s"
	}
	return cmp.Or(map[reflect.Type]string{
		reflect.TypeFor[safety.Permission](): "`readonly`, `automation`, `full`",
		reflect.TypeFor[bool]():              "boolean",
		reflect.TypeFor[float64]():           "number",
		reflect.TypeFor[int]():               "count",
		reflect.TypeFor[count]():             "count",
		reflect.TypeFor[size]():              "size",
		reflect.TypeFor[duration]():          "time",
		reflect.TypeFor[path]():              "path",
	}[t], "string")
}

func meaningOf(t *testing.T, field reflect.StructField) string {
	meaning := field.Tag.Get("jsonschema")
	if meaning == "" {
		t.Errorf("the setting %s has no description", keyOf(field))
	}
	return strings.ReplaceAll(meaning, "|", `\|`)
}
