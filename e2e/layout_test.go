package e2e

import (
	"os/exec"
	"path"
	"strings"
	"testing"
)

// floors orders the packages: an import may point down or sideways, never up.
// A folder that is not named here is on the floor of its parent.
var floors = map[string]int{
	"bench": 7, "e2e": 7,
	"cmd": 6, "internal/release": 6,
	"mcp": 5, "internal/dashboard": 5, "internal/daemon": 5, "internal/setup": 5, "internal/demo": 5,
	"hostfuncs":     4,
	"internal/runs": 3, "internal/record": 3, "internal/trace": 3, "internal/history": 3, "internal/jobs": 3, "internal/crawl": 3, "internal/session": 3,
	"guests": 2, "internal/heal": 2, "configs": 2, "internal/browser": 2, "internal/fetch": 2, "internal/store": 2, "internal/relay": 2,
	"runtime": 1, "safety": 1, "internal/document": 1, "internal/locator": 1, "internal/format": 1, "internal/intercept": 1, "internal/contract": 1,
	"runtime/fault": 0, "internal/clip": 0, "internal/lazy": 0, "internal/pause": 0, "internal/plainjson": 0, "internal/porttest": 0,
}

func floorOf(t *testing.T, importPath string) int {
	t.Helper()
	for folder := strings.TrimPrefix(importPath, "glovebox/"); folder != "."; folder = path.Dir(folder) {
		if floor, ok := floors[folder]; ok {
			return floor
		}
	}
	t.Fatalf("%s has no floor: add it here and to docs/architecture.md", importPath)
	return 0
}

func TestImportsNeverPointUp(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "glovebox/...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		packages := strings.Fields(line)
		importer := packages[0]
		floor := floorOf(t, importer)
		for _, imported := range packages[1:] {
			if strings.HasPrefix(imported, "glovebox/") && floorOf(t, imported) > floor {
				t.Errorf("%s (floor %d) imports %s (floor %d)", importer, floor, imported, floorOf(t, imported))
			}
		}
	}
}
