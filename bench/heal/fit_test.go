package heal

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"glovebox/internal/heal/scorer"
)

// folds is how many groups the sites are dealt into.
const folds = 9

// A foldSet has a bit for each fold.
type foldSet uint

// An example is a pair as lessons.
type example struct {
	fold  foldSet
	share float64 // less for each pair of a site with many, since they are alike

	present, gone lesson
	// removed seeks the new element on its own page, without it: all that is left are its look-alikes and neighbours.
	removed lesson
}

// A recipe is one way to fit the weights.
type recipe struct {
	penalty
	removed float64 // how much that lesson counts, beside 1 for each of the other two
}

func recipes() (all []recipe) {
	for _, ridge := range []float64{0.0003, 0.001, 0.003} {
		for _, lasso := range []float64{0.001, 0.003} {
			for _, removed := range []float64{0, 0.25} {
				all = append(all, recipe{penalty{ridge, lasso}, removed})
			}
		}
	}
	return all
}

// limits are the percentages of wrong picks, and of picks when gone, that a threshold may give in the inner folds.
type limits struct{ wrong, pickedWhenGone float64 }

// shippedLimits are half of the targets, as a margin for sites that are unlike these.
var shippedLimits = limits{0.25, 2.5}

// An outcome is the best match for a pair with its element present, and with it gone.
type outcome struct {
	present, gone scorer.Match
	isRight       bool
}

func (w weights) outcome(present, gone lesson) outcome {
	best := scorer.Rank(present.candidates, w.chances(present))[0]
	return outcome{best, scorer.Rank(gone.candidates, w.chances(gone))[0], present.right[best.Index]}
}

// thresholdFor returns the threshold with the most right picks within the limits, and the strictest of equals.
func thresholdFor(outcomes []outcome, allowed limits) scorer.Threshold {
	best := scorer.Threshold{Chance: 1}
	var mostRight float64
	for percent := 99; percent >= 50; percent-- {
		for _, lead := range []float64{100, 30, 10, 3} {
			threshold := scorer.Threshold{Chance: float64(percent) / 100, Lead: lead}
			var t tally
			for _, o := range outcomes {
				t.add(o, threshold)
			}
			if t.right > mostRight && t.percent(t.wrong) <= allowed.wrong && t.percent(t.pickedWhenGone) <= allowed.pickedWhenGone {
				best = threshold
				mostRight = t.right
			}
		}
	}
	return best
}

// A study fits weights to some of its examples, each time at most once.
type study struct {
	examples []example
	fitted   map[fitting]weights
}

type fitting struct {
	recipe
	hidden foldSet
}

func newStudy(pairs []pair) *study {
	s := &study{fitted: map[fitting]weights{}}
	perSite := map[int]float64{}
	for _, p := range pairs {
		perSite[p.site]++
	}
	for _, p := range pairs {
		e := example{fold: 1 << (p.site % folds), share: 1 / math.Sqrt(perSite[p.site])}
		e.present = lessonOf(p, &p.old, p.candidates)
		e.gone = lessonOf(p, &p.old, p.gone())
		if at := slices.IndexFunc(p.candidates, func(c scorer.Element) bool { return c.Path == p.labelled.Path }); at >= 0 {
			e.removed = lessonOf(p, &p.candidates[at], p.gone())
		}
		s.examples = append(s.examples, e)
	}
	return s
}

// shortened is the study with only the candidates that matter to a fit.
func (s *study) shortened() *study {
	short := &study{fitted: map[fitting]weights{}}
	for _, e := range s.examples {
		short.examples = append(short.examples, example{e.fold, e.share, e.present.shortened(), e.gone.shortened(), e.removed.shortened()})
	}
	return short
}

// fit returns the weights that a recipe gives without the hidden folds.
func (s *study) fit(r recipe, hidden foldSet) weights {
	if w, ok := s.fitted[fitting{r, hidden}]; ok {
		return w
	}
	var lessons []lesson
	var shares []float64
	var total float64
	add := func(l lesson, share float64) {
		if share > 0 {
			lessons = append(lessons, l)
			shares = append(shares, share)
			total += share
		}
	}
	for _, e := range s.examples {
		if e.fold&hidden == 0 {
			add(e.present, e.share)
			add(e.gone, e.share)
			add(e.removed, e.share*r.removed)
		}
	}
	for i := range shares {
		shares[i] /= total
	}
	w := regress(lessons, shares, r.penalty)
	s.fitted[fitting{r, hidden}] = w
	return w
}

// inUse rounds weights, and moves their constant term: the element is gone in every other lesson, but is taken to be
// gone from one changed page in five.
func (w weights) inUse() weights {
	w = slices.Clone(w)
	w[0] += math.Log(4)
	for j := range w {
		w[j] = math.Round(w[j]*10) / 10
	}
	return w
}

// choose makes every choice without the hidden folds. It returns the weights of the recipe that best predicts each other
// fold from the rest, and the outcomes of those predictions, from which to take a threshold.
func (s *study) choose(hidden foldSet) (best recipe, w weights, outcomes []outcome) {
	seen := slices.DeleteFunc(slices.Clone(s.examples), func(e example) bool { return e.fold&hidden != 0 })
	leastLoss := math.Inf(1)
	for _, r := range recipes() {
		var loss float64
		for _, e := range seen {
			inner := s.fit(r, hidden|e.fold)
			loss -= e.share * math.Log(e.present.answerChance(inner.chances(e.present))*e.gone.answerChance(inner.chances(e.gone)))
		}
		if loss < leastLoss {
			best = r
			leastLoss = loss
		}
	}
	for _, e := range seen {
		outcomes = append(outcomes, s.fit(best, hidden|e.fold).inUse().outcome(e.present, e.gone))
	}
	return best, s.fit(best, hidden).inUse(), outcomes
}

// BenchmarkFit measures the method by nested cross-validation: each fold of sites is scored with clues, weights and a threshold
// that were chosen without it. It then applies the method to all sites, and fails unless that gives the scorer as it is shipped.
func BenchmarkFit(b *testing.B) {
	whole := newStudy(loadPairs(b))
	short := whole.shortened()
	tradeOffs := []limits{{0.25, 1}, shippedLimits, {0.5, 5}, {1, 10}}
	tallies := make([]tally, len(tradeOffs))
	for fold := foldSet(1); fold < 1<<folds; fold <<= 1 {
		_, w, inner := short.choose(fold)
		for i, allowed := range tradeOffs {
			threshold := thresholdFor(inner, allowed)
			for _, e := range whole.examples {
				if e.fold == fold {
					tallies[i].add(w.outcome(e.present, e.gone), threshold)
				}
			}
		}
	}
	for i, t := range tallies {
		fmt.Printf("limits %+v: %.1f%% right, %.1f%% wrong, %.1f%% picked when gone\n",
			tradeOffs[i], t.percent(t.right), t.percent(t.wrong), t.percent(t.pickedWhenGone))
	}
	tallies[slices.Index(tradeOffs, shippedLimits)].report(b)

	chosen, w, inner := short.choose(0)
	threshold := thresholdFor(inner, shippedLimits)
	fmt.Printf("recipe %+v, threshold %+v\n", chosen, threshold)
	isShipped := threshold == scorer.Clear
	for j, clue := range scorer.Clues {
		fmt.Printf("%q, %.1f\n", clue.Name, w[j])
		isShipped = isShipped && clue.Weight == w[j]
	}
	if !isShipped {
		b.Error("the scorer has other values: copy those above into scorer.Clues and scorer.Clear")
	}
}
