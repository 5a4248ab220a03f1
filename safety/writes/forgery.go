package writes

import (
	"strings"

	"glovebox/internal/base/lazy"
)

// forgeryToken matches the names that frameworks give to the token by which a site tells its own forms and links from forged ones.
var forgeryToken = lazy.Regexp(`(?i)nonce$|[cx]srf|^_token$|authenticity_token|verificationtoken|^sesskey$|^form_?key$`)

// hasForgeryToken reports whether a request's address holds such a token. A site needs one only for what changes
// something, so it marks the links and forms that do so by GET. The nonce of a sign-in by OpenID Connect is another thing.
func (r *Request) hasForgeryToken() bool {
	address, _, _ := strings.Cut(r.URL, "#")
	_, query, _ := strings.Cut(address, "?")
	fields := map[string][]string{}
	addFormFields(fields, query)
	if fields["client_id"] != nil && fields["response_type"] != nil {
		delete(fields, "nonce")
	}
	for name := range fields {
		if forgeryToken().MatchString(name) {
			return true
		}
	}
	return false
}
