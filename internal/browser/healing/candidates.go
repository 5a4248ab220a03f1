package healing

import (
	"context"
	"fmt"
	"strings"

	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal"
	"glovebox/internal/heal/scorer"
	"glovebox/runtime/fault"
)

// maxOffers is how many candidates a failed step offers to its caller.
const maxOffers = 3

// judge takes the row of a list if the target means one and finds nothing or another column, and otherwise chooses among the elements that resemble the old one.
func judge(ctx context.Context, own *step.Element, search *heal.Search) (heal.Verdict, []heal.Candidate, error) {
	if search.HasList() && (!own.Unexpected || search.CountsCells()) {
		verdict, err := judgeInList(ctx, own, search)
		if verdict.Winner != nil || verdict.Stands || err != nil {
			return verdict, nil, err
		}
	}
	candidates, err := candidatesFor(ctx, own, search)
	if err != nil {
		return heal.Verdict{}, nil, err
	}
	return search.Judge(candidates), candidates, nil
}

func judgeInList(ctx context.Context, own *step.Element, search *heal.Search) (heal.Verdict, error) {
	document := own.Document
	var markup string
	if err := document.Query(ctx, &step.Element{Document: document}, "numberedMarkup", nil, &markup); err != nil {
		return heal.Verdict{}, err
	}
	placed := search.FindInList(markup)
	if placed == nil || own.Unexpected && !placed.HasShifted() {
		return heal.Verdict{}, nil
	}
	var candidate *heal.Candidate
	err := document.Query(ctx, scopeOf(own), "numberedCandidate", map[string]any{"number": placed.Number, "blocks": search.Blocks()}, &candidate)
	if err != nil || candidate == nil {
		return heal.Verdict{}, err
	}
	return search.JudgePlaced(placed, candidate), nil
}

// candidatesFor has the page list the elements that may be the one that is sought.
func candidatesFor(ctx context.Context, own *step.Element, search *heal.Search) ([]heal.Candidate, error) {
	old := search.Old
	locators := make([]locator.Target, len(old.Locators))
	for i, l := range old.Locators {
		locators[i], _ = locator.Parse(l.Target) // one that does not parse finds nothing
	}
	var candidates []heal.Candidate
	err := own.Document.Query(ctx, scopeOf(own), "candidates", map[string]any{"old": old, "locators": locators, "blocks": search.Blocks()}, &candidates)
	return candidates, err
}

// scopeOf is the element to ask for candidates, so that the page marks what the script's own target finds.
func scopeOf(own *step.Element) *step.Element {
	scope := &step.Element{Document: own.Document}
	if own.Unexpected {
		scope.Target = own.Target
	}
	return scope
}

// failedSearch is a search that had no clear winner.
type failedSearch struct {
	healer     *healer
	element    *step.Element
	old        *heal.Fingerprint
	candidates []heal.Candidate
	matches    []scorer.Match
}

// offerCandidates returns the step's failure, with the best candidates for the caller to choose from.
func (s *failedSearch) offerCandidates(ctx context.Context) error {
	target := s.healer.Target
	memory := s.healer.memory
	memory.Marks.Narrow(s.old.Mark)
	document := s.element.Document
	var offers []string
	for _, match := range s.matches[:min(len(s.matches), maxOffers)] {
		candidate := document.Marked(s.candidates[match.Index].Ref, target.Text)
		var seen heal.Fingerprint
		if document.Query(ctx, candidate, "fingerprint", nil, &seen) == nil {
			id := memory.Offer(target.Text, document.URL(), seen)
			offers = append(offers, fmt.Sprintf("%s: %s at %s", id, seen.Label, inSameFrame(target, seen.Selector())))
		}
	}
	problem := "nothing matches " + target.Text + ", which was"
	if s.element.Unexpected {
		problem = target.Text + " now finds another element than"
	}
	if len(offers) == 0 {
		return fault.New(fault.NotFound, "%s %s, and there are no candidates for it", problem, s.old.Label).
			Try("Look at the page, and save the script with a new target.")
	}
	return fault.New(fault.NotFound, "%s %s, and none of the candidates clearly is that: %s", problem, s.old.Label, strings.Join(offers, "; ")).
		Try(`If one is right, call choose_candidate {"name": %q, "candidate": ID} and run the script again.`, memory.Script)
}

// inSameFrame puts a selector behind the part of target that leads into its frame.
func inSameFrame(target locator.Target, selector string) string {
	if end := strings.LastIndex(target.Text, locator.EnterFrame); end >= 0 {
		return target.Text[:end] + locator.EnterFrame + " >> " + selector
	}
	if first := target.Steps[0]; first.Kind == locator.Frame {
		return "frame=" + first.Value + " >> " + selector
	}
	return selector
}
