package script

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/trace"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/protected"
	"glovebox/safety/redact"
)

var (
	// browserHeader is one that Chrome or a tracing library adds, and that a script does without.
	browserHeader = lazy.Regexp(`^(:|sec-|if-|x-b3-|x-datadog-)|^(accept-encoding|baggage|connection|content-length|cookie|host|origin|priority|referer|` +
		`sentry-trace|traceparent|tracestate|upgrade-insecure-requests|user-agent|x-(request|correlation)-id)$`)
	opaqueToken = lazy.Regexp(`[\w+=-]{20,}`)
)

func isPublic(text string) bool {
	return redact.MaskCredentials(text) == text && !strings.Contains(text, protected.MarkerStart)
}

// publicParts are an address's path and parameters, without any that could be a credential.
func publicParts(address string) []string {
	parts := strings.FieldsFunc(redact.MaskCredentials(address), func(r rune) bool { return r == '?' || r == '&' })
	return slices.DeleteFunc(parts, func(part string) bool {
		return strings.Contains(part, redact.Masked) || !isPublic(part) || strings.ContainsAny(opaqueToken().FindString(part), likeness.Digits)
	})
}

// ownHeaders returns the request headers that the page's script set, without the browser's.
func ownHeaders(e *trace.Exchange) map[string]string {
	own := map[string]string{}
	for name, value := range e.RequestHeaders {
		if !browserHeader().MatchString(name) && value != "*/*" {
			own[name] = value
		}
	}
	return own
}

// hasCredential reports whether the request is authenticated by more than cookies. In doubt it says yes.
func hasCredential(e *trace.Exchange) bool {
	for name, value := range ownHeaders(e) {
		if redact.IsCredentialHeader(name) || strings.ContainsAny(opaqueToken().FindString(value), likeness.Digits) && name != "content-type" {
			return true
		}
	}
	return e.Redacted || !isPublic(e.URL) || strings.Contains(redact.MaskCredentials(e.PostData), redact.Masked)
}

var authScheme = lazy.Regexp(`(?i)^((bearer|basic|token|jwt) )?$`)

// holdsCredential reports whether the script would hold one, or a part of one.
func (r *recipe) holdsCredential() bool {
	rest := *r.exchange
	rest.RequestHeaders = maps.Clone(rest.RequestHeaders)
	for _, s := range r.slots {
		if len(s.fresh) == 0 && !s.isMasked {
			continue
		}
		isCredential := s.isMasked || redact.IsCredential(s.name, s.value) || s.part == "headers" && redact.IsCredentialHeader(s.name)
		if isCredential && !authScheme().MatchString(s.fixed()) {
			return true
		}
		if s.part == "headers" {
			rest.RequestHeaders[s.name] = s.fixed()
			if isCredential {
				delete(rest.RequestHeaders, s.name)
			}
		}
		for _, f := range s.fresh {
			// A short value could be taken out of a credential by chance, which might then pass for none.
			if value := s.value[f.From:f.To]; isCredential || len(value) >= minCookie {
				without := strings.NewReplacer(value, "", url.QueryEscape(value), "")
				rest.URL = without.Replace(rest.URL)
				rest.PostData = without.Replace(rest.PostData)
			}
		}
	}
	return hasCredential(&rest)
}
