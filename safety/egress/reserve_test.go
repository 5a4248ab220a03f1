package egress

import (
	"net/netip"
	"strings"
	"testing"

	"glovebox/safety"
)

func TestAServerThatSharesOnlyOurPortNumberIsReached(t *testing.T) {
	var g *guard
	b := startBeside(t, func() string {
		g = newGuard(t, safety.Rules{AllowPrivate: []string{hostA, hostB}}, nil)
		return g.proxy.URL()
	})
	g.want(t, b.URL, "ok")
	g.want(t, "http://"+hostA+":"+b.port, "rule: own_port")
}

func TestOurOwnPortsAreRefusedUnderAnyName(t *testing.T) {
	own := startSite(t, hostA, nil)
	g := newGuard(t, safety.Rules{AllowPrivate: []string{"localhost", "*.test"}, Resolve: []string{"mapped.test=" + hostA}}, map[string][]string{"rebound.test": {hostA}})
	hosts := []string{hostA, "localhost", "mapped.test", "rebound.test"}
	release := Reserve(netip.MustParseAddrPort(hostA + ":" + own.port))
	for _, host := range hosts {
		g.want(t, "http://"+host+":"+own.port, "rule: own_port")
	}
	g.want(t, strings.Replace(g.proxy.URL(), "socks5", "http", 1), "rule: own_port")
	if got := own.connections.Load(); got != 0 {
		t.Errorf("our port got %d connections", got)
	}
	release()
	for _, host := range hosts {
		g.want(t, "http://"+host+":"+own.port, "ok")
	}
}

func TestWhichDialsLeadToAListener(t *testing.T) {
	for _, c := range []struct {
		dialled, listener string
		want              bool
	}{
		{"::ffff:127.0.0.1", "127.0.0.1", true},
		{"127.0.0.1", "::ffff:127.0.0.1", true},
		{"fe80::1%2", "fe80::1%eth0", true},
		{"0.0.0.0", "127.0.0.1", true},
		{"::ffff:0.0.0.0", "127.0.0.1", true},
		{"::", "::1", true},
		{"127.0.0.2", "0.0.0.0", true},
		{"127.0.0.2", "::", true},
		{"::1", "0.0.0.0", true},
		{"::1", "127.0.0.1", true},
		{"127.0.0.2", "127.0.0.1", false},
		{"::1", "127.0.0.2", false},
		{"203.0.113.77", "0.0.0.0", false},
	} {
		if got := leadsTo(netip.MustParseAddr(c.dialled), netip.MustParseAddr(c.listener)); got != c.want {
			t.Errorf("a dial of %s leads to a listener at %s: got %v, want %v", c.dialled, c.listener, got, c.want)
		}
	}
}
