// Package scorer estimates which element of a changed page is one that was seen before.
//
// It is a logistic model: each of the [Clues] compares the old element with a candidate, and their
// weighted sum is the log of the odds that they are the same. It knows nothing of selectors or
// scripts. Its functions are safe for concurrent use, as long as nothing changes Clues or Clear.
package scorer

import (
	"cmp"
	"math"
	"slices"
)

const (
	maxMatches  = 5
	maxEvidence = 6
)

// A Threshold says how sure a match must be before anything is done to it.
type Threshold struct {
	Chance float64 // how likely it must be
	Lead   float64 // how many times likelier than all the other candidates together
}

// Clear is the threshold in use. BenchmarkFit in bench/heal derives it with the weights.
var Clear = Threshold{Chance: 0.84, Lead: 3}

// Admits reports whether a match is sure enough.
func (t Threshold) Admits(m Match) bool { return m.Chance >= t.Chance && m.Chance >= t.Lead*m.Rivals }

// Match is a candidate for an element that is sought.
type Match struct {
	Index int // among the candidates
	// Chance is the probability that it is the element. The rest is for the other candidates, and for the element being gone.
	Chance   float64
	Rivals   float64  // the chance of all the others
	Evidence []string // the names of the clues that count most for it
}

// IsClear reports whether the match may be acted on.
func (m Match) IsClear() bool { return Clear.Admits(m) }

// Compare gives the strength of each of the Clues, for each candidate.
func Compare(old *Element, candidates []Element) [][]float64 {
	sought := featuresOf(old)
	strengths := make([][]float64, len(candidates))
	all := candidateFeatures(sought, candidates)
	for i, now := range all {
		strengths[i] = make([]float64, len(Clues))
		for j, clue := range Clues {
			strengths[i][j] = clue.strength(sought, now)
		}
	}
	return strengths
}

// Score is the log of the odds that a candidate is the element, given the strengths of its clues.
func Score(strengths []float64) (score float64) {
	for j, strength := range strengths {
		score += strength * Clues[j].Weight
	}
	return score
}

// Chances turns the candidates' scores into each one's probability of being the element.
// They add up to less than 1: the rest is the probability that the element is gone, whose score is 0.
func Chances(scores []float64) []float64 {
	chances := make([]float64, len(scores))
	total := 1.0
	for i, score := range scores {
		chances[i] = math.Exp(score)
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

// Relocate returns the few likeliest candidates for an element, as Rank does, with their evidence.
// priors, unless nil, are added to the log of each candidate's odds.
func Relocate(old *Element, candidates []Element, priors []float64) []Match {
	strengths := Compare(old, candidates)
	scores := make([]float64, len(candidates))
	copy(scores, priors)
	for i := range scores {
		scores[i] += Score(strengths[i])
	}
	matches := Rank(candidates, Chances(scores))
	for i, m := range matches {
		matches[i].Evidence = evidenceIn(strengths[m.Index])
	}
	return matches
}

// Rank returns the few likeliest candidates, best first.
// Elements that nest count as one, and the likeliest of them stands for it.
func Rank(candidates []Element, chances []float64) []Match {
	order := make([]int, len(candidates))
	var present float64
	for i := range order {
		order[i] = i
		present += chances[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(chances[b], chances[a]) })
	var matches []Match
	for _, i := range order {
		at := slices.IndexFunc(matches, func(m Match) bool { return candidates[m.Index].isSameControl(&candidates[i]) })
		if at >= 0 {
			matches[at].Chance += chances[i]
		} else if len(matches) < maxMatches {
			matches = append(matches, Match{Index: i, Chance: chances[i]})
		}
	}
	for i := range matches {
		matches[i].Rivals = present - matches[i].Chance
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Chance, a.Chance) })
	return matches
}

// evidenceIn names the few clues that speak most for a candidate.
func evidenceIn(strengths []float64) (evidence []string) {
	adds := map[string]float64{}
	for j, clue := range Clues {
		if clue.Weight > 0 && strengths[j] > 0.6 {
			evidence = append(evidence, clue.Name)
			adds[clue.Name] = clue.Weight * strengths[j]
		}
	}
	slices.SortStableFunc(evidence, func(a, b string) int { return cmp.Compare(adds[b], adds[a]) })
	return evidence[:min(len(evidence), maxEvidence)]
}
