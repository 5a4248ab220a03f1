//go:build release

package e2e

import (
	"path/filepath"
	"slices"
	"testing"

	"glovebox/internal/dev/must"
)

// firstRelease is the commit of 0.1.0.
const firstRelease = "b38627f"

func TestReleasedManualStillWorks(t *testing.T) {
	folder := t.TempDir()
	execute(t, "..", "git", "archive", "--output", folder+"/manual.tar", firstRelease, "README.md", "docs", "internal/setup/skill.md")
	execute(t, folder, "tar", "xf", "manual.tar")
	paths, err := filepath.Glob(folder + "/docs/*.md")
	must.Succeed(t, err)
	var manual []manualPage
	for _, path := range append(paths, folder+"/README.md", folder+"/internal/setup/skill.md") {
		page := readPage(t, path)
		page.Blocks = slices.DeleteFunc(page.Blocks, func(b block) bool { return b.Mark == "excerpt" }) // of that release's source
		manual = append(manual, page)
	}
	tryManual(t, manual)
}
