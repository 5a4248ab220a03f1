package locator

import (
	"cmp"
	"math"
	"slices"
)

const (
	// clearChance is how likely a candidate must be before anything is done to it.
	clearChance = 0.6
	mostMatches = 5
)

// Match is a candidate for an element that is sought.
type Match struct {
	Index int // among the candidates
	// Chance is that of its being the element, against all the others and against the element's being gone.
	Chance   float64
	Evidence []string
}

// Clear reports whether the match may be acted on.
func (m Match) Clear() bool { return m.Chance >= clearChance }

// Compare gives the strength of each of the Clues, for each candidate.
func Compare(old *Element, candidates []Element) [][]float64 {
	sought, strengths := traitsOf(old), make([][]float64, len(candidates))
	var all, namesakes []*traits
	for i := range candidates {
		if all = append(all, traitsOf(&candidates[i])); same(sought.text, all[i].text) > 0 {
			namesakes = append(namesakes, all[i])
		}
	}
	for _, one := range namesakes {
		one.onlyText = !slices.ContainsFunc(namesakes, func(other *traits) bool { return !one.nests(other.Element) })
	}
	for i, now := range all {
		strengths[i] = make([]float64, len(Clues))
		for j, clue := range Clues {
			strengths[i][j] = clue.strength(sought, now)
		}
	}
	return strengths
}

// Chances shares out certainty among candidates. What is left is the chance that the element is gone.
func Chances(strengths [][]float64, support []float64) []float64 {
	chances, total := make([]float64, len(strengths)), 1.0
	for i, row := range strengths {
		var score float64
		if support != nil {
			score = support[i]
		}
		for j, strength := range row {
			score += strength * Clues[j].Weight
		}
		chances[i] = math.Exp(score)
		total += chances[i]
	}
	for i := range chances {
		chances[i] /= total
	}
	return chances
}

// Relocate returns the few likeliest candidates for an element, best first.
// Elements that nest count as one, and the likeliest of them stands for it.
// support, unless nil, is added to the log of each candidate's odds.
func Relocate(old *Element, candidates []Element, support []float64) []Match {
	strengths := Compare(old, candidates)
	chances := Chances(strengths, support)
	order := make([]int, len(candidates))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(chances[b], chances[a]) })
	var matches []Match
	for _, i := range order {
		if at := slices.IndexFunc(matches, func(m Match) bool { return candidates[m.Index].nests(&candidates[i]) }); at >= 0 {
			matches[at].Chance += chances[i]
		} else if len(matches) < mostMatches {
			matches = append(matches, Match{i, chances[i], evidenceIn(strengths[i])})
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Compare(b.Chance, a.Chance) })
	return matches
}

func evidenceIn(strengths []float64) (evidence []string) {
	for j, clue := range Clues {
		if clue.Name != "" && strengths[j] > 0.6 {
			evidence = append(evidence, clue.Name)
		}
	}
	return evidence
}
