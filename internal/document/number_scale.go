package document

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// exponent reads what scales a number: 1.5e3, 1.2k, 3 million. Only in money are m and B no units.
func exponent(after string, isMoney bool) (power int, unclear bool) {
	word := after[:len(after)-len(strings.TrimLeftFunc(after, func(r rune) bool { return unicode.IsLetter(r) || r == '-' || r == '+' }))]
	switch word {
	case "k", "K", "k+", "K+":
		return 3, false
	case "M", "M+":
		return 6, false
	case "m", "B":
		if isMoney {
			return map[string]int{"m": 6, "B": 9}[word], false
		}
	case "e", "E", "e+", "E+", "e-", "E-":
		run, _ := digits(after[len(word):])
		power, _ = strconv.Atoi(word[1:] + run) // 0 if no digits follow
		return power, false
	}
	if power, unclear = myriads(strings.TrimSpace(after)); power > 0 {
		return power, unclear
	}
	if power, after = cutScaleWord(after); power == 0 {
		return 0, false
	}
	another, _ := cutScaleWord(strings.TrimLeft(after, " 0123456789")) // 2 lakh 50 thousand
	return power, another > 0
}

var scaleWords = map[string]int{
	"thousand": 3, "tsd": 3, "lakh": 5, "lakhs": 5, "crore": 7, "crores": 7,
	"million": 6, "millions": 6, "millionen": 6, "millones": 6, "mio": 6, "mln": 6,
	"billion": 9, "bn": 9, "milliard": 9, "milliards": 9, "milliarde": 9, "milliarden": 9, "mrd": 9, "trillion": 12,
}

func cutScaleWord(text string) (power int, rest string) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	return scaleWords[strings.ToLower(text[:len(text)-len(rest)])], rest
}

// scaleSigns multiply a number in Chinese, Japanese and Korean.
var scaleSigns = map[rune]int{'百': 2, '백': 2, '千': 3, '천': 3, '万': 4, '萬': 4, '만': 4, '亿': 8, '億': 8, '억': 8, '兆': 12}

// counters are the currencies and things that commonly follow such a number.
const counters = "円元圓圆원人件個个回次명개건회"

// myriads is unclear where the signs may start a word, as in 千克, or the number goes on, as in 3万2000.
func myriads(text string) (power int, unclear bool) {
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		power += scaleSigns[r]
		return scaleSigns[r] > 0
	})
	next, _ := utf8.DecodeRuneInString(rest)
	_, beyondDigits := digits(strings.TrimSpace(rest))
	isMega := strings.HasPrefix(text, "兆") && next != '円' // in Chinese
	return power, isMega || beyondDigits != strings.TrimSpace(rest) || unicode.IsLetter(next) && !strings.ContainsRune(counters, next)
}
