package health

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"
	"github.com/tidwall/gjson"
)

const (
	maxTroubles = 2000
	maxReasons  = 10
	// A crawl may meet one dead link in so many pages, as any large site has some.
	pagesPerDeadLink = 10

	crawlName    = "crawl"
	lookupPrefix = "querySelector"
)

// Monitor gathers what bears on one run's health. The zero value is ready, and it is safe for concurrent use.
type Monitor struct {
	mu       sync.Mutex
	troubles map[string]troubled // by the address that was asked for
	loaded   bool                // some page came without trouble
	stateful bool
	yield    Count
	lost     []loss
}

type loss struct{ what, why string }

type troubled struct {
	kind   Trouble
	detail string
}

// Visited notes a page, and returns its trouble. The latest visit to an address is the one that counts, so a retry makes up for a failure.
func (m *Monitor) Visited(v Visit) Trouble {
	trouble := v.Trouble()
	detail := ""
	if trouble != "" && v.Status >= 400 {
		detail = fmt.Sprintf("HTTP %d", v.Status)
	}
	m.Note(v.Asked, trouble, detail)
	return trouble
}

// Note is Visited for a verdict of the caller's own. No trouble is "".
func (m *Monitor) Note(address string, trouble Trouble, detail string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if trouble == "" {
		m.loaded = true
		delete(m.troubles, address)
		return
	}
	if m.troubles == nil {
		m.troubles = map[string]troubled{}
	}
	if len(m.troubles) >= maxTroubles { // missing pages must not crowd out worse
		maps.DeleteFunc(m.troubles, func(_ string, t troubled) bool { return t.kind == Missing })
	}
	if len(m.troubles) < maxTroubles {
		m.troubles[address] = troubled{trouble, detail}
	}
}

// SignedIn forgets the sign-in walls of an origin, which the run has now passed.
func (m *Monitor) SignedIn(origin string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.troubles, func(address string, t troubled) bool {
		return t.kind == SignIn && strings.HasPrefix(address+"/", origin+"/")
	})
}

// CrawlFailure is a page that a crawl could not load or handle.
type CrawlFailure struct {
	URL, Code string
	DeadLink  bool // a link that the crawl found, to a page that is missing or that the policy refuses
}

// Crawled notes the end of a crawl. If failures lists fewer than failed, the rest may be anything, and so none is
// excused. A crawl that resumes does a part of its pages in each run.
func (m *Monitor) Crawled(pages, failed int, failures []CrawlFailure, resumes bool) {
	hasFewFailures := failed == len(failures) && failed*pagesPerDeadLink < pages+failed
	for _, failure := range failures {
		m.mu.Lock()
		known := m.troubles[failure.URL]
		m.mu.Unlock()
		if (known.kind == "" || known.kind == Missing) && (!failure.DeadLink || !hasFewFailures) {
			m.Note(failure.URL, Failed, cmp.Or(known.detail, failure.Code))
		}
	}
	if resumes {
		m.UsedState()
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	crawls := m.yield.part(crawlName)
	crawls.N = 1 // all of a run's crawls count as one
	crawls.part(rowsPart).N += pages
}

// Lost notes something that the script used to read, and that healing could not find again.
func (m *Monitor) Lost(what, why string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lost = append(m.lost, loss{what, why})
}

// LossReasons gives a reason for each of those, unless the baseline excuses it.
func (m *Monitor) LossReasons(baseline Baseline) (reasons []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.lost {
		if len(reasons) < maxReasons && !slices.Contains(baseline.Excused, digest(l.what, Missing)) {
			reasons = append(reasons, l.what+" is lost: "+l.why)
		}
	}
	return reasons
}

// UsedState notes that the script has read what it remembers.
func (m *Monitor) UsedState() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stateful = true
}

// Extracted counts the JSON rows that a selector gave for fields, which is the extraction's argument.
func (m *Monitor) Extracted(selector string, fields, rows gjson.Result) {
	name := fmt.Sprintf("extract(%.200q)\t%x", selector, crc32.ChecksumIEEE([]byte(fields.Raw))) // with other fields, it is another
	m.mu.Lock()
	defer m.mu.Unlock()
	calls := m.yield.part(name)
	calls.N++
	found := calls.part(rowsPart)
	before := found.N
	found.addRows(rows, fields)
	if found.N == before {
		calls.Empty++
	}
}

// LookedUp counts the elements that some searches for one selector found.
func (m *Monitor) LookedUp(selector string, searches, found int) {
	name := fmt.Sprintf("%s(%.200q)", lookupPrefix, selector)
	m.mu.Lock()
	defer m.mu.Unlock()
	calls := m.yield.part(name)
	calls.N += searches
	calls.part(rowsPart).N += found
}

// Observe returns what was seen of a run that has ended. The monitor then starts its counts afresh.
func (m *Monitor) Observe(version int) Observation {
	m.mu.Lock()
	defer m.mu.Unlock()
	seen := Observation{Version: version, Stateful: m.stateful, Yield: m.yield}
	m.yield = Count{} // a call may outlive its run
	for address, t := range m.troubles {
		seen.Troubles = append(seen.Troubles, digest(address, t.kind))
	}
	for _, l := range m.lost {
		seen.Troubles = append(seen.Troubles, digest(l.what, Missing))
	}
	return seen
}

func digest(address string, kind Trouble) string {
	sum := sha256.Sum256([]byte(string(kind) + " " + address))
	return fmt.Sprintf("%x", sum[:8])
}

// PageReasons gives a reason for each kind of trouble that the run's pages had, unless the baseline excuses them.
func (m *Monitor) PageReasons(baseline Baseline) (reasons []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	byKind := map[Trouble][]string{}
	for _, address := range slices.Sorted(maps.Keys(m.troubles)) {
		t := m.troubles[address]
		if t.kind == Missing && m.loaded || slices.Contains(baseline.Excused, digest(address, t.kind)) {
			continue
		}
		if t.detail != "" {
			address += " (" + t.detail + ")"
		}
		byKind[t.kind] = append(byKind[t.kind], address)
	}
	for _, kind := range []Trouble{Challenge, SignIn, Failed, Missing} {
		if pages := byKind[kind]; len(pages) > 0 {
			reason := english.Plural(len(pages), "page", "") + " " + predicates[kind] + ": " + pages[0]
			if len(pages) > 1 {
				reason += " and others"
			}
			reasons = append(reasons, reason)
		}
	}
	return reasons
}

var predicates = map[Trouble]string{
	Challenge: "met a challenge or a block", SignIn: "met a sign-in wall", Failed: "failed", Missing: "could not be found",
}

// YieldReasons says how what a run extracted falls short of the baseline.
func (b Baseline) YieldReasons(seen Observation) []string {
	reasons := b.differences(seen)
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("%d more counts fell", more))
	}
	return reasons
}
