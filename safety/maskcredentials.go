package safety

import (
	"net/url"
	"strings"

	"glovebox/internal/lazy"
)

const (
	longestName = 64
	shortestKey = 16 // a shorter "key" parameter names something
	mostNesting = 2  // of one URL-encoded text in another
)

var (
	webToken = lazy.Regexp(`eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*`)
	userInfo = lazy.Regexp(`://[^/?#\s"'<>\\]+@`)
	tagValue = lazy.Regexp(`name="([^"<>]*)"(\s+(?:type="hidden"\s+)?(?:content|value)="([^"]*)")`)
	encoded  = lazy.Regexp(`=[^&=\s"'<>\\]*%(?:22|3D)[^&\s"'<>\\]*`)

	jsonValue  = lazy.Regexp(`^\s*("(?:[^"\\]|\\.)+"|-?\d[\d.eE+-]*)`)
	codeValue  = lazy.Regexp(`^\s*\\*["']((?:Bearer |Basic )?[\w.~+/=%-]+)\\*["']`)
	paramValue = lazy.Regexp(`^((?:[^&#;?\s"'<>\\]|\\/|\\u00(?i:2b|2f|3d))+)`) // JSON may escape base64's signs
)

// HoldsWebToken reports whether text has a JSON Web Token in it.
func HoldsWebToken(text string) bool { return webToken().MatchString(text) }

// MaskTraffic returns an address or a body as the agent may see it.
func (p *Policy) MaskTraffic(text string) string {
	if p.permission >= Full {
		return text
	}
	return MaskCredentials(text)
}

// MaskCredentials hides web tokens, an address's user, and the values that [IsCredential]
// accepts, in an address, a form, JSON, GraphQL, a script or HTML. Valid JSON stays valid.
func MaskCredentials(text string) string { return credentialNames{}.mask(text, mostNesting) }

// credentialNames remembers verdicts, since a large body repeats a few names.
type credentialNames map[string]bool

func (known credentialNames) has(name string) bool {
	is, judged := known[name]
	if !judged {
		plain, err := url.QueryUnescape(name)
		is = err == nil && IsCredentialName(plain)
		known[name] = is
	}
	return is
}

func (known credentialNames) mask(text string, nesting int) string {
	if strings.HasPrefix(text, "--") {
		text = maskValues(text, multipartPart(), Masked, known.has)
	}
	text = known.maskAssigned(maskValues(maskStomp(text, known.has), tagValue(), Masked, known.has))
	if nesting > 0 && (strings.Contains(text, "%22") || strings.Contains(text, "%3D")) {
		text = encoded().ReplaceAllStringFunc(text, func(value string) string {
			plain, _ := url.QueryUnescape(value[1:])
			if masked := known.mask(plain, nesting-1); masked != plain {
				return "=" + strings.ReplaceAll(url.QueryEscape(masked), url.QueryEscape(Masked), Masked)
			}
			return value
		})
	}
	return webToken().ReplaceAllString(userInfo().ReplaceAllString(text, "://"+Masked+"@"), Masked)
}

// maskAssigned looks back from each colon and equals sign, which is far quicker than a pattern for names.
func (known credentialNames) maskAssigned(text string) string {
	var masked strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		if text[at] != ':' && text[at] != '=' {
			continue
		}
		if span, mask := known.valueAfter(text[max(done, at-longestName):at], text[at], text[at+1:]); span != nil {
			masked.WriteString(text[done:at+1+span[2]] + mask)
			at += span[3]
			done = at + 1
		}
	}
	return masked.String() + text[done:]
}

// valueAfter finds the value after a sign, as a pattern's first group, if the name before it is a credential's.
func (known credentialNames) valueAfter(before string, sign byte, after string) (span []int, mask string) {
	spaced := strings.TrimRight(before, " ")
	if key, quoted := strings.CutSuffix(spaced, `"`); quoted && sign == ':' && !strings.HasSuffix(key, `\`) {
		if name := key[strings.LastIndexByte(key, '"')+1:]; known.has(name) {
			span = unlessEveryday(name, after, jsonValue().FindStringSubmatchIndex(after))
		}
		return span, `"` + Masked + `"`
	}
	bare := strings.TrimRight(spaced, `\"'`)
	start := strings.LastIndexAny(bare, "?&;#\"' \t\r\n,:=(){}<>/") + 1
	name := strings.TrimPrefix(bare[start:], `\u0026`)
	if !known.has(name) && name != "key" {
		return nil, ""
	}
	if name != "key" {
		span = codeValue().FindStringSubmatchIndex(after)
	}
	if span == nil && sign == '=' && bare == before {
		span = paramValue().FindStringSubmatchIndex(after)
	}
	if span != nil && name == "key" && span[3] < shortestKey {
		return nil, ""
	}
	return unlessEveryday(name, after, span), Masked
}

func unlessEveryday(name, text string, span []int) []int {
	if span != nil && isEveryday(name, text[span[2]:span[3]]) {
		return nil
	}
	return span
}
