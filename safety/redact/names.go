package redact

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"glovebox/internal/base/lazy"
	"glovebox/safety/protected"
)

// The one list of credentials' names, as [protected.Words] spells them.
const (
	// plainCredential has no other meaning.
	plainCredential = `(access|api|auth|bearer|id|oauth|private|refresh|session) ?token|(api|app|client|consumer|shared) ?secret|` +
		`(api|access|app|private|secret|subscription) ?key|[cx]srf\w*( token)?|jwt|jsessionid|phpsessid`
	// possibleCredential is an everyday word too: a coin is a token, and a talk a session.
	possibleCredential = `token|secret|authorization|auth|bearer|cookie|credentials?|signature|sig|nonce|sess(ion)? ?(id|key)?|(p|s?api)?sid`

	anyCredential = `\b(` + plainCredential + `|` + possibleCredential + `)`
)

var (
	endsInCredential      = lazy.Regexp(anyCredential + `( v| value)?$`)
	endsInPlainCredential = lazy.Regexp(`\b(` + plainCredential + `)( v| value)?$`)
	mentionsCredential    = lazy.Regexp(anyCredential + `s?\b`)

	// forgeryToken matches the names that frameworks give to the token by which a site tells its own forms and links from forged ones.
	forgeryToken = lazy.Regexp(`(?i)nonce$|wpnonce|[cx]srf|^_token$|authenticity_token|verificationtoken|^sesskey$|^form_?key$`)
	// frenchWord ends as a nonce's name does: an advertisement, or a statement.
	frenchWord = lazy.Regexp(`(?i)annonce$|(^|[\W_])enonce$`)

	// A token of these kinds marks a place in a list, unless its name also says that it grants something.
	positionWord = lazy.Regexp(`(page|pagin\w+|next|prev(ious)?|continuation|cursor)s?\b`)
	grantingWord = lazy.Regexp(`\b(access|auth|refresh|secret|[cx]srf)\b`)

	authScheme = lazy.Regexp(`^(?i:Bearer|Basic|Token) [\w.~+/=-]{6,}$`)
	// keyLike is one run of the characters that keys are written in.
	keyLike = lazy.Regexp(`^[!-~]{4,}$`)
	// ordinaryValue is a date, or words and small numbers with marks between them.
	ordinaryValue = lazy.Regexp(`^\d{4}-\d\d-\d\d(T[\d:.+Z-]+)?$|^(` + ordinaryPart + `([-_./:+,&']+|%20|$))+$`)
	statusWord    = lazy.Regexp(`^(?i:none|unset|missing|invalid|expired|required|optional|undefined|enabled|disabled|string)$`)
	titleText     = lazy.Regexp(`^\p{Lu}\p{Ll}+([ ,.']+\p{L}+)*[.!?]?$`)
)

const ordinaryPart = `(([A-Z]?[a-z]{1,15}([A-Z][a-z]{2,15}){0,3}|[A-Z]{1,12})(\d|(19|20)\d\d)?|\d{1,4}|[A-Za-z\d]{1,3})`

// A nameKind says what a name tells of its value.
type nameKind int

const (
	ordinaryName nameKind = iota
	possibleName          // a credential, if the value looks random
	plainName             // a credential, unless the value is prose or a status
	codeName              // a code or a card's number, unless the value is a title or a status
	passwordName          // a password, whatever it holds
)

// nameKinds caches classifyName, since requests and bodies repeat a few names.
var nameKinds, _ = lru.New[string, nameKind](2048) // it fails only for a size below 1

func kindOfName(name string) nameKind {
	kind, cached := nameKinds.Get(name)
	if !cached {
		kind = classifyName(name)
		if len(name) <= maxNameBytes {
			nameKinds.Add(strings.Clone(name), kind)
		}
	}
	return kind
}

func classifyName(name string) nameKind {
	switch words := protected.Words(name); {
	case protected.IsPasswordName(name):
		return passwordName
	case protected.IsName(name):
		return codeName
	case IsForgeryTokenName(name) && !endsInCredential().MatchString(words): // such as _wpnonce, which is one word
		return plainName
	case !endsInCredential().MatchString(words), positionWord().MatchString(words) && !grantingWord().MatchString(words):
		return ordinaryName
	case endsInPlainCredential().MatchString(words):
		return plainName
	}
	return possibleName
}

// isProtected reports whether the name is a protected field's.
func (kind nameKind) isProtected() bool { return kind == codeName || kind == passwordName }

// hides reports whether a value under a name of this kind is a credential. The value may be in JSON's quotes.
func (kind nameKind) hides(value string) bool {
	value = strings.Trim(value, `"`)
	switch {
	case kind == ordinaryName:
		return false
	case kind == passwordName:
		return true
	case kind == codeName:
		return !titleText().MatchString(value) && !statusWord().MatchString(value)
	case authScheme().MatchString(value):
		return true
	case !keyLike().MatchString(value), protected.IsFlag(value), statusWord().MatchString(value):
		return false
	}
	return kind == plainName || !ordinaryValue().MatchString(value)
}

// IsCredential reports whether a value under this name proves who is asking: it is a
// password, or it has a credential's name and looks like one. The value may be in JSON's quotes.
func IsCredential(name, value string) bool { return kindOfName(name).hides(value) }

// IsCredentialName reports whether a header, parameter or field of this name may prove who is asking.
func IsCredentialName(name string) bool { return kindOfName(name) != ordinaryName }

// IsForgeryTokenName reports whether a parameter or field of this name holds an anti-forgery token.
func IsForgeryTokenName(name string) bool {
	return forgeryToken().MatchString(name) && !frenchWord().MatchString(name)
}

// MentionsCredential reports whether any word of a name is a credential's. Sites
// add an account, a version or a hash to the names under which they store one.
func MentionsCredential(name string) bool {
	return mentionsCredential().MatchString(protected.Words(name))
}

// IsCredentialHeader is [IsCredentialName] for a header's name, in any case.
func IsCredentialHeader(name string) bool {
	name = strings.ToLower(name)
	return (IsCredentialName(name) || strings.HasSuffix(name, "-key")) && !strings.HasPrefix(name, "access-control-")
}
