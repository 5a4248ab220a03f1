package heal

import (
	"slices"

	"glovebox/internal/base/lazy"
	"glovebox/internal/heal/scorer"
)

// These are in the log of the odds.
const (
	minLead = 1 // by which a candidate must be more like the element than like any of its lookalikes
	// Whole blocks trade places, so what a change of order leaves alone outweighs the place on the page.
	sameStructure = 10
	sameRow       = 3
	sameSubject   = 10
)

// unstablePathParts are the parts of a path that a redesign changes freely: wrappers, and positions among siblings.
var unstablePathParts = lazy.Regexp(`/(div|span)\[\d+\]|\[\d+\]`)

func (s *Description) structuralPath() string {
	return unstablePathParts().ReplaceAllString(s.Path, "")
}

// isRepeatedInRows reports whether only its row tells the element from its duplicates, as with a Delete for each record.
// That is not so for a link that a second menu repeats.
func (f *Fingerprint) isRepeatedInRows() bool {
	return f.HasDuplicates && (f.Href == "" || slices.ContainsFunc(f.Lookalikes, func(lookalike Description) bool {
		return lookalike.Text == f.Text && lookalike.structuralPath() == f.structuralPath()
	}))
}

// hasTwinInLikeRow reports whether a duplicate's row said the same as its own, as the actions of each card do.
func (f *Fingerprint) hasTwinInLikeRow() bool {
	return f.Row != "" && slices.ContainsFunc(f.Lookalikes, func(lookalike Description) bool {
		return lookalike.Text == f.Text && lookalike.Row == f.Row && lookalike.Subject == f.Subject && lookalike.structuralPath() == f.structuralPath()
	})
}

// lookalikesAmong finds the candidates that may be one of the lookalikes that the element had when it was learned.
func (s *Search) lookalikesAmong(candidates []Candidate) map[*Candidate]bool {
	if len(s.Old.Lookalikes) == 0 || s.textMayVary() {
		return nil
	}
	elements := make([]scorer.Element, len(candidates))
	paths := make([]string, len(candidates))
	for i := range candidates {
		elements[i] = candidates[i].Element
		paths[i] = candidates[i].structuralPath()
	}
	likeness := func(old *Description) (scores []float64) {
		path := old.structuralPath()
		for i, strengths := range scorer.Compare(&old.Element, elements) {
			score := scorer.Score(strengths)
			if paths[i] == path {
				score += sameStructure
			}
			if candidates[i].hasSameRow(old) {
				score += sameRow
			}
			if candidates[i].Subject == old.Subject {
				score += sameSubject
			}
			scores = append(scores, score)
		}
		return scores
	}
	lookalikes := map[*Candidate]bool{}
	own := likeness(&s.Old.Description)
	for _, lookalike := range s.Old.Lookalikes {
		for i, score := range likeness(&lookalike) {
			if c := &candidates[i]; own[i] < score+minLead && !s.votedBy(c, "test id", "id", "nearby text") {
				lookalikes[c] = true
			}
		}
	}
	return lookalikes
}
