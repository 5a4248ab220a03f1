package assist

import (
	"context"
	"sync/atomic"
	"time"

	"glovebox/internal/browser"
	"glovebox/internal/document/locator"
	"glovebox/internal/session"
	"glovebox/internal/trace"
	"glovebox/runtime/fault"
)

// pickLife is how long a person has to pick, and how long their pick then lasts.
const pickLife = 10 * time.Minute

// Pick is an element that a person or the agent pointed at.
type Pick struct {
	Status string `json:"status"`
	browser.ElementInfo
	Time    time.Time `json:"time"`
	Expires time.Time `json:"expires"`
	Source  any       `json:"source"` // the best one, or "unknown"
	Note    string    `json:"note,omitempty"`

	Evidence *Evidence            `json:"-"`
	page     *browser.ElementInfo // of the session's own page, with which the pick expires
}

func (p *Pick) checkFresh(now time.Time) error {
	if now.After(p.Expires) {
		return fault.New(fault.StaleRef, "the pick expired: it was made over ten minutes ago").Try("Call browser_pick again, or give a target.")
	}
	if p.page.Left() {
		return browser.ErrPickLeft
	}
	return nil
}

// Picks lets a person point at an element, and keeps each session's last pick. It is safe for concurrent use.
type Picks struct {
	parts    Parts
	sessions perSession[sessionPicks]
}

// sessionPicks are one session's pick in progress and its last. They are safe for concurrent use.
type sessionPicks struct {
	pending pending[struct{}, *Pick]
	last    atomic.Pointer[Pick]
}

// NewPicks returns a Picks that has none.
func NewPicks(parts Parts) *Picks { return &Picks{parts: parts} }

// Last returns a session's last pick, unless that has expired.
func (p *Picks) Last(s *session.Session) (*Pick, error) {
	last := p.sessions.of(s).last.Load()
	if last == nil {
		return nil, fault.New(fault.Invalid, "there is no target, and nothing has been picked").Try("Give a target, or call browser_pick first.")
	}
	return last, last.checkFresh(time.Now())
}

// Describe makes a target the session's last pick, and asks nobody.
func (p *Picks) Describe(ctx context.Context, s *session.Session, tab browser.Tab, target browser.Target) (*Pick, error) {
	element, err := tab.Describe(ctx, target)
	if err != nil {
		return nil, err
	}
	pick, err := newPick(ctx, tab, element)
	if err == nil {
		p.sessions.of(s).last.Store(pick)
	}
	return pick, err
}

// Ask has the person click an element of the tab's page, and waits up to limit for that. After that it returns ErrWaiting.
func (p *Picks) Ask(ctx context.Context, by Requester, s *session.Session, tab browser.Tab, limit time.Duration) (*Pick, error) {
	picks := p.sessions.of(s)
	task, err := picks.pending.await(ctx, limit, struct{}{}, func() (*Pick, error) { return p.byHand(by.Client, s, tab) })
	if err != nil {
		return nil, err
	}
	if task.err != nil {
		return nil, task.err
	}
	if err := task.result.checkFresh(time.Now()); err != nil {
		return nil, err
	}
	picks.last.Store(task.result)
	return task.result, nil
}

func newPick(ctx context.Context, tab browser.Tab, element *browser.ElementInfo) (*Pick, error) {
	now := time.Now().Truncate(time.Second)
	evidence, err := GatherEvidence(ctx, tab, element)
	if err != nil {
		return nil, err
	}
	pick := &Pick{Status: "picked", ElementInfo: *element, Time: now, Expires: now.Add(pickLife), Source: "unknown", Evidence: evidence, page: element}
	pick.Setting = nil // the evidence has it
	if sources, _ := evidence.Sources(ctx, trace.Options{MinConfidence: UsualConfidence, Limit: 1, Received: true}); len(sources) > 0 {
		pick.Source = sources[0]
	}
	return pick, nil
}

// awaitClick waits for the person to click in a visible tab. It gives up when a page in watched is left.
func awaitClick(ctx context.Context, tab browser.Tab, watched ...*browser.ElementInfo) (*Pick, error) {
	element, err := tab.Pick(ctx, watched...)
	if err != nil {
		return nil, err
	}
	return newPick(ctx, tab, element)
}

// byHand outlasts the call that began it, and ends with the session.
func (p *Picks) byHand(client string, s *session.Session, tab browser.Tab) (*Pick, error) {
	late := fault.New(fault.Timeout, "the pick expired: nobody picked within ten minutes").Try("Ask again when the person is there.")
	ctx, cancel := context.WithTimeoutCause(s.Life(), pickLife, late)
	defer cancel()
	if tab.Context().Visible() {
		return awaitClick(ctx, tab)
	}
	page, err := tab.Describe(ctx, browser.Target{})
	if err != nil {
		return nil, err
	}
	if tab.URL() == "about:blank" {
		return nil, fault.New(fault.Invalid, "the tab shows no page to pick from").Try("Navigate first.")
	}
	window, release, err := p.showCopy(ctx, client, s, tab)
	if err != nil {
		return nil, err
	}
	defer release()
	pick, err := awaitClick(ctx, window, page)
	if err != nil {
		return nil, err
	}
	if same := findAgain(ctx, tab, pick); same != nil {
		return newPick(ctx, tab, same)
	}
	pick.page = page
	pick.Ref = "" // the window's ref means nothing in the session
	pick.Note = "The session's own page does not show this element, so it has no ref, and its source is among the window's requests."
	return pick, nil
}

// findAgain returns the element of tab that is like one picked in a copy of its page, or nil.
func findAgain(ctx context.Context, tab browser.Tab, pick *Pick) *browser.ElementInfo {
	selector, err := locator.Parse(pick.Selector)
	if err != nil {
		return nil
	}
	tab.Timeout = 0
	found, err := tab.Describe(ctx, selector)
	if err != nil || found.Text != pick.Text || found.URL != pick.URL {
		return nil
	}
	return found
}

// showCopy loads a headless tab's page in a visible window that has the session's cookies and storage.
func (p *Picks) showCopy(ctx context.Context, client string, of *session.Session, tab browser.Tab) (shown browser.Tab, release func(), err error) {
	state, err := tab.Context().State(ctx, nil)
	if err != nil {
		return shown, nil, err
	}
	s, release, err := p.parts.Sessions.Acquire("pick by "+client, of.Name, &session.Hold{RunID: "pick", Temporary: true})
	if err != nil {
		return shown, nil, err
	}
	window := s.OpenWindow(session.Window{CopyOf: of})
	if err = s.Restore(ctx, state, false); err == nil {
		shown, err = showPage(ctx, window, tab.URL(), browser.Settled)
	}
	if err != nil {
		release()
	}
	return shown, release, err
}
