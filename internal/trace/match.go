package trace

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
)

// value is a string or a number in a source.
type value struct {
	raw      string
	text     string // normalised, without markup
	number   float64
	isNumber bool
}

var tag = lazy.Regexp(`</?[a-zA-Z][^<>]*>`)

// valueIn returns nil for anything but a number or a string that is not empty.
func valueIn(node gjson.Result) *value {
	switch {
	case node.Type == gjson.Number:
		return &value{raw: node.Raw, number: node.Num, isNumber: true}
	case node.Type != gjson.String || node.Str == "":
		return nil
	}
	return valueOf(node.Str)
}

func valueOf(text string) *value {
	v := &value{raw: text, text: text}
	if strings.Trim(v.raw, "-.0123456789") == "" {
		number, err := strconv.ParseFloat(v.raw, 64)
		v.number = number
		v.isNumber = err == nil
	} else if strings.Contains(v.raw, "<") {
		v.text = tag().ReplaceAllString(v.raw, " ")
	}
	v.text = normalise(html.UnescapeString(v.text))
	return v
}

// A match says where a value is in a page's text, how well it fits, and how it was formatted. The zero value is no match.
type match struct {
	span
	quality float64
	format  string
}

// match finds the best way in which the page could have made a part of the text from a value.
func (s *pageText) match(v *value) (best match) {
	consider := func(m match) {
		if m.quality*float64(m.to-m.from) > best.quality*float64(best.to-best.from) {
			best = m
		}
	}
	if v.raw == "" {
		return best
	}
	for _, n := range s.numbers {
		if v.isNumber {
			consider(n.match(v.number))
		}
	}
	if len(s.dates) > 0 {
		if instant, ok := instantOf(v); ok {
			for _, d := range s.dates {
				consider(d.match(instant))
			}
		}
	}
	if v.text != "" {
		consider(s.matchText(v))
	}
	return best
}

func (s *pageText) matchText(v *value) match {
	all := span{0, len(s.text)}
	if v.text == s.text {
		return match{all, 1, ""}
	}
	if at := indexWord(s.text, v.text); at >= 0 && !v.isNumber && len(v.text) > 1 {
		return match{span{at, at + len(v.text)}, 1, ""}
	}
	if cut := strings.LastIndex(s.text, "..."); cut >= 8 && strings.HasPrefix(v.text, strings.TrimSpace(s.text[:cut])) {
		return match{span{0, cut}, 0.95, "shortened"}
	}
	// "12.99" and "1,299" have the same digits, so a lone number is left to its readings.
	if len(v.text) <= 2*len(s.text)+8 && (len(s.numbers) == 0 || s.letters > 6) && alphanumeric(v.text) == s.alphanumeric {
		return match{all, 0.95, "separators"}
	}
	return match{}
}

// indexWord finds part where it cuts no word or number of text in two.
func indexWord(text, part string) int {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 || part == "" {
			return -1
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(part):])
		first, _ := utf8.DecodeRuneInString(part)
		last, _ := utf8.DecodeLastRuneInString(part)
		if !continues(first, before) && !continues(last, after) {
			return from
		}
	}
}

// continues reports whether a character beside a part's edge belongs to it. A letter beside a number does not, as in "v1.0.2".
func continues(edge, beside rune) bool {
	return isAlphanumeric(beside) && (!unicode.IsDigit(edge) || unicode.IsDigit(beside))
}

// matchStrength rates a match. Both results are from 0 to 1: how unlikely it is by chance, and how well it covers the text.
func (s *pageText) matchStrength(m match) (distinct, fit float64) {
	explained := alphanumeric(s.text[m.from:m.to])
	cover := float64(len(explained)) / float64(s.letters)
	// The words around the only number are its caption, as in "Only 3 left".
	rest := s.text[:m.from] + s.text[m.to:]
	if cover < 1 && len(rest) < 32 && strings.ContainsAny(explained, digits) && !strings.ContainsAny(rest, digits) {
		cover = max(cover, 0.9)
	}
	return distinctiveness(explained), m.quality * (0.4 + 0.6*cover)
}

const digits = "0123456789"
