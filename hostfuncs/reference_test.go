package hostfuncs

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"glovebox/safety"
)

var update = flag.Bool("update", false, "rewrite docs/operations.md")

const referenceIntroduction = "# Operations\n\n" +
	"<!-- Generated from the catalogue by `make docs`. -->\n\n" +
	"One name serves as the MCP tool, the argument of `glovebox call` and the name in a guest's `host.call`.\n" +
	"Each heading gives the tool sets that list the operation; `call_tool` reaches all of them.\n" +
	"[errors.md](errors.md) explains what a failure says.\n"

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../docs/operations.md"
	want := reference()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(path); strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Error("docs/operations.md is behind the catalogue: run `make docs`")
	}
}

func reference() string {
	sets := map[Listing]string{Code: "In every tool set", Core: "In the tool sets core and all", Unlisted: "In the tool set all"}
	var page strings.Builder
	page.WriteString(referenceIntroduction)
	listing := Hidden
	for _, op := range Operations(Unlisted, safety.Full) {
		if op.Listing != listing {
			listing = op.Listing
			fmt.Fprintf(&page, "\n## %s\n", sets[listing])
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s\n\n%s\n", op.Name, op.Explain(), op.access())
		if schema := op.schemas().Tool; len(schema.Properties) > 0 {
			page.WriteString("\n| Argument | Type | Notes |\n|---|---|---|\n")
			writeArguments(&page, schema, "")
		}
	}
	return page.String()
}

func writeArguments(page *strings.Builder, schema *jsonschema.Schema, prefix string) {
	for _, name := range schema.PropertyOrder {
		property := schema.Properties[name]
		kind := ""
		inner := property
		path := prefix + name + "."
		if property.Items != nil {
			kind = "list of "
			inner = property.Items
			path = prefix + name + "[]."
		}
		if inner.Enum == nil {
			kind += cmp.Or(inner.Type, "any")
		} else {
			kind += "`" + strings.ReplaceAll(strings.Trim(fmt.Sprint(inner.Enum), "[]"), " ", "`, `") + "`"
		}
		if slices.Contains(schema.Required, name) {
			kind += ", required"
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, name, kind, strings.ReplaceAll(property.Description, "|", `\|`))
		writeArguments(page, inner, path)
	}
}
