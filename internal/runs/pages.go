package runs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser"
	"glovebox/internal/document/locator"
	"glovebox/internal/runs/history"
	"glovebox/internal/session"
)

const (
	// maxEvents bounds the page events that wait for a guest that is busy.
	maxEvents = 2048
	// maxMissed is how many missed requests a report names. A page's advertising can be refused by the hundred.
	maxMissed = 10
	// captureTimeout is the longest that a failed run's answer waits for its page to be captured.
	captureTimeout  = 2 * time.Second
	maxKeptSnapshot = 256 << 10
)

// Pages follows the pages of one run. It passes their events to the guest, lists the requests
// that they missed, and captures the last one used if the run fails. It is safe for concurrent use.
type Pages struct {
	run           *Run
	events        chan json.RawMessage
	droppedEvents atomic.Int64
	lastTab       atomic.Pointer[usedTab]
	captured      atomic.Bool

	watching sync.Mutex
	watchers map[*browser.Context]browser.Watcher

	mu     sync.Mutex
	missed []string // requests that the policy stopped and visits that failed, which may be why the result lacks something
}

type usedTab struct {
	browser.Tab
	session *session.Session
}

func newPages(run *Run) *Pages {
	return &Pages{run: run, events: make(chan json.RawMessage, maxEvents), watchers: map[*browser.Context]browser.Watcher{}}
}

// Watch follows a session's pages until the run ends. Meanwhile their dialogs are treated as a script expects.
func (p *Pages) Watch(s *session.Session) {
	browserContext := s.Browser()
	p.watching.Lock()
	defer p.watching.Unlock()
	if _, watched := p.watchers[browserContext]; watched {
		return
	}
	watcher := browser.Watcher{
		Publish: func(event browser.Event) bool { return p.publish(s, event) },
		Missed:  func(note string) { p.noteMissed(s.Redactor().RedactString(note)) },
	}
	p.watchers[browserContext] = watcher
	browserContext.Watch(&watcher)
	p.run.Sessions.OnEnd(browserContext.Unwatch)
}

// Listen sets which kinds of event the guest hears of from a context that is watched.
func (p *Pages) Listen(browserContext *browser.Context, kinds []string) {
	p.watching.Lock()
	defer p.watching.Unlock()
	watcher := p.watchers[browserContext]
	watcher.Kinds = kinds
	browserContext.Watch(&watcher)
}

// publish never blocks: an event that finds the queue full is dropped, and the report says so.
func (p *Pages) publish(from *session.Session, event browser.Event) bool {
	if from.Name != p.run.Sessions.Main {
		event.Session = from.Name
	}
	from.NoteEvent(event.Origins)
	select {
	case p.events <- from.Redactor().Redact(plainjson.Must(event)):
		return true
	default:
		p.droppedEvents.Add(1)
		return false
	}
}

func (p *Pages) noteMissed(note string) {
	p.run.NotePageText() // the page chose the URL
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case len(p.missed) > maxMissed || slices.Contains(p.missed, note):
	case len(p.missed) == maxMissed:
		p.missed = append(p.missed, "More requests failed or were blocked; `glovebox audit` lists the blocked ones.")
	default:
		p.missed = append(p.missed, note)
	}
}

// noteHeldWrites tells of the writes that the run's end is about to withdraw.
func (p *Pages) noteHeldWrites() {
	p.watching.Lock()
	defer p.watching.Unlock()
	for browserContext := range p.watchers {
		for _, write := range browserContext.HeldWrites() {
			p.noteMissed(write + " still waited for a person's answer when the run ended")
		}
	}
}

// notes says what the run's pages missed, and what the guest missed of them.
func (p *Pages) notes() []string {
	p.noteHeldWrites()
	p.mu.Lock()
	defer p.mu.Unlock()
	notes := slices.Clone(p.missed)
	if dropped := p.droppedEvents.Load(); dropped > 0 {
		notes = append(notes, fmt.Sprintf("%d page events were dropped because the guest did not keep up", dropped))
	}
	return notes
}

// NoteUse makes a tab the one to capture if the run fails.
func (p *Pages) NoteUse(s *session.Session, tab browser.Tab) {
	p.lastTab.Store(&usedTab{tab, s})
}

// Captured reports whether the run's record has its page as it was at the failure.
func (p *Pages) Captured() bool { return p.captured.Load() }

// captureFailure keeps the tab that the run used last, as it is now. A tab that is
// closed, refused or lost has nothing to show, and the run's own error says more than that would.
func (p *Pages) captureFailure(outcome *history.Outcome) {
	used := p.lastTab.Load()
	if used == nil || used.Closed() {
		return
	}
	tab := used.Tab
	tab.Timeout = captureTimeout
	ctx, cancel := context.WithTimeout(p.run.ctx, captureTimeout)
	defer cancel()
	// With no target, the agent's next action would tell only what changed since this snapshot.
	root, _ := locator.Parse(":root")
	if snapshot, err := tab.Snapshot(ctx, root); err == nil {
		redactor := used.session.Redactor()
		page := "Page: " + clip.Head(redactor.RedactString(tab.URL()), 2000)
		if snapshot.Text != "" {
			page += "\n" + redactor.RedactString(snapshot.Text)
		}
		outcome.Snapshot = clip.Head(page, maxKeptSnapshot)
		p.run.NotePageText()
		p.captured.Store(true)
	}
	if picture, err := tab.Screenshot(ctx, browser.ScreenshotOptions{JPEG: true}); err == nil {
		outcome.Screenshot = p.run.recording.Screenshot(picture)
	}
}
