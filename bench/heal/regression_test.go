package heal

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"glovebox/internal/heal/scorer"
)

// A lesson is one search, with its clues worked out. It has no right candidate if the element is gone.
type lesson struct {
	candidates []scorer.Element
	strengths  [][]float64
	right      []bool
}

func lessonOf(p pair, sought *scorer.Element, candidates []scorer.Element) lesson {
	l := lesson{candidates: candidates, strengths: scorer.Compare(sought, candidates)}
	for i := range candidates {
		l.right = append(l.right, p.isRight(&candidates[i]))
	}
	return l
}

// signOf is the only sign that a clue's weight may have: a likeness never counts against a candidate, nor a difference for it.
func signOf(clue scorer.Clue) float64 {
	if strings.HasPrefix(clue.Name, "other") {
		return -1
	}
	return 1
}

// shortened keeps the right candidates and the most alike of the rest, since the others teach nothing.
func (l lesson) shortened() (short lesson) {
	const rivals = 40
	var signs weights
	for _, clue := range scorer.Clues {
		signs = append(signs, signOf(clue))
	}
	likeness := signs.scores(l)
	order := make([]int, len(likeness))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	for rank, i := range order {
		if l.right[i] || rank < rivals {
			short.candidates = append(short.candidates, l.candidates[i])
			short.strengths = append(short.strengths, l.strengths[i])
			short.right = append(short.right, l.right[i])
		}
	}
	return short
}

// answerChance is the probability that the chances give to the lesson's answer.
func (l lesson) answerChance(chances []float64) float64 {
	var right, present float64
	for i, chance := range chances {
		present += chance
		if l.right[i] {
			right += chance
		}
	}
	if slices.Contains(l.right, true) {
		return right
	}
	return 1 - present
}

// weights has one for each of scorer.Clues.
type weights []float64

func (w weights) scores(l lesson) []float64 {
	scores := make([]float64, len(l.strengths))
	for i, strengths := range l.strengths {
		scores[i] = dot(w, strengths)
	}
	return scores
}

func (w weights) chances(l lesson) []float64 { return scorer.Chances(w.scores(l)) }

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func addScaled(sum []float64, factor float64, values []float64) {
	for i := range sum {
		sum[i] += factor * values[i]
	}
}

// A penalty is an elastic net. The ridge shrinks every weight, and the lasso drops the clues that earn less than it.
type penalty struct{ ridge, lasso float64 }

// regress returns the weights that make the answers likeliest, less the penalty, by Newton's method.
// shares say how much each lesson counts, and add up to 1.
func regress(lessons []lesson, shares []float64, p penalty) weights {
	const maxRounds, maxStep, tolerance = 100, 1.5, 0.002
	w := make(weights, len(scorer.Clues))
	for range maxRounds {
		q := quadratic{slope: make([]float64, len(w))}
		for range w {
			q.curvature = append(q.curvature, make([]float64, len(w)))
		}
		for i, l := range lessons {
			q.add(l, shares[i], w.chances(l))
		}
		step := q.bestStep(w, p)
		longest := max(slices.Max(step), -slices.Min(step))
		addScaled(w, min(1, maxStep/longest), step)
		if longest < tolerance {
			return w
		}
	}
	panic("the weights do not converge")
}

// quadratic approximates the log of the likelihood around some weights.
type quadratic struct {
	slope     []float64
	curvature [][]float64
}

func (q quadratic) add(l lesson, share float64, chances []float64) {
	const negligible = 1e-4
	answer := l.answerChance(chances)
	mean := make([]float64, len(q.slope))
	for i, strengths := range l.strengths {
		addScaled(mean, chances[i], strengths)
		if l.right[i] {
			addScaled(q.slope, share*chances[i]/answer, strengths)
		}
		for j, strength := range strengths {
			if chances[i]*strength > negligible {
				addScaled(q.curvature[j], share*chances[i]*strength, strengths)
			}
		}
	}
	addScaled(q.slope, -share, mean)
	for j := range mean {
		addScaled(q.curvature[j], -share*mean[j], mean)
	}
}

// bestStep climbs the quadratic one weight at a time, keeping each one's sign. The constant term is free.
func (q quadratic) bestStep(w weights, p penalty) []float64 {
	const sweeps = 200
	step := make([]float64, len(w))
	for range sweeps {
		step[0] += (q.slope[0] - dot(q.curvature[0], step)) / q.curvature[0][0]
		for j := 1; j < len(w); j++ {
			sign := signOf(scorer.Clues[j])
			now := w[j] + step[j]
			pull := q.slope[j] - dot(q.curvature[j], step) - p.ridge*now - p.lasso*sign
			next := now + pull/(q.curvature[j][j]+p.ridge)
			step[j] = sign*math.Max(sign*next, 0) - w[j]
		}
	}
	return step
}
