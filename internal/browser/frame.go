package browser

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
)

// frame shows one document after another. The context's lock guards it, and its methods need that lock.
type frame struct {
	id       proto.PageFrameID
	number   int // the agent calls it f1, f2 and so on
	name     string
	selector string // of its element, once a recording has needed it
	tab      *tabState
	parent   *frame
	children []*frame
	target   *target
	document *doc
	worlds   map[string]*world // by name

	askedToLeave    time.Time       // when the page last began a navigation that has yet to send its request
	givenMarkup     time.Time       // when it was given a srcdoc or data: URL that it has yet to show; no request tells of those
	navigatedByPage bool            // the page has begun a navigation since the document came
	driven          bool            // its latest navigation is by a link or a form that the agent may have driven
	navigation      *netlog.Request // sent, and not yet shown
}

func (f *frame) label() string { return fmt.Sprint("f", f.number) }

// tree lists the frame and all below it, outer ones first.
func (f *frame) tree() []*frame {
	frames := []*frame{f}
	for _, child := range f.children {
		frames = append(frames, child.tree()...)
	}
	return frames
}

// announce tells the rest of the tab that the frame has a new document or address.
func (f *frame) announce() {
	t := f.tab
	t.settler.activity++
	t.context.backend.documentShown(f.document)
	if f.parent == nil {
		t.navigator.count++
	}
	f.publish("navigated")
}

// publish tells a guest of something that has happened to the frame.
func (f *frame) publish(kind string) {
	f.tab.popups.announce()
	if f.tab.context.watcher.wants(kind) && f.tab.closed == nil {
		f.tab.publish(kind, f.summary())
	}
}

// dropDocument ends the frames, refs and requests of the document that the frame shows.
func (f *frame) dropDocument() {
	for _, child := range slices.Clone(f.children) {
		child.remove()
	}
	f.tab.context.refs.drop(f.document)
	f.tab.workers.drop(func(w *target) bool { return w.workerOf == f.document })
	f.tab.traffic.log.Abandon(f.document, f.document.response)
}

func (f *frame) remove() {
	f.dropDocument()
	delete(f.tab.frames.byID, f.id)
	f.leaveParent()
	f.publish("framedetached")
}

func (f *frame) leaveParent() {
	if f.parent != nil {
		f.parent.children = slices.DeleteFunc(f.parent.children, func(other *frame) bool { return other == f })
	}
}

func frameAttached(t *target, e *proto.PageFrameAttached) {
	frames := &t.tab.frames
	if parent := frames.byID[e.ParentFrameID]; parent != nil && frames.byID[e.FrameID] == nil {
		frames.add(e.FrameID, parent, t)
	}
}

func frameDetached(t *target, e *proto.PageFrameDetached) {
	if f := t.tab.frames.byID[e.FrameID]; f != nil && e.Reason != proto.PageFrameDetachedReasonSwap {
		f.remove()
	}
}

func frameRequestedNavigation(t *target, e *proto.PageFrameRequestedNavigation) {
	t.context.secrets.learnFromNavigation(e)
	f := t.tab.frames.byID[e.FrameID]
	// Other schemes run script or are handed to no one.
	leaves := strings.HasPrefix(e.URL, "http") || strings.HasPrefix(e.URL, "blob:")
	isMarkup := e.URL == "about:srcdoc" || strings.HasPrefix(e.URL, "data:text/html")
	switch {
	case leaves && f != nil && e.Disposition == proto.PageClientNavigationDispositionCurrentTab:
		f.askedToLeave = time.Now()
		f.navigatedByPage = true
		f.navigationRequested(e.Reason)
	case leaves && strings.HasPrefix(string(e.Disposition), "new"):
		t.tab.popups.expect(e.URL)
	case isMarkup && f != nil && f.parent != nil:
		f.givenMarkup = time.Now()
	}
}

func frameNavigated(t *target, e *proto.PageFrameNavigated) {
	f := t.tab.frames.byID[e.Frame.ID]
	if f == nil {
		return
	}
	// Only a person's Chrome has this cache. What comes out of it was not intercepted, and its frames are not announced.
	if e.Type == proto.PageNavigationTypeBackForwardCacheRestore && t.context.policy().Visit(e.Frame.URL).Allowed {
		if t.isPage() {
			t.Start(proto.PageReload{})
		}
		return
	}
	f.dropDocument()
	f.target = t
	f.document = &doc{frame: f, response: t.tab.traffic.log.Find(proto.NetworkRequestID(e.Frame.LoaderID))}
	t.tab.frames.describe(f, e.Frame)
	if f.navigation == f.document.response {
		f.navigation = nil
	}
	f.askedToLeave = time.Time{}
	f.givenMarkup = time.Time{}
	t.context.recorder.frameNavigated(f)
	f.navigatedByPage = false
	f.driven = false
	f.announce()
}

func navigatedWithinDocument(t *target, e *proto.PageNavigatedWithinDocument) {
	t.context.secrets.learnFromAddress(e.URL)
	if f := t.tab.frames.byID[e.FrameID]; f != nil {
		f.document.url = e.URL
		f.askedToLeave = time.Time{}
		f.announce()
	}
}

// documentOpened hears that a script writes the document, in place of any that was on its way.
func documentOpened(t *target, e *proto.PageDocumentOpened) {
	if f := t.tab.frames.byID[e.Frame.ID]; f != nil {
		f.document.next = nil
	}
}

func documentParsed(t *target, _ *struct{}) {
	if f := t.rootFrame(); f != nil {
		f.document.parsed = true
	}
	if t.isPage() {
		t.tab.publish(string(Parsed), nil)
	}
}

func documentLoaded(t *target, _ *struct{}) {
	if f := t.rootFrame(); f != nil {
		f.document.markLoaded()
	}
	if t.isPage() {
		t.tab.publish(string(Load), nil)
	}
}

func frameStoppedLoading(t *target, e *proto.PageFrameStoppedLoading) {
	if f := t.tab.frames.byID[e.FrameID]; f != nil && f.navigation == nil {
		f.document.markLoaded()
	}
}
