package session

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/artifacts"
	"glovebox/internal/browser"
	"glovebox/internal/browser/relay"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/audit"
	"glovebox/safety/confine"
	"glovebox/safety/writes"
)

const (
	idleExpiry    = 30 * time.Minute
	idleDelay     = 200 * time.Millisecond // without a call, after which no burst of them is under way
	maxNameLength = 100
	maxExpired    = 1000 // expired sessions whose owners have yet to be told
)

// Parts are what sessions work with.
type Parts struct {
	Chrome    *browser.Chrome
	Relay     relay.Client
	Limiter   *safety.Limiter  // paces fetches by host
	Artifacts *artifacts.Store // takes downloads
	Audit     *audit.Log       // hears of each connection and request that the guard refuses
	Approvals *approvals.Desk  // asks about the writes that are left to a person
	Log       zerolog.Logger
	Idle      func() // if set, hears when no session has been in use for a moment
}

// Pool is the bounded set of live sessions. It is safe for concurrent use.
type Pool struct {
	parts   Parts
	profile atomic.Pointer[configs.Profile] // changed under mu; sessions read it without

	cacheHits, cacheMisses atomic.Uint64 // in all sessions

	mu        sync.Mutex
	sessions  map[key]*Session
	expired   map[key]bool
	closed    bool
	users     int // of all sessions
	idleTimer *time.Timer
}

// Hold is a claim to have a session to oneself.
type Hold struct {
	RunID     string   // what other callers are told is using it
	Holder    Holder   // may be nil
	Allow     []string // narrows the session's policy while it is held
	Temporary bool     // the session ends with the hold

	Writes     safety.WriteLimit // narrows it too
	Judge      writes.Judge      // if set, answers for its writes in place of the session's Asker
	ByOperator bool              // only the operator acts in it, by hand, so its writes need no approval

	// DryRun, if set, has the hold take a new session in place of the client's, which [Session.CopyOriginal] fills. Set Temporary with it.
	DryRun Witness
}

// NewPool returns an empty pool whose sessions live under profile.
func NewPool(profile *configs.Profile, parts Parts) *Pool {
	p := &Pool{parts: parts, sessions: map[key]*Session{}, expired: map[key]bool{}}
	p.profile.Store(profile)
	return p
}

// Acquire returns a client's session, making it on first use. Until release is
// called, once, the session does not expire, and if hold is not nil every other
// caller gets busy.
func (p *Pool) Acquire(client, name string, hold *Hold) (s *Session, release func(), err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	profile := p.profile.Load()
	wanted := key{client: client, profile: profile.Name, name: name}
	if hold != nil && hold.DryRun != nil {
		wanted.copyFor = hold.RunID
	}
	isNew := p.sessions[wanted] == nil
	if s, err = p.findOrMake(profile, wanted); err != nil {
		return nil, nil, err
	}
	if s.hold != nil {
		return nil, nil, busyError(s)
	}
	if hold.narrows() {
		narrowed, err := hold.narrow(profile.Policy)
		if err != nil {
			return nil, nil, err
		}
		s.setPolicy(narrowed)
	}
	s.hold = hold
	s.claim.Store(hold)
	byRun := hold != nil && hold.Holder != nil
	if byRun {
		s.holder.Store(&hold.Holder)
	}
	if byRun && isNew && name != hold.RunID {
		s.nameMark = hold.Holder.Mark()
	}
	s.confinement.byRun.Store(byRun)
	s.enforce()
	s.users++
	p.users++
	if p.idleTimer != nil {
		p.idleTimer.Stop()
	}
	return s, func() { p.release(s, hold) }, nil
}

func busyError(s *Session) error {
	return fault.New(fault.Busy, "run %s is using session %q", s.hold.RunID, s.Name).
		Try("Name another session, wait with get_run_status, or stop the run with cancel_run.")
}

// findOrMake needs the lock.
func (p *Pool) findOrMake(profile *configs.Profile, key key) (*Session, error) {
	if s := p.sessions[key]; s != nil {
		return s, nil
	}
	switch {
	case p.closed:
		return nil, fault.ErrShuttingDown
	case len(key.name) > maxNameLength:
		return nil, fault.New(fault.Invalid, "the session name has %d bytes, want at most %d", len(key.name), maxNameLength).Try("Use a shorter name.")
	case p.expired[key]:
		delete(p.expired, key)
		return nil, fault.New(fault.NotFound, "session %q expired after %v without use; its pages and cookies are gone", key.name, idleExpiry).
			Try("Navigate again: the name now starts a fresh session.")
	case len(p.sessions) >= profile.Sessions:
		return nil, fault.New(fault.Busy, "all %d sessions are in use", profile.Sessions).
			Try("Reuse a session or end one with browser_close; the operator can raise limits.sessions.")
	}
	s := newSession(p, key, profile.Policy)
	s.lastUsed = time.Now()
	s.expiry = time.AfterFunc(idleExpiry, func() { p.expire(s) })
	p.sessions[key] = s
	return s, nil
}

func (p *Pool) release(s *Session, hold *Hold) {
	if hold != nil {
		s.Writes.Withdraw()
		s.holder.Store(nil)
	}
	if hold != nil && hold.Temporary {
		p.End(s)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users--
	if p.users == 0 && p.parts.Idle != nil {
		p.idleTimer = time.AfterFunc(idleDelay, p.parts.Idle)
	}
	if p.sessions[s.key] != s {
		return
	}
	if hold != nil {
		s.hold = nil
		s.claim.Store(nil)
		if hold.narrows() {
			s.setPolicy(p.profile.Load().Policy)
		}
	}
	s.users--
	s.lastUsed = time.Now()
	s.expiry.Reset(idleExpiry)
}

func (p *Pool) expire(s *Session) {
	p.endWhere(func(other *Session) bool {
		if other != s || s.users > 0 || time.Since(s.lastUsed) < idleExpiry {
			return false
		}
		if len(p.expired) >= maxExpired {
			clear(p.expired)
		}
		p.expired[s.key] = true
		return true
	})
}

// End closes a session. Its name is free for a fresh one.
func (p *Pool) End(s *Session) { p.Remove(s)() }

// Remove frees a session's name at once, and leaves the rest of End, which can be slow, to finish.
func (p *Pool) Remove(s *Session) (finish func()) {
	return p.removeWhere(func(other *Session) bool { return other == s })
}

// Reload puts every session under a new version of the profile, which closes
// the connections that it refuses. Sessions of any other profile end, and so do all
// if the profile now names another Chrome.
func (p *Pool) Reload(profile *configs.Profile) {
	p.mu.Lock()
	was := p.profile.Load().Browser
	now := profile.Browser
	moved := was.Attach != now.Attach || was.Personal != now.Personal || was.Extension != now.Extension
	p.profile.Store(profile)
	p.mu.Unlock()
	p.endWhere(func(s *Session) bool {
		policy, err := s.hold.narrow(profile.Policy)
		if err != nil || moved || s.key.profile != profile.Name {
			return true
		}
		s.setPolicy(policy)
		return false
	})
}

func (h *Hold) narrow(policy *safety.Policy) (*safety.Policy, error) {
	if h == nil {
		return policy, nil
	}
	if h.ByOperator {
		policy = policy.SendingWrites()
	}
	policy, err := policy.LimitWrites(h.Writes)
	if err != nil {
		return nil, err
	}
	return policy.Narrow(h.Allow)
}

func (h *Hold) narrows() bool {
	return h != nil && (len(h.Allow) > 0 || !h.Writes.IsZero() || h.ByOperator)
}

// Close ends every session and refuses new ones.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.endWhere(func(*Session) bool { return true })
}

func (p *Pool) endWhere(shouldEnd func(*Session) bool) { p.removeWhere(shouldEnd)() }

// removeWhere asks under the lock, and finish closes outside it, since closing can be slow.
func (p *Pool) removeWhere(shouldEnd func(*Session) bool) (finish func()) {
	var ended []*Session
	p.mu.Lock()
	for key, s := range p.sessions {
		if shouldEnd(s) {
			delete(p.sessions, key)
			s.expiry.Stop()
			ended = append(ended, s)
		}
	}
	p.mu.Unlock()
	return func() {
		for _, s := range ended {
			s.close()
		}
	}
}

// Summary describes a live session to its client.
type Summary struct {
	Name        string `json:"name"`
	HeldBy      string `json:"held_by,omitempty"`
	IdleSeconds int    `json:"idle_seconds"`

	NameMark confine.Mark `json:"-"`
}

// List describes one client's sessions, in order of name.
func (p *Pool) List(client string) []Summary {
	p.mu.Lock()
	defer p.mu.Unlock()
	summaries := []Summary{}
	for key, s := range p.sessions {
		if key.client != client {
			continue
		}
		summary := Summary{Name: s.Name, NameMark: s.nameMark}
		if s.hold != nil {
			summary.HeldBy = s.hold.RunID
		}
		if s.users == 0 {
			summary.IdleSeconds = int(time.Since(s.lastUsed).Seconds())
		}
		summaries = append(summaries, summary)
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return cmp.Compare(a.Name, b.Name) })
	return summaries
}

// Len counts the live sessions of all clients.
func (p *Pool) Len() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.sessions)
}
