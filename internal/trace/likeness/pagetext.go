package likeness

import (
	"slices"
	"strings"
	"unicode"

	"glovebox/internal/document/locale"
)

// A PageText is a text of the page, with each number and date that it may be read as.
type PageText struct {
	Text         string // normalised
	Alphanumeric string // only its letters and digits
	Letters      int
	numbers      []shownNumber
	dates        []date
}

// A Span is a part of a pageText, in bytes.
type Span struct{ From, To int }

func (s Span) Overlaps(other Span) bool { return s.From < other.To && other.From < s.To }

func ReadPageText(text string, now DateContext) *PageText {
	s := &PageText{Text: Normalise(text)}
	s.Alphanumeric = Alphanumeric(s.Text)
	s.Letters = len(s.Alphanumeric)
	s.dates = datesIn(s.Text, now)
	s.numbers = slices.DeleteFunc(NumbersIn(s.Text), func(n shownNumber) bool {
		return slices.ContainsFunc(s.dates, func(d date) bool { return d.month != 0 && d.Overlaps(n.Span) })
	})
	return s
}

var asciiPunctuation = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "−", "-", "…", "...", "٫", ".", "٬", ",")

// Normalise drops the differences that styling and typesetting make.
func Normalise(text string) string {
	return strings.Join(strings.Fields(asciiPunctuation.Replace(strings.Map(normaliseRune, text))), " ")
}

// normaliseRune gives a letter in lower case and any script's digit in ASCII, and drops unseen marks such as those of direction.
func normaliseRune(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
	case unicode.Is(unicode.Cf, r):
		return -1
	case unicode.IsDigit(r):
		return locale.ASCIIDigit(r)
	}
	return unicode.ToLower(r)
}

func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsSymbolic also takes a star or a tick, which may be all that an element shows.
func IsSymbolic(r rune) bool { return IsAlphanumeric(r) || unicode.Is(unicode.So, r) }

func Alphanumeric(text string) string {
	return strings.Map(func(r rune) rune {
		if IsAlphanumeric(r) {
			return r
		}
		return -1
	}, text)
}

// Distinctiveness is how unlikely a text is to turn up in other data by chance, from 0 to 1.
func Distinctiveness(letters string) float64 {
	if strings.Trim(letters, Digits) == "" {
		significant := len(strings.TrimLeft(letters, "0")) - strings.Count(letters[max(0, len(letters)-2):], "00")
		return []float64{0.2, 0.3, 0.45, 0.6, 0.72, 0.78, 0.85}[max(0, min(significant, 6))]
	}
	return []float64{0.45, 0.65, 0.75, 0.8, 0.9}[min(len(letters)/4, 4)]
}
