package script

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace"
	"glovebox/internal/trace/likeness"
)

// followComputed finds the values that resemble nothing and yet are made from what the page had, as the last id plus one is.
// It changes every number in storage and in the earlier responses. If the page then does not ask, it tries storage alone.
func (l *learner) followComputed(ctx context.Context, r *recipe, slots []*slot, control map[string]string) error {
	slots = slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return s.origin != unknownOrigin || !s.mayBeComputed() })
	if len(slots) == 0 {
		return nil
	}
	// A number that the request repeats has been followed already, or is a setting in the document, such as a page's size.
	all := trace.WithOtherNumbers(l.before(r), func(number string) bool {
		return slices.ContainsFunc(slots, func(s *slot) bool { return len(placesOf(number, s.value)) > 0 })
	})
	stored := maps.Clone(all)
	maps.DeleteFunc(stored, func(p repeat.Part, _ string) bool { return p.Stored == "" })
	var values map[string]string
	if len(all) > len(stored) {
		values = l.valuesIn(r, l.load(ctx, r, repeat.Change{Texts: all}))
	}
	if values == nil && len(stored) > 0 {
		values = l.valuesIn(r, l.load(ctx, r, repeat.Change{Texts: stored}))
	}
	var err error
	for _, s := range slots {
		switch now, isSent := values[s.key]; {
		case values == nil && len(stored) > 0 && s.holdsDigit():
			s.origin = untried
		case isSent && now != control[s.key] && !s.couldGive(now):
			s.origin = computed
			if r.suitsChrome() {
				err = errComputed
			}
		}
	}
	return err
}

// mayBeComputed leaves out a path of words alone, so that a plain request costs no load.
func (s *slot) mayBeComputed() bool {
	return s.fixed() != "" && !s.isFormat() && (s.part != "address" || s.holdsDigit())
}

func (s *slot) holdsDigit() bool {
	return strings.ContainsAny(timeless().ReplaceAllString(s.fixed(), ""), likeness.Digits)
}

// couldGive reports whether a value differs from the slot's only in the fresh spans.
func (s *slot) couldGive(value string) bool {
	pieces := s.pieces(regexp.QuoteMeta, func(fresh) string { return ".*" })
	matches, _ := regexp.MatchString("(?s)^"+strings.Join(pieces, "")+"$", value) // no text that is not UTF-8 matches
	return matches
}
