package browser

import (
	"context"
	"slices"
	"time"

	"glovebox/internal/pause"
)

// Chrome does not wait for localStorage to reach the disk when it quits. It writes an origin's
// once no page holds it, and a second after a change; it tells of neither.
const storageLag = 1250 * time.Millisecond

func init() {
	for _, change := range []string{"ItemAdded", "ItemUpdated", "ItemRemoved", "ItemsCleared"} {
		on("DOMStorage.domStorage"+change, func(t *target, e *struct{ StorageID struct{ IsLocalStorage bool } }) {
			if e.StorageID.IsLocalStorage {
				t.link.stored = time.Now()
			}
		})
	}
}

// flushStorage closes the pages of a lasting profile, and gives Chrome time to write what they stored.
func (l *link) flushStorage() {
	pages := locked(l.context, func() []*target {
		return slices.DeleteFunc(l.ownTargets(), func(t *target) bool { return t.tab == nil || t.tab.target != t })
	})
	for _, t := range pages {
		t.dismiss()
	}
	ctx, cancel := context.WithTimeout(l.Life, suspectAfter)
	defer cancel()
	for _, t := range pages {
		select {
		case <-t.Life.Done():
		case <-ctx.Done():
		}
	}
	stored := locked(l.context, func() time.Time { return l.stored })
	_ = pause.For(l.Life, time.Until(stored.Add(storageLag))) // a Chrome that has ended writes no more
}
