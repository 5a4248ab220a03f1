package dashboard

import (
	"crypto/rand"
	"net/http"
	"strings"

	"glovebox/internal/base/lazy"
)

// A browser sends a cookie to every port of its host, but only under the cookie's path. So a signed-in browser
// sees the dashboard under a root that no other server can guess, and that is told only to one who has shown the token.
// The browser keeps it in the storage of our origin, which has the port, and root.js follows plain addresses there.

func newRoot() string { return "/in/" + rand.Text() }

var rootPattern = lazy.Regexp(`^/in/[A-Z2-7]+`)

// withoutRoot serves each address under any root too, since a link may hold that of an earlier start.
func withoutRoot(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.StripPrefix(rootPattern().FindString(r.URL.Path), next).ServeHTTP(w, r)
	})
}

// redirect sends the browser to a plain address, under the visit's root.
func (v *visit) redirect(w http.ResponseWriter, r *http.Request, address string) {
	http.Redirect(w, r, v.root+address, http.StatusSeeOther)
}

// rooted puts a page's addresses under the visit's root. Only an attribute can match, since quotes in text are escaped.
func (v *visit) rooted(page string) string {
	var pairs []string
	for _, attribute := range []string{"href", "src", "action", "formaction", "data-live"} {
		start := " " + attribute + `="`
		pairs = append(pairs, start+"/", start+v.root+"/")
	}
	return strings.NewReplacer(pairs...).Replace(page)
}
