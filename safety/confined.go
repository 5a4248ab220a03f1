package safety

import (
	"strings"

	"glovebox/internal/base/clip"
	"glovebox/safety/confine"
)

const settingSignedInAllow = "network.signed_in_allow"

// confinement is what [Policy.Confine] and [Policy.Seal] add to a policy.
type confinement struct {
	mark         confine.Mark
	thirdParties map[string]bool // nil unless it is sealed
}

// Confines reports whether marks count under the policy. They do not if the operator
// has bounded every run by network.allow, or has put * in network.signed_in_allow.
func (p *Policy) Confines() bool {
	for _, r := range p.signedInAllow.byName[""] {
		if r.port == 0 {
			return false
		}
	}
	return p.allow.isEmpty()
}

// Confine returns the policy for whoever holds data with a mark: it visits only the
// mark's sites, and those in network.signed_in_allow. What pages embed is as before.
func (p *Policy) Confine(mark confine.Mark) *Policy {
	mark = p.confined.mark.Join(mark)
	if mark == p.confined.mark || !p.Confines() {
		return p
	}
	narrower := *p
	narrower.confined.mark = mark
	return &narrower
}

// Seal returns a confined policy under which pages, too, reach only the bound, and the hosts in thirdParties.
func (p *Policy) Seal(thirdParties map[string]bool) *Policy {
	narrower := *p
	narrower.confined.thirdParties = thirdParties
	return &narrower
}

// IsConfined reports whether a mark bounds the policy's visits.
func (p *Policy) IsConfined() bool { return p.confined.mark != "" }

// IsSealed reports whether a mark also bounds what pages load.
func (p *Policy) IsSealed() bool { return p.confined.thirdParties != nil }

// Within reports whether confinement lets a URL be visited, whatever the other rules say.
func (p *Policy) Within(url string) bool {
	t, err := parseTarget(url)
	return err == nil && p.isWithin(t)
}

func (p *Policy) isWithin(t target) bool {
	return p.confined.mark.Covers(t.host) || p.signedInAllow.allows(t)
}

// SignInBy returns the mark of what is read after a secret has been used: the sites of its origins.
func (p *Policy) SignInBy(secret string) confine.Mark {
	if s := p.secrets[secret]; s != nil {
		return confine.OfURLs(s.Origins...)
	}
	return confine.Of()
}

// decideConfined comes last, so that its refusal says that no other rule has one.
func (p *Policy) decideConfined(t target, visit bool, otherwise Decision) Decision {
	isFree := !visit && (!p.IsSealed() || p.confined.thirdParties[t.host])
	if !otherwise.Allowed || !p.IsConfined() || isFree || p.confined.mark.Covers(t.host) {
		return otherwise
	}
	if p.signedInAllow.allows(t) {
		return allowedBy(settingSignedInAllow)
	}
	refusal := Decision{
		Rule:   RuleConfined,
		Reason: t.host + " is outside the sign-in that the run has used or read from, which covers " + clip.Marked(strings.Join(p.confined.mark.Sites(), ", "), 300),
		Next:   `Do that in another run and another session. The operator can add "` + t.listEntry() + `" to ` + settingSignedInAllow + ".",
	}
	if p.confined.mark == confine.Of() {
		refusal.Reason = t.host + " is refused, since the run or its session holds data from sign-ins that have no site in common"
	}
	if !visit {
		refusal.Reason += "; a run has put code or content in this session's pages, so they reach no new host"
	}
	return refusal
}
