package browser

import (
	"context"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/safety/egress"
)

// A spare is a link that belongs to nobody yet. It has what is slow to make: a
// browser context, and a blank page with a renderer. The page stays paused and
// the proxy answers nothing until a session adopts them.

// Warm makes a spare in each running process that lacks one. It starts no
// process and returns at once. The work competes with pages, so call it when idle.
func (c *Chrome) Warm() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, i := range c.running {
		// A visible Chrome would show the page's window.
		if c.closed || i.Life.Err() != nil || i.lasting || i.headed {
			continue
		}
		select {
		case i.spareWanted <- struct{}{}:
		default:
		}
	}
}

// keepSpare offers one spare at a time, for as long as the process lives.
func (i *instance) keepSpare() {
	for {
		select {
		case <-i.Life.Done():
			return
		case <-i.spareWanted:
		}
		l := &link{instance: i}
		if err := l.prepare(); err != nil {
			l.dismantle()
			continue
		}
		i.spareReady.Store(true)
		select {
		case <-i.Life.Done():
			l.dismantle()
		case i.spare <- l:
		}
		select { // a wish from before it was taken does not show that now is a good time
		case <-i.spareWanted:
		default:
		}
	}
}

func (l *link) prepare() (err error) {
	ctx, cancel := context.WithTimeout(l.Life, startTimeout)
	defer cancel()
	if l.proxy, err = egress.ListenProxy(); err != nil {
		return err
	}
	l.park()
	if err := l.create(ctx); err != nil {
		return err
	}
	if err := l.Do(ctx, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: l.id}); err != nil {
		return err
	}
	for _, page := range l.unpark() {
		l.blank.Store(page)
		return l.wake(ctx, page)
	}
	return errGone
}

// wake returns once a paused page's renderer has answered.
func (l *link) wake(ctx context.Context, page *proto.TargetAttachedToTarget) error {
	return devtools.Session{Conn: l.Conn, ID: page.SessionID, Life: l.Life}.Do(ctx, proto.RuntimeEvaluate{Expression: "0"})
}

// takeSpare is nil if none is ready.
func (i *instance) takeSpare() *link {
	if !i.spareReady.CompareAndSwap(true, false) {
		return nil
	}
	select {
	case l := <-i.spare:
		return l
	case <-i.Life.Done():
		return nil
	}
}

// newPage opens a blank page. The one that came with a spare will do, unless it has died in its wait.
func (l *link) newPage(ctx context.Context) (proto.TargetTargetID, error) {
	if l.attachment.Personal {
		return l.openAmongTheirs(ctx)
	}
	if page := l.blank.Swap(nil); page != nil {
		patience, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if l.wake(patience, page) == nil {
			return l.guard(nil, page, false).id, nil
		}
		l.Start(proto.TargetCloseTarget{TargetID: page.TargetInfo.TargetID})
	}
	var created proto.TargetCreateTargetResult
	err := l.Call(ctx, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: l.id}, &created)
	return created.TargetID, asLost(err)
}
