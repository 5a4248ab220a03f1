package crawl

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"glovebox/internal/document"
)

const (
	firstSamples = 3  // pages of a kind that are rendered before anything is concluded of the rest
	samplePeriod = 20 // after those, one in so many is
	maxKinds     = 10_000
	maxSlots     = 500 // that one kind remembers
)

// A kind is pages that are likely to come from one template.
type kind struct {
	loads  int  // pages that a tab has shown
	pauses bool // one of them grew after a pause

	readyChecked   bool   // a page has been watched after it matched Options.Ready, or is being
	readyUnchecked int    // pages that were read at their first match
	readyEarlyOn   string // a page on which more matches followed

	needsBrowser bool
	agreed       int             // samples that gave the handler the same answers when fetched as when rendered
	slots        map[string]bool // the empty elements of those
	fetchedOnly  int             // pages that were not rendered
	sinceSample  int
	sampling     int    // samples that have not ended
	disprovedBy  string // a sample that differed after some had not been rendered
}

// kinds is what a rendered crawl has learnt of its pages. It is safe for concurrent use.
type kinds struct {
	mu          sync.Mutex
	byKey       map[string]*kind
	sampleEnded sync.Cond // L is mu
}

func newKinds() *kinds {
	ks := &kinds{byKey: map[string]*kind{}}
	ks.sampleEnded.L = &ks.mu
	return ks
}

// of returns the kind of a page with those scripts, which are "" if they are not known.
func (ks *kinds) of(address, scripts string) *kind {
	key := shapeOf(address) + " " + scripts
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if known := ks.byKey[key]; known != nil {
		return known
	}
	fresh := &kind{slots: map[string]bool{}}
	if len(ks.byKey) < maxKinds {
		ks.byKey[key] = fresh
	}
	return fresh
}

// shapeOf leaves of a URL what the pages of one template share: its folders, but for those with digits, and its query's names.
func shapeOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	segments := strings.Split(strings.TrimSuffix(parsed.Path, "/"), "/")
	for i, segment := range segments {
		if i == len(segments)-1 || strings.ContainsAny(segment, "0123456789") {
			segments[i] = "*"
		}
	}
	names := slices.Sorted(maps.Keys(parsed.Query()))
	return parsed.Host + strings.Join(segments, "/") + "?" + strings.Join(names, "&")
}

// mayPause reports whether a page of the kind is to be given longer to grow.
func (ks *kinds) mayPause(k *kind) bool {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	return k.pauses || k.loads < firstSamples
}

func (ks *kinds) noteLoad(k *kind, paused bool) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	k.loads++
	k.pauses = k.pauses || paused
}

// A treatment is what render: "auto" does with a page that it has fetched.
type treatment int

const (
	useFetched  treatment = iota
	useRendered           // its kind needs that
	compareBoth           // the handler gets it rendered, and its questions are put to both
	holdBack              // until the first samples have ended
)

// content is what Options.Ready shows of a fetched page.
type content int

const (
	contentUnknown content = iota
	contentPresent
	contentMissing
)

// holdsBack is true if a page has its content, so will likely need no browser, and the first samples are under way.
func (k *kind) holdsBack(has content) bool {
	return has == contentPresent && !k.needsBrowser && k.agreed < firstSamples && k.agreed+k.sampling >= firstSamples
}

// choose samples the first pages of a kind, some of the rest, and any that lacks its content or has an empty element that
// no sample had. Call endSample after compareBoth, and awaitSamples before asking again after holdBack.
func (ks *kinds) choose(k *kind, page document.Scripting, has content) treatment {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if k.holdsBack(has) {
		return holdBack
	}
	if k.needsBrowser {
		return useRendered
	}
	k.sinceSample++
	isNovel := slices.ContainsFunc(page.Slots, func(slot string) bool { return !k.slots[slot] })
	if k.agreed < firstSamples || k.sinceSample >= samplePeriod || isNovel || has == contentMissing {
		k.sampling++
		k.sinceSample = 0
		return compareBoth
	}
	k.fetchedOnly++
	return useFetched
}

// awaitSamples waits for as long as choose would hold a page back.
func (ks *kinds) awaitSamples(k *kind) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	for k.holdsBack(contentPresent) {
		ks.sampleEnded.Wait()
	}
}

// endSample follows noteSample, or takes its place for a sample that failed.
func (ks *kinds) endSample(k *kind) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	k.sampling--
	ks.sampleEnded.Broadcast()
}

// noteSample records whether a page gave the same answers both ways.
func (ks *kinds) noteSample(k *kind, address string, page document.Scripting, same bool) {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	if !same {
		if !k.needsBrowser && k.fetchedOnly > 0 {
			k.disprovedBy = address
		}
		k.needsBrowser = true
		return
	}
	k.agreed++
	for _, slot := range page.Slots {
		if len(k.slots) < maxSlots {
			k.slots[slot] = true
		}
	}
}

// disproved returns, by the sample that showed it, how many pages may wrongly have gone unrendered.
func (ks *kinds) disproved() map[string]int {
	ks.mu.Lock()
	defer ks.mu.Unlock()
	counts := map[string]int{}
	for _, k := range ks.byKey {
		if k.disprovedBy != "" {
			counts[k.disprovedBy] = k.fetchedOnly
		}
	}
	return counts
}
