package session

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"glovebox/internal/browser"
	"glovebox/internal/browser/storage"
)

// SignIn says which saved sign-in a session has.
type SignIn struct {
	Name    string   // empty for none
	Version [32]byte // of the saved content, as the session last read or wrote it
	Sites   []string // that it covers
	// Lent says that the session holds what the operator saved, which an agent may use and not copy.
	Lent bool
	// Assembled says that an agent chose its sites, and no person.
	Assembled bool
}

// signIn keeps a session's state in Chrome while that runs, and otherwise in a jar. It is safe for concurrent use.
type signIn struct {
	currentMu sync.Mutex // taken before stateMu
	current   *SignIn    // nil until the session's first use

	stateMu sync.Mutex                       // held while the state is being replaced, or is on its way into Chrome
	jar     atomic.Pointer[storage.StateJar] // also what a new Chrome starts from, after a loss
	running atomic.Pointer[browser.Context]
}

// WithSignIn lets one caller at a time look at the session's sign-in, which is
// nil before its first use, and name another.
func (s *Session) WithSignIn(decide func(current *SignIn) (*SignIn, error)) error {
	s.signIn.currentMu.Lock()
	defer s.signIn.currentMu.Unlock()
	next, err := decide(s.signIn.current)
	if err == nil && next != nil {
		s.signIn.current = next
		s.tell(Witness.UsedSignIn, next.Name)
	}
	return err
}

// Restore gives the session a state, without starting Chrome. With replace, its other cookies and storage go.
func (s *Session) Restore(ctx context.Context, state storage.State, replace bool) error {
	s.signIn.stateMu.Lock()
	defer s.signIn.stateMu.Unlock()
	jar := storage.NewStateJar(state)
	s.signIn.jar.Store(jar)
	if running := s.signIn.running.Load(); running != nil {
		restorable := replace || !running.StateChanged()
		err := running.Restore(ctx, state, replace)
		if err == nil && restorable {
			running.Checkpoint()
		}
		return err
	}
	if replace {
		_ = s.HTTP.ShareCookies(ctx, nil) // which drops them, and cannot fail
		if browserContext := s.browser.Load(); browserContext != nil {
			browserContext.Checkpoint() // what a lost Chrome held is not wanted now
		}
	}
	return s.HTTP.ShareCookies(ctx, jar)
}

// State reads the session's cookies and storage, without starting Chrome. If
// sites is not nil, it reads only theirs.
func (s *Session) State(ctx context.Context, sites []string) (state storage.State, err error) {
	s.signIn.stateMu.Lock()
	defer s.signIn.stateMu.Unlock()
	running := s.signIn.running.Load() // first, so that a loss which clears it is seen below
	if err := s.TakeStateLoss(); err != nil {
		return state, err
	}
	if running != nil {
		if state, err = running.State(ctx, sites); err == nil {
			s.signIn.jar.Store(storage.NewStateJar(state))
			if sites == nil {
				running.Checkpoint()
			}
		}
	} else {
		s.signIn.jar.CompareAndSwap(nil, new(storage.StateJar))
		jar := s.signIn.jar.Load()
		err = s.HTTP.ShareCookies(ctx, jar) // fetch may have had them to itself
		state = jar.State()
	}
	if sites != nil {
		state = state.Only(sites)
	}
	return state, err
}

// moveStateInto moves the session's state into a new Chrome.
func (s *Session) moveStateInto(ctx context.Context, started *browser.Context) error {
	s.signIn.stateMu.Lock()
	defer s.signIn.stateMu.Unlock()
	if jar := s.signIn.jar.Load(); jar != nil {
		if err := started.Restore(ctx, jar.State(), false); err != nil {
			return err
		}
	}
	started.Checkpoint()
	s.signIn.running.Store(started)
	err := s.HTTP.ShareCookies(ctx, browser.Jar{Context: started})
	if err != nil {
		s.moveStateOutOfChrome()
	}
	return err
}

// moveStateOutOfChrome goes back to the state that was last restored or read.
func (s *Session) moveStateOutOfChrome() {
	s.signIn.running.Store(nil)
	s.signIn.jar.CompareAndSwap(nil, new(storage.StateJar))
	_ = s.HTTP.ShareCookies(context.Background(), jarAfterLoss{s.signIn.jar.Load(), s}) // there is nothing to move
}

// stateChanged reports whether the session's Chrome holds cookies or storage that a new one would not get, or did when it was lost.
func (s *Session) stateChanged() bool {
	browserContext := s.browser.Load()
	return browserContext != nil && browserContext.StateChanged()
}

// TakeStateLoss is an error if cookies or storage have gone with Chrome, and no call has said so yet.
func (s *Session) TakeStateLoss() error {
	if browserContext := s.browser.Load(); browserContext != nil {
		return browserContext.TakeStateLoss()
	}
	return nil
}

// jarAfterLoss fails the first request that would go without the cookies that were lost.
type jarAfterLoss struct {
	*storage.StateJar
	session *Session
}

func (j jarAfterLoss) Cookies(ctx context.Context, u *url.URL) ([]*http.Cookie, error) {
	if err := j.session.TakeStateLoss(); err != nil {
		return nil, err
	}
	return j.StateJar.Cookies(ctx, u)
}
