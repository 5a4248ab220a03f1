package presence

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"glovebox/internal/session"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// maxRecent is how many finished actions an agent shows. The audit log has them all.
const maxRecent = 30

// ErrEnded is what an agent is told once the operator has ended it.
var ErrEnded = fault.New(fault.Cancelled, "the operator ended this agent's session: its calls and runs were stopped, and its pages and cookies are gone").
	Try("Stop this task and tell the user. Do not start it again unless they ask; a later call begins a fresh session.")

// Agent is one client under one name, or one run that no client is waiting for. What it is told is
// only noted in memory. It is safe for concurrent use, and a nil Agent notes nothing.
type Agent struct {
	id       string
	client   string
	identity Identity
	since    time.Time

	mu       sync.Mutex
	changed  bool // since it was last described
	active   time.Time
	calls    map[*Call]bool
	runs     map[Run]bool
	sessions map[*session.Session]bool
	lastUsed *session.Session
	recent   []audit.Entry // oldest first
	ended    bool          // and it has yet to be told
	obeyed   int64         // the last order to end it
	view     view
}

// Run is a run as its agent knows it.
type Run interface {
	ID() string
	Stop(cause error)
}

// Call is an operation that is under way.
type Call struct {
	Operation string
	Target    func() string // as it was given; it is masked only if it is shown
	Run       string        // empty unless a guest is calling
	Began     time.Time
	Stop      context.CancelCauseFunc // nil for a guest's, which stops with its run
}

func (a *Agent) update(change func()) {
	if a == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.changed = true
}

// Begin notes a call, until Finish. It refuses the agent's first call after the operator has ended it.
func (a *Agent) Begin(call *Call) (err error) {
	a.update(func() {
		if a.ended && call.Run == "" {
			a.ended = false
			err = ErrEnded
			return
		}
		a.calls[call] = true
	})
	return err
}

// Finish notes the end of a call.
func (a *Agent) Finish(call *Call) {
	a.update(func() {
		delete(a.calls, call)
		a.active = time.Now()
	})
}

// Note adds a finished action, as the audit log has masked it.
func (a *Agent) Note(entry audit.Entry) {
	a.update(func() { a.recent = append(a.recent[max(0, len(a.recent)+1-maxRecent):], entry) })
}

// Use makes a session the one that is pictured, and one of those that end with the agent.
func (a *Agent) Use(s *session.Session) {
	a.update(func() {
		a.sessions[s] = true
		a.lastUsed = s
	})
}

// Attach makes a run the agent's, until Detach. A run that starts as the agent is being ended is stopped.
func (a *Agent) Attach(run Run) {
	a.update(func() {
		a.runs[run] = true
		if a.ended {
			run.Stop(ErrEnded)
		}
	})
}

// Detach notes the end of a run.
func (a *Agent) Detach(run Run) {
	a.update(func() {
		delete(a.runs, run)
		a.active = time.Now()
	})
}

// end obeys an order, unless it has already, and returns the sessions that are to be closed.
func (a *Agent) end(order int64) []*session.Session {
	a.mu.Lock()
	defer a.mu.Unlock()
	if order == 0 || order == a.obeyed {
		return nil
	}
	a.obeyed = order
	a.ended = true
	a.changed = true
	for run := range a.runs { // first, since a call that is stopped would give its run a cause of its own
		run.Stop(ErrEnded)
	}
	for call := range a.calls {
		if call.Stop != nil {
			call.Stop(ErrEnded)
		}
	}
	return slices.Collect(maps.Keys(a.sessions))
}

// tidy lets go of the sessions that have ended, and reports whether the agent has gone.
func (a *Agent) tidy() (gone bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for s := range a.sessions {
		if s.Life().Err() != nil {
			delete(a.sessions, s)
			a.changed = true
		}
	}
	if !a.sessions[a.lastUsed] {
		a.lastUsed = nil
	}
	return !a.identity.Connected && len(a.calls)+len(a.runs) == 0 && time.Since(a.active) > idleExpiry
}
