package e2e

import (
	"strings"
	"testing"
)

func TestACrashedTab(t *testing.T) {
	visit(t, "", visits{"is reported, then replaced": func(t *testing.T, v *visitor) {
		v.open(`<script>document.cookie = "kept=1"</script>`)
		v.Home.killOwnChromes("--type=renderer")
		eventually(t, "the crash is reported", func() bool { return strings.HasPrefix(v.try("snapshot", nil).Text, "browser_lost: the tab crashed") })
		v.open(`<script>say(document.cookie)</script>`, "replaced", "kept=1")
	}})
}
