package likeness

import (
	"math"
	"strconv"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document/number"
)

// A shownNumber is one reading of digits on the page.
type shownNumber struct {
	Span
	Value  float64 // as data would store it, without its sign
	Unit   float64 // of its last digit
	Format string  // empty if that is as it is shown
}

var (
	Numeral    = lazy.Regexp(`\d{1,3}(?:[ ']\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*`)
	suffixWord = lazy.Regexp(`^ ?(?:%|[\pL\d]+)`)
	duration   = lazy.Regexp(`\b\d{1,3}(:[0-5]\d){1,2}\b`)
)

// NumbersIn returns every reading of the numbers and durations in a normalised text.
func NumbersIn(text string) (numbers []shownNumber) {
	for _, at := range duration().FindAllStringIndex(text, 2) {
		seconds := 0.0
		for part := range strings.SplitSeq(text[at[0]:at[1]], ":") {
			seconds = 60*seconds + float64(Atoi(part))
		}
		n := shownNumber{Span{at[0], at[1]}, seconds, 1, "duration"}
		numbers = append(numbers, n, n.times(1000, n.Format))
	}
	for _, at := range Numeral().FindAllStringIndex(text, -1) {
		numbers = append(numbers, readingsOf(text, Span{at[0], at[1]})...)
	}
	return numbers
}

func (n shownNumber) times(factor float64, format string) shownNumber {
	return shownNumber{n.Span, n.Value * factor, n.Unit * factor, format}
}

// readingsOf reads one numeral of a text with each possible decimal mark, and with and without the scale after it.
func readingsOf(text string, at Span) (numbers []shownNumber) {
	digits := text[at.From:at.To]
	figure, err := strconv.ParseFloat(Alphanumeric(digits), 64)
	if err != nil {
		return nil
	}
	after := suffixWord().FindString(text[at.To:])
	suffix := strings.TrimSpace(after)
	factors, size := number.Multipliers(suffix)
	for _, decimals := range decimalsOf(digits) {
		n := shownNumber{Span: at, Value: figure / math.Pow10(decimals), Unit: math.Pow10(-decimals)}
		if suffix == "%" {
			numbers = append(numbers, n, n.times(0.01, "fraction as percent"))
			continue
		}
		numbers = append(numbers, n, shownNumber{at, 100 * n.Value, 1, "hundredths"})
		n.To += len(after) - len(suffix) + size
		for _, factor := range factors {
			numbers = append(numbers, n.times(factor, "abbreviated"))
		}
	}
	return numbers
}

// decimalsOf gives both readings of "1.299", which only the page's language could tell apart.
func decimalsOf(digits string) []int {
	last := strings.LastIndexAny(digits, ".,")
	switch decimals := len(digits) - last - 1; {
	case last < 0 || strings.IndexByte(digits, digits[last]) < last:
		return []int{0}
	case decimals == 3 && last <= 3 && digits[0] != '0':
		return []int{0, 3}
	default:
		return []int{decimals}
	}
}

// match takes a stored number of either sign that may be rounded to the shown one. A clock or an abbreviation may drop what is left over.
func (n shownNumber) match(stored float64) Match {
	const slack = 1e-6
	switch over := (math.Abs(stored) - n.Value) / n.Unit; {
	case math.Abs(over) < slack && n.Format == "":
		return Match{n.Span, 1, ""}
	case n.Value == 0:
	case math.Abs(over) < slack:
		return Match{n.Span, 0.93, n.Format}
	case math.Abs(over) <= 0.5+slack || over > 0 && over < 1-slack && n.Format != "":
		return Match{n.Span, 0.85, strings.TrimPrefix(n.Format+", rounded", ", ")}
	}
	return Match{}
}
