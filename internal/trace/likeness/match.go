// Package likeness says whether a page could have made a text from a stored value, by the usual formats of numbers and
// dates. That only orders the candidates of a trace, and stands in where no experiment can be made.
package likeness

import (
	"html"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/safety/redact"
)

// Value is a string or a number in a source.
type Value struct {
	Raw      string
	Text     string // normalised, without markup
	Number   float64
	IsNumber bool
}

var Tag = lazy.Regexp(`</?[a-zA-Z][^<>]*>`)

// ValueIn returns nil for anything but a number or a string that is not empty.
func ValueIn(node gjson.Result) *Value {
	switch {
	case node.Type == gjson.Number:
		return &Value{Raw: node.Raw, Number: node.Num, IsNumber: true}
	case node.Type != gjson.String || node.Str == "":
		return nil
	}
	return ValueOf(node.Str)
}

func ValueOf(text string) *Value {
	v := &Value{Raw: text, Text: text}
	if strings.Trim(v.Raw, "-.0123456789") == "" {
		number, err := strconv.ParseFloat(v.Raw, 64)
		v.Number = number
		v.IsNumber = err == nil
	} else if strings.Contains(v.Raw, "<") {
		v.Text = Tag().ReplaceAllString(v.Raw, " ")
	}
	v.Text = Normalise(html.UnescapeString(v.Text))
	return v
}

// A Match says where a value is in a page's text, how well it fits, and how it was formatted. The zero value is no match.
type Match struct {
	Span
	Quality float64
	Format  string
}

// Match finds the best way in which the page could have made a part of the text from a value.
func (s *PageText) Match(v *Value) (best Match) {
	consider := func(m Match) {
		if m.Quality*float64(m.To-m.From) > best.Quality*float64(best.To-best.From) {
			best = m
		}
	}
	if v.Raw == "" {
		return best
	}
	for _, n := range s.numbers {
		if v.IsNumber {
			consider(n.match(v.Number))
		}
	}
	if len(s.dates) > 0 {
		if instant, ok := InstantOf(v); ok {
			for _, d := range s.dates {
				consider(d.match(instant))
			}
		}
	}
	if v.Text != "" {
		consider(s.matchText(v))
	}
	return best
}

func (s *PageText) matchText(v *Value) Match {
	all := Span{0, len(s.Text)}
	if v.Text == s.Text {
		return Match{all, 1, ""}
	}
	if at := IndexWord(s.Text, v.Text); at >= 0 && !v.IsNumber && len(v.Text) > 1 {
		return Match{Span{at, at + len(v.Text)}, 1, ""}
	}
	if cut := strings.LastIndex(s.Text, "..."); cut >= 8 && strings.HasPrefix(v.Text, strings.TrimSpace(s.Text[:cut])) {
		return Match{Span{0, cut}, 0.95, "shortened"}
	}
	// "12.99" and "1,299" have the same digits, so a lone number is left to its readings.
	if len(v.Text) <= 2*len(s.Text)+8 && (len(s.numbers) == 0 || s.Letters > 6) && Alphanumeric(v.Text) == s.Alphanumeric {
		return Match{all, 0.95, "separators"}
	}
	return Match{}
}

// IndexWord finds part where it cuts no word or number of text in two.
func IndexWord(text, part string) int {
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
	return IsAlphanumeric(beside) && (!unicode.IsDigit(edge) || unicode.IsDigit(beside))
}

// MatchStrength rates a match. Both results are from 0 to 1: how unlikely it is by chance, and how well it covers the text.
func (s *PageText) MatchStrength(m Match) (distinct, fit float64) {
	explained := Alphanumeric(s.Text[m.From:m.To])
	cover := float64(len(explained)) / float64(s.Letters)
	// The words around the only number are its caption, as in "Only 3 left".
	rest := s.Text[:m.From] + s.Text[m.To:]
	if cover < 1 && len(rest) < 32 && strings.ContainsAny(explained, Digits) && !strings.ContainsAny(rest, Digits) {
		cover = max(cover, 0.9)
	}
	return Distinctiveness(explained), m.Quality * (0.4 + 0.6*cover)
}

const Digits = "0123456789"

// Masked is a text without its credentials.
func Masked(text string) string { return redact.MaskMessageFields(redact.MaskCredentials(text)) }

// MatchReadable is no match for a value that is masked under its name, wholly or in part. An agent
// can put a guess on the page, and a match would say that the guess is right.
func (s *PageText) MatchReadable(name string, v *Value) Match {
	if m := s.Match(v); m.Quality > 0 && !redact.IsCredential(name, v.Raw) && Masked(v.Raw) == v.Raw {
		return m
	}
	return Match{}
}
