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
	"bench": 8, "e2e": 8,
	"cmd": 7,
	"mcp": 6, "internal/api": 6,
	"":              5, // the root package
	"hostfuncs":     4,
	"internal/runs": 3, "internal/assist": 3, "internal/record": 3, "internal/trace": 3, "internal/web/crawl": 3,
	"internal/session": 3, "internal/scripts": 3, "internal/artifacts": 3, "internal/approvals": 3, "internal/presence": 3,
	"guests": 2, "internal/heal": 2, "internal/health": 2, "configs": 2, "internal/browser": 2, "internal/web": 2, "internal/store": 2,
	"runtime": 1, "internal/pinned": 1, "safety": 1, "internal/document": 1, "internal/format": 1, "internal/web/intercept": 1,
	"runtime/fault": 0, "internal/base": 0, "internal/dev": 0,
}

func floorOf(t *testing.T, importPath string) int {
	t.Helper()
	if importPath == "glovebox" {
		return floors[""]
	}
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
			if strings.HasPrefix(imported+"/", "glovebox/") && floorOf(t, imported) > floor {
				t.Errorf("%s (floor %d) imports %s (floor %d)", importer, floor, imported, floorOf(t, imported))
			}
		}
	}
}
