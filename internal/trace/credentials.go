package trace

import (
	"regexp"
	"strings"

	"glovebox/safety"
)

var (
	// browserHeader is one that Chrome or a tracing library adds, and that a script does without.
	browserHeader = regexp.MustCompile(`^(:|sec-|if-|x-b3-|x-datadog-)|^(accept-encoding|baggage|connection|content-length|cookie|host|origin|priority|referer|` +
		`sentry-trace|traceparent|tracestate|upgrade-insecure-requests|user-agent|x-(request|correlation)-id)$`)
	webToken = regexp.MustCompile(`eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*`)
	opaque   = regexp.MustCompile(`[\w+=-]{20,}`)
	keyParam = regexp.MustCompile(`(?i)([?&]key=)[^&]{16,}`)
	userInfo = regexp.MustCompile(`^(\w+://)[^/?#]*@`)
)

// publicURL is an address with its credentials masked.
func publicURL(address string) string {
	address = userInfo.ReplaceAllString(keyParam.ReplaceAllString(address, "${1}"+safety.Masked), "${1}"+safety.Masked+"@")
	if before, query, ok := strings.Cut(address, "?"); ok {
		address = before + "?" + safety.MaskCredentials(query)
	}
	return webToken.ReplaceAllString(address, safety.Masked)
}

func isPublic(address string) bool {
	return publicURL(address) == address && !strings.Contains(address, "[secret:")
}

// ownHeaders are those that the page's script chose.
func (e *Exchange) ownHeaders() map[string]string {
	own := map[string]string{}
	for name, value := range e.RequestHeaders {
		if !browserHeader.MatchString(name) && value != "*/*" {
			own[name] = value
		}
	}
	return own
}

// hasCredential reports whether the request proves who is asking by more than cookies. In doubt it does.
func (e *Exchange) hasCredential() bool {
	for name, value := range e.ownHeaders() {
		if safety.IsCredentialName(name) || strings.HasSuffix(name, "-key") || strings.ContainsAny(opaque.FindString(value), digits) && name != "content-type" {
			return true
		}
	}
	return e.Redacted || !isPublic(e.URL) || webToken.MatchString(e.PostData) ||
		strings.Contains(safety.MaskCredentials(e.PostData), safety.Masked)
}
