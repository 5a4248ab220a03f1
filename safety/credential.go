package safety

import (
	"strings"

	"glovebox/internal/lazy"

	lru "github.com/hashicorp/golang-lru/v2"
)

var (
	credentialName = lazy.Regexp(`(?i)\b((access|api|auth|refresh|session)?token|secret|authorization|auth|bearer|jwt|cookie|credentials?|signature|sig|nonce|[cx]srf\w*|(api|access|app|subscription) ?key|j?session ?(id|key)?|phpsessid|sid)\W*$`)
	// A token of these kinds marks a place in a list, unless its name also says that it grants something.
	positionWord = lazy.Regexp(`(?i)(page|pagin\w+|next|prev(ious)?|continuation|cursor)s?\b`)
	grantingWord = lazy.Regexp(`(?i)\b(access|auth|refresh|secret|[cx]srf)\b`)

	// These names have an everyday sense too, which a ticker symbol, a small number or capitalised words show.
	everydayName  = lazy.Regexp(`(?i)^(token|signature|session|cookie)$`)
	everydayCode  = lazy.Regexp(`^(\d{1,3}|"?[A-Z]{2,5}"?)$`)
	everydayWords = lazy.Regexp(`^"?\p{Lu}\p{Ll}{1,11}(,? \p{L}\p{Ll}{0,11})*\.?"?$`)
	schemeWord    = lazy.Regexp(`^"?(Bearer|Basic|Token) `)
)

// IsCredential reports whether a value under this name proves who is asking. The value may be in JSON's quotes.
func IsCredential(name, value string) bool {
	return IsCredentialName(name) && !isEveryday(name, value)
}

func isEveryday(name, value string) bool {
	if !everydayName().MatchString(name) {
		return false
	}
	// A token that a person has chosen is often a word or a phrase.
	return everydayCode().MatchString(value) || !strings.EqualFold(name, "token") && everydayWords().MatchString(value) && !schemeWord().MatchString(value)
}

// IsCredentialName reports whether a header, parameter or field of this name proves who is asking.
func IsCredentialName(name string) bool {
	words := wordBreak().ReplaceAllString(name, "$1 $2")
	return credentialName().MatchString(words) && (!positionWord().MatchString(words) || grantingWord().MatchString(words)) || IsProtectedName(name)
}

// judgedHeaders spares the patterns, since every request and response repeats a few names.
var judgedHeaders, _ = lru.New[string, bool](512) // it fails only for a size below 1

// IsCredentialHeader is [IsCredentialName] for a header's name, in any case.
func IsCredentialHeader(name string) bool {
	is, judged := judgedHeaders.Get(name)
	if !judged {
		lower := strings.ToLower(name)
		is = (IsCredentialName(lower) || strings.HasSuffix(lower, "-key")) && !strings.HasPrefix(lower, "access-control-")
		if len(name) <= longestName {
			judgedHeaders.Add(strings.Clone(name), is)
		}
	}
	return is
}

// MaskMessage returns a WebSocket's or a stream's message as the agent may see it.
// These have no headers, so they carry their credentials as fields.
func (p *Policy) MaskMessage(message string) string {
	if p.permission < Full {
		return MaskCredentials(message)
	}
	payload := strings.TrimLeft(message, "0123456789") // Socket.IO puts a number first
	return message[:len(message)-len(payload)] + MaskFields(maskStomp(payload, IsProtectedName))
}
