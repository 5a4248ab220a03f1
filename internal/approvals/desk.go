package approvals

import (
	"context"
	"slices"
	"sync"

	"glovebox/configs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// Parts are what a desk works with.
type Parts struct {
	Profile func() *configs.Profile // the one in force
	DB      *store.DB
	Audit   *audit.Log
}

// Desk asks about the writes of one profile, and reads and answers the approvals of all. It is safe for concurrent use.
type Desk struct {
	parts  Parts
	asking sync.WaitGroup

	mu      sync.Mutex
	held    []Approval // those whose writes this desk holds
	changed chan struct{}
	closed  bool
}

// NewDesk returns a desk that touches nothing until it is used.
func NewDesk(parts Parts) *Desk { return &Desk{parts: parts, changed: make(chan struct{})} }

// Close waits until every write that was held has been withdrawn. End the sessions first.
func (d *Desk) Close() {
	d.update(func() { d.closed = true })
	d.asking.Wait()
}

// Held returns the approvals that a client's writes wait for in this process, oldest first. changed is closed when that may differ.
func (d *Desk) Held(client string) (_ []Approval, changed <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(d.held), func(a Approval) bool { return a.Client != client }), d.changed
}

// WhileHeld returns a context that also ends when an approval from [Desk.Held] stops waiting.
func (d *Desk) WhileHeld(ctx context.Context, approval Approval) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for held, changed := d.Held(approval.Client); slices.ContainsFunc(held, approval.is); held, changed = d.Held(approval.Client) {
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

func (d *Desk) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

// Filter selects approvals. An empty field selects all.
type Filter struct {
	Profile, Run string
	Ended        bool // also those that no longer wait
}

// List returns approvals without their bodies and pictures, oldest first.
func (d *Desk) List(ctx context.Context, filter Filter) ([]Approval, error) {
	wanted := store.ApprovalFilter{Profile: filter.Profile, Run: filter.Run}
	if !filter.Ended {
		wanted.Status = store.Waiting
	}
	rows, err := d.parts.DB.Approvals(ctx, wanted)
	list := make([]Approval, len(rows))
	for i := range rows {
		list[i] = approvalOf(&rows[i])
	}
	return list, err
}

// Get returns an approval with its body and picture.
func (d *Desk) Get(ctx context.Context, id string) (Approval, error) {
	row, err := d.find(ctx, id)
	if err != nil {
		return Approval{}, err
	}
	return approvalOf(row), nil
}

func (d *Desk) find(ctx context.Context, id string) (*store.Approval, error) {
	row, err := d.parts.DB.Approval(ctx, id)
	if row == nil && err == nil {
		return nil, fault.New(fault.NotFound, "there is no approval %.60q", id).Try("`glovebox approvals` lists those that wait.")
	}
	return row, err
}

// Answer gives a person's answer: AllowOnce, AllowKind or Refuse. by says who they are, for the
// audit log. Only the first answer counts, and any other is an error that says what happened.
func (d *Desk) Answer(ctx context.Context, id string, answer Status, by string) error {
	row, err := d.find(ctx, id)
	switch {
	case err != nil:
		return err
	case answer != AllowOnce && answer != AllowKind && answer != Refuse:
		return fault.New(fault.Invalid, "the answer: got %.40q, want %s, %s or %s", answer, AllowOnce, AllowKind, Refuse).Try("Give one of those.")
	case answer == AllowKind && row.GrantID == "":
		return fault.New(fault.Invalid, "%s is an agent's own write, and a kind can be allowed only for a script", id).
			Try("Allow it once, or add a rule to the profile's network.writes.")
	}
	counted, err := d.parts.DB.AnswerApproval(ctx, row, answer, by)
	if err != nil {
		return err
	}
	if counted {
		settled := func(a Approval) bool { return a.ID == id || answer == AllowKind && a.grantID() == row.GrantID }
		d.update(func() { d.held = slices.DeleteFunc(d.held, settled) }) // which also wakes their holders, if those are here
		return nil
	}
	if row, err = d.find(ctx, id); err != nil {
		return err
	}
	return fault.New(fault.Invalid, "%s no longer waits: %s", id, approvalOf(row).Ending()).
		Try("`glovebox approvals` lists those that wait.")
}

// Grants lists those of a profile, or of all if it is empty.
func (d *Desk) Grants(ctx context.Context, profile string) ([]Grant, error) {
	rows, err := d.parts.DB.Grants(ctx, profile)
	list := make([]Grant, len(rows))
	for i := range rows {
		list[i] = grantOf(&rows[i])
	}
	return list, err
}

// Revoke deletes a grant, so that the next write of its kind asks again, even in a run that is under way.
func (d *Desk) Revoke(ctx context.Context, id, by string) error {
	row, err := d.parts.DB.Grant(ctx, id)
	if err != nil {
		return err
	}
	if row == nil {
		return fault.New(fault.NotFound, "there is no grant %.60q", id).Try("`glovebox approvals grants` lists them.")
	}
	grant := grantOf(row)
	err = d.parts.DB.DeleteGrant(ctx, id)
	entry := audit.Entry{Profile: grant.Profile, Operation: "revoke_grant", Target: grant.Kind + " for " + grant.Script.String(), Approval: id, By: by}
	d.parts.Audit.Record(d.parts.Profile().Policy, entry, err)
	return err
}
