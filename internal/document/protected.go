package document

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// dropProtectedValue removes the value of an input that holds a password, a
// one-time code or card details, and reports whether it did.
func dropProtectedValue(attributes *[]html.Attribute) bool {
	protected := slices.ContainsFunc(*attributes, func(a html.Attribute) bool {
		value := strings.ToLower(a.Val)
		switch a.Key {
		case "type", "name", "id":
			return strings.HasSuffix(value, "password")
		case "autocomplete":
			return strings.Contains(value, "password") || strings.Contains(value, "one-time-code") ||
				strings.Contains(value, "cc-number") || strings.Contains(value, "cc-csc")
		}
		return false
	})
	if !protected {
		return false
	}
	before := len(*attributes)
	*attributes = slices.DeleteFunc(*attributes, func(a html.Attribute) bool { return a.Key == "value" })
	return len(*attributes) < before
}

// WithoutProtectedValues returns HTML source with the values that [Parse] leaves
// out removed, and every other byte as it was.
func WithoutProtectedValues(source []byte) []byte {
	if !mayHoldInput(source, func(input html.Token) bool { return dropProtectedValue(&input.Attr) }) {
		return source
	}
	out := make([]byte, 0, len(source))
	tokens := html.NewTokenizer(bytes.NewReader(source))
	for {
		kind := tokens.Next()
		start, raw := len(out), tokens.Raw()
		out = append(out, raw...)
		if kind == html.ErrorToken {
			return out
		}
		if !startsInput(raw) {
			continue
		}
		if token := tokens.Token(); token.DataAtom == atom.Input && dropProtectedValue(&token.Attr) {
			out = append(out[:start], token.String()...)
		}
	}
}

func startsInput(markup []byte) bool {
	return len(markup) > 6 && markup[1]|0x20 == 'i' && bytes.EqualFold(markup[:6], []byte("<input"))
}

// MayAskForPassword is false for HTML source that has no password input.
func MayAskForPassword(source []byte) bool {
	return mayHoldInput(source, func(input html.Token) bool {
		return strings.EqualFold(attr(&html.Node{Attr: input.Attr}, "type"), "password")
	})
}

// mayHoldInput reads only the input tags, which spares most pages a second tokenising.
func mayHoldInput(source []byte, wanted func(html.Token) bool) bool {
	for {
		start := bytes.IndexByte(source, '<')
		if start < 0 {
			return false
		}
		if source = source[start:]; !startsInput(source) {
			source = source[1:]
			continue
		}
		tag := html.NewTokenizer(bytes.NewReader(source))
		tag.Next()
		size := len(tag.Raw())
		// A tag with another inside it may have begun in a comment or a script.
		if wanted(tag.Token()) || size == 0 || bytes.IndexByte(source[1:size], '<') >= 0 {
			return true
		}
		source = source[size:]
	}
}
