package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"glovebox/internal/relay/relaytest"
)

// overRelay has each home work through the extension, in a person's Chrome that lets agents open tabs.
// `make test-relay` sets it for the suites of browsing and of the guard.
var overRelay = os.Getenv("GLOVEBOX_E2E_RELAY") != ""

// notOverRelay gives the reason for each test that cannot hold there. docs/own-chrome.md tells users of each.
var notOverRelay = map[string]string{}

func skipIfNotOverRelay(t *testing.T) {
	t.Helper()
	if reason := notOverRelay[t.Name()]; overRelay && reason != "" {
		t.Skip(reason)
	}
}

var resolvedName = regexp.MustCompile(`[a-z.-]+\.test=127\.0\.0\.[12]`)

// shareChrome pairs a Chrome with the home, before its first command that could use one.
func (h *home) shareChrome(command string) {
	if !overRelay || !slices.Contains([]string{"mcp", "run", "query", "call", "serve"}, command) {
		return
	}
	h.shared.Do(func() {
		config, _ := os.ReadFile(filepath.Join(h.Dir, "config.yaml")) // a home may have none
		relaytest.Paired(h.owner, h.command("extension"), relaytest.Options{
			Hosts: resolvedName.FindAllString(string(config), -1), Flags: []string{"--disable-popup-blocking"},
		}).Press("#mayOpen")
	})
	h.Env = append(slices.Clip(h.Env), "GLOVEBOX_BROWSER_EXTENSION=true")
}
