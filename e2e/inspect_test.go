package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"testing"
)

// logPart is a part of a console or request log.
type logPart struct {
	Entries []struct {
		ID, Status, Line int
		Level, Text, URL string
	}
	Total, Next, Dropped int
}

func TestInspection(t *testing.T) {
	visit(t, "", visits{
		"console and page errors": func(t *testing.T, v *visitor) {
			v.load(`<script>console.log("n", 1, {a: true}, [2], null); console.warn("%s has %d %cleft", "Ada", 3, "color:red"); console.error("bad"); Promise.reject(new RangeError("unheard")); null.x</script>
				<iframe src="` + v.as("other.test") + v.host(`<script>console.info("framed")</script>`) + `"></iframe>`)
			v.do("console", nil, `"n 1 {a: true} [2] null"`, `{"level":"warning","text":"Ada has 3 left"`, "framed")
			wantNotIn(t, v.do("console", args{"errors": true}, "bad", `"pageerror","text":"TypeError`, "RangeError: unheard"), "framed", "favicon")
			v.do("console", args{"find": "FRAMED", "clear": true}, `"total":1`)
			v.do("console", nil, `"total":0`)
		},
		"1,000 lines, and more than are kept": func(t *testing.T, v *visitor) {
			v.open(`<script>for (let n = 0; n < 1000; n++) console.log("line", n)</script>`)
			seen := 0
			for more := true; more; {
				text := v.do("console", args{"cursor": seen})
				part := decode[logPart](t, text)
				for _, entry := range part.Entries {
					if entry.Text != fmt.Sprint("line ", seen) || len(text) > 24_000 {
						t.Fatalf("entry %d is %q, in a reply of %d bytes", seen, entry.Text, len(text))
					}
					seen++
				}
				more = part.Next > 0
			}
			if seen != 1000 {
				t.Errorf("read %d lines", seen)
			}
			v.open(`<script>for (let n = 0; n < 1005; n++) console.log(n)</script>`)
			v.do("console", args{"cursor": 9999}, `"dropped":5`)
		},
		"the request log": func(t *testing.T, v *visitor) {
			v.routes.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Stock", "3")
				w.Header().Set("Content-Type", cmp.Or(r.Header.Get("Content-Type"), "application/octet-stream"))
				_, _ = io.Copy(w, r.Body)
			})
			v.open(`<script>fetch("/echo", {method: "POST", body: "saws", headers: {Authorization: "Bearer hush"}}).then(r => r.text());
				for (const as of ["arrayBuffer", "blob"]) fetch("/echo?" + as, {method: "POST", body: new Uint8Array([255, 0])}).then(r => r[as]());
				fetch("/missing")</script>`)
			v.do("network", nil, `"type":"document"`, `"method":"POST"`)
			wantNotIn(t, v.do("network", args{"failed": true}, "/missing", "404"), "/echo")
			echoes := decode[logPart](t, v.do("network", args{"type": "fetch", "find": "echo"}, `"total":3`)).Entries
			wantNotIn(t, v.do("network", args{"id": echoes[0].ID}, `"post_data":"saws"`, `"x-stock":"3"`, `"body":"saws"`, "authorization"), "hush")
			v.do("network", args{"id": echoes[1].ID}, `"body_base64":"/wA="`)
			v.do("network", args{"id": echoes[2].ID}, `"no_body":"Chrome does not hold it`)
			v.cannot("not_found", "network", args{"id": 999})
		},
		"cookies": func(t *testing.T, v *visitor) {
			v.route("/in", 0, "", "Set-Cookie", "sid=hush; HttpOnly")
			v.routes.HandleFunc("/show", func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "got [%s]", r.Header.Get("Cookie")) })
			show := args{"url": v.URL + "/show"}
			v.do("navigate", args{"url": v.URL + "/in"})
			wantNotIn(t, v.do("cookies", nil, `"name":"sid"`, `"httpOnly":true`), "hush")
			v.do("cookies", args{"action": "set", "cookies": []args{{"name": "size", "value": "L", "url": v.URL}, {"name": "far", "value": "1", "url": v.as("other.test")}}})
			v.do("navigate", show, "[sid=hush; size=L]")
			wantNotIn(t, v.do("cookies", args{"url": v.as("other.test")}, "far"), "sid")
			v.do("cookies", args{"action": "clear"})
			v.do("navigate", show, "[]")
			for _, bad := range []args{{"action": "set"}, {"url": "nowhere"}, {"action": "set", "cookies": []args{{"name": "a", "value": "b"}}}, {"action": "set", "cookies": []args{{"name": "a;", "value": "b", "url": v.URL}}}} {
				v.cannot("invalid", "cookies", bad)
			}
		},
		"emulation": func(_ *testing.T, v *visitor) {
			v.routes.HandleFunc("/show", func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, "<html><meta name=viewport content='width=device-width'><button onclick='this.append(1)'>Tap</button>%s %s %s", r.UserAgent(), r.Header.Get("Accept-Language"), r.Header.Get("X-Team"))
			})
			show := args{"url": v.URL + "/show"}
			v.fixViewport()
			v.do("navigate", show)
			v.sees("[innerWidth, innerHeight]", "[1280, 800]")
			v.do("emulate", args{"width": 500, "height": 400, "color_scheme": "dark", "media": "print", "locale": "de-DE", "timezone": "Asia/Tokyo", "user_agent": "Probe/1", "headers": args{"X-Team": "red"}})
			v.do("navigate", show, "Probe/1 de-DE", "red")
			v.sees(`[innerWidth, innerHeight, matchMedia("print and (prefers-color-scheme: dark)").matches, 1.5.toLocaleString(), new Date(0).getHours()]`, `[500, 400, true, "1,5", 9]`)
			v.do("emulate", args{"device": "iphone", "locale": "fr-FR", "timezone": "UTC"})
			v.do("navigate", show, "iPhone", "fr-FR")
			v.sees("[innerWidth, navigator.maxTouchPoints > 0]", "[375, true]")
			v.click("button", "Tap1")
			v.open(`<p style="width:1500px;text-align:right;margin-top:3000px"><button onclick="say('zoomed out')">Far</button>`)
			v.click("button", "zoomed out")
			v.do("emulate", args{"device": "desktop", "offline": true})
			v.cannot("navigation_failed", "navigate", show, "DISCONNECTED")
			v.do("emulate", args{"offline": false})
			v.do("navigate", show, "Chrome/")
			for _, bad := range []args{{"device": "toaster"}, {"timezone": "Mars/Base"}, {"width": -1}, {"headers": args{"a b": "c"}}, {"color_scheme": "pink"}} {
				v.cannot("invalid", "emulate", bad)
			}
			v.cannot("too_large", "emulate", args{"width": 20000})
		},
	})
}
