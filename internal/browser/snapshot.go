package browser

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/sync/errgroup"

	"glovebox/internal/browser/outline"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// frameTimeout bounds the wait for one frame's part of a snapshot.
const frameTimeout = 10 * time.Second

// Snapshot is an outline of a page.
type Snapshot struct {
	Title, Text string
	// Partial says that Text holds only what changed.
	Partial bool
}

// shownSnapshot is a whole snapshot that the agent was given.
type shownSnapshot struct {
	document *doc
	text     string
}

// outlineOptions pass from a document to its frames.
type outlineOptions struct {
	links   bool      // with each link's address
	counted nodeCount // what an outer document has just counted, if any
}

// Snapshot outlines the page, or what a target means.
func (t Tab) Snapshot(ctx context.Context, target Target) (Snapshot, error) {
	snapshot, _, err := t.snapshot(ctx, target, outlineOptions{})
	return snapshot, err
}

// SnapshotWithLinks is [Tab.Snapshot] with the address of each link. Later changes are not counted from it.
func (t Tab) SnapshotWithLinks(ctx context.Context, target Target) (Snapshot, error) {
	snapshot, _, err := t.snapshot(ctx, target, outlineOptions{links: true})
	return snapshot, err
}

// Changes is what differs from the last snapshot, or the whole of a new page.
func (t Tab) Changes(ctx context.Context) (Snapshot, error) {
	snapshot, before, err := t.snapshot(ctx, Target{}, outlineOptions{})
	if err == nil && before.document == t.top() {
		if changes := outline.Diff(before.text, snapshot.Text); len(changes) < len(snapshot.Text) {
			snapshot.Text = changes
			snapshot.Partial = true
		}
	}
	return snapshot, err
}

// LateChanges is [Tab.Changes], but gives a page that has not changed until quietTime after the action to do so.
// Many put off drawing by a timer. A download or a new tab is answer enough.
func (t Tab) LateChanges(ctx context.Context) (snapshot Snapshot, err error) {
	changed := func() bool { return err != nil || !snapshot.Partial || snapshot.Text != "" }
	look := func() (bool, error) {
		snapshot, err = t.Changes(ctx)
		return changed(), nil
	}
	c := t.context
	acted := locked(c, func() time.Time { return t.settler.lastAction })
	ledElsewhere := locked(c, func() bool {
		return c.downloads.BeganAfter(acted) || slices.ContainsFunc(c.tabs.unreportedPopups, func(popup *tabState) bool { return popup.closed == nil })
	})
	if done, _ := look(); done || ledElsewhere {
		return snapshot, err
	}
	p := patience{lastStir: acted, quiet: quietTime, requests: acted, limit: time.Now().Add(quietTime), justLooked: true}
	_, failure := t.top().whileChanging(ctx, p, look)
	// The page may have moved on or opened a dialog, or have changed what is not watched: a style, a value or a frame.
	if failure != nil || !changed() && time.Since(acted) >= quietTime {
		return t.Changes(ctx)
	}
	return snapshot, err
}

func (t Tab) snapshot(ctx context.Context, target Target, options outlineOptions) (snapshot Snapshot, before shownSnapshot, err error) {
	err = t.withTarget(ctx, target, func(e element) (err error) {
		snapshot, err = e.outline(ctx, options)
		if len(target.Steps) == 0 {
			snapshot.Text = t.mentionPageTools() + snapshot.Text
		}
		snapshot.Text = t.context.secrets.redact(snapshot.Text) // before a search can test it, a letter at a time
		if err == nil && len(target.Steps) == 0 && !options.links {
			t.context.update(func() {
				before = t.lastSnapshot
				t.lastSnapshot = shownSnapshot{e.doc, snapshot.Text}
			})
		}
		return err
	})
	return snapshot, before, err
}

// outline reads the element and the frames in it.
func (e element) outline(ctx context.Context, options outlineOptions) (snapshot Snapshot, err error) {
	d := e.doc
	var together errgroup.Group
	together.Go(func() error {
		_, err := d.exposeClosedRootsAfter(ctx, &options.counted)
		return err
	})
	together.Go(func() error { return d.exposeFrames(ctx) })
	together.Go(func() error { return d.exposeListeners(ctx) })
	if err := together.Wait(); err != nil {
		return snapshot, err
	}
	if err := e.call(ctx, "outline", args{"links": options.links}, &snapshot); err != nil {
		return snapshot, err
	}
	snapshot.Text = withFrameOutlines(ctx, e.tab(), d.withRefs(snapshot.Text), options)
	return snapshot, context.Cause(ctx)
}

// withFrameOutlines puts each frame's outline where its mark stands.
func withFrameOutlines(ctx context.Context, t *tabState, text string, options outlineOptions) string {
	if !strings.Contains(text, frameMark) {
		return text
	}
	lines := strings.Split(text, "\n")
	var outlining sync.WaitGroup
	for i, line := range lines {
		if before, rest, marked := strings.Cut(line, frameMark); marked {
			id, after, _ := strings.Cut(rest, endMark)
			indent := before[:outline.Depth(before)]
			outlining.Go(func() {
				inner := outlineFrame(ctx, t, proto.PageFrameID(id), options)
				lines[i] = before + strings.ReplaceAll(inner, "\n", "\n"+indent) + withFrameOutlines(ctx, t, after, options)
			})
		}
	}
	outlining.Wait()
	return strings.Join(lines, "\n")
}

// outlineFrame says why, if it cannot. One frame never spoils a page's snapshot.
func outlineFrame(ctx context.Context, t *tabState, id proto.PageFrameID, options outlineOptions) string {
	ctx, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	var snapshot Snapshot
	var d *doc
	err := step.Retry(ctx, requestWait, func() (err error) { // it may be between two documents
		if d = t.frames.documentOf(id); d != nil {
			snapshot, err = d.element(nil).outline(ctx, options)
		}
		return err
	})
	switch {
	case d == nil:
		return "(not loaded)"
	case fault.Is(err, fault.Denied):
		return "(refused: " + fault.From(err).Message + ")"
	case fault.Is(err, fault.BrowserLost):
		return "(lost: " + fault.From(err).Message + ")"
	case err != nil:
		return "(did not answer; it may still be loading)"
	}
	t.context.await(ctx, answerTimeout, func() bool { return !d.endingPending() })
	warning := locked(t.context, d.outlineWarning)
	if warning == "" || snapshot.Text == "" {
		return cmp.Or(warning, snapshot.Text, "(empty)")
	}
	return warning + "\n" + snapshot.Text
}

// outlineWarning marks a frame that shows less than it should, or an earlier page. It needs the lock.
func (d *doc) outlineWarning() string {
	if d.nextWasDropped() {
		return "(lost: " + errFrameDropped.Message + "; this is the page before)"
	}
	if err := d.truncated(); err != nil {
		return "(cut off: " + fault.From(err).Message + ")"
	}
	return ""
}
