package assist

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"glovebox/internal/browser"
	"glovebox/internal/browser/storage"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/runtime/fault"
)

// loginTimeout is how long a person has to sign in.
const loginTimeout = 15 * time.Minute

// Login asks for a sign-in by hand.
type Login struct {
	URL   string `json:"url"`
	Save  string `json:"save,omitempty"`
	Until string `json:"until,omitempty" jsonschema:"A part of the URL that is shown once they are signed in"`
}

// arrivedAt ignores the query, where a sign-in page names the page that comes after it.
func (l Login) arrivedAt(url string) bool {
	if !strings.Contains(l.Until, "?") {
		url, _, _ = strings.Cut(url, "?")
	}
	return l.Until != "" && strings.Contains(url, l.Until)
}

// Logins opens windows in which a person signs in, one at a time for each session. It is safe for concurrent use.
type Logins struct {
	parts   Parts
	pending perSession[pending[Login, signin.Summary]]
}

// NewLogins returns a Logins with no window open.
func NewLogins(parts Parts) *Logins { return &Logins{parts: parts} }

// ForOperator lets the operator sign in, and saves the result as theirs.
func (l *Logins) ForOperator(ctx context.Context, by Requester, login Login, person Person) (summary signin.Summary, err error) {
	defer func() { l.parts.audit(by, "", "login", login.URL, err) }()
	if err := cmp.Or(signin.CheckName(login.Save), by.Profile.Policy.Visit(login.URL).Err()); err != nil {
		return summary, err
	}
	person.isOperator = true
	state, err := l.inWindow(ctx, by.Client, session.Default, login, person)
	if err != nil {
		return summary, err
	}
	return l.parts.SignIns.SaveForOperator(ctx, login.Save, state)
}

// ForSession has the person sign in for an agent's session, and waits up to limit for
// that. With ErrWaiting, openAt is the URL of the window that is open, which may be an earlier request's.
func (l *Logins) ForSession(ctx context.Context, by Requester, s *session.Session, login Login, limit time.Duration) (_ signin.Summary, openAt string, _ error) {
	for {
		task, err := l.pending.of(s).await(ctx, limit, login, func() (signin.Summary, error) { return l.signIn(by, s, login) })
		if err != nil {
			return signin.Summary{}, task.request.URL, err
		}
		if task.request == login { // and not an earlier request, whose outcome nobody wants now
			return task.result, "", task.err
		}
	}
}

// signIn outlasts the call that began it, and ends with the session.
func (l *Logins) signIn(by Requester, s *session.Session, login Login) (signin.Summary, error) {
	ctx := s.Life()
	agent := l.parts.SignIns.For(by.Profile, by.Client)
	saved, err := agent.Blank(ctx, login.Save)
	if err != nil {
		return signin.Summary{}, err
	}
	if saved.State, err = l.inWindow(ctx, by.Client, s.Name, login, Person{}); err != nil {
		return signin.Summary{}, err
	}
	return saved.Summary(), agent.Accept(ctx, s, saved)
}

// inWindow shows the page, and returns the window's cookies and storage once the person has finished.
func (l *Logins) inWindow(ctx context.Context, client, sessionName string, login Login, person Person) (storage.State, error) {
	late := fault.New(fault.Timeout, "nobody finished signing in within %v", loginTimeout).Try("Ask again when the person is there.")
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, late)
	defer cancel()
	hold := &session.Hold{RunID: "login", Temporary: true, ByOperator: person.isOperator}
	s, release, err := l.parts.Sessions.Acquire("login by "+client, sessionName, hold)
	if err != nil {
		return storage.State{}, err
	}
	defer release()
	window := s.OpenWindow(session.Window{OwnChrome: true})
	tab, err := showPage(ctx, window, login.URL, browser.Commit)
	if err != nil {
		return storage.State{}, err
	}
	state, err := window.WaitForPerson(ctx, func(urls []string) (finished bool) {
		for _, note := range tab.Notes() {
			if person.Tell != nil && strings.HasPrefix(note, "Blocked") {
				person.Tell(note)
			}
		}
		select {
		case <-person.Done:
			return true
		default:
			return slices.ContainsFunc(urls, login.arrivedAt)
		}
	})
	if err == nil && len(state.Sites()) == 0 {
		err = fault.New(fault.NotFound, "the window closed with no cookies and no storage, so nobody signed in").Try("Try again, and close it only once signed in.")
	}
	return state, err
}
