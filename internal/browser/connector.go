package browser

import (
	"context"
	"errors"
	"slices"

	"glovebox/runtime/fault"
)

var errClosed = fault.New(fault.Cancelled, "the session was closed").Try("Navigate again: its name now starts a fresh session.")

// connector gives a Context its browser context on first need, and another after each loss of
// Chrome. It sees to it that the agent hears of each loss once. It is safe for concurrent use.
type connector struct {
	context    *Context
	connecting cancelMutex

	// The context's lock guards these.
	current        *chromeContext
	unreportedLoss bool
	closed         bool
}

// connect returns the live browser context, and starts Chrome if it must.
func (n *connector) connect(ctx context.Context) (*chromeContext, error) {
	if err := n.connecting.lock(ctx); err != nil {
		return nil, err
	}
	defer n.connecting.unlock()
	if cc := n.live(); cc != nil {
		return cc, nil
	}
	if n.isClosed() {
		return nil, errClosed
	}
	c := n.context
	if err := c.TakeStateLoss(); err != nil { // a new Chrome would hide it
		return nil, err
	}
	cc, err := c.backend.open(ctx)
	if err != nil {
		return nil, err
	}
	c.update(func() {
		n.current = cc
		c.writes.follow(cc) // the policy may have changed meanwhile
	})
	if err := c.config.Started(pin(ctx, cc), c); err != nil {
		if locked(c, func() *chromeContext { return n.disconnect(err) }) != nil {
			cc.release()
		}
		return nil, err
	}
	return cc, nil
}

func (n *connector) isClosed() bool { return locked(n.context, func() bool { return n.closed }) }

// live is nil before Chrome is started and after it is lost.
func (n *connector) live() *chromeContext {
	n.noticeLoss()
	return locked(n.context, func() *chromeContext { return n.current })
}

// noticeLoss acts at once on a connection that has ended, without waiting for awaitExit.
func (n *connector) noticeLoss() {
	cc := locked(n.context, func() *chromeContext { return n.current })
	if cc != nil && cc.instance.Conn.Alive().Err() != nil {
		n.markLost(cc)
	}
}

type pinKey struct{}

// pin keeps the work under ctx to one browser context. If that is lost the work fails, where
// it would otherwise start a new Chrome halfway, or wait for the connect that called it.
func pin(ctx context.Context, cc *chromeContext) context.Context {
	return context.WithValue(ctx, pinKey{}, cc)
}

// pinnedOrLive is the browser context that ctx is pinned to, or else the live one, if any.
func (n *connector) pinnedOrLive(ctx context.Context) *chromeContext {
	if cc, ok := ctx.Value(pinKey{}).(*chromeContext); ok {
		return cc
	}
	return n.live()
}

// markLost ends the tabs of a browser context whose Chrome has ended. Only the first call counts.
func (n *connector) markLost(cc *chromeContext) {
	c := n.context
	first := false
	c.update(func() {
		first = n.current == cc
		if first {
			n.unreportedLoss = true
			c.tabs.lastLostID = c.tabs.lastID
			n.disconnect(c.backend.traits().errLost)
		}
	})
	if first {
		c.config.Lost()
		cc.release()
	}
}

// reportLoss words a loss for this context's Chrome, and passes any other error. The next call need not report it again.
func (n *connector) reportLoss(err error) error {
	if !errors.Is(asLost(err), errLost) {
		return err
	}
	n.noticeLoss()
	n.context.update(func() { n.unreportedLoss = false })
	return n.context.backend.traits().errLost
}

// disconnect ends the tabs and downloads with cause, and returns the browser context to release, if any. It needs the lock.
func (n *connector) disconnect(cause error) *chromeContext {
	c := n.context
	for _, t := range slices.Clone(c.tabs.open) {
		c.tabs.remove(t, cause)
	}
	for _, note := range c.downloads.FailReceiving("Chrome ended first") {
		c.notes.Add("%s", note)
	}
	cc := n.current
	n.current = nil
	return cc
}

// close waits for a connect that is under way, and refuses any later one.
func (n *connector) close() {
	_ = n.connecting.lock(context.Background()) // fails only if it is cancelled
	defer n.connecting.unlock()
	var cc *chromeContext
	n.context.update(func() {
		n.closed = true
		cc = n.disconnect(errClosed)
	})
	n.context.stateChanges.Stop()
	if cc != nil {
		cc.release()
	}
}
