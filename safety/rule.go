package safety

import (
	"errors"
	"iter"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode"
)

// rule is one entry of a list: [scheme://]host[:port][/path], or an address range.
type rule struct {
	text       string
	subdomains bool
	port       uint16      // 0 is any
	path       pathPattern // empty is any
}

type rangeRule struct {
	rule
	prefix netip.Prefix
}

// ruleList is one list of a profile. It finds a host's rules in time that does not
// depend on the number of names. It is read-only once parsed.
type ruleList struct {
	byName   map[string][]rule // "" holds the rules for "*"
	ranges   []rangeRule       // an address is a range of one
	hasPaths bool
}

func (p *Policy) loadLists(rules Rules) (err error) {
	lists := []struct {
		into    *ruleList
		setting string
		entries []string
	}{
		{&p.allow, RuleAllow, rules.Allow},
		{&p.deny, RuleDeny, rules.Deny},
		{&p.allowPrivate, settingAllowPrivate, rules.AllowPrivate},
		{&p.allowSensitive, settingAllowSensitive, rules.AllowSensitive},
		{&p.signedInAllow, settingSignedInAllow, rules.SignedInAllow},
		{&p.proxyBypass, settingProxyBypass, rules.ProxyBypass},
	}
	for _, list := range lists {
		if *list.into, err = parseRules(list.setting, list.entries); err != nil {
			return err
		}
	}
	return nil
}

func parseRules(setting string, entries []string) (ruleList, error) {
	list := ruleList{byName: map[string][]rule{}}
	for i, entry := range entries {
		if err := list.add(setting, strings.TrimSpace(entry)); err != nil {
			return ruleList{}, badEntry(setting, i, entry, err).
				Try("Write one host per entry, like example.com, *.example.com, example.com:8443, example.com/path or 10.0.0.0/8.")
		}
	}
	return list, nil
}

func (l *ruleList) add(setting, text string) error {
	r := rule{text: text}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		if prefix.Addr().Is4In6() {
			return errors.New("write an IPv4 range in IPv4 form")
		}
		l.ranges = append(l.ranges, rangeRule{r, prefix.Masked()})
		return nil
	}
	scheme, host, port, path, err := splitRule(text)
	if err != nil {
		return err
	}
	// A pasted URL grants only its own port, but denies its whole host.
	r.port = port
	if port == 0 && setting != RuleDeny {
		r.port = defaultPort(scheme)
	}
	if r.path, err = parsePathPattern(path, setting == RuleDeny); err != nil {
		return err
	}
	judgesURLs := setting == RuleAllow || setting == RuleDeny || setting == RuleNarrowed
	switch {
	case !judgesURLs && len(r.path) > 0:
		return errors.New("this list takes a host and port, not a path")
	case !judgesURLs && host == "*" && setting != settingSignedInAllow:
		return errors.New("exceptions must be named")
	}
	l.hasPaths = l.hasPaths || len(r.path) > 0
	return l.addHost(host, r)
}

func (l *ruleList) addHost(host string, r rule) error {
	if host == "*" {
		r.subdomains = true
		l.byName[""] = append(l.byName[""], r)
		return nil
	}
	host, r.subdomains = strings.CutPrefix(host, "*.")
	t, err := parseListedHost(host)
	if err != nil {
		return err
	}
	var addrs []netip.Addr
	switch {
	case t.addr.IsValid() && r.subdomains:
		return errors.New("an address has no subdomains")
	case t.addr.IsValid() && r.port == 0 && isNumber(r.path): // such as 10.0.0.0/99
		return errors.New("not a valid address range")
	case t.addr.IsValid():
		addrs = []netip.Addr{t.addr}
	case t.host == "localhost":
		addrs = loopbackAddrs
		fallthrough
	default:
		l.byName[t.host] = append(l.byName[t.host], r)
	}
	for _, addr := range addrs {
		l.ranges = append(l.ranges, rangeRule{r, netip.PrefixFrom(addr, addr.BitLen())})
	}
	return nil
}

// isNumber reports whether a path is one segment of digits.
func isNumber(path pathPattern) bool {
	return len(path) == 1 && strings.Trim(path[0], "0123456789") == ""
}

// parseListedHost is stricter than a browser. A browser takes "a.com;b.com"
// or "10.1" for a host, but in a list it is a typo that would match nothing
// the operator meant.
func parseListedHost(host string) (target, error) {
	if strings.Contains(host, "*") {
		return target{}, errors.New("a wildcard stands only for the leading labels")
	}
	t, err := parseHost(host)
	if err != nil || strings.ContainsFunc(host, isTypographicSign) {
		return t, errNotHost
	}
	if t.addr.IsValid() {
		_, err = netip.ParseAddr(host)
	} else if !isName(t.host) {
		err = errNotHost
	}
	if err != nil {
		return t, errNotHost
	}
	return t, nil
}

// isTypographicSign finds what a word processor adds, such as curly quotes and dashes.
func isTypographicSign(r rune) bool {
	return r > unicode.MaxASCII && !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
}

// splitRule takes apart [scheme://]host[:port][/path]. A part that is absent is empty or 0.
func splitRule(text string) (scheme, host string, port uint16, path string, err error) {
	if before, after, ok := strings.Cut(text, "://"); ok {
		scheme = strings.ToLower(before)
		text = after
		if defaultPort(scheme) == 0 {
			return "", "", 0, "", errors.New("the scheme is not http, https, ws or wss")
		}
	}
	if strings.ContainsAny(text, "?#") {
		return "", "", 0, "", errors.New("a rule cannot hold a query or fragment")
	}
	host, path, _ = strings.Cut(text, "/")
	if strings.HasPrefix(path, "/") {
		return "", "", 0, "", errors.New("two slashes follow the host; is a colon missing?")
	}
	name, digits, err := net.SplitHostPort(host)
	if err != nil {
		return scheme, strings.Trim(host, "[]"), 0, path, nil //nolint:nilerr // The port is optional.
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || number == 0 {
		return "", "", 0, "", errors.New("the port is not a number from 1 to 65535")
	}
	return scheme, name, uint16(number), path, nil
}

func (l *ruleList) isEmpty() bool { return len(l.byName) == 0 && len(l.ranges) == 0 }

// rulesFor yields the rules that cover t's host and port.
func (l *ruleList) rulesFor(t target) iter.Seq[*rule] {
	return func(yield func(*rule) bool) {
		yieldIfPortFits := func(r *rule) bool { return (r.port != 0 && r.port != t.port) || yield(r) }
		name := t.host
		if t.addr.IsValid() {
			name = ""
			for i := range l.ranges {
				if l.ranges[i].prefix.Contains(t.addr) && !yieldIfPortFits(&l.ranges[i].rule) {
					return
				}
			}
		}
		for ; ; name = parentDomain(name) {
			rules := l.byName[name]
			for i := range rules {
				if (rules[i].subdomains || name == t.host) && !yieldIfPortFits(&rules[i]) {
					return
				}
			}
			if name == "" {
				return
			}
		}
	}
}

// allows reports whether a rule covers t under every interpretation of its path.
// A connection is allowed if any path on it could be.
func (l *ruleList) allows(t target) bool {
	for r := range l.rulesFor(t) {
		if len(r.path) == 0 || t.path == "" || r.path.coversEveryInterpretation(t.path) {
			return true
		}
	}
	return false
}

// denyingRule returns a rule that covers t under some interpretation of its path, or nil.
// A connection is denied only if every path on it is.
func (l *ruleList) denyingRule(t target) *rule {
	for r := range l.rulesFor(t) {
		if len(r.path) == 0 || (t.path != "" && r.path.coversSomeInterpretation(t.path)) {
			return r
		}
	}
	return nil
}
