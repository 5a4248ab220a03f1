package safety

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
)

// IsTestOrigin reports whether protected fields on origin, or on a URL's
// origin, take literal values.
func (p *Policy) IsTestOrigin(origin string) bool {
	return len(p.testOrigins) > 0 && slices.Contains(p.testOrigins, OriginOf(origin))
}

func (p *Policy) loadTestOrigins(rules Rules) error {
	for i, entry := range rules.TestOrigins {
		t, err := parseOrigin(entry)
		if err == nil && !p.isLoopback(t) {
			err = errors.New("not on loopback")
		}
		if err != nil {
			return badEntry("test_origins", i, entry, err).
				Try("Write it like http://localhost:3000. For any other site, sign in with a secret.")
		}
		p.testOrigins = append(p.testOrigins, t.origin())
	}
	return nil
}

func (p *Policy) isLoopback(t target) bool {
	addrs := p.knownAddrs(t)
	return len(addrs) > 0 && !slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !addr.IsLoopback() })
}

// parseOrigin reads an origin in a profile. A path is an error, since dropping
// it would grant more than the operator wrote.
func parseOrigin(text string) (target, error) {
	t, err := parseTarget(text)
	switch {
	case err != nil, t.scheme != "http" && t.scheme != "https":
		return t, errors.New("want an origin that starts with https:// or http://")
	case strings.Contains(t.host, "*"):
		return t, errors.New("an origin takes no wildcard")
	case t.path != "/":
		return t, errors.New("an origin has no path: write " + t.origin())
	}
	return t, nil
}
