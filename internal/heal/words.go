package heal

import (
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/heal/scorer"
)

// mentions reports whether a text holds a value as whole words.
func mentions(text, value string) bool {
	wanted := scorer.Words(value)
	return len(wanted) > 0 && strings.Contains(" "+strings.Join(scorer.Words(text), " ")+" ", " "+strings.Join(wanted, " ")+" ")
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// negatingWords turn a label into another command: Save and Don't save, Delete and Delete all.
var negatingWords = []string{"no", "not", "don", "never", "without", "all", "everything", "cancel", "undo", "stop", "remove", "delete", "and"}

// fillerWords leave a command what it was. Any other word may not: Delete and Delete account.
var fillerWords = []string{"the", "this", "my", "your", "me", "it", "now", "here", "today", "please", "changes", "more"}

// addedWords returns what one label has beyond the other, if that is at most two words and it has all the other's in order.
func addedWords(a, b string) (added []string, ok bool) {
	short := scorer.Words(a)
	long := scorer.Words(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	ok = len(short) > 0 && len(long) <= len(short)+2 && isSubsequence(short, long) && !haveOppositeSigns(a, b)
	return slices.DeleteFunc(long, func(word string) bool { return slices.Contains(short, word) }), ok
}

// isSubsequence reports whether all holds each of some, one after another.
func isSubsequence(some, all []string) bool {
	for _, word := range all {
		if len(some) > 0 && word == some[0] {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// isReordered reports whether two texts have the same words in another order: Low to high and High to low.
func isReordered(a, b string) bool {
	first := scorer.Words(a)
	second := scorer.Words(b)
	return len(first) == len(second) && isSubset(first, second) && isSubset(second, first) && !slices.Equal(first, second)
}

// oppositeSigns are signs that turn the same words round.
var oppositeSigns = [][2]string{{"+", "-−–"}, {">›»→", "<‹«←"}, {"↑▲▴", "↓▼▾"}}

// haveOppositeSigns reports whether two texts have opposite signs: +1 and -1, Price ▲ and Price ▼.
func haveOppositeSigns(a, b string) bool {
	hasOnly := func(text, signs, others string) bool {
		return strings.ContainsAny(text, signs) && !strings.ContainsAny(text, others)
	}
	return slices.ContainsFunc(oppositeSigns, func(o [2]string) bool {
		return hasOnly(a, o[0], o[1]) && hasOnly(b, o[1], o[0]) || hasOnly(a, o[1], o[0]) && hasOnly(b, o[0], o[1])
	})
}

// haveOtherAmounts reports whether two texts have other amounts, which their sets of words may not show: $10 and €10, 2.2 and 2.
func haveOtherAmounts(a, b string) bool {
	first := currency().FindString(a)
	second := currency().FindString(b)
	otherCurrency := first != second && first != "" && second != ""
	return otherCurrency || !slices.Equal(digitRun().FindAllString(a, -1), digitRun().FindAllString(b, -1))
}

// changesMeaning reports whether two texts have the same words, in another order, with opposite signs or as other amounts.
func changesMeaning(a, b string) bool {
	return isReordered(a, b) || scorer.WordOverlap(a, b) == 1 && (haveOppositeSigns(a, b) || haveOtherAmounts(a, b))
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

// isReworded reports whether one label may mean the other. That is enough to trust the script's own target.
func isReworded(a, b string) bool {
	added, ok := addedWords(a, b)
	return ok && !slices.ContainsFunc(added, func(word string) bool { return slices.Contains(negatingWords, word) })
}

// isSameLabel reports whether one label surely means the other, as a replacement's must: they differ at most by fillers.
func isSameLabel(a, b string) bool {
	added, ok := addedWords(a, b)
	return ok && isSubset(added, fillerWords) || scorer.WordOverlap(a, b) == 1
}

// differsByNumbers reports whether two texts differ in nothing but their numbers: Pay $10 and Pay $25.50.
func differsByNumbers(a, b string) bool {
	return numberRun().ReplaceAllString(a, "9") == numberRun().ReplaceAllString(b, "9")
}

var (
	numberRun = lazy.Regexp(`\d+([.,]\d+)*`)
	digitRun  = lazy.Regexp(`\d+`)
	currency  = lazy.Regexp(`\p{Sc}`)
	wordRun   = lazy.Regexp(`\pL+([ '-]\pL+)*`)
)

// patternOf is a value's format, with 9 for a number and a for words: both $5 and $1,299.00 are $9.
func patternOf(value string) string {
	form := []rune(wordRun().ReplaceAllString(numberRun().ReplaceAllString(value, "9"), "a"))
	return string(form[:min(len(form), 20)])
}

// joinWords spells out a text and an element's classes as words with a space between them.
func joinWords(text string, classes []string) string {
	return strings.Join(scorer.Words(text+" "+strings.Join(classes, " ")), " ")
}
