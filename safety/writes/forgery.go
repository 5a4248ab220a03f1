package writes

import (
	"slices"

	"glovebox/safety"
	"glovebox/safety/redact"
)

// ForgeryTokenPatterns are parts of which the name of each anti-forgery token has one, as its site spells it. * stands for any text.
var ForgeryTokenPatterns = []string{"once", "ONCE", "srf", "SRF", "oken", "OKEN", "sesskey", "form*ey"}

// hasForgeryToken reports whether a request holds an anti-forgery token. A site needs one only for what changes
// something, so it marks the links and forms that do so by GET. The nonce of a sign-in by OpenID Connect is another thing.
func hasForgeryToken(seen safety.WriteRequest) bool {
	signsIn := seen.Fields["client_id"] != nil && seen.Fields["response_type"] != nil
	return slices.ContainsFunc(seen.ValuesOf(safety.FieldNames), func(name string) bool {
		return redact.IsForgeryTokenName(safety.LooseFieldName(name)) && (name != "nonce" || !signsIn)
	})
}

// isMarkedByToken reports whether a write has a method that reads, and an anti-forgery token.
func (w *Write) isMarkedByToken() bool { return onlyReads(w.Method) && hasForgeryToken(w.seen) }
