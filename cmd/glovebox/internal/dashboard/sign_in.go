package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"glovebox/runtime/fault"
)

// TokenVariable holds the operator's token. No client has that token, since it answers approvals.
const TokenVariable = "GLOVEBOX_DASHBOARD_TOKEN"

const (
	minToken  = 16 // bytes; a proxy may open even a loopback server to a network
	maxVisits = 1000

	cookieName = "glovebox"
)

// ChooseToken returns the operator's token: the given one, or else a new one.
func ChooseToken(given string, clientTokens []string) (string, error) {
	const advice = "Set it to a long random value that no agent has, or unset it to have one printed at each start."
	switch {
	case given == "":
		return rand.Text(), nil
	case len(given) < minToken:
		return "", fault.New(fault.Invalid, "%s: got %d characters, want at least %d", TokenVariable, len(given), minToken).Try(advice)
	case slices.Contains(clientTokens, given):
		return "", fault.New(fault.Invalid, "%s is in GLOVEBOX_TOKEN too, so an agent could answer its own approvals", TokenVariable).Try(advice)
	}
	return given, nil
}

// visit is one browser's sign-in. It is safe for concurrent use.
type visit struct {
	root     string // of its addresses; the bearer of the token has none
	lastDone atomic.Pointer[done]
}

// takeDone returns what the last action did, once.
func (v *visit) takeDone() done {
	if last := v.lastDone.Swap(nil); last != nil {
		return *last
	}
	return done{}
}

// visits are kept by their cookies' values, and end with the server.
type visits = lru.Cache[string, *visit]

func newVisits() *visits {
	cache, _ := lru.New[string, *visit](maxVisits) // the size is positive
	return cache
}

type visitKey struct{}

// visitOf returns nil for a request that has not signed in.
func visitOf(r *http.Request) *visit {
	known, _ := r.Context().Value(visitKey{}).(*visit)
	return known
}

// cookieFor returns the cookie of the server that r is for. It is Lax so that a link from
// elsewhere opens signed in, which is safe since a GET changes nothing.
func (d *dashboard) cookieFor(r *http.Request, value string) *http.Cookie {
	return &http.Cookie{Name: cookieName, Value: value, Path: d.root + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: overTLS(r)}
}

// overTLS reports whether the browser reached us by way of a proxy that speaks TLS.
func overTLS(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") ||
		strings.Contains(strings.ToLower(r.Header.Get("Forwarded")), "proto=https") ||
		strings.HasPrefix(r.Header.Get("Origin"), "https:")
}

func cookieValue(r *http.Request) string {
	if cookie, err := r.Cookie(cookieName); err == nil {
		return cookie.Value
	}
	return ""
}

func (d *dashboard) isToken(given string) bool {
	return given != "" && subtle.ConstantTimeCompare([]byte(given), []byte(d.Token)) == 1
}

// authenticate lets in the bearer of the token, or a browser that has shown it since the server started.
func (d *dashboard) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		known, signedIn := d.visits.Get(cookieValue(r))
		bearer, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !signedIn && isBearer && d.isToken(bearer) {
			known = new(visit)
		}
		wanted := "/"
		if r.Method == http.MethodGet {
			wanted = localAddress(r.URL.RequestURI())
		}
		inAddress := r.Method == http.MethodGet && r.URL.Query().Has("token")
		switch {
		case inAddress && known != nil:
			known.redirect(w, r, wanted)
		case inAddress:
			d.signIn(w, r, r.URL.Query().Get("token"), wanted)
		case known != nil:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitKey{}, known)))
		default:
			d.askForToken(w, r, signInPage{Next: wanted, Ended: cookieValue(r) != ""})
		}
	})
}

type signInPage struct {
	Next         string // where to go afterwards
	Wrong, Ended bool
}

func (d *dashboard) askForToken(w http.ResponseWriter, r *http.Request, shown signInPage) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="glovebox"`)
	d.render(w, r, page{Template: "sign-in", Title: "Sign in", Status: http.StatusUnauthorized, Body: shown})
}

func (d *dashboard) signInByForm(w http.ResponseWriter, r *http.Request) {
	d.signIn(w, r, strings.TrimSpace(r.PostFormValue("token")), localAddress(r.PostFormValue("next")))
}

func (d *dashboard) signIn(w http.ResponseWriter, r *http.Request, token, next string) {
	if !d.isToken(token) {
		d.askForToken(w, r, signInPage{Next: next, Wrong: true})
		return
	}
	value := rand.Text()
	begun := &visit{root: d.root}
	d.visits.Add(value, begun)
	http.SetCookie(w, d.cookieFor(r, value))
	begun.redirect(w, r, next)
}

func (d *dashboard) signOut(w http.ResponseWriter, r *http.Request) {
	if d.visits.Remove(cookieValue(r)) { // nobody else may learn the cookie's path
		expired := d.cookieFor(r, "")
		expired.MaxAge = -1
		http.SetCookie(w, expired)
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

// localAddress keeps only the path and the query of an address, without a token, so that it cannot lead to another site.
func localAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	query := parsed.Query()
	query.Del("token")
	return (&url.URL{Path: path.Clean("/" + parsed.Path), RawQuery: query.Encode()}).String()
}
