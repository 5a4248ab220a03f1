// Package safety is the SafetyGuard's policy: it decides where an agent may go, which
// page JS it may run, where a secret may be used and what of a response it may see.
//
// A [Policy] is built once from [Rules]. Its decisions are pure functions that make
// no lookup or connection. Package egress enforces them on the wire, package redact
// takes secrets out of text, and package audit logs what was done and refused.
package safety

import (
	"crypto/tls"
	"crypto/x509"
	"net/netip"
	"net/url"
	"regexp"
	"slices"

	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

// Rules is a policy as plain data. The zero value reads public sites only.
// docs/profiles.md gives the syntax of each list.
type Rules struct {
	Permission Permission

	Allow          []string // if set, nothing else is reached
	Deny           []string // wins over every other list
	DenyFiles      []string // paths of domain lists or hosts files
	AllowPrivate   []string
	AllowSensitive []string
	SignedInAllow  []string // what a confined run may visit beside its sign-in's sites
	Resolve        []string // "name=address"
	Writes         WriteRules

	Proxies       []string // URLs of upstream proxies
	ProxyBypass   []string // hosts dialled directly
	ProxyResolves bool     // hand the upstream proxy names, not checked addresses
	ExtraCA       []string // paths of certificates to trust beside the system's
	ClientCerts   []ClientCert

	Secrets      []Secret
	TestOrigins  []string
	DenyPatterns []string // regular expressions that page JS must not match

	ClientRate, HostRate Rate // zero means the default
}

// Policy is a checked set of rules. The rules never change; only the list of values
// to redact grows, as one-time codes are issued. It is safe for concurrent use.
type Policy struct {
	permission Permission

	allow          ruleList
	narrowed       []ruleList // each must allow a URL too
	deny           ruleList
	denyFiles      []domainFile
	allowPrivate   ruleList
	allowSensitive ruleList
	recognised     *Recognised // nil outside a session
	signedInAllow  ruleList
	confined       confinement
	resolve        map[string][]netip.Addr
	writes         writePolicy

	proxies       []*url.URL
	proxyBypass   ruleList
	proxyResolves bool
	extraCAs      []*x509.Certificate
	clientCerts   map[string]*tls.Certificate // by origin

	secrets      map[string]*secret
	redactor     *redact.Redactor
	testOrigins  []string
	denyPatterns []*regexp.Regexp

	clientRate, hostRate Rate
}

// NewPolicy checks rules and reads the files and secrets that they name.
// An error starts with the setting at fault, as a profile spells it.
func NewPolicy(rules Rules) (*Policy, error) {
	p, err := compile(rules)
	if err != nil {
		return nil, err
	}
	if err := p.loadDenyFiles(rules); err != nil {
		return nil, err
	}
	if err := p.loadExtraCAs(rules); err != nil {
		return nil, err
	}
	if err := p.loadClientCerts(rules); err != nil {
		return nil, err
	}
	p.readSecrets()
	return p, nil
}

// Check finds the faults that [NewPolicy] would, as far as it can without
// reading a file or a secret.
func (r Rules) Check() error {
	_, err := compile(r)
	return err
}

// compile checks and loads the rules that name no file.
func compile(rules Rules) (*Policy, error) {
	p := &Policy{permission: rules.Permission, proxyResolves: rules.ProxyResolves}
	loaders := []func(Rules) error{
		p.loadLists, p.loadWrites, p.loadResolve, p.loadProxies, p.loadSecrets, p.loadTestOrigins, p.loadDenyPatterns, p.loadRates, checkClientCerts,
	}
	for _, load := range loaders {
		if err := load(rules); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Narrow returns a policy that reaches only what both p and allow permit.
// An empty list changes nothing.
func (p *Policy) Narrow(allow []string) (*Policy, error) {
	if len(allow) == 0 {
		return p, nil
	}
	list, err := parseRules(RuleNarrowed, allow)
	if err != nil {
		return nil, err
	}
	narrower := *p
	narrower.narrowed = append(slices.Clip(p.narrowed), list)
	return &narrower, nil
}

// badEntry reports a wrong item in a list setting.
func badEntry(setting string, index int, entry string, problem error) *fault.Error {
	return fault.New(fault.Invalid, "%s[%d]: %q: %v", setting, index, entry, problem)
}
