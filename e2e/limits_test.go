package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestTheTableOfLimitsHasEveryDefault(t *testing.T) {
	page, err := os.ReadFile("../docs/limits.md")
	must(t, err)
	documented := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)\\| ([^|]+) \\| `((?:limits|rates)\\.[\\w.]+)` \\|").FindAllStringSubmatch(string(page), -1) {
		documented[row[2]] = strings.NewReplacer(",", "", " ", "").Replace(row[1])
	}
	profile := newHome(t).mcp().ok("help", args{"topic": "policy"})
	for _, group := range []string{"limits", "rates.client", "rates.host"} {
		for name, value := range gjson.Get(profile, group).Map() {
			setting := fmt.Sprint(group, ".", name)
			if want := strings.TrimSuffix(value.String(), "0m0s"); documented[setting] != want {
				t.Errorf("%s: docs/limits.md has %q, want %q", setting, documented[setting], want)
			}
			delete(documented, setting)
		}
	}
	if len(documented) > 0 {
		t.Errorf("docs/limits.md has settings that do not exist: %v", documented)
	}
}
