package hostfuncs

import (
	"context"
	"encoding/json"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/artifacts"
	"glovebox/internal/assist"
	"glovebox/internal/browser"
	"glovebox/internal/document/convert"
	"glovebox/internal/presence"
	"glovebox/internal/runs"
	"glovebox/internal/scripts"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/audit"
)

// Parts are what handlers work with. Package glovebox makes them, and closes them.
type Parts struct {
	Version string
	Profile func() *configs.Profile // the one in force
	Log     zerolog.Logger
	Audit   *audit.Log
	Limiter *safety.Limiter

	Chrome    *browser.Chrome
	Sessions  *session.Pool
	SignIns   *signin.Store
	Artifacts *artifacts.Store
	Scripts   *scripts.Library
	Converter convert.Reader

	Executor  *runs.Executor
	RunQueue  *runs.Queue
	RunIndex  *runs.Index
	Schedules *runs.Schedules
	Approvals *approvals.Desk
	Roster    *presence.Roster

	Logins         *assist.Logins
	Picks          *assist.Picks
	Demonstrations *assist.Demonstrations
}

// Dispatcher is the one gate: every call, an agent's or a guest's, is validated, permitted,
// rate-limited, handled, redacted and audited here. It is safe for concurrent use.
type Dispatcher struct {
	parts   Parts
	maxWait time.Duration // how long a tool waits, such as run_code before it answers `running`

	started time.Time
	usage   map[string]*usage // by operation

	unfinished sync.Map // each *longCall that its caller has yet to hear the end of, by id
}

// NewDispatcher returns a dispatcher that puts each call under the profile in force when it begins.
func NewDispatcher(parts Parts) *Dispatcher {
	d := &Dispatcher{parts: parts, maxWait: 45 * time.Second, started: time.Now(), usage: make(map[string]*usage, len(catalogue))}
	for name := range catalogue {
		d.usage[name] = new(usage)
	}
	return d
}

func (d *Dispatcher) newCall(caller Caller, operation string) *call {
	profile := d.parts.Profile()
	return &call{
		Caller: caller, dispatcher: d, parts: &d.parts, operation: operation, began: time.Now(), profile: profile, policy: profile.Policy,
		agent: d.parts.Roster.Agent(caller.Client, caller.Identity),
	}
}

// Answer performs an operation for a running guest, and returns its result as redacted JSON.
func (d *Dispatcher) Answer(ctx context.Context, run *runs.Run, operation string, args json.RawMessage) (text json.RawMessage, err error) {
	c := d.newCall(Caller{Client: run.Client}, operation)
	c.run = run
	c.agent = run.Agent()
	if c.policy, err = run.PolicyUnder(c.profile); err != nil {
		return nil, err
	}
	c.Narrow(run.Mark()) // its sessions may not have that yet
	result, err := d.dispatch(ctx, c, args)
	if c.pageText {
		run.NotePageText()
	}
	if err == nil {
		text, err = marshal(result)
	}
	if err != nil {
		return nil, c.redactor().RedactError(err)
	}
	text = c.redactor().Redact(text)
	countYield(c, args, text)
	if _, isAction := result.(*outcome); !isAction { // a script seldom reads what an action led to
		run.NoteReply(text)
	}
	return text, nil
}

// NonBlocking reports whether an operation answers without waiting.
func (*Dispatcher) NonBlocking(operation string) bool {
	op := catalogue[operation]
	return op != nil && op.NonBlocking
}

// dispatch takes a call through the gate. What it returns is yet to be redacted,
// which the two ways out do: Answer for guests, and draftReply for agents.
func (d *Dispatcher) dispatch(ctx context.Context, c *call, args json.RawMessage) (result any, err error) {
	op := catalogue[c.operation]
	if op == nil || op.Listing == Hidden && c.run == nil {
		return nil, fault.New(fault.NotFound, "there is no operation named %.80q", c.operation).Try(`%shelp with topic "operations" lists them.`, suggest(c.operation))
	}
	defer func() {
		if cause := recover(); cause != nil {
			d.parts.Log.Error().Str("operation", op.Name).Bytes("stack", debug.Stack()).Msg("a handler panicked")
			result = nil
			err = fault.New(fault.Internal, "%s failed unexpectedly: %v", op.Name, cause).Try("Report this as a bug, with the server's log.")
		}
		for _, release := range c.releases {
			release()
		}
		c.steps.addToLog(op.Name, args, result, err)
		d.account(c, op, args, result, err)
	}()
	c.pageText = op.PageText
	c.args = args
	handle, err := op.bind(c, args)
	if err != nil {
		return nil, err
	}
	if ctx, err = c.appear(ctx, op); err != nil {
		return nil, err
	}
	if err := d.admit(ctx, c, op); err != nil {
		return nil, err
	}
	result, err = handle(ctx)
	return result, blameOperator(ctx, err)
}

// admit decides whether a call with valid arguments may go ahead. Over the rate limit, a guest's waits and any other is throttled.
func (d *Dispatcher) admit(ctx context.Context, c *call, op *Operation) error {
	if c.run != nil && !op.Guests {
		return fault.New(fault.Denied, "%s is not open to guests", op.Name).Try("Call it as a tool, outside the script.")
	}
	if err := c.require(op.Permission); err != nil || op.Local {
		return err
	}
	return d.parts.Limiter.Client(ctx, c.policy, c.Client, c.run != nil)
}
