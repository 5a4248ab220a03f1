package trace

import (
	"math"
	"strconv"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document/number"
)

// A shownNumber is one reading of digits on the page.
type shownNumber struct {
	span
	value   float64 // without its sign, which pages show in many ways
	unit    float64 // of its last digit
	minus   bool
	percent bool
	suffix  bool
	money   bool
	seconds bool // it is shown as 4:05, or as 6h 35m
}

var (
	numeral         = lazy.Regexp(`\d{1,3}(?:[ ']\d{3})+\b(?:[.,]\d+)?|\d+(?:[.,]\d+)*`)
	suffixWord      = lazy.Regexp(`^ ?(?:%|[\pL\d]+)`)
	leadingPoint    = lazy.Regexp(`(?:^|[ (+-])\.$`)                 // before the digits of ".625"
	minusSign       = lazy.Regexp(`(?:^|[^\pL\d ] ?|\pL )-\p{Sc}?$`) // and no dash between two numbers
	duration        = lazy.Regexp(`\b\d{1,3}(:[0-5]\d){1,2}\b`)
	hoursAndMinutes = lazy.Regexp(`\b(\d{1,3}) ?h(?:ours?|rs?)?\b(?: (\d\d?) ?m(?:inutes?|ins?)?\b)?`)
	money           = lazy.Regexp(`\p{Sc}`)
)

// numbersIn returns every reading of the numbers and durations in a normalised text.
func numbersIn(text string) []shownNumber {
	numbers := durationsIn(text)
	priced := money().MatchString(text)
	for _, at := range numeral().FindAllStringIndex(text, -1) {
		numbers = append(numbers, readingsOf(text, span{at[0], at[1]}, priced)...)
	}
	return numbers
}

// durationsIn reads 4:05 and 6h 35m as seconds.
func durationsIn(text string) (numbers []shownNumber) {
	for _, at := range duration().FindAllStringIndex(text, 2) {
		n := shownNumber{span: span{at[0], at[1]}, unit: 1, seconds: true}
		for part := range strings.SplitSeq(text[at[0]:at[1]], ":") {
			n.value = 60*n.value + float64(atoi(part))
		}
		numbers = append(numbers, n)
	}
	if at := hoursAndMinutes().FindStringIndex(text); at != nil {
		parts := hoursAndMinutes().FindStringSubmatch(text)
		seconds := 3600*atoi(parts[1]) + 60*atoi(parts[2])
		numbers = append(numbers, shownNumber{span: span{at[0], at[1]}, value: float64(seconds), unit: 60, seconds: true})
	}
	return numbers
}

// readingsOf reads one numeral of a text with each possible decimal mark, and with and without the scale after it.
func readingsOf(text string, at span, priced bool) (numbers []shownNumber) {
	digits := text[at.from:at.to]
	figure, err := strconv.ParseFloat(alphanumeric(digits), 64)
	if err != nil {
		return nil
	}
	before := text[max(0, at.from-8):at.from]
	readings := decimalsOf(digits)
	if digits == alphanumeric(digits) && leadingPoint().MatchString(before) {
		before = strings.TrimSuffix(before, ".")
		readings = []int{len(digits)}
	}
	minus := minusSign().MatchString(before)

	after := suffixWord().FindString(text[at.to:])
	suffix := strings.TrimSpace(after)
	factors, size := number.Multipliers(suffix)
	withSuffix := span{at.from, at.to + len(after) - len(suffix) + size}

	for _, decimals := range readings {
		divisor := math.Pow10(decimals)
		n := shownNumber{span: at, value: figure / divisor, unit: 1 / divisor, minus: minus, percent: suffix == "%", money: priced}
		numbers = append(numbers, n)
		for _, factor := range factors {
			numbers = append(numbers, shownNumber{span: withSuffix, value: n.value * factor, unit: n.unit * factor, minus: minus, suffix: true})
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

const (
	hundredths   = "hundredths"
	looseQuality = 0.8 // the quality of a match that many numbers would give
)

// An encoding is a way in which data may store a shown number, such as in hundredths.
type encoding struct {
	factor  float64
	format  string
	rounded bool // the stored number may have more digits
}

var (
	percentEncodings    = []encoding{{1, "", true}, {0.01, "fraction as percent", true}}
	decimalEncodings    = []encoding{{1, "", true}, {100, hundredths, false}, {1000, "thousandths", false}, {1e6, "millionths", false}}
	secondsEncodings    = []encoding{{1, "duration", true}, {1000, "duration", true}, {1.0 / 60, "duration", false}}
	wholePriceEncodings = []encoding{{1, "", true}, {100, hundredths, true}}
	suffixEncodings     = []encoding{{1, "abbreviated", true}}
)

func (n shownNumber) encodings() []encoding {
	switch {
	case n.percent:
		return percentEncodings
	case n.seconds && n.unit == 1:
		return secondsEncodings[:2]
	case n.seconds:
		return secondsEncodings
	case n.suffix:
		return suffixEncodings
	case n.unit == 1 && n.money:
		return wholePriceEncodings
	case n.unit == 1:
		return decimalEncodings[:2]
	}
	return decimalEncodings
}

// tolerance is how many units a rounded number may lie below and above the shown one.
// A clock or an abbreviation may drop what is left over, and a whole price may be rounded either way.
func (n shownNumber) tolerance() (below, above float64) {
	switch {
	case n.money && n.unit == 1:
		return 0.999, 0.999
	case n.seconds || n.suffix:
		return 0.5, 0.999
	}
	return 0.5, 0.5
}

// match allows the opposite sign, at a lower quality: a page may show a loss by an arrow, or put a minus before a discount.
func (n shownNumber) match(stored float64) match {
	m := n.matchMagnitude(stored)
	if m.quality > 0 && stored != 0 && n.minus != (stored < 0) {
		m.quality *= 0.8
		m.format = strings.TrimPrefix(m.format+", other sign", ", ")
	}
	return m
}

func (n shownNumber) matchMagnitude(stored float64) (m match) {
	below, above := n.tolerance()
	for _, s := range n.encodings() {
		over := (math.Abs(stored)/s.factor - n.value) / n.unit
		switch off := math.Abs(over); {
		case off < 1e-6 && s.factor == 1:
			return match{n.span, 1, s.format}
		case off < 1e-6 && n.value != 0:
			return match{n.span, 0.93, s.format}
		case over >= -below-1e-6 && over <= above+1e-6 && s.rounded && n.value != 0:
			m = match{n.span, 0.85, strings.TrimPrefix(s.format+", rounded", ", ")}
			if !n.seconds && (off > 0.500001 || s.format == hundredths) {
				m.quality = looseQuality
			}
		}
	}
	return m
}
