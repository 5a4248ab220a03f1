package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/web/fetch"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/egress"
)

const (
	// maxRememberedHosts bounds each of the maps that are kept by host and port.
	maxRememberedHosts = 200
	// stoppedFor is how long a stopped visit's connection may still be asked for.
	stoppedFor = time.Second
)

// networkGuard decides which of a context's requests are intercepted, and joins what the proxy sees to what Chrome announces.
// The context's lock guards it.
//
// The proxy sees hosts and ports. Interception pauses requests, and so sees whole URLs, but slows every request
// while it is on, so it is on only where something needs it.
//
// A page may embed a sensitive site and may not visit it, and the proxy cannot tell which it is doing. Chrome announces a
// visit before it asks for a connection. So a refused visit is stopped when it is announced, and the proxy holds back any
// connection that a visit could not have until it knows of none. Once it has let one through, every later visit is intercepted.
type networkGuard struct {
	context               *Context
	failures              map[string]error     // why the proxy last failed to reach each host:port
	stopped               map[string]time.Time // when a visit to each was last stopped
	interceptsNavigations bool                 // the proxy alone would no longer stop every refused visit
}

// FollowPolicy applies a change of policy, ahead of any later command.
func (c *Context) FollowPolicy() {
	c.update(c.backend.policyChanged)
	c.update(func() { c.writes.follow(c.connector.current) })
	c.guard.interceptAllNavigations() // a connection may be open to a site that is now only to be embedded
}

// interceptionFor is the command that sets which of a target's requests are paused. It needs the lock.
func (g *networkGuard) interceptionFor(t *target) proto.Request {
	c := g.context
	patterns := c.loginPatterns()
	hasLogins := len(patterns) > 0
	switch {
	case c.backend.traits().unproxied || c.backend.traits().shut || c.policy().HasPathRules() || c.config.Interceptors.Active() || c.routes.active:
		return proto.FetchEnable{HandleAuthRequests: hasLogins}
	case t.tab != nil && (g.interceptsNavigations || t.tab.navigator.intercepted):
		patterns = append(patterns, &proto.FetchRequestPattern{ResourceType: proto.NetworkResourceTypeDocument})
	}
	if len(patterns) > 0 {
		return proto.FetchEnable{Patterns: patterns, HandleAuthRequests: hasLogins}
	}
	return proto.FetchDisable{}
}

// updateInterception sends each target its interception anew.
func (g *networkGuard) updateInterception() (batch devtools.Batch) {
	g.context.update(func() {
		cc := g.context.connector.current
		if cc == nil {
			return
		}
		for _, t := range cc.targets() {
			if !t.forStorage {
				batch = append(batch, t.Start(g.interceptionFor(t)))
			}
		}
	})
	return batch
}

// interceptAllNavigations cannot be undone.
func (g *networkGuard) interceptAllNavigations() {
	g.context.update(func() { g.interceptsNavigations = true })
	g.updateInterception()
}

// interceptorsChanged returns once Chrome has the change.
func (g *networkGuard) interceptorsChanged() error {
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	for _, pending := range g.updateInterception() {
		// A target that has gone needs none, and a busy one has it before it answers.
		if err := pending.Wait(ctx, nil); devtools.Refused(err) {
			return err
		}
	}
	return nil
}

// markStopped has the proxy drop the connection of a visit that was stopped. It needs the lock.
func (g *networkGuard) markStopped(url string) {
	if len(g.stopped) >= maxRememberedHosts {
		clear(g.stopped)
	}
	g.stopped[hostPortOf(url)] = time.Now()
}

// admit is asked by the proxy before the dialer is. It reports whether the connection is still wanted.
func (g *networkGuard) admit(ctx context.Context, from *instance, hostPort string) bool {
	c := g.context
	if c.backend.traits().shut {
		return false
	}
	again := locked(c, func() bool { return c.confined.noteReached(hostPort) })
	visit := c.policy().Visit("https://" + hostPort)
	if visit.Allowed || again && visit.Rule == safety.RuleConfined && c.confined.needsNoWait(hostPort) {
		return true
	}
	if visit.Rule == safety.RuleSensitive {
		g.interceptAllNavigations()
	}
	// After one ping every earlier visit is known, and after another, stopped.
	if from.ping(ctx) != nil {
		return false
	}
	if locked(c, func() bool { return time.Since(g.stopped[hostPort]) > stoppedFor }) {
		return visit.Rule != safety.RuleConfined || c.confined.admit(hostPort)
	}
	_ = from.ping(ctx) // the connection is dropped either way
	c.update(func() { delete(g.stopped, hostPort) })
	return false
}

// connectionFailed hears from the proxy, before Chrome does.
func (g *networkGuard) connectionFailed(hostPort string, err error) {
	c := g.context
	c.update(func() {
		if len(g.failures) >= maxRememberedHosts {
			clear(g.failures)
		}
		g.failures[hostPort] = err
		if fault.Is(err, fault.Denied) {
			g.noteRefusal(hostPort, err)
		}
	})
	if errors.Is(err, egress.ErrNoWebSocket) { // Chrome would tell the page only that it failed
		c.notes.Add("ws://%s failed: %v. Use wss://, or ask the operator to allow CONNECT to that port.", hostPort, err)
	}
}

// noteRefusal tells the agent. It needs the lock.
func (g *networkGuard) noteRefusal(what string, refusal error) {
	c := g.context
	note := fmt.Sprintf("Blocked %s: %s", c.secrets.excerpt(what, 200), fault.From(refusal).Message)
	c.notes.Add("%s", note)
	c.watcher.missed(note)
}

// reportRefusal also tells the session, for a request that never reached the dialer. It needs the lock.
func (g *networkGuard) reportRefusal(url string, refusal error) {
	g.noteRefusal(url, refusal)
	go g.context.config.Refused(url, refusal)
}

// checkAddresses judges the addresses that a URL leads to, where no proxy will.
func (g *networkGuard) checkAddresses(ctx context.Context, url string) error {
	url = strings.TrimPrefix(url, "blob:")
	if !strings.HasPrefix(url, "http") {
		return nil
	}
	return g.context.config.Dialer.Check(ctx, hostPortOf(url))
}

// checkNewTab judges a link that is about to open another tab, whose first request will not be intercepted.
func (g *networkGuard) checkNewTab(ctx context.Context, url string) error {
	if !strings.HasPrefix(url, "http") {
		return nil
	}
	err := g.context.policy().Visit(url).Err()
	if err == nil {
		err = g.checkAddresses(ctx, url)
	}
	if !fault.Is(err, fault.Denied) {
		return nil // the tab will show that the name is unknown
	}
	return err
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// hostPortOf is an address as the proxy knows it, or "" if it does not parse.
func hostPortOf(address string) string {
	u, err := url.Parse(fetch.Origin(address)) // Chrome sends paths that net/url refuses
	if err != nil {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}
