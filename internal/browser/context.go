package browser

import (
	"context"
	"io"
	"time"

	"glovebox/internal/browser/download"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/notes"
	"glovebox/internal/browser/paging"
	"glovebox/internal/browser/storage"
	"glovebox/internal/web/intercept"
	"glovebox/safety"
	"glovebox/safety/confine"
	"glovebox/safety/egress"
	"glovebox/safety/redact"
	"glovebox/safety/writes"
)

// Config is what a context needs of its session.
type Config struct {
	Headed      bool
	UserDataDir string
	Attach      Attachment
	Recording   bool  // what the person at the window does is kept for UserActions
	TabMemory   int64 // bytes that a page's process may take in a launched Chrome; 0 for any number

	Dialer       *egress.Dialer // every connection; its policy is the one in force
	Taint        *safety.Taint
	Ledger       *confine.Ledger
	Confinement  Confinement
	Interceptors *intercept.Set
	Writes       *writes.Gate // if it is nil, nobody is asked
	// Learned is given the values found in protected fields.
	Learned *redact.Redactor

	// Started is called before the first tab opens, and again after each loss of Chrome.
	Started func(context.Context, *Context) error
	// Lost is called when Chrome has ended under the context.
	Lost func()
	// Refused hears of each request that was refused by its URL.
	Refused func(url string, err error)
	// Chose hears which element each target was taken to mean.
	Chose func(target, element string)
	// Save stores a download.
	Save func(name string, content io.Reader) (download.Saved, error)
}

// Context is one session's part of Chrome: its tabs, cookies and storage. It is safe for concurrent use.
type Context struct {
	config  Config
	chrome  *Chrome
	backend backend

	monitor        // guards the fields down to the blank line, and every tabState
	connector      connector
	tabs           tabList
	refs           refTable
	guard          networkGuard
	writes         writeGuard
	confined       confinedLoads
	challenges     challenges
	downloads      download.List
	recorder       recorder
	watcher        *Watcher
	routes         routes
	plants         plants
	standingAnswer *Answer
	lastRequestID  int

	// Each of these has a lock of its own.
	secrets      secrets
	notes        notes.List
	messages     netlog.Messages
	bodies       netlog.BodyCache
	longTexts    paging.Texts
	cookieReader *storage.CookieReader
	stateChanges storage.Changes
}

// NewContext returns a context that starts Chrome when it is first used.
func (c *Chrome) NewContext(config Config) *Context {
	config.Headed = config.Headed || config.Attach.Dial != nil
	made := &Context{config: config, chrome: c}
	made.backend = newBackend(made)
	made.connector = connector{context: made, connecting: newCancelMutex()}
	made.tabs = tabList{context: made, choosing: newCancelMutex()}
	made.refs = refTable{byNumber: map[int]ref{}}
	made.guard = networkGuard{context: made, failures: map[string]error{}, stopped: map[string]time.Time{}}
	made.writes.context = made
	made.confined = confinedLoads{context: made, reached: map[string]bool{}}
	made.recorder = recorder{enabled: config.Recording}
	made.secrets = secrets{policy: made.policy, learned: config.Learned, fillOrScript: newCancelMutex()}
	made.cookieReader = storage.NewCookieReader(made.Cookies)
	config.Interceptors.OnChange(made.guard.interceptorsChanged)
	return made
}

func (c *Context) policy() *safety.Policy { return c.config.Dialer.Policy() }

// Visible reports whether the context has a window.
func (c *Context) Visible() bool { return c.config.Headed }

// Close ends the tabs and drops the cookies and storage.
func (c *Context) Close() { c.connector.close() }

// FirstPart returns up to size bytes of text, and keeps the rest for [Context.NextPart].
func (c *Context) FirstPart(text string, size int) paging.Part {
	if len(text) <= size {
		return paging.Part{Text: text}
	}
	return c.longTexts.First(c.secrets.redact(text), size) // a secret that is cut in two would not be found later
}

// NextPart continues a text from a cursor.
func (c *Context) NextPart(cursor string, size int) (paging.Part, error) {
	return c.longTexts.Next(cursor, size)
}
