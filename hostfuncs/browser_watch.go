package hostfuncs

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"glovebox/internal/browser"
	"glovebox/internal/session"
)

// watched is the browser contexts that a run has used.
type watched struct {
	mu       sync.Mutex
	watchers map[*browser.Context]browser.Watcher
}

// start has dialogs treated as a script expects, and refusals reported, until the run ends.
func (w *watched) start(run *Run, s *session.Session, browserContext *browser.Context) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, started := w.watchers[browserContext]; started {
		return
	}
	if w.watchers == nil {
		w.watchers = map[*browser.Context]browser.Watcher{}
	}
	refused := heldFor[refusals](run)
	watcher := browser.Watcher{
		Publish: func(event browser.Event) {
			if s.Name != run.session {
				event.Session = s.Name
			}
			run.Publish(json.RawMessage(s.Learned.Redact(mustMarshal(event))))
		},
		Missed: func(note string) {
			run.pageText.Store(true) // the page chose the URL
			refused.add(s.Learned.RedactString(note))
		},
	}
	w.watchers[browserContext] = watcher
	browserContext.Watch(&watcher)
	run.OnEnd(func() { browserContext.Watch(nil) })
}

func (w *watched) listen(browserContext *browser.Context, kinds []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	watcher := w.watchers[browserContext]
	watcher.Kinds = kinds
	browserContext.Watch(&watcher)
}

// maxRefusals is how many a report names. A page's advertising can be refused by the hundred.
const maxRefusals = 10

// refusals are the requests of a run's pages that the policy stopped, and the visits that failed, which may be why its result lacks something.
type refusals struct {
	mu    sync.Mutex
	notes []string
}

func (r *refusals) add(note string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.notes) > maxRefusals || slices.Contains(r.notes, note):
	case len(r.notes) == maxRefusals:
		r.notes = append(r.notes, "More requests failed or were blocked; `glovebox audit` lists the blocked ones.")
	default:
		r.notes = append(r.notes, note)
	}
}

func (r *refusals) list() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notes)
}

func init() {
	declare(Operation{
		Name:        "browser_watch",
		Description: "Set which kinds of page event the guest hears of, as {kind, session, tab, detail}.",
		Listing:     Hidden,
		Local:       true,
		Prompt:      true,
		PageText:    true,
	}, func(_ context.Context, call *Call, args struct {
		inSession
		Kinds []string `json:"kinds"`
	},
	) (any, error) {
		browserContext, err := call.Browser(args.Session)
		if err == nil {
			heldFor[watched](call.Run).listen(browserContext, args.Kinds)
		}
		return nil, err
	})
}
