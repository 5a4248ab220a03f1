package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/writes"
)

const (
	// socketNewsWait is how long a socket waits for Chrome to say whose it is. Of some it never does.
	socketNewsWait = 200 * time.Millisecond
	// socketRefusedFor is how long a refusal stands, so that a page that connects again and again does not ask each time.
	socketRefusedFor = time.Minute
)

var errSocketInDryRun = fault.New(fault.Denied, "a dry run opens no socket").Try("Expect the parts of the page that need it not to work.")

// socketGrant is the answer for the sockets to one host and port. The proxy cannot tell those apart, and
// Chrome gives one up after 30 s, so an answer is for them all, until the policy changes. The context's lock guards it.
type socketGrant struct {
	write    *pageWrite
	answered time.Time
	allowed  bool
}

func socketRequest(url string) writes.Request {
	return writes.Request{Method: safety.MethodSocket, URL: url, Source: writes.FromSocket}
}

// socketIsAllowed reports whether the policy lets a socket open without asking.
func (g *writeGuard) socketIsAllowed(hostPort string) bool {
	policy := g.context.policy()
	return !policy.GuardsWrites() || writes.Of(policy, socketRequest("ws://"+hostPort)).IsAllowed()
}

// admitSocket is asked by the proxy, and waits for the answer. It takes the lock.
func (g *writeGuard) admitSocket(ctx context.Context, from *instance, hostPort string) bool {
	c := g.context
	if g.socketIsAllowed(hostPort) {
		return true
	}
	if refusal := c.policy().Embed("ws://" + hostPort).Err(); refusal != nil { // nobody is asked about that
		c.update(func() { g.context.guard.reportRefusal(hostPort, refusal) })
		return false
	}
	var announced *netlog.Request
	var tab *tabState
	c.await(ctx, socketNewsWait, func() bool {
		announced, tab = g.openingSocket(hostPort)
		return announced != nil || g.sockets[hostPort] != nil && g.sockets[hostPort].allowed
	})
	var grant *socketGrant
	c.update(func() {
		grant = g.sockets[hostPort]
		if grant == nil || !grant.allowed && !grant.answered.IsZero() && time.Since(grant.answered) > socketRefusedFor {
			grant = g.askForSocket(from.Life, hostPort, announced, tab)
		} else if refusal := grant.write.refusal; refusal != nil && !grant.write.isAside {
			g.waits.keepRefusal(&pageWrite{Write: grant.write.Write, began: time.Now(), tab: tab, page: tab.shownOrNil(), refusal: refusal})
			c.notes.Add("%s", grant.write.note())
		}
	})
	// The step must know of a refusal before the page does.
	answered := func() bool { return !grant.answered.IsZero() && !slices.Contains(g.waits.held, grant.write) }
	for ctx.Err() == nil && !c.await(ctx, time.Hour, answered) {
	}
	return locked(c, func() bool { return grant.allowed })
}

// shownOrNil is the main frame's document, or nil for no tab.
func (t *tabState) shownOrNil() *doc {
	if t == nil {
		return nil
	}
	return t.main.document
}

// openingSocket finds the newest WebSocket to a host and port that a tab has announced, and that has no answer yet.
func (g *writeGuard) openingSocket(hostPort string) (*netlog.Request, *tabState) {
	for _, t := range slices.Backward(g.context.tabs.open) {
		for _, r := range slices.Backward(t.traffic.log.All()) {
			if r.Type == "websocket" && r.Pending && r.Status == 0 && hostPortOf(r.HTTPURL()) == hostPort {
				return r, t
			}
		}
	}
	return nil, nil
}

func (g *writeGuard) askForSocket(ctx context.Context, hostPort string, announced *netlog.Request, tab *tabState) *socketGrant {
	c := g.context
	request := socketRequest("ws://" + hostPort)
	if host, isTLS := strings.CutSuffix(hostPort, ":443"); isTLS {
		request.URL = "wss://" + host
	}
	var from *frame
	if announced != nil {
		request.URL = announced.URL
		from = tab.main
	}
	w := g.describe(request, from)
	grant := &socketGrant{write: w}
	if g.sockets == nil || len(g.sockets) >= maxRememberedHosts {
		g.sockets = map[string]*socketGrant{}
	}
	g.sockets[hostPort] = grant
	g.hold(ctx, w, func(answer writes.Answer) error {
		c.update(func() {
			grant.answered = time.Now()
			grant.allowed = answer.Action == writes.Send
			if answer.Withdrawn && g.sockets[hostPort] == grant {
				delete(g.sockets, hostPort)
			}
		})
		if answer.Action == writes.Pretend {
			c.update(func() { w.isAside = true })
			return w.gate.Refuse(w.Write, errSocketInDryRun)
		}
		return answer.Refusal
	})
	return grant
}
