// Package session keeps each client's named sessions: what one line of work
// holds between calls, apart from every other.
package session

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"glovebox/internal/approvals"
	"glovebox/internal/artifacts"
	"glovebox/internal/browser"
	"glovebox/internal/record"
	"glovebox/internal/web/fetch"
	"glovebox/internal/web/intercept"
	"glovebox/safety"
	"glovebox/safety/audit"
	"glovebox/safety/confine"
	"glovebox/safety/egress"
	"glovebox/safety/redact"
	"glovebox/safety/writes"
)

// Default names the session of a call that names none.
const Default = "default"

// Session is one client's cookies, connections, interceptors and browser context
// under one name. It is safe for concurrent use.
type Session struct {
	Name         string
	Dialer       *egress.Dialer // makes every connection of the session, under the policy in force
	Taint        safety.Taint
	Interceptors intercept.Set
	Writes       writes.Gate
	Asker        approvals.Asker // for the writes of an agent's own calls
	HTTP         *fetch.Client
	StepLog      record.StepLog // what an agent has done in it with the browser tools

	pool    *Pool
	key     key
	learned redact.Redactor // the values that protected fields have held
	holder  atomic.Pointer[Holder]
	claim   atomic.Pointer[Hold] // hold, for those without the pool's lock
	step    atomic.Pointer[step]
	signIn  signIn
	life    context.Context
	end     context.CancelFunc

	recognised  safety.Recognised // the financial sites that its pages have shown
	ledger      confine.Ledger
	confinement confinement
	nameMark    confine.Mark // of the run that started it, and so chose its name

	copiedPage  copiedPage
	browserOnce sync.Once
	browser     atomic.Pointer[browser.Context]

	// The rest is guarded by the pool's lock.
	users    int   // calls and runs that are using it now
	hold     *Hold // the claim of whoever has it to itself
	lastUsed time.Time
	expiry   *time.Timer
}

type key struct {
	client, profile, name string
	copyFor               string // the dry run that has it in place of the client's own
}

// Holder is a run that has a session to itself. It hears, on any goroutine, of
// what the session's pages do outside its calls.
type Holder interface {
	artifacts.Run
	// NoteRefusal is told of a connection or a request that the guard refused.
	NoteRefusal(operation, target string, refusal error)
	// Narrow is told of each mark that the session gets, under any lock.
	Narrow(mark confine.Mark)
	// Mark is that of all that the run has been given.
	Mark() confine.Mark
	// Stop ends the run with a cause.
	Stop(cause error)
}

func newSession(pool *Pool, key key, policy *safety.Policy) *Session {
	s := &Session{Name: key.name, pool: pool, key: key}
	s.Dialer = egress.NewDialer(policy.Remembering(&s.recognised))
	s.life, s.end = context.WithCancel(context.Background())
	s.HTTP = fetch.NewClient(s.Dialer, &s.Interceptors)
	s.Dialer.OnRefusal(s.auditRefusal)
	s.Dialer.Reached = func(hostPort string) { s.tell(Witness.Reached, hostPort) }
	s.Dialer.SigningIn = s.signInByCertificate
	s.confinement.base = s.Dialer.Policy()
	s.confinement.applied.base = s.confinement.base
	s.Asker.Desk = pool.parts.Approvals
	s.Writes.Holder = s.writesHolder
	s.Writes.Refused = s.auditWrite
	return s
}

// Life ends with the session.
func (s *Session) Life() context.Context { return s.life }

// heldBy returns nil unless a run holds the session.
func (s *Session) heldBy() Holder {
	if holder := s.holder.Load(); holder != nil {
		return *holder
	}
	return nil
}

// auditRefusal logs what a page or a redirect reached for, which no call named.
func (s *Session) auditRefusal(target string, refusal error) {
	s.recordRefusal(audit.Entry{Operation: "connect", Target: target}, refusal)
}

// recordRefusal completes an entry that has its operation and its target.
func (s *Session) recordRefusal(entry audit.Entry, refusal error) {
	redactor := s.Redactor()
	entry.Target = redactor.RedactString(entry.Target)
	refusal = redactor.RedactError(refusal)
	if holder := s.heldBy(); holder != nil {
		holder.NoteRefusal(entry.Operation, entry.Target, refusal)
	}
	profile := s.pool.profile.Load()
	entry.Client = s.key.client
	entry.Profile = profile.Name
	entry.Session = s.Name
	s.pool.parts.Audit.Record(profile.Policy, entry, refusal)
}

func (s *Session) close() {
	s.end()
	s.Writes.Withdraw()
	if browserContext := s.browser.Load(); browserContext != nil {
		browserContext.Close()
	}
	s.HTTP.Close()
	s.Dialer.Close()
}
