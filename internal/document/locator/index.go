package locator

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/lazy"
)

// An Index is a part of a target that picks by position: nth=, CSS such as :first-child, or XPath such as [3].
type Index struct {
	// Among finds the items that it picks from.
	Among Target
	// Position counts from 1, or from the end from -1. It is 0 if it is a formula.
	Position int
	// OfMatches says that it counts matches, as nth= does, and not an element's siblings.
	OfMatches bool
}

var (
	cssIndex   = lazy.Regexp(`^(?:(first|last)|nth(-last)?)-(?:child|of-type)(?:\(\s*(\d+)\s*\))?`)
	xpathIndex = lazy.Regexp(`^\[\s*(?:(?:position\(\)\s*=\s*)?(\d+)|last\(\)\s*(?:-\s*(\d+))?)\s*\]`)
)

// Indexes lists those of the target, from left to right.
func (t Target) Indexes() (indexes []Index) {
	for i, step := range t.Steps {
		add := func(index Index, last ...Step) {
			index.Among = Target{Text: t.Text, Steps: slices.Concat(t.Steps[:i], last)}
			indexes = append(indexes, index)
		}
		switch step.Kind {
		case "nth":
			position := step.Number
			if position >= 0 {
				position++
			}
			add(Index{Position: position, OfMatches: true})
		case "css", "is":
			for among, position := range cssIndexes(step.Value) {
				add(Index{Position: position}, Step{Kind: step.Kind, Value: among})
			}
		case "xpath":
			for among, position := range xpathIndexes(step.Value) {
				add(Index{Position: position, OfMatches: strings.HasSuffix(among, ")")}, Step{Kind: step.Kind, Value: among})
			}
		case "group", "and", "light":
			for _, inner := range (Target{Steps: step.Inner}).Indexes() {
				if !step.Not {
					add(inner, Step{Kind: step.Kind, Inner: inner.Among.Steps})
				}
			}
		}
	}
	return indexes
}

// cssIndexes yields the CSS before each index, and its position.
func cssIndexes(css string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		pieces := splitOutside(css, ":")
		for i := 1; i < len(pieces); i++ {
			match := cssIndex().FindStringSubmatch(pieces[i])
			if match == nil {
				continue
			}
			position, _ := strconv.Atoi(match[3]) // a formula has none
			if match[1] != "" {
				position = 1
			}
			if match[1] == "last" || match[2] != "" {
				position = -position
			}
			before := strings.Join(pieces[:i], ":")
			if before == "" || strings.ContainsAny(before[len(before)-1:], combinators) {
				before += "*"
			}
			if !yield(before, position) {
				return
			}
		}
	}
}

// xpathIndexes yields the XPath before each index that is in no other predicate, and its position.
func xpathIndexes(path string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for i := 0; i < len(path); i++ {
			if path[i] != '[' {
				continue
			}
			if match := xpathIndex().FindStringSubmatch(path[i:]); match != nil {
				position, err := strconv.Atoi(match[1])
				if err != nil {
					back, _ := strconv.Atoi(match[2]) // last() alone has none
					position = -1 - back
				}
				unclosed := max(strings.Count(path[:i], "(")-strings.Count(path[:i], ")"), 0)
				if !yield(path[:i]+strings.Repeat(")", unclosed), position) {
					return
				}
			}
			i += max(closingIndex(path[i:]), 0)
		}
	}
}
