package session

import (
	"context"
	"strings"
	"sync"
	"time"

	"glovebox/internal/browser"
	"glovebox/runtime/fault"
)

const reopenTimeout = 30 * time.Second

// Witness hears, on any goroutine, of what a dry run's session uses.
type Witness interface {
	Reached(hostPort string)
	UsedSecret(name string)
	UsedSignIn(name string)
}

// tell calls the witness of the dry run that has the session, if one has.
func (s *Session) tell(what func(Witness, string), name string) {
	if hold := s.claim.Load(); hold != nil && hold.DryRun != nil && name != "" {
		what(hold.DryRun, name)
	}
}

// copiedPage is the page of the session that this one is a copy of, until it is loaded or not wanted.
type copiedPage struct {
	once sync.Once
	url  string // set before the session's first use
	err  error
}

// CopyOriginal gives a dry run's new session the cookies and storage of the client's session of the same name, and all that
// guards those. It reports whether there is such a session.
func (s *Session) CopyOriginal(ctx context.Context) (copied bool, err error) {
	original, err := s.pool.originalOf(s)
	if original == nil {
		return false, err
	}
	err = original.WithSignIn(func(current *SignIn) (*SignIn, error) {
		if current == nil { // it has never sent a cookie
			return nil, nil
		}
		copied = true
		state, err := original.State(ctx, nil)
		if err != nil {
			return nil, err
		}
		s.learned.Inherit(&original.learned)
		s.Taint.Inherit(&original.Taint)
		s.ledger.Inherit(&original.ledger)
		s.Confine(original.Mark())
		s.confinement.vouched.Store(original.confinement.vouched.Load())
		return nil, s.WithSignIn(func(*SignIn) (*SignIn, error) { return current, s.Restore(ctx, state, false) })
	})
	if shown := original.browser.Load(); shown != nil && err == nil {
		s.copiedPage.url = shown.CurrentURL()
	}
	return copied, err
}

func (p *Pool) originalOf(s *Session) (*Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	original := p.sessions[key{client: s.key.client, profile: s.key.profile, name: s.key.name}]
	if original != nil && original.hold != nil {
		return nil, busyError(original)
	}
	return original, nil
}

// ReopenPage comes before a tab is used. The first time in a copy, it loads the page that the original shows, unless that is about to be replaced.
func (s *Session) ReopenPage(ctx context.Context, isReplaced bool) error {
	page := &s.copiedPage
	if !strings.HasPrefix(page.url, "http") {
		return nil
	}
	page.once.Do(func() {
		if !isReplaced {
			page.err = s.open(ctx, page.url)
		}
	})
	if page.err != nil && !isReplaced {
		cause := fault.From(page.err)
		return fault.New(cause.Code, "a dry run works in a copy of session %q, where its page did not load: %s", s.Name, cause.Message).Try("%s", cause.Next)
	}
	return nil
}

func (s *Session) open(ctx context.Context, url string) error {
	tab, err := s.Browser().Tab(ctx, browser.Choice{})
	if err == nil {
		tab.Timeout = reopenTimeout
		_, _, err = tab.Navigate(ctx, browser.Navigation{URL: url, Until: browser.Settled})
	}
	return err
}
