package trace

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
)

// A code that the page words, and an id, a flag or a language that only steers it, all make the element show other words.
// This file tells them apart.

const (
	maxStirred    = 2 // other texts that a code may reword too, such as a button's. What rewords more steers the page
	maxLabelWords = 4 // that name a code. A sentence says more than the code does
	maxKeyLength  = 8 // of a text that a change may turn into another record's key
)

var languageName = lazy.Regexp(`(?i)lang|locale|lng|culture`)

// isLanguage reports whether a leaf names the page's language. On a page of few words no load can tell that from a code.
func (x *experiment) isLanguage(l *leaf) bool {
	return languageName().MatchString(l.name) && (x.List == nil || x.peerOf(l) == nil)
}

// mayChoose reports whether a finding may only have chosen another value, which the search must then go on to find.
func (f finding) mayChoose() bool {
	return f.proof <= encodes || f.leaf.kind == textLeaf && len(f.leaf.text) <= maxKeyLength
}

// stirred counts the page's other texts whose words have gone in a load.
func (x *experiment) stirred(outcome repeat.Outcome) int {
	wordsOf := func(text string) string {
		return strings.Join(strings.FieldsFunc(likeness.Normalise(text), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
	}
	gone := map[string]bool{}
	for _, text := range x.control.Texts {
		if words := wordsOf(text); words != "" && likeness.IndexWord(words, wordsOf(x.Text)) < 0 && likeness.IndexWord(wordsOf(x.Text), words) < 0 {
			gone[words] = true
		}
	}
	for _, text := range outcome.Texts {
		delete(gone, wordsOf(text))
	}
	return len(gone)
}

// codeAmong returns the one of the choosers that the element's words stand for, with its proof, if there is one.
func (x *experiment) codeAmong(ctx context.Context, choosers []finding) (code finding, ok bool) {
	left := slices.DeleteFunc(slices.Clone(choosers), func(f finding) bool {
		return x.isLanguage(f.leaf) || f.restyles || f.proof == switches && (x.isNumeric() || x.stirred(f.trials[0].outcome) > maxStirred)
	})
	if len(left) == 0 || len(left) > maxParts {
		return code, false
	}
	code = left[0]
	for _, other := range left[1:] {
		chosen, ok := x.chosenOf(ctx, code, other)
		switch {
		case ok:
			code = chosen
		case other.proof > code.proof:
			code = other
		case code.proof == switches:
			return code, false
		}
	}
	switch {
	case code.proof > switches:
	case x.unfinished || !spells(x.loader.Code(), x.Text) || !x.isSteady(ctx):
		return code, false // the words may be from storage, or from a value that was not reached
	case x.rotates(ctx, code.leaf):
		return code, false
	case len(strings.Fields(x.Text)) > maxLabelWords || slices.ContainsFunc(code.trials, func(t trial) bool { return x.stirred(t.outcome) > 0 }):
		code.proof = chooses
	default:
		code.proof = encodes
	}
	return code, true
}

// choosesAny reports whether a finding only chooses one of some others.
func (x *experiment) choosesAny(ctx context.Context, f finding, others []finding) bool {
	return slices.ContainsFunc(others[:min(len(others), maxParts)], func(other finding) bool {
		chosen, ok := x.chosenOf(ctx, f, other)
		return ok && chosen.leaf == other.leaf
	})
}

// chosenOf changes two leaves at once. If one then ceases to count, the other has only chosen it.
func (x *experiment) chosenOf(ctx context.Context, a, b finding) (chosen finding, ok bool) {
	for _, one := range a.trials {
		for _, other := range b.trials {
			if one.outcome.Value == other.outcome.Value {
				continue
			}
			both, _ := x.load(ctx, one.change, other.change)
			if both.Value == one.outcome.Value {
				return b, both.Found
			}
			return a, both.Found && both.Value == other.outcome.Value
		}
	}
	return a, false
}
