package mcp

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/api"
	"glovebox/runtime/fault"
)

// authenticator decides who may speak to the HTTP server. It is safe for concurrent use.
type authenticator struct {
	tokens  []string
	clients []string // by token
	hosts   []string
}

// refusePages turns away web pages. One that calls us directly shows in Origin
// or Sec-Fetch-Site, and one that has rebound its own name to us shows in Host.
func (a authenticator) refusePages(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !a.knowsHost(r.Host):
			refuse(w, r, http.StatusForbidden, fault.New(fault.Denied, "this server does not answer to the name %q", r.Host).
				Try("Use localhost or its address, or start it with --allow-host."))
		case isFromAnotherSite(r) && !isFollowedLink(r):
			refuse(w, r, http.StatusForbidden, fault.New(fault.Denied, "web pages may not call this server").Try("Connect with an MCP client."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isFromAnotherSite believes Sec-Fetch-Site first, since a proxy may have changed Host. Browsers send that only to loopback and over TLS.
func isFromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	origin := r.Header.Get("Origin")
	if site != "" && site != "none" {
		return site != "same-origin"
	}
	return origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host
}

// isFollowedLink reports whether a tab is opening a page. Whoever linked to that cannot read it, nor add a bearer token.
func isFollowedLink(r *http.Request) bool {
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Sec-Fetch-Dest") == "document"
}

func (a authenticator) knowsHost(hostport string) bool {
	host := (&url.URL{Host: hostport}).Hostname()
	if _, err := netip.ParseAddr(host); err == nil {
		return true // only a name can be rebound
	}
	return host != "" && slices.ContainsFunc(a.hosts, func(known string) bool { return strings.EqualFold(known, host) })
}

// requireToken lets in the bearer of a token, as the client that the token stands for.
func (a authenticator) requireToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		client := slices.IndexFunc(a.tokens, func(token string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(given)) == 1 })
		if client < 0 || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="glovebox"`)
			refuse(w, r, http.StatusUnauthorized, fault.New(fault.Denied, "the bearer token is missing or wrong").
				Try("Send the header `Authorization: Bearer TOKEN`, with GLOVEBOX_TOKEN or the token that the server printed."))
			return
		}
		next.ServeHTTP(w, r.WithContext(withClient(r.Context(), a.clients[client])))
	})
}

func refuse(w http.ResponseWriter, r *http.Request, status int, reason *fault.Error) {
	if strings.HasPrefix(r.URL.Path, api.Prefix) {
		api.Refuse(w, status, reason)
		return
	}
	http.Error(w, reason.Error(), status)
}
