// Package healing is the hook by which a saved script's steps heal. It has the page
// describe each element that a step uses, and when one has gone it collects candidates
// and acts on the one that package heal chooses.
package healing

import (
	"context"
	"math"
	"time"

	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal"
	"glovebox/runtime/fault"
)

// searchPeriod is the least time between two searches of a step that is waiting.
const searchPeriod = 250 * time.Millisecond

// Hook returns the hook that learns into memory and heals from it. Without a memory it is nil.
func Hook(memory *heal.Memory) step.Hook {
	if memory == nil {
		return nil
	}
	return func(s step.Step) step.Follower {
		if s.Target.Steps[0].Kind == locator.Ref { // a ref means nothing in the next run
			return step.Direct{Timeout: s.Timeout}
		}
		s.Exact = s.Exact || s.Wait
		return &healer{Step: s, memory: memory, began: time.Now()}
	}
}

// healer follows one step of a saved script, or the entry into one frame on its way.
type healer struct {
	step.Step
	memory *heal.Memory
	began  time.Time

	missed     bool // some try found no element
	lastSearch time.Time
	postponed  bool          // the last try did nothing, and left the decision to a later one
	undecided  *failedSearch // the last try's search, if it had no clear winner
	frames     []*healer     // outermost first
}

// Run gives a step whose time ran out in the middle of a try one last search.
func (h *healer) Run(ctx context.Context, attempt func(time.Duration) error) error {
	err := attempt(h.Timeout)
	if err != nil && h.postponed && h.timeIsUp() {
		if last := attempt(0); !fault.Is(last, fault.Timeout) {
			err = last
		}
	}
	notFound := fault.Is(err, fault.NotFound) || fault.Is(err, fault.Timeout)
	if h.undecided != nil && notFound && ctx.Err() == nil {
		return h.undecided.offerCandidates(ctx)
	}
	return err
}

func (h *healer) timeIsUp() bool { return time.Since(h.began) >= h.Timeout }

// EnterFrame heals the frame's own element, as Act does for the step's.
func (h *healer) EnterFrame(ctx context.Context, depth int, element *step.Element, enter step.Action) error {
	if depth == len(h.frames) {
		entry := step.Step{Target: h.Target.UpToFrame(depth), Timeout: h.Timeout}
		h.frames = append(h.frames, &healer{Step: entry, memory: h.memory, began: h.began})
	}
	frame := h.frames[depth]
	err := frame.Act(ctx, element, enter)
	if err != nil || h.undecided != nil && h.undecided.healer == frame {
		h.postponed = frame.postponed
		h.undecided = frame.undecided
	}
	return err
}

// Act runs act on the script's own element, or on a clear winner if that is missing or plainly another.
func (h *healer) Act(ctx context.Context, element *step.Element, act step.Action) error {
	if element.Target == nil {
		return act(element)
	}
	h.postponed = false
	url := element.Document.URL()
	search, learn := h.memory.Recall(h.Target, url)
	element.Check = h.checkFor(element, learn)
	if search != nil {
		element.Check.Expect = search.ExpectedLabel()
	}
	err := h.actOnOwn(element, url, act)
	if !step.IsMissing(err) || element.Chosen != "" {
		h.undecided = nil
		return err
	}
	h.missed = h.missed || !element.Unexpected
	if search == nil {
		return err
	}
	return h.search(ctx, element, search, act, err)
}

// checkFor asks for the element's fingerprint if it is to be learned, with the lists that its target picks from.
func (h *healer) checkFor(element *step.Element, learn bool) step.Check {
	if !learn {
		return step.Check{}
	}
	lists := step.Lists{Among: []locator.Target{}, Row: heal.RowOf(*element.Target), Markup: h.memory.HasRoomForList()}
	for _, index := range element.Target.Indexes() {
		lists.Among = append(lists.Among, index.Among)
	}
	return step.Check{Describe: true, Lists: &lists}
}

// Poll learns the element that has ended a wait, or searches for one that never came.
func (h *healer) Poll(ctx context.Context, element *step.Element, matches int, over bool) bool {
	if element.Target == nil {
		return false
	}
	document := element.Document
	url := document.URL()
	search, learn := h.memory.Recall(h.Target, url)
	find := func(e *step.Element) error { return document.Find(ctx, e) }
	switch {
	case over && learn:
		target := *element.Target
		target.First = true
		first := &step.Element{Document: document, Target: &target, Check: h.checkFor(element, true)}
		_ = h.actOnOwn(first, url, find) // the wait is over, whatever has become of the element
	case over:
		h.memory.MarkResolved(h.Target, url)
	case matches == 0 && search != nil:
		return h.search(ctx, element, search, find, step.ErrUnexpected) == nil
	default:
		h.missed = true
		h.undecided = nil
	}
	return false
}

// actOnOwn runs act on what the script's own target means, and learns that element.
func (h *healer) actOnOwn(element *step.Element, url string, act step.Action) error {
	waited := time.Since(h.began)
	if err := act(element); err != nil {
		return err
	}
	if seen := step.Fingerprint[heal.Fingerprint](element); seen != nil {
		if h.missed {
			seen.Waited = waited
		}
		h.memory.Learn(h.Target.Text, url, *seen)
	}
	h.memory.MarkResolved(h.Target, url)
	return nil
}

// search looks for a stand-in, and acts on it. It returns failure while there is no clear winner.
func (h *healer) search(ctx context.Context, element *step.Element, search *heal.Search, act step.Action, failure error) error {
	lastTry := h.timeIsUp()
	h.postponed = !lastTry
	if !lastTry && (time.Since(h.lastSearch) < searchPeriod || !element.Document.Parsed()) {
		return failure
	}
	url := element.Document.URL()
	search.Exact = h.Exact
	search.ForText = h.ForText
	verdict, candidates, err := judge(ctx, element, search)
	h.lastSearch = time.Now()
	if err != nil {
		return err
	}
	h.undecided = nil
	switch {
	case verdict.Stands:
		element.Check = h.checkFor(element, true)
		h.postponed = false
		return h.actOnOwn(element, url, act)
	case verdict.Winner == nil:
		h.undecided = &failedSearch{healer: h, element: element, old: search.Old, candidates: candidates, matches: verdict.Matches}
		return failure
	case !lastTry && time.Since(h.began) < search.GracePeriod(verdict.Winner):
		return failure
	}

	h.postponed = false
	h.memory.Marks.Narrow(search.Old.Mark)
	winner := element.Document.Marked(verdict.Winner.Ref, h.Target.Text)
	winner.Check.Describe = true
	err = act(winner)
	element.Chosen = winner.Chosen
	if fault.Is(err, fault.StaleRef) {
		return failure
	}
	if seen := step.Fingerprint[heal.Fingerprint](winner); seen != nil && err == nil {
		h.memory.Learn(h.Target.Text, url, search.Successor(*seen, verdict))
		h.report(element, seen.Label, search.SelectorFor(seen, verdict), verdict)
	}
	return err
}

// report adds a heal to the run's report.
func (h *healer) report(own *step.Element, label, selector string, verdict heal.Verdict) {
	reason := "it found nothing"
	if own.Unexpected {
		reason = "it found another element"
	}
	h.memory.Report(heal.Heal{Target: h.Target.Text, Reason: reason, Element: label, Selector: inSameFrame(h.Target, selector), Chance: math.Floor(verdict.Chance*100) / 100, Evidence: verdict.Evidence})
}
