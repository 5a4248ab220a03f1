// Package sensitive recognises financial sites: banks, credit unions, payment
// services, brokers, crypto exchanges and wallets.
//
// [Match] judges a host by a list (sites/) and by name rules (rules/);
// [MatchPage] judges a page by what it says of itself. The data is model-compiled
// or selected from public registers, and best effort. Every function is safe for
// concurrent use, and none touches the network.
package sensitive

import (
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

var (
	listed           = lazySet("sites/*.txt")
	suffixes         = lazySet("rules/suffixes.txt")
	readable         = lazySet("rules/readable.txt")
	readableSuffixes = lazySet("rules/readable-suffixes.txt")
	docsLabels       = lazySet("rules/docs-labels.txt")
	bankingLabels    = lazySet("rules/banking-labels.txt")
	entranceLabels   = lazySet("rules/entrance-labels.txt")
	sharedHosts      = lazySet("rules/shared-hosts.txt")
)

// Match reports whether host belongs to a financial site, and by which rule.
// The host is lower-case ASCII with no port and no trailing dot.
//
// The first step that applies decides:
//
//  1. A documentation host, such as docs.stripe.com, is readable.
//  2. The longest known ending: a readable site, a listed site, or a suffix such as .bank.
//  3. Government, education and shared hosting are readable.
//  4. An online-banking sub-domain is financial.
//  5. The registered name is judged by the name rules.
func Match(host string) (rule string, ok bool) {
	if first, rest, _ := strings.Cut(host, "."); docsLabels().has(first) && strings.Contains(rest, ".") {
		return "", false
	}
	for ending := host; ending != ""; _, ending, _ = strings.Cut(ending, ".") {
		switch {
		case readable().has(ending):
			return "", false
		case listed().has(ending):
			return "listed site " + ending, true
		case ending != host && suffixes().has(ending):
			return "suffix ." + ending, true
		}
	}
	return matchUnlisted(host)
}

func matchUnlisted(host string) (rule string, ok bool) {
	suffix, icann := publicsuffix.PublicSuffix(host)
	sharedHosting := !icann && strings.Contains(suffix, ".")
	if sharedHosting || len(suffix) >= len(host) || readableSuffixes().firstLabel(suffix) != "" {
		return "", false
	}
	subdomains, name := cutLastLabel(host[:len(host)-len(suffix)-1])
	if label := bankingLabels().firstLabel(subdomains); label != "" {
		return "sub-domain " + label, true
	}
	if decoded, err := idna.Punycode.ToUnicode(name); err == nil {
		name = decoded
	}
	_, tld := cutLastLabel(suffix)
	if pattern := matchName(name, tld).verdict(); pattern != "" {
		return "name " + pattern, true
	}
	return "", false
}

// SiteOf returns the host without a first label such as www or login. Other labels stay,
// since a university or a hosting service may give one of its hosts to a credit union.
func SiteOf(host string) string {
	first, parent, _ := strings.Cut(host, ".")
	if suffix, _ := publicsuffix.PublicSuffix(host); entranceLabels().has(first) && len(parent) > len(suffix) {
		return parent
	}
	return host
}

// IsShared reports whether unrelated owners have pages on a host: it is a listed one, or itself a public suffix, as s3.amazonaws.com is.
func IsShared(host string) bool {
	for ending := host; ending != ""; _, ending, _ = strings.Cut(ending, ".") {
		if sharedHosts().has(ending) {
			return true
		}
	}
	suffix, _ := publicsuffix.PublicSuffix(host)
	return suffix == host && strings.Contains(host, ".") // any single label counts as a suffix
}

func cutLastLabel(host string) (before, label string) {
	dot := strings.LastIndexByte(host, '.')
	return host[:max(dot, 0)], host[dot+1:]
}
