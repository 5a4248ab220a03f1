package hostfuncs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"glovebox/internal/base/clip"
	"glovebox/internal/browser"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/paging"
	"glovebox/runtime/fault"
)

// outcome is what an action led to: text for an agent, and an object for a guest.
type outcome struct {
	Tab      string          `json:"tab"`
	URL      string          `json:"url"`
	Title    string          `json:"title,omitempty"`
	Response *netlog.Request `json:"response,omitempty"`
	Did      string          `json:"did,omitempty"`
	Selected []string        `json:"selected,omitempty"`
	Value    json.RawMessage `json:"value,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
	Snapshot string          `json:"snapshot,omitempty"`

	samePage bool        // the agent knows the URL
	lead     string      // the line before the snapshot
	rest     paging.Part // says what is left of the snapshot
}

func (o *outcome) Text() string {
	lines := []string{o.Did}
	if !o.samePage {
		line := "Page: " + clip.Head(o.URL, 2000)
		if o.Title != "" {
			line += fmt.Sprintf(" %.300q", o.Title)
		}
		if o.Response != nil && o.Response.Status >= 400 {
			line += fmt.Sprintf(" (HTTP %d)", o.Response.Status)
		}
		lines = append(lines, line)
	}
	lines = append(append(lines, o.Notes...), o.lead, o.Snapshot)
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (o *outcome) Note() string { return cursorNote("browser_snapshot", o.rest) }

func cursorNote(operation string, part paging.Part) string {
	if part.Cursor == "" {
		return ""
	}
	return fmt.Sprintf(`[%d bytes are left. Read on with %s {"cursor":%q}, or ask for less.]`, part.Left, operation, part.Cursor)
}

// withSnapshot is the argument of operations that return what they led to.
type withSnapshot struct {
	Snapshot *bool `json:"snapshot,omitempty"`
}

// wanted is true by default for an agent. A script seldom reads one.
func (w withSnapshot) wanted(c *call) bool {
	if w.Snapshot == nil {
		return c.run == nil
	}
	return *w.Snapshot
}

// action is something done to a tab, whose outcome is yet to be reported.
type action struct {
	browser.Tab
	call         *call
	urlBefore    string // empty for a new page, whose snapshot is whole; otherwise it has only the changes
	withSnapshot bool
}

func beginAction(ctx context.Context, c *call, in inTab, with withSnapshot, targets ...browser.Target) (action, error) {
	tab, err := findTab(ctx, c, in, targetTimeout, targets...)
	if err != nil {
		return action{}, err
	}
	if c.run != nil && c.operation != "browser_wait" {
		c.run.Visits.Acted(tab)
	}
	return action{Tab: tab, call: c, urlBefore: tab.URL(), withSnapshot: with.wanted(c)}, nil
}

// report completes an outcome. The action has happened, so a page that cannot be read now is only a note.
func (a action) report(ctx context.Context, o *outcome, failure error) (any, error) {
	a.call.noteTab(a.Tab)
	if failure != nil {
		return nil, failure
	}
	var snapshot browser.Snapshot
	var err error
	a.Timeout = targetTimeout
	switch {
	case !a.withSnapshot:
	case a.urlBefore == "":
		snapshot, err = a.Snapshot(ctx, browser.Target{})
	case a.call.operation == "browser_click": // keys, hovers and scrolls often change nothing
		snapshot, err = a.LateChanges(ctx)
	default:
		snapshot, err = a.Changes(ctx)
	}
	o.Tab = a.ID()
	o.URL = a.URL()
	o.Notes = a.Notes()
	o.samePage = o.URL == a.urlBefore && (!a.withSnapshot || snapshot.Partial || err != nil)
	switch {
	case err != nil && !fault.Is(err, fault.DialogOpen):
		o.Notes = append(o.Notes, "No snapshot: "+fault.From(err).Message)
	case snapshot.Partial && snapshot.Text == "":
		o.lead = "Nothing changed in the snapshot."
	case snapshot.Partial:
		o.lead = "Changes:"
	}
	fitSnapshot(a.call, o, a.Context(), snapshot)
	return o, nil
}

// fitSnapshot gives the outcome as much of a snapshot as an agent's reply holds, or for a guest all of it.
func fitSnapshot(c *call, o *outcome, browserContext *browser.Context, snapshot browser.Snapshot) {
	o.Title = snapshot.Title
	if c.run == nil {
		o.URL = c.redactor().RedactString(o.URL)
		o.Title = c.redactor().RedactString(o.Title) // before Text cuts them short
		o.rest = browserContext.FirstPart(snapshot.Text, max(c.budget()-len(o.Text()), c.budget()/4))
		snapshot.Text = o.rest.Text
	}
	o.Snapshot = snapshot.Text
}
