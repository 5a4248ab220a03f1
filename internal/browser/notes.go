package browser

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"glovebox/runtime/fault"
)

const maxNotes = 10

// notes are what has happened beside the agent's own action since its last reply.
type notes struct {
	lines  []string
	more   int
	opened []*tab
}

func (n *notes) add(format string, args ...any) {
	switch line := fmt.Sprintf(format, args...); {
	case slices.Contains(n.lines, line):
	case len(n.lines) < maxNotes:
		n.lines = append(n.lines, line)
	default:
		n.more++
	}
}

// drop takes back the notes that say what an error is about to.
func (n *notes) drop(words string) {
	n.lines = slices.DeleteFunc(n.lines, func(line string) bool { return strings.Contains(line, words) })
}

// Notes returns what the agent has yet to be told: refusals, new tabs, downloads and dialogs.
func (t *tab) Notes() []string {
	c := t.context
	c.mu.Lock()
	defer c.mu.Unlock()
	t.noteFailedVisit()
	// Notes go with a success. Unless a later call fails for a loss, it would read a new blank tab as the page.
	c.lost = c.lost || errors.Is(t.gone, errLost) && c.link == nil
	lines := c.notes.lines
	if c.notes.more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more; see browser_network and browser_downloads.", c.notes.more))
	}
	for _, opened := range c.notes.opened {
		switch {
		case opened.gone != nil:
		case opened.broken != nil:
			lines = append(lines, fmt.Sprintf("Tab %s opened (lost: %s); select it with browser_tabs, and navigate.", opened.id, fault.From(opened.broken).Message))
		default:
			lines = append(lines, fmt.Sprintf("Tab %s opened at %s; select it with browser_tabs.", opened.id, c.brief(opened.heading(), 300)))
		}
	}
	if t.dialog != nil && t.gone == nil {
		lines = append(lines, t.dialog.String()+" is open; answer it with browser_dialog.")
	}
	c.notes = notes{}
	return lines
}

// heading is where the tab is, or is going. It needs the lock.
func (t *tab) heading() string {
	var next string
	if t.main.navigation != nil {
		next = t.main.navigation.URL
	} else if t.lastNavigation == nil && t.moves == 0 { // on a busy machine its request can be long in coming
		next = t.openedFor
	}
	if next != "" && t.context.policy().Visit(next).Allowed {
		return next
	}
	return t.main.document.shownURL()
}

// Event is something that a page did, as a guest hears of it.
type Event struct {
	Kind    string `json:"kind"`
	Session string `json:"session,omitempty"` // for whoever publishes it to set
	Tab     string `json:"tab"`
	Detail  any    `json:"detail,omitempty"`
}

// Watcher is a guest's interest in events. While there is one, a dialog that it
// does not ask for is dismissed, and one that it does ask for is waited out.
type Watcher struct {
	Kinds   []string
	Publish func(Event)       // must not block
	Missed  func(note string) // likewise; hears of a refused request, or a page that failed to load
}

func (w *Watcher) wants(kind string) bool { return w != nil && slices.Contains(w.Kinds, kind) }

func (w *Watcher) missed(note string) {
	if w != nil {
		w.Missed(note)
	}
}

// Watch sets the watcher, or with nil removes it.
func (c *Context) Watch(w *Watcher) { c.change(func() { c.watcher = w }) }

// publish needs the lock.
func (t *tab) publish(kind string, detail any) {
	if w := t.context.watcher; w.wants(kind) && (kind == "close" || t.main.document.unreadable() == nil) {
		w.Publish(Event{Kind: kind, Tab: t.id, Detail: detail})
	}
}
