package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// adopt sets up a target that was running before we came. Chrome announces only
// the frames that come later, so those that it has are asked for first. It needs the lock.
func (t *target) adopt() {
	t.tab.adopting[t] = true
	t.guarded = t.StartAll(t.gate(), proto.PageEnable{})
	asked := t.Start(proto.PageGetFrameTree{})
	go func() {
		defer t.context.change(func() { delete(t.tab.adopting, t) })
		var found proto.PageGetFrameTreeResult
		if asked.Wait(t.Life, &found) != nil {
			return
		}
		var rest devtools.Batch
		t.context.change(func() {
			if t.learnFrames(found.FrameTree); t.tab.gone == nil {
				rest = t.StartAll(t.setUp()...)
				t.keepDrawn()
			}
		})
		_ = rest.Wait(t.Life) // it fails only if the target has gone
	}()
}

// learnFrames needs the lock.
func (t *target) learnFrames(tree *proto.PageFrameTree) {
	found := tree.Frame
	f, parent := t.tab.frames[found.ID], t.tab.frames[found.ParentID]
	switch {
	case f == nil && parent == nil:
		return
	case f == nil:
		f = t.tab.addFrame(found.ID, parent, t)
	case parent != nil && f.parent != nil && f.parent != parent: // frameFor had to guess
		f.parent.children = slices.DeleteFunc(f.parent.children, func(other *frame) bool { return other == f })
		f.parent, parent.children = parent, append(parent.children, f)
	}
	if d := f.document; d.number == 0 && found.URL != "" { // or else an event has told of a later one
		t.tab.lastDocument++
		f.name, d.number, d.url = found.Name, t.tab.lastDocument, cmp.Or(found.UnreachableURL, found.URL+found.URLFragment)
		if d.origin, d.errorPage = found.SecurityOrigin, found.UnreachableURL != ""; d.url != "about:blank" {
			f.askedToLeave = time.Time{}
			f.announce()
		}
	}
	for _, child := range tree.ChildFrames {
		t.learnFrames(child)
	}
}

// adopted waits until the tab is set up, and a while for its frames, of which one may be stuck.
func (t *tab) adopted(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	err := t.await(ctx, func() bool {
		return !t.adopting[t.target] && !t.main.document.vetting && (t.gone == nil || !t.borrowed)
	})
	if fault.Is(err, fault.DialogOpen) { // the call may be the one that answers it
		return nil
	} else if err == nil {
		t.context.await(ctx, time.Until(t.opened.Add(answerTimeout)), func() bool { return len(t.adopting) == 0 })
		t.context.await(ctx, answerTimeout, func() bool { return !t.vetting() })
	}
	return err
}
