// Package assist does what needs a person at a visible window: signing in, picking
// an element, and demonstrating a task. Wherever the person types, the window is in
// a session that no client can name, so that no script or interceptor of an agent's is near it.
package assist

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/browser"
	"glovebox/internal/scripts"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/safety/audit"
)

// navigationTimeout bounds the load of a window's first page.
const navigationTimeout = 30 * time.Second

// Parts are what the windows need.
type Parts struct {
	Sessions *session.Pool
	SignIns  *signin.Store
	Scripts  *scripts.Library
	Audit    *audit.Log
	Log      zerolog.Logger
}

// Requester is who asks for the person's help.
type Requester struct {
	Client  string
	Profile *configs.Profile
}

// Person is the operator's end of a window that a command has opened.
type Person struct {
	Done <-chan struct{}   // closed when they say so; may be nil
	Tell func(note string) // hears of what the guard blocks; may be nil

	isOperator bool // they have chosen the page themselves
}

// ErrWaiting says that the person has not finished. Their window stays open, and
// the same request, made again, goes on waiting.
var ErrWaiting = errors.New("the person has not finished")

// audit records what a person did at a window.
func (p Parts) audit(by Requester, sessionName, operation, url string, err error) {
	entry := audit.Entry{Client: by.Client, Profile: by.Profile.Name, Session: sessionName, Operation: operation, Target: url}
	p.Audit.Record(by.Profile.Policy, entry, err)
}

func showPage(ctx context.Context, window *browser.Context, url string, until browser.Until) (browser.Tab, error) {
	tab, err := window.Tab(ctx, browser.Choice{})
	if err != nil {
		return tab, err
	}
	tab.Timeout = navigationTimeout
	tab, _, err = tab.Navigate(ctx, browser.Navigation{URL: url, Until: until})
	return tab, err
}

// perSession keeps one T for each session, until that ends. It is safe for concurrent use.
type perSession[T any] struct {
	values sync.Map
}

// of returns a session's T, which starts as the zero value.
func (p *perSession[T]) of(s *session.Session) *T {
	value, known := p.values.LoadOrStore(s, new(T))
	if !known {
		context.AfterFunc(s.Life(), func() { p.values.Delete(s) })
	}
	return value.(*T)
}

// task is a person's work on a request, which outlasts the call that asked for it.
type task[Request, Result any] struct {
	request Request
	done    chan struct{} // closed once result and err are set
	result  Result
	err     error
}

// pending holds the one task whose outcome an agent has yet to hear. It is safe for concurrent use.
type pending[Request, Result any] struct {
	mu      sync.Mutex
	current *task[Request, Result]
}

// await waits up to limit for the pending task. If there is none, it first starts work
// on request. The error is ErrWaiting or ctx's if the task goes on; otherwise the task is no longer pending.
func (p *pending[Request, Result]) await(ctx context.Context, limit time.Duration, request Request, work func() (Result, error)) (*task[Request, Result], error) {
	t := p.join(request, work)
	select {
	case <-t.done:
	case <-ctx.Done():
		return t, ctx.Err()
	case <-time.After(limit):
		return t, ErrWaiting
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == t {
		p.current = nil
	}
	return t, nil
}

func (p *pending[Request, Result]) join(request Request, work func() (Result, error)) *task[Request, Result] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		t := &task[Request, Result]{request: request, done: make(chan struct{})}
		p.current = t
		go func() {
			defer close(t.done)
			t.result, t.err = work()
		}()
	}
	return p.current
}
