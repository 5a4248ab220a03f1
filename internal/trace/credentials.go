package trace

import (
	"slices"
	"strings"
	"sync"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/safety/protected"
	"glovebox/safety/redact"
)

var (
	// browserHeader is one that Chrome or a tracing library adds, and that a script does without.
	browserHeader = lazy.Regexp(`^(:|sec-|if-|x-b3-|x-datadog-)|^(accept-encoding|baggage|connection|content-length|cookie|host|origin|priority|referer|` +
		`sentry-trace|traceparent|tracestate|upgrade-insecure-requests|user-agent|x-(request|correlation)-id)$`)
	opaqueToken = lazy.Regexp(`[\w+=-]{20,}`)
)

const maxShownValue = 200 // bytes

// mask hides credentials before the source is returned. The page may show only a part of the value, and a key may be a URL.
func (s *Source) mask() {
	s.URL = redact.MaskCredentials(s.URL)
	s.Value = clip.Marked(redact.MaskCredentials(s.Value), maxShownValue)
	if s.found != nil {
		s.Path = redact.MaskCredentials(s.Path)
	}
	for i, part := range s.JoinedWith {
		s.JoinedWith[i] = redact.MaskCredentials(part)
	}
}

func masked(text string) string { return redact.MaskMessageFields(redact.MaskCredentials(text)) }

// readableIn returns a test of whether a piece of a body is left when that is masked. An agent can put a guess on the
// page, so nothing else may be compared with the page: an answer, its order or its time would say that the guess is right.
func readableIn(body string) func(piece string) bool {
	shown := sync.OnceValues(func() (string, bool) {
		text := masked(body)
		return text, text == body
	})
	return func(piece string) bool {
		text, whole := shown()
		return whole || strings.Contains(text, piece)
	}
}

// matchReadable is no match for a value that is masked under its name, wholly or in part, for the same reason.
func (s *pageText) matchReadable(name string, v *value) match {
	if m := s.match(v); m.quality > 0 && !redact.IsCredential(name, v.raw) && masked(v.raw) == v.raw {
		return m
	}
	return match{}
}

func isPublic(text string) bool {
	return redact.MaskCredentials(text) == text && !strings.Contains(text, protected.MarkerStart)
}

// publicParts are an address's path and parameters, without any that could be a credential.
func publicParts(address string) []string {
	parts := strings.FieldsFunc(redact.MaskCredentials(address), func(r rune) bool { return r == '?' || r == '&' })
	return slices.DeleteFunc(parts, func(part string) bool {
		return strings.Contains(part, redact.Masked) || !isPublic(part) || strings.ContainsAny(opaqueToken().FindString(part), digits)
	})
}

// ownHeaders returns the request headers that the page's script set, without the browser's.
func (e *Exchange) ownHeaders() map[string]string {
	own := map[string]string{}
	for name, value := range e.RequestHeaders {
		if !browserHeader().MatchString(name) && value != "*/*" {
			own[name] = value
		}
	}
	return own
}

// hasCredential reports whether the request is authenticated by more than cookies. In doubt it says yes.
func (e *Exchange) hasCredential() bool {
	for name, value := range e.ownHeaders() {
		if redact.IsCredentialHeader(name) || strings.ContainsAny(opaqueToken().FindString(value), digits) && name != "content-type" {
			return true
		}
	}
	return e.Redacted || !isPublic(e.URL) || strings.Contains(redact.MaskCredentials(e.PostData), redact.Masked)
}
