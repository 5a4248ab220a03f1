package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"glovebox/configs"
	"glovebox/internal/base/pause"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// lockPoll is how often a run asks whether its saved sign-in is free.
const lockPoll = 25 * time.Millisecond

// Sessions are those that one run has to itself until it ends. Each is taken on first
// need, so that a guest that only computes keeps nobody waiting. It is safe for concurrent use.
type Sessions struct {
	// Main names the session behind the guest's `page`.
	Main string

	run        *Run
	signIn     string       // the saved sign-in that Main starts from, if any; set before the guest starts
	lockSignIn func() error // waits until no other run has that sign-in, the first time

	signingIn sync.Mutex
	signedIn  *session.Session // the one that has been given signIn

	confining  sync.Mutex   // taken before mu
	confinedTo confine.Mark // the run's, when the sessions last got it

	mu       sync.Mutex
	byName   map[string]*session.Session
	copied   map[string]bool // by a dry run
	cleanups []func()
	releases []func()
	ended    bool
}

func newSessions(run *Run) *Sessions {
	ss := &Sessions{Main: cmp.Or(run.job.Session, run.id), run: run, byName: map[string]*session.Session{}, copied: map[string]bool{}}
	ss.lockSignIn = sync.OnceValue(ss.waitForLock)
	return ss
}

// Get returns the client's session of that name.
func (ss *Sessions) Get(name string) (*session.Session, error) {
	if err := ss.lockSignIn(); err != nil {
		return nil, err
	}
	run := ss.run
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.ended {
		return nil, run.endedError()
	}
	if s := ss.byName[name]; s != nil {
		return s, nil
	}
	s, release, err := run.parts.Sessions.Acquire(run.Client, name, ss.holdFor(name))
	if err != nil {
		return nil, err
	}
	if err := ss.copyOriginal(s); err != nil {
		release()
		return nil, err
	}
	run.Narrow(s.Mark())
	s.Confine(run.Mark())
	ss.byName[name] = s
	ss.releases = append(ss.releases, release)
	return s, nil
}

// holdFor gives a dry run no session that outlasts it: a page that it had typed into could send that later.
func (ss *Sessions) holdFor(name string) *session.Hold {
	run := ss.run
	hold := &session.Hold{RunID: run.id, Holder: run, Allow: run.allow, Writes: run.writes, Judge: &run.asker, Temporary: run.job.Session == "" && name == ss.Main}
	if run.IsDryRun() {
		hold.Judge = run.dry
		hold.DryRun = run.dry
		hold.Temporary = true
	}
	return hold
}

// End closes a session, so that its name starts a fresh one.
func (ss *Sessions) End(s *session.Session) {
	ss.mu.Lock()
	if ss.byName[s.Name] == s {
		delete(ss.byName, s.Name)
	}
	ss.mu.Unlock()
	ss.run.parts.Sessions.End(s)
}

// OnEnd has cleanup called when the run ends, while it still has its sessions, or
// now if it has ended. The last that was added is called first.
func (ss *Sessions) OnEnd(cleanup func()) {
	ss.mu.Lock()
	ended := ss.ended
	if !ended {
		ss.cleanups = append(ss.cleanups, cleanup)
	}
	ss.mu.Unlock()
	if ended {
		cleanup()
	}
}

func (ss *Sessions) release() {
	ss.mu.Lock()
	ss.ended = true // so the lists no longer change
	ss.mu.Unlock()
	for _, cleanup := range slices.Backward(ss.cleanups) {
		cleanup()
	}
	for _, release := range ss.releases {
		release()
	}
}

// chooseSignIn takes the saved sign-in that the script's meta asks for, or else the profile's.
func (ss *Sessions) chooseSignIn(profile *configs.Profile, asked string) error {
	ss.signIn = cmp.Or(asked, profile.State)
	if !signin.Lends(profile, ss.signIn) {
		return fault.New(fault.Denied, "the script asks for the saved sign-in %.60q, which the profile %q does not permit", ss.signIn, profile.Name).
			Try("The operator can add it to allow_states.")
	}
	return nil
}

// waitForLock waits until no other run, on any machine, has the run's saved
// sign-in. Two at once could each spend the same refresh token.
func (ss *Sessions) waitForLock() error {
	run := ss.run
	if ss.signIn == "" || run.job.Unrecorded {
		return nil
	}
	// The lock is kept in the run's row.
	if err := outlastOutage(run, func(context.Context) error { return run.recording.Flush(nil) }); err != nil {
		return err
	}
	began := time.Now()
	for waited := false; ; waited = true {
		taken, err := run.parts.DB.TryLockSignIn(run.ctx, run.id, ss.signIn)
		if taken {
			if waited {
				run.AddStep(Action{Operation: "wait for sign-in", Target: ss.signIn, Took: time.Since(began)}, nil)
			}
			return nil
		}
		if err != nil && run.job.claim == nil { // a queued run waits out a failure of the database
			return err
		}
		run.parts.sweep(run.ctx) // the run that has the lock may be dead
		if err := pause.For(run.ctx, lockPoll); err != nil {
			return err
		}
	}
}

// SignIn comes before any work that sends a session's cookies. The main session gets
// the run's saved sign-in, and any other the profile's. It stops a run that has lost its cookies with Chrome.
func (ss *Sessions) SignIn(profile *configs.Profile, s *session.Session) error {
	run := ss.run
	if err := s.TakeStateLoss(); err != nil {
		run.Stop(err) // a script could catch the error, and go on signed out
		return err
	}
	agent := run.parts.SignIns.For(profile, run.Client)
	if ss.signIn == "" || s.Name != ss.Main {
		return agent.Begin(s)
	}
	ss.signingIn.Lock()
	defer ss.signingIn.Unlock()
	if ss.signedIn == s {
		return nil
	}
	has, err := agent.BeginWith(run.ctx, s, ss.signIn)
	if has {
		ss.signedIn = s
	}
	return err
}

// writeBackSignIn saves what the sign-in's sites have refreshed, while the run still
// has its lock. If that fails, it returns a note for the report.
func (ss *Sessions) writeBackSignIn() (notes []string) {
	ss.mu.Lock()
	main := ss.byName[ss.Main]
	ss.mu.Unlock()
	ss.signingIn.Lock()
	defer ss.signingIn.Unlock()
	if main == nil || main != ss.signedIn || ss.run.IsDryRun() {
		return nil
	}
	if err := ss.run.parts.SignIns.WriteBack(ss.run.ctx, main, ss.signIn); err != nil {
		return []string{fmt.Sprintf("the saved sign-in %q was not refreshed: %s", ss.signIn, fault.From(err).Message)}
	}
	return nil
}
