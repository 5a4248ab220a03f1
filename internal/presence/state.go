package presence

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"glovebox/internal/base/clip"
	"glovebox/internal/session"
	"glovebox/safety"
	"glovebox/safety/audit"
)

const (
	maxShownName  = 100
	maxShownCalls = 10
)

// State is an agent as the operator sees it. Every text is masked, and none is to be trusted.
type State struct {
	ID      string `json:"-"`
	Name    string // the one that its client gave; may be empty
	Door    string
	Client  string // as in the audit log
	Profile string
	Process string

	Since, Active time.Time
	Calls         []Action      // under way, newest first
	Runs          []string      // their ids
	Recent        []audit.Entry // newest first
	Sessions      []Session

	Ended  bool  // by the operator, and it has not called since
	Ending bool  `json:"-"` // its process has yet to obey
	Silent bool  `json:"-"` // its process has missed its heartbeat, so all of this may be stale
	Obeyed int64 // the last order to end it

	Picture   string // differs for each picture; empty if there is none
	NoPicture string // why, while someone is looking
}

// Action is a call that is under way.
type Action struct {
	Operation, Target, Run string
	Began                  time.Time
}

// Session is one of an agent's.
type Session struct {
	Name string
	Tabs []string // their addresses
}

// Title is what to call the agent.
func (s State) Title() string { return cmp.Or(s.Name, s.Door) }

// Busy reports whether it has a call or a run under way.
func (s State) Busy() bool { return len(s.Calls)+len(s.Runs) > 0 }

// secrets hides a profile's secrets, and what the protected fields of some sessions have held.
type secrets struct {
	policy   *safety.Policy
	sessions []*session.Session
}

func (s secrets) RedactString(text string) string {
	for _, each := range s.sessions {
		text = each.Redactor().RedactString(text)
	}
	return s.policy.RedactString(text)
}

// describe returns the agent's state if that has changed, or if it is wanted anyway. The masking is done outside the lock, for which calls wait.
func (a *Agent) describe(policy *safety.Policy, anyway bool) (state State, described bool) {
	a.mu.Lock()
	if !a.changed && !anyway {
		a.mu.Unlock()
		return State{}, false
	}
	a.changed = false
	state = State{
		Door: a.identity.Door, Client: a.client, Since: a.since, Active: a.active, Recent: slices.Clone(a.recent),
		Ended: a.ended, Obeyed: a.obeyed, Picture: a.view.digest, NoPicture: a.view.whyNone,
	}
	for run := range a.runs {
		state.Runs = append(state.Runs, run.ID())
	}
	calls := slices.Collect(maps.Keys(a.calls))
	hidden := secrets{policy, slices.Collect(maps.Keys(a.sessions))}
	a.mu.Unlock()

	state.Name = clip.Marked(visible(audit.Mask(hidden, a.identity.Name)), maxShownName)
	state.NoPicture = audit.Mask(hidden, state.NoPicture)
	slices.Sort(state.Runs)
	slices.Reverse(state.Recent)
	slices.SortFunc(calls, func(a, b *Call) int { return b.Began.Compare(a.Began) })
	for _, call := range calls[:min(len(calls), maxShownCalls)] {
		state.Calls = append(state.Calls, Action{Operation: call.Operation, Target: audit.Mask(hidden, call.Target()), Run: call.Run, Began: call.Began})
	}
	for _, s := range hidden.sessions {
		shown := Session{Name: audit.Mask(hidden, s.Name)}
		for _, url := range s.TabURLs() {
			shown.Tabs = append(shown.Tabs, audit.Mask(hidden, url))
		}
		state.Sessions = append(state.Sessions, shown)
	}
	slices.SortFunc(state.Sessions, func(a, b Session) int { return cmp.Compare(a.Name, b.Name) })
	return state, true
}

// visible drops the characters that draw nothing, by which a name could hide or reorder the text around it.
func visible(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, name))
}
