package browser

import (
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
)

// overhear logs the requests of a target's worker, and lets it run. They pass the page's
// gate, so the worker needs none, and belongs to no link.
func (t *target) overhear(i *instance, event *proto.TargetAttachedToTarget) {
	worker := &target{Session: devtools.Session{Conn: i.Conn, ID: event.SessionID}, id: event.TargetInfo.TargetID, context: t.context}
	worker.Life, worker.end = context.WithCancelCause(t.Life)
	if worker.serves = locked(t.context, t.loggedAs); worker.serves != nil {
		i.mu.Lock()
		i.targets[worker.ID] = worker
		i.mu.Unlock()
		context.AfterFunc(worker.Life, func() { // Chrome does not announce the workers that go with a page
			i.mu.Lock()
			defer i.mu.Unlock()
			delete(i.targets, worker.ID)
		})
		worker.StartAll(logRequests, autoAttach("worker"))
	}
	worker.Start(proto.RuntimeRunIfWaitingForDebugger{})
}

// overhearShared logs a shared worker's requests with those of its page, and lets it run.
// Chrome may announce the worker first, while the script that started it is still running.
func (t *target) overhearShared(script string) {
	hasOrigin := !strings.HasPrefix(script, "data:")
	if hasOrigin && t.context.await(t.Life, indicatorPatience, func() bool {
		t.serves = t.context.documentAt(script)
		return t.serves != nil
	}) {
		t.Start(logRequests)
	}
	t.Start(proto.RuntimeRunIfWaitingForDebugger{})
}

// loggedAs is the document that a target's traffic is put down to when Chrome names no frame. It needs the lock.
func (t *target) loggedAs() *doc {
	if t.tab == nil {
		return t.serves
	}
	if root := t.root(); root.frame != nil {
		return root
	}
	return t.tab.main.document
}

// logTab is the tab in whose log a target's requests go.
func (t *target) logTab() *tab {
	if t.serves != nil {
		return t.serves.frame.tab
	}
	return t.tab
}

// wholeIsReadable reports whether traffic may be logged that could be that of any frame in the target. It needs the lock.
func (t *target) wholeIsReadable() bool {
	d := t.loggedAs()
	return d.unreadable() == nil && !slices.ContainsFunc(d.frame.tree(), func(f *frame) bool {
		return f.target == d.frame.target && f.document.unreadable() != nil
	})
}

// documentAt finds a document of the origin that a shared worker's script has. It needs the lock.
func (c *Context) documentAt(script string) *doc {
	for _, t := range slices.Backward(c.tabs) {
		for _, f := range t.main.tree() {
			if strings.HasPrefix(strings.TrimPrefix(script, "blob:"), f.document.origin+"/") {
				return f.document
			}
		}
	}
	return nil
}
