package hostfuncs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"glovebox/internal/approvals"
	"glovebox/internal/base/pause"
	"glovebox/internal/session"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "await_call",
		Description: "Give the reply of a tool call that was waiting for a person's approval, and wait for that if need be.",
		Details:     "Such a call answers `busy` with its id, and goes on. Only a person can approve a write.",
		Local:       true,
	}, awaitCall)
}

// keptReply is how long the reply of a long call waits to be collected.
const keptReply = 30 * time.Minute

var errOverdue = errors.New("the client will not wait any longer")

// isOverdue reports whether ctx ended at the deadline of [Dispatcher.CallInTime].
// The caller is then still listening, so a handler whose work can go on
// without it answers with the state of that work.
func isOverdue(ctx context.Context) bool { return errors.Is(context.Cause(ctx), errOverdue) }

// CallInTime is [Dispatcher.CallBounded] under a deadline, whatever timeout the
// arguments ask for. MCP clients give up after 60 s, and then say nothing of use.
// A call that has waited for a person is not stopped then: it goes on, and its reply has an Unfinished.
func (d *Dispatcher) CallInTime(ctx context.Context, caller Caller, name string, args json.RawMessage) Reply {
	if !d.parts.Profile().Policy.GuardsWrites() {
		return d.callUntilOverdue(ctx, caller, name, args, nil)
	}
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	long := &longCall{id: "call_" + randomTag(), client: caller.Client, name: name, stop: stop, done: make(chan struct{})}
	caller.long = long
	go func() {
		defer close(long.done)
		defer stop()
		long.reply = d.callUntilOverdue(working, caller, name, args, long.waited)
	}()
	return d.listen(ctx, caller, long)
}

func (d *Dispatcher) callUntilOverdue(ctx context.Context, caller Caller, name string, args json.RawMessage, excused func() time.Duration) Reply {
	ctx, cancel := pause.WithTimeout(ctx, d.maxWait, errOverdue, excused)
	defer cancel()
	reply := d.CallBounded(ctx, caller, name, args)
	if reply.Code == "" || reply.Code == fault.Busy || !isOverdue(ctx) {
		return reply
	}
	return replyOf(fault.New(fault.Timeout, "%s was stopped unfinished after %v, the longest that a tool call may take; what it had done by then stays done", name, d.maxWait).
		Try("To go on waiting, call it again. For one longer step, use run_code, which goes on in the background."))
}

func replyOf(failure *fault.Error) Reply { return Reply{Code: failure.Code, Text: failure.Error()} }

// longCall is a call that may outlast its caller's wait, since its write may wait for a person.
type longCall struct {
	id, client, name string
	stop             func()
	done             chan struct{} // closed once it has its reply
	reply            Reply

	waitedInSession atomic.Pointer[func() time.Duration]
	kept            atomic.Bool
}

// use notes the session that the call works in. l may be nil.
func (l *longCall) use(s *session.Session) {
	if l != nil && l.waitedInSession.Load() == nil {
		before := s.Asker.Waited()
		l.waitedInSession.Store(new(func() time.Duration { return s.Asker.Waited() - before }))
	}
}

// waited is how long the session's writes have waited for a person during the call.
func (l *longCall) waited() time.Duration {
	if waited := l.waitedInSession.Load(); waited != nil {
		return (*waited)()
	}
	return 0
}

// listen waits for a long call's reply for as long as the caller does.
func (d *Dispatcher) listen(ctx context.Context, caller Caller, long *longCall) Reply {
	for overdue := time.After(d.maxWait); ; {
		select {
		case <-long.done:
			return long.reply
		case <-ctx.Done():
			long.stop()
			<-long.done
			return long.reply
		case <-caller.Interrupt:
			return d.leaveUnfinished(long)
		case <-overdue:
			if long.waited() > 0 { // otherwise its own deadline is due
				return d.leaveUnfinished(long)
			}
		}
	}
}

// leaveUnfinished keeps a call to be taken up again, and returns what to say meanwhile.
func (d *Dispatcher) leaveUnfinished(long *longCall) Reply {
	if !long.kept.Swap(true) {
		d.unfinished.Store(long.id, long)
		go func() {
			<-long.done
			time.AfterFunc(keptReply, func() { d.unfinished.Delete(long.id) })
		}()
	}
	next := fmt.Sprintf(`Do not repeat it. call_tool {"name": "await_call", "args": {"id": %q}} waits for its reply.`, long.id)
	failure := fault.New(fault.Busy, "%s has waited for a person's approval, and is still under way", long.name).Try("%s", next)
	if held, _ := d.parts.Approvals.Held(long.client); len(held) > 0 {
		failure = fault.New(fault.Busy, "%s is not finished, and goes on once there is an answer", long.name).Try("%s %s", approvals.Advice(held), next)
	}
	reply := replyOf(failure)
	reply.Unfinished = long.id
	return reply
}

// Resume is [Dispatcher.CallInTime] for a call that is under way, by its reply's Unfinished.
func (d *Dispatcher) Resume(ctx context.Context, caller Caller, id string) Reply {
	long, err := d.findUnfinished(caller, id)
	if err != nil {
		return replyOf(err)
	}
	return d.listen(ctx, caller, long)
}

func (d *Dispatcher) findUnfinished(caller Caller, id string) (*longCall, *fault.Error) {
	if found, ok := d.unfinished.Load(id); ok && found.(*longCall).client == caller.Client {
		return found.(*longCall), nil
	}
	return nil, fault.New(fault.NotFound, "there is no unfinished call %.60q; a reply is kept for %v", id, keptReply).Try("Look at the page to see what has happened.")
}

type awaitCallArgs struct {
	ID string `json:"id"`
}

func awaitCall(ctx context.Context, c *call, args awaitCallArgs) (any, error) {
	long, err := c.dispatcher.findUnfinished(c.Caller, args.ID)
	if err != nil {
		return nil, err
	}
	select {
	case <-long.done:
		return long.reply, nil
	case <-ctx.Done():
		return c.dispatcher.leaveUnfinished(long), nil
	}
}
