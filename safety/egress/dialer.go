// Package egress is the one way out to the network: a dialer that enforces a
// safety.Policy on names and on the addresses behind them, and a SOCKS5 proxy
// that puts a browser behind that dialer.
package egress

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"sync"
	"syscall"
	"time"

	"glovebox/runtime/fault"
	"glovebox/safety"
)

const dialTimeout = 30 * time.Second

// Dialer makes only the connections that its policy allows. It is safe for concurrent use.
type Dialer struct {
	// Resolver looks up names; nil is the system's. Set it before the first dial.
	Resolver *net.Resolver
	// SigningIn, if set before the first dial, hears of each connection on which a client certificate may be presented, before it is used.
	SigningIn func(origin string)
	// Reached, likewise, hears of each connection that the policy has allowed, whether or not it was made.
	Reached func(hostPort string)

	mu        sync.Mutex
	policy    *safety.Policy
	onRefusal func(hostPort string, err error)
	open      map[*conn]struct{} // nil once closed
	proxy     *url.URL           // the one that it keeps; nil until one has connected

	firstProxy uint32 // where in the list it starts to look for one

	lookups lookupCache // for Check
}

// NewDialer returns a dialer under policy.
func NewDialer(policy *safety.Policy) *Dialer {
	return &Dialer{policy: policy, open: map[*conn]struct{}{}, firstProxy: rand.Uint32()} //nolint:gosec // It only spreads load.
}

// Policy returns the policy in force.
func (d *Dialer) Policy() *safety.Policy {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.policy
}

// SetPolicy changes the policy, and closes the connections that it would not have made.
func (d *Dialer) SetPolicy(policy *safety.Policy) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if policy == d.policy {
		return
	}
	d.policy = policy
	for c := range d.open {
		if c.check(policy) != nil {
			delete(d.open, c)
			_ = c.Conn.Close() // Its user learns of it from the next read or write.
		}
	}
}

// OnRefusal sets a function that is told of each connection that is refused.
// It is called concurrently.
func (d *Dialer) OnRefusal(onRefusal func(hostPort string, err error)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onRefusal = onRefusal
}

// Close closes every connection, and refuses new ones.
func (d *Dialer) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.open {
		_ = c.Conn.Close() // Nobody is left to act on a failure.
	}
	d.open = nil
	return nil
}

// DialContext connects to "host:port" over TCP. A refusal is a denied
// fault.Error, and a refused name is never looked up.
func (d *Dialer) DialContext(ctx context.Context, network, hostPort string) (net.Conn, error) {
	c, err := d.dial(ctx, network, hostPort)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (d *Dialer) dial(ctx context.Context, network, hostPort string) (*conn, error) {
	c, err := d.connect(ctx, network, hostPort)
	if err == nil && c.clientCert != "" && d.SigningIn != nil {
		d.SigningIn(httpsOriginOf(c.route))
	}
	if !fault.Is(err, fault.Denied) {
		if d.Reached != nil && !fault.Is(err, fault.Invalid) {
			d.Reached(hostPort)
		}
		return c, err
	}
	err = fault.From(err) // without the net package's wrapping
	d.mu.Lock()
	onRefusal := d.onRefusal
	d.mu.Unlock()
	if onRefusal != nil {
		onRefusal(hostPort, err)
	}
	return nil, err
}

func (d *Dialer) connect(ctx context.Context, network, hostPort string) (*conn, error) {
	if network != "tcp" {
		return nil, fault.New(fault.Denied, "only TCP leaves, not %s", network).Try("Use HTTP or a WebSocket.")
	}
	d.mu.Lock()
	policy := d.policy
	closed := d.open == nil
	d.mu.Unlock()
	if closed {
		return nil, net.ErrClosed
	}
	route, decision := policy.Connect(hostPort)
	if !decision.Allowed {
		return nil, decision.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	c := &conn{dialer: d, route: route, clientCert: clientCertOf(policy, route)}
	var err error
	if route.Proxy != nil {
		err = d.dialListed(ctx, policy, c)
	} else {
		c.Conn, c.addr, err = d.dialDirect(ctx, policy, route)
	}
	if err != nil {
		return nil, err
	}
	return c, d.track(c, policy)
}

// dialDirect judges each address inside the net package's own dial, just before
// it connects. So the address dialled is the one that was checked, whatever a
// second lookup would say, and the race between IPv6 and IPv4 is kept.
func (d *Dialer) dialDirect(ctx context.Context, policy *safety.Policy, route safety.Route) (net.Conn, netip.Addr, error) {
	dialer := net.Dialer{Resolver: d.Resolver, Control: func(_, address string, _ syscall.RawConn) error {
		to, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return checkAddress(policy, route, to.Addr())
	}}
	var socket net.Conn
	var err error
	if route.Addrs == nil {
		socket, err = dialer.DialContext(ctx, "tcp", hostPortOf(route))
	} else {
		socket, _, err = dialEach(policy, route, route.Addrs, func(address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp", address)
		})
	}
	if err != nil {
		return nil, netip.Addr{}, err
	}
	remote, _ := socket.RemoteAddr().(*net.TCPAddr)
	return socket, remote.AddrPort().Addr().Unmap(), nil
}

// dialEach tries the allowed addresses in turn. A failure to connect says more
// than the refusal of another address, so it is the one reported.
func dialEach(policy *safety.Policy, route safety.Route, addrs []netip.Addr, dial func(string) (net.Conn, error)) (net.Conn, netip.Addr, error) {
	var failure, refusal error
	for _, addr := range addrs {
		addr = addr.Unmap()
		if err := checkAddress(policy, route, addr); err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		socket, err := dial(netip.AddrPortFrom(addr, route.Port).String())
		if err == nil {
			return socket, addr, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, netip.Addr{}, cmp.Or(failure, refusal)
}

func checkAddress(policy *safety.Policy, route safety.Route, addr netip.Addr) error {
	if isReserved(addr, route.Port) {
		return fault.New(fault.Denied, "%s is one of Glovebox's own ports (rule: own_port)", hostPortOf(route)).
			Try("Use another address. No setting allows it.")
	}
	return policy.Address(route, addr).Err()
}

// track starts to track c, unless the dialer closed or its policy changed during the dial.
func (d *Dialer) track(c *conn, dialledUnder *safety.Policy) (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.open == nil:
		err = net.ErrClosed
	case d.policy != dialledUnder:
		err = c.check(d.policy)
	}
	if err != nil {
		_ = c.Conn.Close() // It was never used.
		return err
	}
	d.open[c] = struct{}{}
	return nil
}

func hostPortOf(route safety.Route) string {
	return net.JoinHostPort(route.Host, strconv.Itoa(int(route.Port)))
}
