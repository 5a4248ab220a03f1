package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

// lull is long enough for the server to make a spare, and for Chrome to finish closing a session.
const lull = 700 * time.Millisecond

func (s *server) call(tool, arguments, want string) time.Duration {
	return s.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments), want)
}

func serveSite(b *testing.B) (visit func(s *server, session string) time.Duration) {
	b.Setenv("GLOVEBOX_HOME", b.TempDir())
	b.Setenv("GLOVEBOX_PROFILE", "local")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "pass", Value: "1"})
		fmt.Fprint(w, `<!doctype html><script>localStorage.token = 1</script><h1>Welcome</h1>`)
	}))
	b.Cleanup(site.Close)
	return func(s *server, session string) time.Duration {
		return s.call("browser_navigate", fmt.Sprintf(`{"url":%q,"session":%q}`, site.URL, session), "Welcome")
	}
}

// BenchmarkFirstPage times a fresh session's first page, beside a session that is already open.
func BenchmarkFirstPage(b *testing.B) {
	visit := serveSite(b)
	for _, name := range []string{"in a cold Chrome", "without a spare", "with a spare", "with a spare and a saved sign-in"} {
		b.Run(name, func(b *testing.B) {
			if name == "in a cold Chrome" {
				median(b, func() time.Duration {
					s := start(b)
					defer s.stop()
					return visit(s, "first")
				})
				return
			}
			s := start(b)
			defer s.stop()
			visit(s, "first")
			s.call("browser_storage", `{"action":"save","name":"site","session":"first"}`, "cookies")
			median(b, func() (took time.Duration) {
				if name == "without a spare" {
					s.call("browser_wait", fmt.Sprintf(`{"ms":%d,"session":"first","snapshot":false}`, lull.Milliseconds()), "over")
					s.call("status", "{}", `\"spares\":0`)
				} else {
					time.Sleep(lull)
					s.call("status", "{}", `\"spares\":1`)
				}
				if name == "with a spare and a saved sign-in" {
					took = s.call("browser_storage", `{"action":"load","name":"site","session":"second"}`, "cookies")
				}
				defer s.call("browser_close", `{"session":"second"}`, "closed")
				return took + visit(s, "second")
			})
		})
	}
}

func BenchmarkSaveSignIn(b *testing.B) {
	visit := serveSite(b)
	s := start(b)
	defer s.stop()
	visit(s, "default")
	median(b, func() time.Duration { return s.call("browser_storage", `{"action":"save","name":"site"}`, "cookies") })
}
