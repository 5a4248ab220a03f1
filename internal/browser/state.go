package browser

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"glovebox/internal/browser/page"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// maxDatabase is the most characters of an IndexedDB database that a State holds.
const maxDatabase = 2 << 20

// ErrStateLost is for work that would otherwise go on without the cookies or storage that it had.
var ErrStateLost = fault.New(fault.BrowserLost, "Chrome has ended, and with it cookies or storage that cannot be restored, so the session may now be signed out").
	Try("Sign in and run it again; a crawl with resume goes on where it stopped. Check whether the last action took effect before you repeat it.")

// Checkpoint declares that a new Chrome could be given the cookies and storage as they are now. It does not wait.
func (c *Context) Checkpoint() {
	cc := locked(c, func() *chromeContext { return c.connector.current })
	if cc == nil {
		c.stateChanges.Forget()
		return
	}
	c.stateChanges.Checkpoint(cc.instance.Life, c.backend.cookieQuery(cc))
}

// StateChanged reports whether the cookies or storage have changed since the last checkpoint.
// After a loss, it answers for the Chrome that was lost.
func (c *Context) StateChanged() bool { return c.stateChanges.Changed() }

// TakeStateLoss returns ErrStateLost if Chrome has ended with a changed state and no call has said so yet.
func (c *Context) TakeStateLoss() error {
	c.connector.noticeLoss()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.connector.unreportedLoss || !c.StateChanged() {
		return nil
	}
	c.connector.unreportedLoss = false
	return ErrStateLost
}

func storageChanged(t *target, e *storage.ItemChange) {
	t.context.stateChanges.MarkChanged()
	if t.tab != nil {
		t.tab.main.document.storedBefore.Note(e)
	}
}

// trackOrigin remembers that a frame's origin may have storage. Another site's frame
// has it apart, under the top page's name, and that is not kept. It needs the lock.
func (cc *chromeContext) trackOrigin(f *frame) {
	origin := f.document.origin
	if !strings.HasPrefix(origin, "http") {
		return
	}
	if f.parent == nil {
		f.tab.sessionSeed.markGiven(f.tab, origin)
	}
	if f.parent == nil || confine.SiteOfURL(origin) == confine.SiteOfURL(f.tab.main.document.url) {
		cc.origins[origin] = true
		cc.context.backend.watchOrigin(f.target, origin)
	}
}

// State reads the cookies, and the storage of each origin that has been shown
// or restored; if sites is not nil, only of those. It starts no Chrome.
func (c *Context) State(ctx context.Context, sites []string) (storage.State, error) {
	return c.readState(ctx, func(origin string) bool { return sites == nil || slices.Contains(sites, confine.SiteOfURL(origin)) })
}

func (c *Context) readState(ctx context.Context, wanted func(origin string) bool) (state storage.State, err error) {
	cc := c.connector.pinnedOrLive(ctx)
	if cc == nil {
		return state, errLost
	}
	if state.Cookies, err = c.Cookies(pin(ctx, cc)); err != nil {
		return state, err
	}
	hidden := storagePage{in: cc}
	defer hidden.close()
	code := page.Inline("save-storage", page.Literal(maxDatabase))
	for _, origin := range locked(c, func() []string { return slices.Sorted(maps.Keys(cc.origins)) }) {
		if !wanted(origin) {
			continue
		}
		text, shown := c.runInShownOrigin(ctx, origin, code)
		if !shown {
			if text, err = hidden.run(ctx, origin, code); err != nil {
				return state, err
			}
		}
		var stored storage.Origin
		if err := json.Unmarshal([]byte(text), &stored); err != nil {
			return state, err
		}
		c.update(func() { cc.completeSessionStorage(&stored, shown) })
		if !stored.Empty() {
			state.Origins = append(state.Origins, stored)
		}
	}
	return state, nil
}

// toolsShowing finds the tools' world in a tab that shows an origin and is free to answer, or returns nil.
// The current tab comes first, since each has its own sessionStorage.
func (c *Context) toolsShowing(origin string) *world {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range append([]*tabState{c.tabs.current}, c.tabs.open...) {
		if t != nil && t.closed == nil && t.main.document.origin == origin && t.watchdog.crash == nil && t.dialogs.open == nil && t.main.navigation == nil {
			return t.main.worlds[toolsWorld]
		}
	}
	return nil
}

// runInShownOrigin saves the new process that a storagePage costs, if a tab will do.
func (c *Context) runInShownOrigin(ctx context.Context, origin, code string) (text string, ok bool) {
	tools := c.toolsShowing(origin)
	if tools == nil {
		return "", false
	}
	ctx, cancel := context.WithTimeout(ctx, probeAfter)
	defer cancel()
	text, err := runStorageScript(ctx, tools.target, tools.uniqueID, origin, code)
	return text, err == nil
}

// Restore adds a state's cookies, and replaces the storage of its origins. With
// alone, all other cookies and storage go first. It starts no Chrome.
func (c *Context) Restore(ctx context.Context, state storage.State, alone bool) error {
	cc := c.connector.pinnedOrLive(ctx)
	if cc == nil {
		return errLost
	}
	ctx = pin(ctx, cc)
	stale := map[string]bool{}
	c.update(func() {
		if alone {
			maps.Copy(stale, cc.origins)
		}
		for _, stored := range state.Origins {
			stale[stored.Origin] = true
			cc.origins[stored.Origin] = true
		}
	})
	if alone {
		if err := c.ClearCookies(ctx); err != nil {
			return err
		}
	}
	if err := c.setValidCookies(ctx, state.Cookies); err != nil {
		return err
	}
	hidden := storagePage{in: cc}
	defer hidden.close()
	for origin := range stale {
		if err := hidden.clear(ctx, origin); err != nil {
			return err
		}
	}
	for _, stored := range state.Origins {
		// Parsed, since in a literal the key __proto__ would mean something.
		code := page.Inline("restore-storage", "JSON.parse("+page.Literal(page.Literal(stored))+")")
		if _, err := hidden.run(ctx, stored.Origin, code); err != nil {
			return err
		}
	}
	c.update(func() { cc.restoreSessionStorage(state, stale) }) // last, since clearing localStorage clears that too
	return nil
}

// personPeriod is how often a window that is left to a person is looked at. As much of a sign-in is lost if they quit Chrome outright.
const personPeriod = 500 * time.Millisecond

// WaitForPerson leaves the context to a person until they close its tabs or quit
// Chrome, or done says so of the addresses shown, and returns what they left in it.
func (c *Context) WaitForPerson(ctx context.Context, done func(urls []string) bool) (storage.State, error) {
	var seen storage.State
	for finishing := false; ; {
		closed := c.await(ctx, personPeriod, func() bool { return len(c.tabs.open) == 0 })
		if ctx.Err() != nil {
			return seen, context.Cause(ctx)
		}
		if closed || finishing {
			state, err := c.State(ctx, nil)
			if errors.Is(err, errLost) && !c.connector.isClosed() {
				return seen, nil
			}
			return state, err
		}
		finishing = done(c.URLs()) // the last page gets one more period, in which to store what it was given
		// Only origins on show are read: a storagePage would flash up in the window.
		if shown, err := c.readState(ctx, func(origin string) bool { return c.toolsShowing(origin) != nil }); err == nil {
			seen = shown.WithOriginsOf(seen)
		}
	}
}
