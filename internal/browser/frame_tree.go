package browser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// frameTree is a tab's frames, across all of its targets. The context's lock
// guards it, and its methods need that lock unless they say that they take it.
type frameTree struct {
	tab              *tabState
	byID             map[proto.PageFrameID]*frame
	framesAdded      int
	documentsShown   int
	closedRootsFound int // counts the times that closed shadow roots were found
}

// add makes a frame that shows a blank document.
func (ft *frameTree) add(id proto.PageFrameID, parent *frame, in *target) *frame {
	f := &frame{id: id, number: ft.framesAdded, tab: ft.tab, parent: parent, target: in, worlds: map[string]*world{}}
	f.document = &doc{frame: f, url: "about:blank", parsed: true, loaded: true}
	ft.framesAdded++
	ft.tab.context.writes.frameAdded(id)
	ft.byID[id] = f
	if parent != nil {
		parent.children = append(parent.children, f)
		f.publish("frameattached")
	}
	return f
}

// describe numbers a frame's new document, and notes what Chrome says of it.
func (ft *frameTree) describe(f *frame, as *proto.PageFrame) {
	ft.documentsShown++
	f.name = as.Name
	f.document.number = ft.documentsShown
	f.document.url = cmp.Or(as.UnreachableURL, as.URL+as.URLFragment)
	f.document.errorPage = as.UnreachableURL != ""
}

// moveToTarget gives a frame the target of its own process. If the frame has not been announced yet, its parent is a guess.
func (ft *frameTree) moveToTarget(own *target) {
	f := own.rootFrame()
	if f == nil {
		f = ft.add(proto.PageFrameID(own.id), cmp.Or(own.parent.rootFrame(), ft.tab.main), own)
	}
	f.target = own
	f.givenMarkup = time.Time{}
}

// addExisting adds the frames that a target had before we attached to it.
func (ft *frameTree) addExisting(tree *proto.PageFrameTree, in *target) {
	found := tree.Frame
	f := ft.byID[found.ID]
	parent := ft.byID[found.ParentID]
	switch {
	case f == nil && parent == nil:
		return
	case f == nil:
		f = ft.add(found.ID, parent, in)
	case parent != nil && f.parent != nil && f.parent != parent: // moveToTarget guessed wrong
		f.leaveParent()
		f.parent = parent
		parent.children = append(parent.children, f)
	}
	if d := f.document; d.number == 0 && found.URL != "" { // or else an event has told of a later one
		ft.describe(f, found)
		d.origin = found.SecurityOrigin
		if d.url != "about:blank" {
			f.askedToLeave = time.Time{}
			f.announce()
		}
	}
	for _, child := range tree.ChildFrames {
		ft.addExisting(child, in)
	}
}

// dropCrashed drops the frames and the requests that went with a frame's process, of which Chrome says no more.
func (ft *frameTree) dropCrashed(crashed *target) {
	f := crashed.rootFrame()
	if f == nil || f.target != crashed {
		return
	}
	for _, inner := range f.tree()[1:] {
		if r := inner.navigation; r != nil {
			r.Failure = "the frame crashed"
			ft.tab.traffic.finish(r)
		}
		inner.remove()
	}
	ft.tab.traffic.log.Abandon(f.document, f.document.response)
}

// named finds a frame by its id, its name or a part of its URL.
func (ft *frameTree) named(text string) (*frame, error) {
	const next = "List the frames with browser_frames, and give an id."
	var matches []*frame
	frames := ft.tab.main.tree()
	if i := slices.IndexFunc(frames, func(f *frame) bool { return f.label() == text }); i >= 0 {
		return frames[i], nil
	}
	if digits, isLabel := strings.CutPrefix(text, "f"); isLabel {
		if number, err := strconv.Atoi(digits); err == nil && number < ft.framesAdded {
			return nil, errFrameDetached
		}
	}
	for _, f := range frames {
		if f.name == text {
			return f, nil
		}
		if f.parent != nil && strings.Contains(f.document.shownURL(), text) {
			matches = append(matches, f)
		}
	}
	switch len(matches) {
	case 0:
		return nil, step.Transient{Err: fault.New(fault.NotFound, "no frame matches %.200q", text).Try(next)}
	case 1:
		return matches[0], nil
	}
	return nil, fault.New(fault.Ambiguous, "%.200q is in the URLs of %d frames", text, len(matches)).Try(next)
}

// documentOf is nil if the frame has gone. It takes the lock.
func (ft *frameTree) documentOf(id proto.PageFrameID) *doc {
	return locked(ft.tab.context, func() *doc {
		if f := ft.byID[id]; f != nil {
			return f.document
		}
		return nil
	})
}

// readable lists the documents that the agent may read, outer ones first. It takes the lock.
func (ft *frameTree) readable() (documents []*doc) {
	ft.tab.context.mu.Lock()
	defer ft.tab.context.mu.Unlock()
	for _, f := range ft.tab.main.tree() {
		if f.document.unreadable() == nil {
			documents = append(documents, f.document)
		}
	}
	return documents
}

// topAndReadable is readable with the main document first even if it is refused, so that a call on it says why. It takes the lock.
func (ft *frameTree) topAndReadable() []*doc {
	documents := []*doc{ft.tab.top()}
	for _, d := range ft.readable() {
		if d.frame != ft.tab.main {
			documents = append(documents, d)
		}
	}
	return documents
}

// spansProcesses reports whether some frame is in a process of its own. It takes the lock.
func (ft *frameTree) spansProcesses() bool {
	t := ft.tab
	return locked(t.context, func() bool {
		return slices.ContainsFunc(t.main.tree(), func(f *frame) bool { return f.target != t.target })
	})
}

// FrameSummary describes one of a tab's frames.
type FrameSummary struct {
	ID      string `json:"id"`
	Parent  string `json:"parent,omitempty"`
	Name    string `json:"name,omitempty"`
	URL     string `json:"url"`
	Refused string `json:"refused,omitempty"`
	Failed  bool   `json:"failed,omitempty"` // it shows Chrome's page for a network error
}

// Frames lists the tab's frames, the main one first.
func (t Tab) Frames() (summaries []FrameSummary) {
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	for _, f := range t.main.tree() {
		summaries = append(summaries, f.summary())
	}
	return summaries
}

func (f *frame) summary() FrameSummary {
	summary := FrameSummary{ID: f.label(), URL: f.document.shownURL()}
	if f.parent != nil {
		summary.Parent = f.parent.label()
	}
	if err := f.document.unreadable(); err != nil {
		summary.Refused = fault.From(err).Message
	} else {
		summary.Name = f.name
		summary.Failed = f.document.errorPage && f.document.response != nil && f.document.response.Broke()
	}
	return summary
}
