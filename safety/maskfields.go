package safety

import (
	"net/url"
	"regexp"
	"strings"

	"glovebox/internal/lazy"
)

var (
	wordBreak = lazy.Regexp(`([a-z])([A-Z])|[^\pL]+`)
	// protectedName fits the words of a name that forms give a password, code or card field.
	protectedName = lazy.Regexp(`(?i)pass ?(word|wd|phrase|code)|passwort|kennwort|\b(pass|pwd?|senha|contrase[nñ]a|wachtwoord|t?otp|mfa|cv[vc]n?|csc)\b|` +
		`\bpin\b *$|\b(one ?time|verification|authenticat(ion|or)|security|sms|two ?factor|recovery|backup) ?(code|token)\b|\b(card|cc) ?(number|num|no)\b`)

	// Every string matches, so that the search never starts inside one.
	jsonMember    = lazy.Regexp(`("(?:[^"\\]|\\.)*")(\s*:\s*("(?:[^"\\]|\\.)*"|-?\d+))?`)
	multipartPart = lazy.Regexp(`(?s)\bname=("[^"]*")([^\r]*(?:\r\n[^\r]+)*\r\n\r\n(.*?))\r\n--`)

	// The lines of a STOMP frame, as they are and inside SockJS's JSON.
	stompHead   = lazy.Regexp(`(?:^|")(?:CONNECT(?:ED)?|STOMP|SUBSCRIBE|SEND|MESSAGE)(?:(?:\r?\n|\\n)[\w.-]+:` + stompValue + `)+`)
	stompHeader = lazy.Regexp(`(?:\n|\\n)([\w.-]+)(:(` + stompValue + `))`)
)

const stompValue = `(?:[^\r\n\\"]|\\[^n])*`

// MaskFields hides the values of password, code and card fields in a request's
// body, at every permission level. It goes by their names, in a URL-encoded or
// multipart form or in JSON, and leaves all else as it is.
func MaskFields(body string) string {
	switch start := strings.TrimSpace(body); {
	case strings.HasPrefix(start, "{"), strings.HasPrefix(start, "["):
		return maskValues(body, jsonMember(), `"`+Masked+`"`, IsProtectedName)
	case strings.HasPrefix(start, "--"):
		return maskValues(body, multipartPart(), Masked, IsProtectedName)
	}
	return mapParts(body, "&", func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		if plain, err := url.QueryUnescape(name); value != "" && err == nil && IsProtectedName(plain) {
			return name + "=" + Masked
		}
		return pair
	})
}

// maskStomp hides the values of headers, by which a STOMP client signs in.
func maskStomp(message string, hides func(name string) bool) string {
	if !strings.Contains(message, "\x00") && !strings.Contains(message, `\u0000`) { // which ends a frame
		return message
	}
	return stompHead().ReplaceAllStringFunc(message, func(head string) string { return maskValues(head, stompHeader(), Masked, hides) })
}

// maskValues takes a pattern whose first group is a name, and whose third is its value.
func maskValues(body string, field *regexp.Regexp, mask string, hides func(name string) bool) string {
	var masked strings.Builder
	done := 0
	for _, at := range field.FindAllStringSubmatchIndex(body, -1) {
		if start, end := at[6], at[7]; start < end && hides(body[at[2]:at[3]]) {
			masked.WriteString(body[done:start] + mask)
			done = end
		}
	}
	return masked.String() + body[done:]
}

// IsProtectedName reports whether a name or a question stands for a password, a code or a card number.
func IsProtectedName(name string) bool {
	return protectedName().MatchString(wordBreak().ReplaceAllString(name, "$1 $2"))
}
