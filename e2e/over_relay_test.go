package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"golang.org/x/net/idna"

	"glovebox/internal/browser/relay/relaytest"
)

// overRelay has each home work through the extension, in a person's Chrome that lets agents open tabs.
// `make test-relay` sets it for the suites of browsing and of the guard.
var overRelay = os.Getenv("GLOVEBOX_E2E_RELAY") != ""

// notOverRelay gives the reason for each test that cannot hold there. docs/own-chrome.md tells users of each.
var notOverRelay = map[string]string{
	"TestTabs/a_tab_is_found_by_the_URL_that_it_is_still_loading":             firstRequestIsUnguarded,
	"TestPlaywrightScripts/download.js":                                       downloadsAreTheirs,
	"TestPageAnswers/a_download's_stream":                                     downloadsAreTheirs,
	"TestPageAnswers/a_download's_text":                                       downloadsAreTheirs,
	"TestPlaywrightScripts/contexts.js":                                       otherCookiesAreOutOfReach,
	"TestInspection/cookies":                                                  otherCookiesAreOutOfReach,
	"TestTabs/clicks_in_a_popup_of_the_same_origin":                           "the popup reveals its password field before it can be attached",
	"TestGuardPutsOpenPagesUnderAReloadedProfile":                             "an open connection cannot be closed",
	"TestGuardBoundsPageJS":                                                   scriptsCannotBeStopped,
	"TestAChromeThatDoesNotStart":                                             "no Chrome is started",
	"TestDownloadsAndUploads/a_blob_goes_down,_and_up_through_a_hidden_input": downloadsAreTheirs,
	"TestDownloadsAndUploads/attachments_never_overwrite":                     downloadsAreTheirs,
	"TestDownloadsAndUploads/a_burst_of_downloads_loses_none":                 downloadsAreTheirs,
	"TestDownloadsAndUploads/a_download_that_is_cut_off":                      downloadsAreTheirs,
	"TestGuardStopsEveryRouteOutOfAPage/popup":                                firstRequestIsUnguarded,
	"TestGuardStopsEveryRouteOutOfAPage/websocket":                            socketsAreUnseen,
	"TestGuardStopsEveryRouteOutOfAPage/shared-worker":                        sharedWorkersAreUnseen,
	"TestGuardHoldsPathRulesOnEveryRoute/popup":                               firstRequestIsUnguarded,
	"TestGuardHoldsPathRulesOnEveryRoute/shared-worker":                       sharedWorkersAreUnseen,
	"TestCaptureOfTraffic/a_shared_worker_that_is_announced_before_its_page":  sharedWorkersAreUnseen,
	"TestGuardLetsNoUDPOut":                                                   socketsAreUnseen,
	"TestGuardCarriesHTTP2WebSocketsAndStreamsThroughAnUpstreamProxy":         "a person's Chrome does not use the profile's proxy",
	"TestTraceFindsEachFixturesSource":                                        "a person's page is not repeated, so no source is confirmed",
	"TestPageThatLoopsForever":                                                scriptsCannotBeStopped,
	"TestLeavingAPageThatGotStuckUnnoticed/in_a_loop":                         scriptsCannotBeStopped,
	"TestLeavingAPageThatGotStuckUnnoticed/to_a_fragment":                     scriptsCannotBeStopped,
}

const (
	scriptsCannotBeStopped    = "an extension may not stop a page's script"
	otherCookiesAreOutOfReach = "only the cookies of the sites on show can be set, and none cleared"
	downloadsAreTheirs        = "downloads go to the person's folder"
	firstRequestIsUnguarded   = "a tab that a page opens makes its first request before it can be attached"
	socketsAreUnseen          = "interception sees requests, and no sockets"
	sharedWorkersAreUnseen    = "a tab's debugger does not reach shared workers"
)

func skipIfNotOverRelay(t *testing.T) {
	t.Helper()
	if reason := notOverRelay[t.Name()]; overRelay && reason != "" {
		t.Skip(reason)
	}
}

var resolvedName = regexp.MustCompile(`([\pL.-]+\.test)=(127\.0\.0\.[12])`)

// shareChrome pairs a Chrome with the home, before its first command that could use one.
func (h *home) shareChrome(command string) {
	if !overRelay || !slices.Contains([]string{"mcp", "run", "query", "call", "serve"}, command) {
		return
	}
	h.Life = max(h.Life, 5*patience) // each tab takes several times as long to open
	h.shared.Do(func() {
		config, _ := os.ReadFile(filepath.Join(h.Dir, "config.yaml")) // a home may have none
		var hosts []string
		for _, found := range resolvedName.FindAllStringSubmatch(string(config), -1) {
			name, _ := idna.ToASCII(found[1]) // the fixtures' names are valid
			hosts = append(hosts, name+"="+found[2], name+".="+found[2])
		}
		relaytest.Paired(h.owner, h.command("extension"), relaytest.Options{
			Hosts: hosts, Flags: []string{"--disable-popup-blocking", "--hide-scrollbars"},
		}).Press("#mayOpen")
	})
	h.Env = append(slices.Clip(h.Env), "GLOVEBOX_BROWSER_EXTENSION=true", "GLOVEBOX_NETWORK_SIGNED_IN_ALLOW=*") // the suites' scripts run page JS
}

// fixViewport gives a tab in a person's window the size that our own have.
func (v *visitor) fixViewport() {
	if overRelay {
		v.do("emulate", args{"device": "desktop"})
	}
}
