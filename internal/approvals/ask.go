package approvals

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"glovebox/configs"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

const (
	pollPeriod      = 100 * time.Millisecond // how soon an answer from another process is seen
	heartbeatPeriod = store.ApprovalLease / 5
	endTimeout      = 5 * time.Second // for recording that a wait is over
)

var errNoAnswer = errors.New("no answer in time")

// Question is a write that is being held.
type Question struct {
	Request
	Line *Line // of its run, or else its session
	// Picture, if set, takes the page's picture. It may return nil.
	Picture func(context.Context) []byte
}

// Ask returns nil once the write may be sent, and audits the decision. Anything but a person's
// consent is a refusal: no answer in time, the end of ctx, or a database that cannot be used.
func (d *Desk) Ask(ctx context.Context, q Question) error {
	if !d.begin() {
		return fault.ErrShuttingDown
	}
	defer d.asking.Done()
	profile := d.parts.Profile()
	ctx, cancel := context.WithTimeoutCause(ctx, profile.Approvals.Timeout, errNoAnswer)
	defer cancel()
	id, decision, err := d.decide(ctx, profile, q)
	if err == nil {
		err = refusal(decision, profile.Approvals.Timeout)
	}
	entry := audit.Entry{
		Client: q.Client, Profile: q.Profile, Session: q.Session, Run: q.Run,
		Operation: "approval", Target: q.Method + " " + q.URL, Approval: id, Decision: string(decision.Status), By: decision.By,
	}
	d.parts.Audit.Record(profile.Policy, entry, err)
	return err
}

func (d *Desk) begin() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.closed {
		d.asking.Add(1)
	}
	return !d.closed
}

// refusal is nil for a write that was allowed. The session's gate adds which write it was.
func refusal(decision store.Decision, timeout time.Duration) error {
	switch decision.Status {
	case AllowOnce, AllowKind:
		return nil
	case Refuse:
		return fault.New(fault.Denied, "a person refused it").Try("Do not send it another way. Ask the person what they want.")
	case store.Expired:
		return fault.New(fault.Denied, "nobody approved it within %v", timeout).
			Try("Tell the person, who answers with `glovebox approvals`. The operator can raise approvals.timeout.")
	}
	return fault.New(fault.Denied, "it was withdrawn before it had an answer").Try("Keep its page open, and its run going, until there is one.")
}

// decide also returns the id of the approval or the grant that decided.
func (d *Desk) decide(ctx context.Context, profile *configs.Profile, q Question) (id string, decision store.Decision, err error) {
	if id, decision, err := d.granted(ctx, q); id != "" || err != nil {
		return id, decision, err
	}
	err = q.Line.enter(ctx, q.Request)
	if ctx.Err() != nil && err != nil {
		return "", store.Decision{Status: unanswered(ctx)}, nil
	} else if err != nil {
		return "", store.Decision{}, err
	}
	defer func() { q.Line.leave(decision.Status) }()
	if id, decision, err := d.granted(ctx, q); id != "" || err != nil { // perhaps for one that was before it in the line
		return id, decision, err
	}
	var picture []byte
	if q.Picture != nil {
		picture = q.Picture(ctx)
	}
	row := &store.Approval{
		ID: "ask_" + strings.ToLower(rand.Text()[:10]), Profile: q.Profile, Run: q.Run, GrantID: q.grantID(),
		Request: plainjson.Must(q.Request), Body: []byte(q.Body), Picture: picture,
	}
	deadline, _ := ctx.Deadline()
	if err := d.parts.DB.AddApproval(ctx, row, time.Until(deadline)); err != nil && ctx.Err() != nil {
		d.end(ctx, row.ID) // it may have been stored, but nobody has seen it
		return row.ID, store.Decision{Status: unanswered(ctx)}, nil
	} else if err != nil {
		return "", store.Decision{}, err
	}
	if id, decision, _ := d.granted(ctx, q); id != "" { // while it was being stored
		if counted, _ := d.parts.DB.AnswerApproval(ctx, row, AllowOnce, decision.By); counted {
			return id, decision, nil
		}
	}
	approval := approvalOf(row)
	d.update(func() { d.held = append(d.held, approval) })
	defer d.update(func() { d.held = slices.DeleteFunc(d.held, approval.is) })
	d.asking.Go(func() { d.notify(ctx, profile, approval) })
	return row.ID, d.await(ctx, row.ID), nil
}

// granted returns the id of the grant that covers a write, if there is one.
func (d *Desk) granted(ctx context.Context, q Question) (id string, _ store.Decision, _ error) {
	if !q.CanGrant() {
		return "", store.Decision{}, nil
	}
	grant, err := d.parts.DB.Grant(ctx, q.grantID())
	if grant == nil {
		return "", store.Decision{}, err
	}
	return grant.ID, store.Decision{Status: AllowKind, By: grant.GrantedBy}, nil
}

// await waits out a failure of the database, for as long as ctx lasts.
func (d *Desk) await(ctx context.Context, id string) store.Decision {
	polls := time.Tick(pollPeriod)
	heartbeats := time.Tick(heartbeatPeriod)
	for {
		_, changed := d.Held("")
		if decision, err := d.parts.DB.ApprovalDecision(ctx, id); err == nil && decision.Status != store.Waiting {
			return decision
		}
		select {
		case <-ctx.Done():
			return d.end(ctx, id)
		case <-heartbeats:
			_ = d.parts.DB.KeepApprovalWaiting(ctx, id) // the next one may get through
		case <-polls:
		case <-changed:
		}
	}
}

// end records that the wait is over. An answer that came just in time still counts, unless the write has gone.
func (d *Desk) end(ended context.Context, id string) store.Decision {
	status := unanswered(ended)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), endTimeout)
	defer cancel()
	if d.parts.DB.EndApproval(ctx, id, status) == nil && status == store.Expired {
		if decision, err := d.parts.DB.ApprovalDecision(ctx, id); err == nil {
			return decision
		}
	}
	return store.Decision{Status: status}
}

func unanswered(ended context.Context) Status {
	if errors.Is(context.Cause(ended), errNoAnswer) {
		return store.Expired
	}
	return store.Withdrawn
}
