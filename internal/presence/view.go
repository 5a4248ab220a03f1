package presence

import (
	"context"
	"crypto/sha256"
	"fmt"

	"glovebox/internal/browser"
	"glovebox/internal/browser/step"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// view is the live picture of an agent. The agent's lock guards it.
type view struct {
	watched bool
	taking  bool
	picture []byte
	fresh   bool   // the database does not have the picture, or its absence
	digest  string // of the picture that it has
	whyNone string
}

// watch says whether someone is looking, and reports whether to take a picture.
func (a *Agent) watch(order store.Agent) (take bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !order.Watched {
		a.changed = a.changed || a.view.watched // that write also deletes the picture
		a.view = view{taking: a.view.taking}
		return false
	}
	if !order.Pictured && a.view.digest != "" { // the look lapsed and began again between two exchanges
		a.view.digest = ""
		a.view.fresh = true
	}
	take = !a.view.taking
	a.view.watched = true
	a.view.taking = true
	a.changed = true // its tabs may have moved on by themselves
	return take
}

func (a *Agent) takePicture(ctx context.Context) {
	a.mu.Lock()
	s := a.lastUsed
	a.mu.Unlock()
	var picture []byte
	err := browser.ErrNoPage
	if s != nil {
		picture, err = s.Glance(ctx)
	}
	a.update(func() {
		a.view.taking = false
		if !a.view.watched || step.IsTransient(err) && a.view.picture != nil {
			return
		}
		a.view.picture = picture
		a.view.fresh = true
		a.view.whyNone = ""
		if err != nil {
			a.view.whyNone = fault.From(err).Message
		}
	})
}

// takeFreshPicture returns the picture if the database is to be given it. It may be nil, for one that has gone.
func (a *Agent) takeFreshPicture(anyway bool) (picture []byte, fresh bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.view.watched || !a.view.fresh && !anyway {
		return nil, false
	}
	before := a.view.digest
	a.view.fresh = false
	a.view.digest = ""
	if a.view.picture != nil {
		a.view.digest = fmt.Sprintf("%.8x", sha256.Sum256(a.view.picture))
	}
	return a.view.picture, anyway || a.view.digest != before
}
