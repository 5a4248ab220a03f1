package trace

import (
	"slices"
	"strings"
	"unicode"

	"glovebox/internal/document/locale"
)

// A pageText is a text of the page, with each number and date that it may be read as.
type pageText struct {
	text         string // normalised
	alphanumeric string // only its letters and digits
	letters      int
	numbers      []shownNumber
	dates        []date
}

// A span is a part of a pageText, in bytes.
type span struct{ from, to int }

func (s span) overlaps(other span) bool { return s.from < other.to && other.from < s.to }

func readPageText(text string, now dateContext) *pageText {
	s := &pageText{text: normalise(text)}
	s.alphanumeric = alphanumeric(s.text)
	s.letters = len(s.alphanumeric)
	s.dates = datesIn(s.text, now)
	s.numbers = slices.DeleteFunc(numbersIn(s.text), func(n shownNumber) bool {
		return slices.ContainsFunc(s.dates, func(d date) bool { return d.month != 0 && d.overlaps(n.span) })
	})
	return s
}

var asciiPunctuation = strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "−", "-", "…", "...", "٫", ".", "٬", ",")

// normalise drops the differences that styling and typesetting make.
func normalise(text string) string {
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

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// isSymbolic also takes a star or a tick, which may be all that an element shows.
func isSymbolic(r rune) bool { return isAlphanumeric(r) || unicode.Is(unicode.So, r) }

func alphanumeric(text string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return r
		}
		return -1
	}, text)
}

// distinctiveness is how unlikely a text is to turn up in other data by chance, from 0 to 1.
func distinctiveness(letters string) float64 {
	if strings.Trim(letters, digits) == "" {
		significant := len(strings.TrimLeft(letters, "0")) - strings.Count(letters[max(0, len(letters)-2):], "00")
		return []float64{0.2, 0.3, 0.45, 0.6, 0.72, 0.78, 0.85}[max(0, min(significant, 6))]
	}
	return []float64{0.45, 0.65, 0.75, 0.8, 0.9}[min(len(letters)/4, 4)]
}
