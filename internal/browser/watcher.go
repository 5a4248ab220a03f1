package browser

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Notes returns what the agent has yet to be told: refusals, new tabs, downloads and dialogs.
func (t Tab) Notes() []string {
	c := t.context
	c.mu.Lock()
	defer c.mu.Unlock()
	t.navigator.noteFailure()
	// Notes go with a success. Unless a later call fails for a loss, it would read a new blank tab as the page.
	if errors.Is(t.closed, errLost) && c.connector.current == nil {
		c.connector.unreportedLoss = true
	}
	lines := c.notes.Take()
	for _, popup := range c.tabs.unreportedPopups {
		if note := popup.popups.note(); note != "" {
			lines = append(lines, note)
		}
	}
	c.tabs.unreportedPopups = nil
	if t.dialogs.open != nil && t.closed == nil {
		lines = append(lines, t.dialogs.open.String()+" is open; answer it with browser_dialog.")
	}
	return lines
}

// Event is something that a page did, as a guest hears of it.
type Event struct {
	Kind    string `json:"kind"`
	Session string `json:"session,omitempty"` // for whoever publishes it to set
	Tab     string `json:"tab"`
	Detail  any    `json:"detail,omitempty"`

	Origins []string `json:"-"` // whose page the tab shows
}

// Watcher is a guest's interest in events. While there is one, a dialog that it
// does not ask for is dismissed, and one that it does ask for is waited out.
type Watcher struct {
	Kinds   []string
	Publish func(Event) bool  // reports whether it could; must not block, nor call the context
	Missed  func(note string) // likewise; hears of a refused request, or a page that failed to load
}

// lifeKinds are sent to a guest that has ever listened. They end its waits, or may come just before it starts one.
var lifeKinds = []string{"navigated", string(Parsed), string(Load), "close", "crash"}

func (w *Watcher) wants(kind string) bool {
	return w != nil && w.Kinds != nil && (slices.Contains(w.Kinds, kind) || slices.Contains(lifeKinds, kind))
}

func (w *Watcher) missed(note string) {
	if w != nil {
		w.Missed(note)
	}
}

// Watch sets the watcher.
func (c *Context) Watch(w *Watcher) { c.update(func() { c.watcher = w }) }

// Unwatch removes the watcher, and the routes, init scripts and exposed functions of its guest.
func (c *Context) Unwatch() {
	c.Watch(nil)
	_ = c.Route(false) // a target that still pauses requests has them resumed
	c.Unplant(context.Background(), 0)
}

// publish tells the watcher of an event that it wants. Of a tab that may not be read it tells only the end. It needs the lock.
func (t *tabState) publish(kind string, detail any) {
	w := t.context.watcher
	if w == nil {
		return
	}
	if !strings.HasPrefix(kind, "request") && kind != "response" {
		t.popups.announce()
	}
	if w.wants(kind) && (kind == "close" || t.main.document.unreadable() == nil) {
		t.tell(kind, detail)
	}
}

// tell gives the watcher an event, wanted or not, and reports whether it took it. It needs the lock.
func (t *tabState) tell(kind string, detail any) bool {
	w := t.context.watcher
	return w != nil && w.Publish(Event{Kind: kind, Tab: t.id, Detail: detail, Origins: t.origins()})
}
