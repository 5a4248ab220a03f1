package writes

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"glovebox/runtime/fault"
	"glovebox/safety"
)

// maxHeld bounds the writes of one session that wait for an answer.
const maxHeld = 32

// Judge answers for the writes that the policy leaves to a person, and in a dry run for all.
// It is called concurrently, and may wait. When ctx ends the write has been withdrawn, and it must return.
type Judge interface {
	Judge(ctx context.Context, w *Write) Answer
}

// Action is what is done with a write.
type Action int

// The actions.
const (
	Refuse  Action = iota
	Send           // once, as it is
	Pretend        // the site gets nothing, and the sender a response of ours
)

// Answer is what becomes of a write. The zero value refuses it.
type Answer struct {
	Action  Action
	Refusal error // why, like "a person refused it"; the gate adds which write
	// Withdrawn is set by the gate if nobody has refused the write, but it could wait no longer.
	Withdrawn bool

	// The response to pretend with. Without a Status it is 200 with an empty JSON object, or for a form 204, which leaves the page as it is.
	Status int
	Header http.Header
	Body   []byte
}

// Gate is where all of a session's writes pass. Its functions are set before its first use, and it is then safe for concurrent use.
type Gate struct {
	// Holder returns whose the writes are now, and who answers for them. Without a judge, to ask is to refuse.
	Holder func() (Owner, Judge)
	// Refused hears of each write that is refused.
	Refused func(w *Write, refusal error)

	mu   sync.Mutex
	held map[*Write]context.CancelFunc
}

// IsAllowed reports whether the write is sent without more ado.
func (w *Write) IsAllowed() bool { return w.Decision.Mode == safety.AllowWrite && !w.DryRun }

func (w *Write) needsJudge() bool {
	return w.DryRun || w.Decision.Mode == safety.AskWrite && !w.Telemetry
}

// Pass decides what becomes of a write. No judge can send one that the policy denies, nor any in a dry run. A refusal is a denied fault.
func (g *Gate) Pass(ctx context.Context, w *Write) Answer {
	if w.IsAllowed() {
		return Answer{Action: Send}
	}
	var judge Judge
	if g != nil {
		w.Owner, judge = g.Holder()
	}
	var answer Answer
	if judge != nil && w.needsJudge() {
		answer = g.ask(ctx, judge, w)
	}
	switch {
	case answer.Action == Refuse:
		answer.Refusal = g.Refuse(w, answer.Refusal)
	case answer.Action == Pretend || w.DryRun:
		answer = w.pretence(answer)
	default:
		answer = Answer{Action: Send}
	}
	return answer
}

// Refuse reports a write that is not sent, and returns the fault that says so. Without a reason it gives the policy's.
func (g *Gate) Refuse(w *Write, reason error) error {
	refusal := w.refusal(reason)
	if g != nil {
		g.Refused(w, refusal)
	}
	return refusal
}

var (
	errTooMany   = fault.New(fault.Denied, "%d writes of the session wait for an answer already", maxHeld).Try("Wait for those.")
	errWithdrawn = fault.New(fault.Denied, "it was withdrawn before it had an answer").Try("Repeat the step if the write is still wanted.")
)

func (g *Gate) ask(ctx context.Context, judge Judge, w *Write) Answer {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g.mu.Lock()
	if len(g.held) >= maxHeld && !w.DryRun {
		g.mu.Unlock()
		return Answer{Refusal: errTooMany}
	}
	if g.held == nil {
		g.held = map[*Write]context.CancelFunc{}
	}
	g.held[w] = cancel
	g.mu.Unlock()

	answer := judge.Judge(ctx, w)
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.held, w)
	if ctx.Err() != nil {
		return Answer{Refusal: errWithdrawn, Withdrawn: true}
	}
	return answer
}

// Withdraw refuses the writes that wait for an answer.
func (g *Gate) Withdraw() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, cancel := range g.held {
		cancel()
	}
}

func (w *Write) pretence(answer Answer) Answer {
	answer.Action = Pretend
	answer.Refusal = nil
	switch {
	case answer.Status != 0:
		answer.Header = answer.Header.Clone()
	case w.Source == FromForm:
		answer.Status = http.StatusNoContent
	default:
		answer.Status = http.StatusOK
		answer.Header = http.Header{"Content-Type": {"application/json"}}
		answer.Body = []byte("{}")
	}
	if answer.Header == nil {
		answer.Header = http.Header{}
	}
	return answer
}

// refusal says which write was not sent and why: for the judge's reason, if it gave one, or else the policy's.
func (w *Write) refusal(given error) error {
	reason, rule, next := w.Explain()
	switch {
	case given != nil:
		reason = fault.From(given).Message
		next = cmp.Or(fault.From(given).Next, next)
	case w.DryRun && w.Decision.Mode != safety.DenyWrite:
		reason = "this is a dry run"
	case w.needsJudge() && !w.DryRun:
		reason = "it needs a person's approval, and there is nobody to ask"
	}
	return fault.New(fault.Denied, "%s was not sent: %s (rule: %s)", w, reason, rule).Try("%s", next)
}

// RuleTelemetry drops what a page reports to a third party.
const RuleTelemetry = "telemetry"

// Explain says why the policy does not simply send the write, by which rule, and what would change that.
func (w *Write) Explain() (reason, rule, next string) {
	kind := `"` + w.redact(w.Kind()) + `"`
	entry := `"` + w.Decision.Entry + `"`
	rule = w.Decision.Rule
	next = "The operator can add " + kind + " to network.allow_writes."
	if w.isMarkedByToken() {
		next = "Its anti-forgery token makes a write of it; if it only reads, leave that out. " + next
	}
	switch {
	case rule == safety.RuleDenyWrites:
		return "it is denied by the entry " + entry, rule, "The operator can remove " + entry + " from network.deny_writes."
	case rule == safety.RuleNarrowedWrites:
		return "it is not among the script's own writes", rule, "Add " + kind + " to the script's meta.writes."
	case rule == safety.RuleAskWrites:
		return "the entry " + entry + " leaves it to a person", rule, "The operator can remove " + entry + " from network.ask_writes."
	case w.Telemetry:
		return "it looks like a report to a third party", RuleTelemetry, "If the site needs it, the operator can add " + kind + " to network.ask_writes or network.allow_writes."
	case w.Decision.Mode == safety.AskWrite:
		return "the profile leaves writes to a person", rule, next
	}
	return "the profile denies writes", rule, next
}
