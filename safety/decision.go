package safety

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/clip"
	"glovebox/runtime/fault"
	"glovebox/safety/protected"
	"glovebox/safety/sensitive"
)

// The rules that a [Decision] can name, in the order in which they apply.
const (
	RuleURL       = "url"
	RuleScheme    = "scheme"
	RuleDeny      = "network.deny"
	RuleDenyFiles = "network.deny_files"
	RuleAllow     = "network.allow"
	RuleNarrowed  = "meta.allow"
	RuleSensitive = "sensitive"
	RulePrivate   = "private"
	RuleConfined  = "confined"
	RuleDefault   = "default"
)

const (
	settingAllowPrivate   = "network.allow_private"
	settingAllowSensitive = "network.allow_sensitive"
	settingProxyBypass    = "network.proxy_bypass"
)

// Decision is a verdict, the rule that gave it and, for a refusal, the reason
// and the setting that the operator would change. The zero value refuses.
type Decision struct {
	Allowed bool   `json:"allowed"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason,omitempty"`
	Next    string `json:"next,omitempty"`
}

// Err returns nil if d allows, and otherwise a denied fault; text that is no
// URL at all is invalid.
func (d Decision) Err() error {
	if d.Allowed {
		return nil
	}
	if d.Rule == RuleURL {
		return &fault.Error{Code: fault.Invalid, Message: d.Reason, Next: d.Next}
	}
	return &fault.Error{Code: fault.Denied, Message: d.Reason + " (rule: " + d.Rule + ")", Next: d.Next}
}

func allowedBy(rule string) Decision { return Decision{Allowed: true, Rule: rule} }

// PageSignals is how a loaded page presents itself.
type PageSignals = sensitive.PageSignals

// Visit judges a top-level page, a fetch, or a frame that is to be read or driven.
func (p *Policy) Visit(url string) Decision { return p.decideURL(url, true) }

// Embed judges what a page loads into itself. It is [Policy.Visit] without the
// sensitive-site rule, so that a shop with a payment frame still works.
func (p *Policy) Embed(url string) Decision {
	if strings.HasPrefix(url, "data:") || strings.HasPrefix(url, "blob:") || url == "about:srcdoc" {
		return allowedBy(RuleScheme) // These make no connection.
	}
	return p.decideURL(url, false)
}

// Page judges a loaded page by its URL and then by what it shows.
func (p *Policy) Page(url string, signals PageSignals) Decision {
	decision := p.Visit(url)
	t, _ := parseTarget(url) // Visit has refused what does not parse.
	if !decision.Allowed || p.allowSensitive.allows(t) || p.IsTestOrigin(url) {
		return decision
	}
	signals.Host = t.host
	if why, ok := sensitive.MatchPage(signals); ok {
		p.recognised.add(t, why)
		return refuseSensitive(t, why)
	}
	return decision
}

// HasPathRules reports whether some rule looks at paths, which a connection
// does not show: then every request must be judged, not only documents.
func (p *Policy) HasPathRules() bool {
	return p.allow.hasPaths || p.deny.hasPaths ||
		slices.ContainsFunc(p.narrowed, func(list ruleList) bool { return list.hasPaths })
}

func (p *Policy) decideURL(url string, visit bool) Decision {
	t, err := parseTarget(strings.TrimPrefix(url, "blob:"))
	switch {
	case err != nil:
		return refuseMalformed(url, err)
	case visit && isRedacted(url):
		return Decision{
			Rule:   RuleURL,
			Reason: "a part of " + strconv.Quote(clip.Marked(url, 200)) + " was redacted, so it is not the page's address",
			Next:   "Click the link, or reload the page. A fresh session hides only the profile's secrets.",
		}
	case t.scheme == "about" && t.path == "blank":
		return allowedBy(RuleScheme)
	case t.host == "":
		return Decision{
			Rule:   RuleScheme,
			Reason: "the scheme " + clip.Marked(t.scheme, 40) + ": is refused",
			Next:   "Use a URL that starts with http:// or https://. No setting allows other schemes.",
		}
	}
	return p.decide(t, visit)
}

// decide is the one decision behind navigation, fetch and every connection.
// visit adds the rule on sensitive sites, and all of confinement.
func (p *Policy) decide(t target, visit bool) Decision {
	decision := p.decideByLists(t)
	if !decision.Allowed {
		return decision
	}
	if visit && !t.addr.IsValid() {
		if why, ok := p.recognised.match(t.host); ok {
			if !p.allowSensitive.allows(t) {
				return refuseSensitive(t, why)
			}
			decision.Rule = settingAllowSensitive
		}
	}
	return p.decideConfined(t, visit, p.decideKnownAddrs(t, decision))
}

// decideKnownAddrs judges the addresses that t has without a lookup, and returns
// byName if they change nothing. One usable address is enough: the dialer judges
// each again as it tries it.
func (p *Policy) decideKnownAddrs(t target, byName Decision) Decision {
	var refusal Decision
	for i, addr := range p.knownAddrs(t) {
		switch verdict := p.decideAddress(t, addr); {
		case verdict.Rule == RuleDefault:
			return byName
		case verdict.Allowed:
			return verdict
		case i == 0:
			refusal = verdict
		}
	}
	if refusal.Rule != "" {
		return refusal
	}
	return byName
}

// decideByLists applies the deny lists, and then the allow lists.
func (p *Policy) decideByLists(t target) Decision {
	if refusal, denied := p.checkDenyLists(t, t.host); denied {
		return refusal
	}
	decision := allowedBy(RuleDefault)
	if !p.allow.isEmpty() {
		if !p.allow.allows(t) {
			return Decision{
				Rule:   RuleAllow,
				Reason: t.hostPort() + clip.Marked(t.path, 200) + " is not on the profile's allow list",
				Next:   `The operator can add "` + t.listEntry() + `" to network.allow.`,
			}
		}
		decision.Rule = RuleAllow
	}
	for i := range p.narrowed {
		if !p.narrowed[i].allows(t) {
			return Decision{
				Rule:   RuleNarrowed,
				Reason: t.hostPort() + clip.Marked(t.path, 200) + " is not on the script's own allow list",
				Next:   `Add "` + t.listEntry() + `" to the script's meta.allow.`,
			}
		}
	}
	return decision
}

// checkDenyLists applies the deny lists to t, and reports whether one matches. subject names t in the refusal.
func (p *Policy) checkDenyLists(t target, subject string) (Decision, bool) {
	if r := p.deny.denyingRule(t); r != nil {
		return Decision{
			Rule:   RuleDeny,
			Reason: subject + ` is denied by the entry "` + r.text + `"`,
			Next:   `The operator can remove "` + r.text + `" from network.deny.`,
		}, true
	}
	for _, file := range p.denyFiles {
		if domain, ok := file.find(t); ok {
			return Decision{
				Rule:   RuleDenyFiles,
				Reason: subject + " is listed in " + file.name,
				Next:   "The operator can remove " + domain + " from that file, or the file from network.deny_files.",
			}, true
		}
	}
	return Decision{}, false
}

// decideAddress judges an address that t's host stands for. Naming a private
// address does not open it to every name that DNS points at it, or any site
// could reach it by rebinding: only names that the operator mapped count.
func (p *Policy) decideAddress(t target, addr netip.Addr) Decision {
	subject := t.host
	reached := target{addr: translatedAddr(addr), port: t.port, path: t.path}
	if reached.addr != t.addr {
		reached.host = reached.addr.String()
		subject += ", at " + reached.host + ","
		if refusal, denied := p.checkDenyLists(reached, subject); denied {
			return refusal
		}
	}
	class := addressClass(addr)
	switch {
	case class == "":
		return allowedBy(RuleDefault)
	case p.allowPrivate.allows(t), slices.Contains(p.resolve[t.host], addr) && p.allowPrivate.allows(reached):
		return allowedBy(settingAllowPrivate)
	}
	hostPort := t.hostPort()
	return Decision{
		Rule:   RulePrivate,
		Reason: subject + " is a " + class + " address",
		Next:   `The operator can add "` + hostPort + `" to network.allow_private, or pass --allow-private ` + hostPort + ".",
	}
}

func refuseSensitive(t target, why string) Decision {
	return Decision{
		Rule:   RuleSensitive,
		Reason: t.host + " is a banking, payment or crypto site: " + why,
		Next:   `Leave this site to the user. The operator can add "` + t.listEntry() + `" to network.allow_sensitive.`,
	}
}

// isRedacted reports whether an address has a marker in place of a secret, as it is or encoded.
func isRedacted(url string) bool {
	return strings.Contains(url, protected.MarkerStart) || strings.Contains(url, "%5Bsecret%3A")
}

func refuseMalformed(text string, problem error) Decision {
	return Decision{
		Rule:   RuleURL,
		Reason: strconv.Quote(clip.Marked(text, 200)) + " is " + problem.Error(),
		Next:   "Give a full URL, like https://example.com/page.",
	}
}

// listEntry is t's host as a list entry spells it.
func (t target) listEntry() string {
	if t.addr.Is6() {
		return "[" + t.host + "]"
	}
	return t.host
}
