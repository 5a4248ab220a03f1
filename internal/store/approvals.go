package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"glovebox/runtime/fault"
)

// ApprovalStatus is where an approval stands. Only a waiting one ever changes.
type ApprovalStatus string

// The statuses.
const (
	Waiting     ApprovalStatus = "waiting"
	AllowedOnce ApprovalStatus = "allowed"
	AllowedKind ApprovalStatus = "allowed_kind"
	Refused     ApprovalStatus = "refused"
	Expired     ApprovalStatus = "expired"
	Withdrawn   ApprovalStatus = "withdrawn" // the write went away, or its process did
)

const (
	// ApprovalLease is how long an approval goes on waiting without a heartbeat.
	ApprovalLease = 5 * time.Second

	keptApprovals = 200
	approvalAge   = 7 * 24 * time.Hour
)

// Approval is a write that was held for a person.
type Approval struct {
	ID, Profile, Run   string
	GrantID            string // of the grant that would cover it; empty if none can
	Status             ApprovalStatus
	AnsweredBy         string
	AskedAt, ExpiresAt time.Time
	Request            []byte
	Body, Picture      []byte // lists leave these out
}

// approvalStatus is SQL for the status as it stands: one that is overdue, or whose process has gone, no longer waits.
func approvalStatus(now string) string {
	return fmt.Sprintf("CASE WHEN status <> '%s' THEN status WHEN heartbeat_at < %s - %d THEN '%s' WHEN expires_at <= %[2]s THEN '%[5]s' ELSE status END",
		Waiting, now, ApprovalLease.Milliseconds(), Withdrawn, Expired)
}

func selectApprovals(now, more string) string {
	return "SELECT id, profile, run, grant_id, " + approvalStatus(now) + ", answered_by, asked_at, expires_at, request" + more + " FROM approvals "
}

func approvalFields(a *Approval) []any {
	return []any{&a.ID, &a.Profile, &a.Run, &a.GrantID, &a.Status, &a.AnsweredBy, timeColumn{&a.AskedAt}, timeColumn{&a.ExpiresAt}, &a.Request}
}

// AddApproval stores one that waits for at most patience, and fills in its times. It also prunes the old ones.
func (db *DB) AddApproval(ctx context.Context, a *Approval, patience time.Duration) error {
	a.Status = Waiting
	return db.Write(ctx, func(tx *Tx) error {
		var seq int64
		_, err := tx.queryRow([]any{&seq, timeColumn{&a.AskedAt}, timeColumn{&a.ExpiresAt}}, fmt.Sprintf(
			`INSERT INTO approvals (id, profile, run, grant_id, status, request, body, picture, asked_at, heartbeat_at, expires_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, %s, %[1]s, %[1]s + $9) RETURNING seq, asked_at, expires_at`, tx.now),
			a.ID, a.Profile, a.Run, a.GrantID, string(a.Status), a.Request, append([]byte{}, a.Body...), append([]byte{}, a.Picture...), patience.Milliseconds())
		if err != nil {
			return err
		}
		// A holder that has not beaten for a minute has read its answer, or never will.
		_, err = tx.exec(fmt.Sprintf("DELETE FROM approvals WHERE heartbeat_at < %s - 60000 AND (seq <= $1 OR heartbeat_at < %[1]s - $2)", tx.now),
			seq-keptApprovals, approvalAge.Milliseconds())
		return err
	})
}

// Approval returns one with its body and picture, or nil.
func (db *DB) Approval(ctx context.Context, id string) (*Approval, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	fields := func(a *Approval) []any { return append(approvalFields(a), &a.Body, &a.Picture) }
	return queryOne(ctx, db, fields, selectApprovals(engine.now, ", body, picture")+"WHERE id = $1", validText(id))
}

// ApprovalFilter selects approvals. An empty field selects all.
type ApprovalFilter struct {
	Profile, Run string
	Status       ApprovalStatus
}

// Approvals lists approvals, oldest first.
func (db *DB) Approvals(ctx context.Context, f ApprovalFilter) ([]Approval, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	return queryAll(ctx, db, approvalFields,
		selectApprovals(engine.now, "")+"WHERE $1 IN ('', profile) AND $2 IN ('', run) AND $3 IN ('', "+approvalStatus(engine.now)+") ORDER BY seq",
		validText(f.Profile), validText(f.Run), string(f.Status))
}

// AnswerApproval gives a waiting approval its answer, and reports whether this was the one that counted.
// AllowedKind also stores the grant, and answers all that wait and that it covers.
func (db *DB) AnswerApproval(ctx context.Context, a *Approval, answer ApprovalStatus, by string) (counted bool, err error) {
	by = validText(by)
	err = db.Write(ctx, func(tx *Tx) (err error) {
		update := "UPDATE approvals SET status = $1, answered_by = $2 WHERE " + approvalStatus(tx.now) + " = '" + string(Waiting) + "' AND "
		if answer == AllowedKind { // first, so that two who grant one kind at once take turns
			if _, err := tx.exec("INSERT INTO grants VALUES ($1, $2, $3, $4, "+tx.now+") ON CONFLICT DO NOTHING", a.GrantID, a.Profile, a.Request, by); err != nil {
				return err
			}
		}
		if counted, err = tx.exec(update+"id = $3", string(answer), by, a.ID); err != nil {
			return err
		}
		if !counted {
			return errTooLate
		}
		if answer == AllowedKind {
			_, err = tx.exec(update+"grant_id = $3", string(answer), by, a.GrantID)
		}
		return err
	})
	if errors.Is(err, errTooLate) {
		return false, nil
	}
	return err == nil, err
}

// errTooLate rolls back the grant of an answer that did not count.
var errTooLate = fault.New(fault.Invalid, "the approval no longer waits")

// KeepApprovalWaiting is the holder's heartbeat.
func (db *DB) KeepApprovalWaiting(ctx context.Context, id string) error {
	return db.Write(ctx, func(tx *Tx) error {
		_, err := tx.exec("UPDATE approvals SET heartbeat_at = "+tx.now+" WHERE id = $1", id)
		return err
	})
}

// EndApproval is for the holder: it ends the wait, unless an answer has.
func (db *DB) EndApproval(ctx context.Context, id string, status ApprovalStatus) error {
	_, err := db.exec(ctx, "UPDATE approvals SET status = $1 WHERE id = $2 AND status = $3", string(status), id, string(Waiting))
	return err
}

// Decision is what has been recorded of an approval's end.
type Decision struct {
	Status ApprovalStatus
	By     string
}

// ApprovalDecision is for the holder, who knows that it is alive and keeps its own time. One that is gone was withdrawn.
func (db *DB) ApprovalDecision(ctx context.Context, id string) (Decision, error) {
	found, err := queryOne(ctx, db, func(d *Decision) []any { return []any{&d.Status, &d.By} }, "SELECT status, answered_by FROM approvals WHERE id = $1", id)
	if found == nil {
		return Decision{Status: Withdrawn}, err
	}
	return *found, nil
}

// Grant is a kind of write that a person has allowed for one version of a script.
type Grant struct {
	ID, GrantedBy string
	GrantedAt     time.Time
	Request       []byte // of the approval at which it was given
}

const grantColumns = "id, granted_by, granted_at, request"

func grantFields(g *Grant) []any {
	return []any{&g.ID, &g.GrantedBy, timeColumn{&g.GrantedAt}, &g.Request}
}

// Grant returns nil if there is none of that id.
func (db *DB) Grant(ctx context.Context, id string) (*Grant, error) {
	return queryOne(ctx, db, grantFields, "SELECT "+grantColumns+" FROM grants WHERE id = $1", validText(id))
}

// Grants lists those of a profile, or of all if it is empty, oldest first.
func (db *DB) Grants(ctx context.Context, profile string) ([]Grant, error) {
	return queryAll(ctx, db, grantFields, "SELECT "+grantColumns+" FROM grants WHERE $1 IN ('', profile) ORDER BY granted_at, id", validText(profile))
}

// DeleteGrant deletes a grant, if it is there.
func (db *DB) DeleteGrant(ctx context.Context, id string) error {
	_, err := db.exec(ctx, "DELETE FROM grants WHERE id = $1", id)
	return err
}
