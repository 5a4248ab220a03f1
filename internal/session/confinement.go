package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/confine"
)

// confinement derives a session's policy from its ledger. Its lock is taken after the pool's, and before the browser context's.
type confinement struct {
	mu      sync.Mutex
	base    *safety.Policy // the profile's, as a hold narrows it
	applied confinedAs

	// byRun says that a run has used the session since the last tool call. What it began may outlast it.
	byRun atomic.Bool
	// vouched are the sites of a sign-in that a person made, which signing in to one of them again does not narrow.
	vouched atomic.Pointer[[]string]
}

// confinedAs is all that the policy in force was derived from.
type confinedAs struct {
	base   *safety.Policy
	mark   confine.Mark
	sealed bool
}

// setPolicy puts the session's connections and tabs under a policy.
func (s *Session) setPolicy(policy *safety.Policy) {
	s.confinement.mu.Lock()
	s.confinement.base = policy.Remembering(&s.recognised)
	s.confinement.mu.Unlock()
	s.enforce()
	s.Writes.Withdraw() // they were judged under another
}

// enforce brings the policy in force up to date with the ledger.
func (s *Session) enforce() {
	c := &s.confinement
	c.mu.Lock()
	defer c.mu.Unlock()
	mark := s.ledger.Mark()
	policy := c.base.Confine(mark)
	now := confinedAs{base: c.base, sealed: policy.IsConfined() && s.ledger.Seal(policy.Within)}
	if now.sealed || policy.IsConfined() && c.byRun.Load() {
		now.mark = mark
	}
	if now == c.applied {
		return
	}
	switch {
	case now.sealed:
		policy = policy.Seal(s.ledger.ThirdParties(policy.Within))
	case now.mark == "":
		policy = c.base
	}
	rebased := now.base != c.applied.base
	c.applied = now
	s.Dialer.SetPolicy(policy)
	switch browserContext := s.browser.Load(); {
	case browserContext == nil:
	case rebased:
		browserContext.FollowPolicy()
	default:
		browserContext.FollowConfinement()
	}
}

// Mark returns the mark of all that the session holds.
func (s *Session) Mark() confine.Mark { return s.ledger.Mark() }

// Confine comes before the session is given a sign-in, or data that has a mark. The run that holds it gets the mark too.
func (s *Session) Confine(mark confine.Mark) {
	s.narrow(mark)
	s.enforce()
}

// narrow may be called under any lock.
func (s *Session) narrow(mark confine.Mark) {
	s.ledger.Narrow(mark)
	if holder := s.heldBy(); holder != nil {
		holder.Narrow(mark)
	}
}

// Vouch says that the session has a sign-in that a person made, for these sites.
func (s *Session) Vouch(sites []string) { s.confinement.vouched.Store(&sites) }

func (s *Session) isVouched(url string) bool {
	sites := s.confinement.vouched.Load()
	return sites != nil && slices.Contains(*sites, confine.SiteOfURL(url))
}

// SignInWith comes before a secret is used on an origin.
func (s *Session) SignInWith(secret, origin string) {
	s.tell(Witness.UsedSecret, secret)
	if !s.isVouched(origin) {
		s.Confine(s.Dialer.Policy().SignInBy(secret))
	}
}

func (s *Session) signInByCertificate(origin string) {
	if !s.isVouched(origin) {
		s.Confine(confine.OfURLs(origin))
	}
}

// IsPersons reports whether a person may have signed in to any site in the session, unseen: it has
// a window, a lasting profile or their own tabs. Each site then counts as a sign-in of its own.
func (s *Session) IsPersons() bool {
	b := s.pool.profile.Load().Browser
	return b.Headed || b.UserDataDir != "" || b.Attach != "" || b.Personal
}

// MarkOfReading returns the mark of what is read from those of urls that a policy allows, beyond the session's own.
func (s *Session) MarkOfReading(policy *safety.Policy, urls ...string) (mark confine.Mark) {
	if !s.IsPersons() {
		return ""
	}
	for _, url := range urls {
		if !s.isVouched(url) && policy.Visit(url).Allowed {
			mark = mark.Join(confine.OfURLs(url))
		}
	}
	return mark
}

// NoteEvent comes before a run hears from the pages of origins. It may be called under any lock,
// since the run's next call enforces the mark.
func (s *Session) NoteEvent(origins []string) {
	s.narrow(s.MarkOfReading(s.Dialer.Policy(), origins...))
}

// NoteGiven hears of what a confined run gives the session's sites.
func (s *Session) NoteGiven(text string) { s.ledger.NoteGiven(text) }

var errUncontained = fault.New(fault.Denied, "a run may not put code or content into a person's own tabs, where nothing would confine it once the tab is given back (rule: confined)").
	Try(`Only read in page JS, and act through the page's controls. The operator can set network.allow, or put "*" in network.signed_in_allow.`)

// Plant comes before the agent's code or content reaches an origin's pages, or with "" any page. It taints
// the origin for the reason why. If a run is planting, and marked data can get there, it seals the session.
func (s *Session) Plant(origin, why string) error {
	if s.heldBy() != nil {
		if s.pool.profile.Load().Browser.Personal && s.Dialer.Policy().Confines() {
			return errUncontained
		}
		s.ledger.NotePlanted(safety.OriginOf(origin))
		s.enforce()
	}
	s.Taint.Mark(origin, why)
	return nil
}

// Broadcast comes before a run changes something that any of the session's pages can
// see, such as its position. If one of them is outside the bound, it seals the session.
func (s *Session) Broadcast() {
	if browserContext := s.browser.Load(); browserContext != nil && browserContext.ShowsOutside() {
		s.ledger.NotePlanted("")
		s.enforce()
	}
}
