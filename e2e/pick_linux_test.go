package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// pickPage is one link that fills the window, and tells the site when a pick begins and what it hears.
const pickPage = `<!doctype html><title>Pick here</title><a href=/followed style="position:fixed;inset:0" onmousedown="fetch('/pressed')"></a><script>
	fetch("/item").then((r) => r.json()).then((i) => document.links[0].textContent = i.name);
	new MutationObserver(() => document.querySelector("[data-glovebox-pick]") && requestAnimationFrame(() => requestAnimationFrame(() => fetch("/picking"))))
		.observe(document.documentElement, {childList: true})</script>`

func TestAPersonPicks(t *testing.T) {
	t.Parallel()
	for mode, flags := range map[string][]string{"in the session's window": {"--headed"}, "in a copy of a headless page": nil} {
		t.Run(mode, func(t *testing.T) {
			h := newHome(t).profile("{extends: local}")
			d := h.newDesk()
			v := &visitor{agent: h.mcp(append(flags, "--tools", "all")...), session: "default", routes: http.NewServeMux()}
			v.site = serve(t, v.routes)
			v.route("/{$}", 0, pickPage)
			v.tracedItem()
			v.do("navigate", args{"url": v.URL})
			picks := 0
			ask := func() {
				picks++
				v.do("pick", args{"timeout_ms": 0}, `"status":"waiting"`)
				eventually(t, "the pick begins", func() bool { return strings.Count(strings.Join(v.Requests(), ""), "/picking") >= picks })
				d.do("search", "--sync", "--onlyvisible", "--name", "Pick here", "windowfocus", "--sync", "mousemove", "--window", "%1", "300", "400")
			}

			ask()
			d.do("click", "1")
			picked := v.do("pick", nil, `"status":"picked"`, `"text":"Desk lamp"`, `"href":"/followed"`, `"path":"$.name"`)
			v.do("read", args{"target": v.ref(picked, "")}, "Desk lamp")
			v.trace(nil, `"kind":"rest"`, `"code"`)
			if asked := v.Requests(); slices.Contains(asked, "/followed") || slices.Contains(asked, "/pressed") {
				t.Errorf("the page got the click: %q", asked)
			}

			ask()
			d.do("key", "Escape")
			v.cannot("cancelled", "pick", nil, "the person cancelled")

			ask()
			v.do("navigate", args{"go": "reload"})
			v.cannot("stale_ref", "pick", nil, "the pick expired")

			if flags != nil {
				t.Run("where only they can write a password", func(t *testing.T) { onlyThePersonTypes(v.prober(t), desk{t, d.display}) })
			}
		})
	}
}
