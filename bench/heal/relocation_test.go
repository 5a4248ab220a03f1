// Package heal measures how well elements are found again, and what that costs.
package heal

import (
	"cmp"
	"encoding/json"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/internal/dev/must"
	"glovebox/internal/heal/scorer"
)

var relocation = flag.String("relocation", "", "a `folder` of SITE.json.gz, each with pairs and candidates")

// recorded is an element as the data set has it.
type recorded struct {
	Tag, ID, Name, Href, Alt, XPath      string
	ClassList, VisibleText, NeighborText []string
	IsButton                             bool
	Location                             scorer.Box
}

func (r recorded) element() scorer.Element {
	role := ""
	if r.IsButton && r.Tag == "INPUT" {
		role = "button"
	}
	return scorer.Element{
		Role: role,
		Tag:  strings.ToLower(r.Tag), ID: r.ID, Name: r.Name, Href: r.Href, Classes: r.ClassList, Path: r.XPath, Box: r.Location,
		Text: cmp.Or(strings.Join(r.VisibleText, " "), r.Alt), Nearby: strings.Join(r.NeighborText, " "),
	}
}

// pair is an element of an old page, and the page years later.
type pair struct {
	site       int
	old        scorer.Element
	labelled   scorer.Element // only its path
	candidates []scorer.Element
}

// isRight accepts the labelled element, its parent or its child.
func (p pair) isRight(pick *scorer.Element) bool {
	want := p.labelled.Path
	return pick.Path == want || filepath.Dir(pick.Path) == want || pick.Path == filepath.Dir(want)
}

// gone is the page without the element, its ancestors and its descendants.
func (p pair) gone() []scorer.Element {
	return slices.DeleteFunc(slices.Clone(p.candidates), func(c scorer.Element) bool { return c.Holds(&p.labelled) || p.labelled.Holds(&c) })
}

func loadPairs(b *testing.B) (pairs []pair) {
	files, _ := filepath.Glob(filepath.Join(*relocation, "*.json.gz"))
	if len(files) == 0 {
		b.Fatal("give -relocation a folder of SITE.json.gz")
	}
	for number, file := range files {
		var site struct {
			Pairs []struct {
				Old      recorded
				NewXPath string
			}
			Candidates []recorded
		}
		must.Do(json.Unmarshal(rig.ReadGzip(file), &site))
		var candidates []scorer.Element
		for _, candidate := range site.Candidates {
			candidates = append(candidates, candidate.element())
		}
		for _, p := range site.Pairs {
			pairs = append(pairs, pair{number, p.Old.element(), scorer.Element{Path: p.NewXPath}, candidates})
		}
	}
	return pairs
}

type tally struct{ cases, right, wrong, pickedWhenGone float64 }

func (t *tally) percent(count float64) float64 { return 100 * count / t.cases }

func (t *tally) add(o outcome, threshold scorer.Threshold) {
	t.cases++
	if threshold.Admits(o.present) && o.isRight {
		t.right++
	} else if threshold.Admits(o.present) {
		t.wrong++
	}
	if threshold.Admits(o.gone) {
		t.pickedWhenGone++
	}
}

func (t *tally) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(t.cases, "cases")
	b.ReportMetric(t.percent(t.right), "%right")
	b.ReportMetric(t.percent(t.wrong), "%wrong")
	b.ReportMetric(t.percent(t.pickedWhenGone), "%picked-when-gone")
}

// BenchmarkRelocation scores the product's scorer as it is shipped. Its figures count only on sites that it was not fitted on.
func BenchmarkRelocation(b *testing.B) {
	var total tally
	for _, p := range loadPairs(b) {
		best := scorer.Relocate(&p.old, p.candidates, nil)[0]
		total.add(outcome{best, scorer.Relocate(&p.old, p.gone(), nil)[0], p.isRight(&p.candidates[best.Index])}, scorer.Clear)
	}
	total.report(b)
}
