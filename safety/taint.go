package safety

import (
	"cmp"
	"maps"
	"sync"

	"glovebox/runtime/fault"
)

// maxTainted bounds the memory of a session; past it, every origin counts as tainted.
const maxTainted = 10_000

// Taint remembers, for a session's life, the origins on which the agent could
// have planted code that waits for a secret. The zero value is ready to use,
// and safe for concurrent use.
type Taint struct {
	mu         sync.Mutex
	origins    map[string]string
	everywhere string
}

// Mark taints an origin, or a URL's origin. why completes "…, because", as in
// "page JS with side effects ran there". Code in an opaque origin such as
// about:blank may act for any other, so marking one marks all.
func (t *Taint) Mark(origin, why string) {
	origin = OriginOf(origin)
	t.mu.Lock()
	defer t.mu.Unlock()
	why = cmp.Or(why, "the agent changed it")
	if origin == "" || len(t.origins) >= maxTainted {
		t.everywhere = cmp.Or(t.everywhere, why)
		return
	}
	if t.origins == nil {
		t.origins = map[string]string{}
	}
	t.origins[origin] = cmp.Or(t.origins[origin], why)
}

// Inherit gives a new Taint all that another has.
func (t *Taint) Inherit(from *Taint) {
	from.mu.Lock()
	origins := maps.Clone(from.origins)
	everywhere := from.everywhere
	from.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.origins = origins
	t.everywhere = everywhere
}

// Check refuses a tainted origin.
func (t *Taint) Check(origin string) error {
	t.mu.Lock()
	why := cmp.Or(t.origins[OriginOf(origin)], t.everywhere)
	t.mu.Unlock()
	if why == "" {
		return nil
	}
	return fault.New(fault.Denied, "no secret is used on %s in this session, because %s (rule: taint)", origin, why).
		Try("Use a fresh session, and sign in there first.")
}
