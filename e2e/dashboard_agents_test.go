package e2e

import (
	"image/jpeg"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/store"
)

// console is the operator's side of a dashboard, without a browser.
type console struct {
	t      *testing.T
	origin string
}

// console starts `glovebox serve`.
func (h *home) console(flags ...string) console {
	h.t.Helper()
	h.Env = append(h.Env, "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
	_, origin := h.dashboard(flags...)
	return console{h.t, origin}
}

func (c console) ask(method, path string) (status int, text string) {
	request := must.Get(http.NewRequestWithContext(c.t.Context(), method, c.origin+path, nil))
	request.Header.Set("Authorization", "Bearer "+operatorToken)
	response := must.Get(http.DefaultTransport.RoundTrip(request))
	defer response.Body.Close()
	return response.StatusCode, string(must.Get(io.ReadAll(response.Body)))
}

// await asks for a page until it matches, and returns the pattern's last group.
func (c console) await(path, pattern string) string {
	c.t.Helper()
	var found []string
	eventually(c.t, path+" has "+pattern, func() bool {
		_, text := c.ask("GET", path)
		found = regexp.MustCompile(pattern).FindStringSubmatch(text)
		return found != nil
	})
	return found[len(found)-1]
}

// watchedPage draws in red all that no picture may show, and in green a text that one must.
const watchedPage = `<!doctype html><style>* { font: bold 30px sans-serif; color: red } #plain { color: lime }</style>
	<p id=plain>An ordinary text</p>
	<p><input id=card autocomplete=cc-number value=4111111111111111>
	<p>A copy: 4111111111111111</p>
	<p>The key is tulip-Quartz-41</p>
	<div id=host></div>
	<iframe srcdoc="<input autocomplete=one-time-code value=834201 style='color: red; font-size: 30px'>"></iframe>
	<script>
		host.attachShadow({mode: "closed"}).innerHTML = "<b>tulip-Quartz-41</b>";
		addEventListener("load", () => new MutationObserver(() => fetch("/changed")).observe(document, {subtree: true, attributes: true, childList: true}));
	</script>`

// colours counts a JPEG's red and green pixels.
func colours(t *testing.T, encoded string) (red, green int) {
	picture, err := jpeg.Decode(strings.NewReader(encoded))
	must.Succeed(t, err)
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			switch r, g, _, _ := picture.At(x, y).RGBA(); {
			case r > g+0x6000:
				red++
			case g > r+0x6000:
				green++
			}
		}
	}
	return red, green
}

func TestTheOperatorWatchesAndEndsAnAgentOfAnotherProcess(t *testing.T) {
	t.Parallel()
	s := serve(t, pages{"/": watchedPage, "/changed": ""})
	h := newHome(t).profile(`{extends: local, secrets: [{name: key, env: KEY, header: X-Key, origins: ["` + s.URL + `"]}]}`)
	h.Env = append(h.Env, "KEY=tulip-Quartz-41")
	operator := h.console("--profile", "default")
	a := h.mcp()
	a.ok("browser_navigate", args{"url": s.URL + "/?q=tulip-Quartz-41"})
	agentPage := operator.await("/sessions", `(?s)href="(/sessions/\w+)">test 1</a>.*MCP on stdio.*browser_navigate`)
	if status, _ := operator.ask("GET", agentPage+"/picture"); status != http.StatusNotFound {
		t.Errorf("before anyone looks: got a picture with status %d", status)
	}

	_, picture := operator.ask("GET", operator.await(agentPage, `src="(/sessions/[^"]+)"`))
	if red, green := colours(t, picture); red > 0 || green < 500 {
		t.Errorf("got %d pixels of secrets and %d of ordinary text", red, green)
	}
	wantNotIn(t, strings.Join(s.Requests(), " "), "/changed")

	// A phone draws this page shrunk, at several pixels to the point.
	a.ok("browser_emulate", args{"device": "iphone"})
	eventually(t, "the picture is a phone's", func() bool {
		_, picture = operator.ask("GET", operator.await(agentPage, `src="(/sessions/[^"]+)"`))
		size, err := jpeg.DecodeConfig(strings.NewReader(picture))
		return err == nil && size.Height > size.Width
	})
	if red, green := colours(t, picture); red > 0 || green < 500 {
		t.Errorf("on a phone: got %d pixels of secrets and %d of ordinary text", red, green)
	}

	waiting := make(chan reply)
	go func() { waiting <- a.call("browser_wait", args{"target": "#never", "timeout_ms": 40_000}) }()
	wantNotIn(t, operator.await(agentPage, `(?s).*item current.*#never.*`), "tulip")
	if status, text := operator.ask("POST", agentPage+"/end"); status != http.StatusSeeOther {
		t.Fatalf("ending it: got %d\n%s", status, text)
	}
	(<-waiting).wantError(t, "the call under way", "cancelled", "the operator ended")
	a.fails("cancelled", "browser_snapshot", nil, "the operator ended")
	wantNotIn(t, a.ok("browser_snapshot", nil), "ordinary text")
	operator.await("/audit?find=end_agent", "test 1")

	a.Server.Stdin.Close()
	operator.await("/sessions", "No agent is connected")
	db := store.New(h.Dir, "")
	defer db.Close()
	var pictures int
	must.Succeed(t, must.Get(db.Open(t.Context())).Reader.QueryRowContext(t.Context(), "SELECT count(*) FROM agent_pictures").Scan(&pictures))
	if pictures > 0 {
		t.Errorf("the database still has %d pictures", pictures)
	}
}
