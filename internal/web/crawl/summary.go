package crawl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"glovebox/runtime/fault"
)

const (
	keptFailures   = 1000
	listedFailures = 20 // in the notes
	// A page may have an alias or two. Where more lead to it, it stands in for them, as a sign-in page does.
	maxAliases = 2
)

// The reasons to skip a link that are no failure.
var (
	errDuplicate  = errors.New("it redirects to a page that the crawl has")
	errOffSite    = errors.New("it redirects to another site")
	errDisallowed = errors.New("robots.txt disallows it")
	errNotAPage   = errors.New("it is not text")
)

// IsSkip reports whether err is the crawl's own reason not to follow a redirect.
func IsSkip(err error) bool {
	return errors.Is(err, errDuplicate) || errors.Is(err, errOffSite) || errors.Is(err, errDisallowed) || isPostponed(err)
}

// Failure is a page that could not be loaded, or whose handler threw.
type Failure struct {
	URL string `json:"url"`
	*fault.Error
}

// Summary is what came of a crawl.
type Summary struct {
	Pages      int       `json:"pages"`  // handled without an error
	Failed     int       `json:"failed"` // all, of which Failures has the first thousand
	Failures   []Failure `json:"failures"`
	Incomplete []string  `json:"incomplete"`      // for the run's report
	Notes      []string  `json:"notes,omitempty"` // on what cost time, though no page
}

// tally counts the outcomes of visits. The crawl's lock guards it.
type tally struct {
	pages, failed                 int
	failures                      []Failure
	disallowed, offSite, notPages sample
	growing, neverReady           sample
}

// A sample counts URLs and keeps the first few.
type sample struct {
	count int
	first []string
}

func (s *sample) add(url string) {
	s.count++
	if s.count <= 3 {
		s.first = append(s.first, url)
	}
}

func (s sample) String() string {
	text := strings.Join(s.first, ", ")
	if more := s.count - len(s.first); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// record counts an outcome, and reports whether the link counts as a page.
func (t *tally) record(url string, err error) bool {
	switch {
	case err == nil:
		t.pages++
	case errors.Is(err, errDuplicate):
		return false
	case errors.Is(err, errOffSite):
		t.offSite.add(url)
		return false
	case errors.Is(err, errDisallowed):
		t.disallowed.add(url)
		return false
	case errors.Is(err, errNotAPage):
		t.notPages.add(url)
	default:
		t.fail(url, err)
	}
	return true
}

func (t *tally) fail(url string, err error) {
	t.failed++
	if t.failed > keptFailures {
		return
	}
	cause := fault.From(err)
	clipped := fault.New(cause.Code, "%.1000s", cause.Message).Try("%.1000s", cause.Next)
	t.failures = append(t.failures, Failure{URL: fmt.Sprintf("%.2000s", url), Error: clipped})
}

// Summary says how far the crawl has come, and names all that it left out.
func (c *Crawl) Summary() Summary {
	c.mu.Lock()
	defer c.mu.Unlock()
	notSaved := c.checkpoint.err()
	incomplete := notes{}
	incomplete.addOutcomes(&c.tally)
	incomplete.addTooDeep(&c.frontier)
	incomplete.addAliases(&c.frontier)
	incomplete.addUnrendered(c.kinds.disproved())
	incomplete.addReadEarly(c.kinds.readEarly())
	incomplete.addUnvisited(&c.frontier, c.options.Checkpoint != nil && notSaved == nil)
	if notSaved != nil {
		incomplete.add("it stopped keeping its place, so a later run may repeat pages: %s", fault.From(notSaved).Message)
	}
	slow := c.frontier.slowedHosts()
	if c.tally.neverReady.count > 0 {
		slow = append(slow, fmt.Sprintf("read after the usual wait, with no match for ready: %s", c.tally.neverReady))
	}
	return Summary{
		Pages:      c.tally.pages,
		Failed:     c.tally.failed,
		Failures:   append([]Failure{}, c.tally.failures...),
		Incomplete: incomplete,
		Notes:      slow,
	}
}

// notes are the lines of [Summary.Incomplete].
type notes []string

func (n *notes) add(format string, args ...any) {
	*n = append(*n, "crawl: "+fmt.Sprintf(format, args...))
}

func (n *notes) addOutcomes(t *tally) {
	for _, failure := range listed(t.failures) {
		n.add("%s failed: %s: %s", failure.URL, failure.Code, failure.Message)
	}
	if t.failed > listedFailures {
		n.add("%d pages failed in all; crawl returns them as failures", t.failed)
	}
	if t.disallowed.count > 0 {
		n.add("robots.txt disallows %s (robots: false ignores it)", t.disallowed)
	}
	if t.offSite.count > 0 {
		n.add("skipped for a redirect to another site: %s (sameSite: false follows it)", t.offSite)
	}
	if t.notPages.count > 0 {
		n.add("skipped as not text: %s", t.notPages)
	}
	if t.growing.count > 0 {
		n.add("still growing or loading when read: %s (in the handler, wait on page for its end, and read with page.extract)", t.growing)
	}
}

func (n *notes) addUnrendered(bySample map[string]int) {
	for _, url := range listed(slices.Sorted(maps.Keys(bySample))) {
		n.add("%s needed the browser, but %d pages like it had been read without (render: true renders all)", url, bySample[url])
	}
}

func (n *notes) addReadEarly(byChecked map[string]int) {
	for _, url := range listed(slices.Sorted(maps.Keys(byChecked))) {
		n.add("%s went on adding matches for ready, but %d pages like it were read at their first (name an element that comes last)", url, byChecked[url])
	}
}

func (n *notes) addTooDeep(f *frontier) {
	var tooDeep sample
	for _, url := range slices.Sorted(maps.Keys(f.tooDeep)) {
		tooDeep.add(url)
	}
	if tooDeep.count > 0 {
		n.add("maxDepth %d cut off %s", *f.options.MaxDepth, tooDeep)
	}
}

func (n *notes) addAliases(f *frontier) {
	byTarget := map[string]sample{}
	for _, url := range slices.Sorted(maps.Keys(f.redirected)) {
		target := f.redirected[url]
		aliases := byTarget[target]
		aliases.add(url)
		byTarget[target] = aliases
	}
	maps.DeleteFunc(byTarget, func(_ string, aliases sample) bool { return aliases.count <= maxAliases })
	for _, target := range listed(slices.Sorted(maps.Keys(byTarget))) {
		n.add("%s were not read, as they all redirect to %s", byTarget[target], target)
	}
}

// addUnvisited accounts for the links that were found and never loaded.
func (n *notes) addUnvisited(f *frontier, resumable bool) {
	advice := "in a saved script, resume: true lets a later run go on from here"
	if resumable {
		advice = "the next run goes on from here"
	}
	cutOff := f.waiting
	for i, name := range slices.Sorted(maps.Keys(f.refusals)) {
		queued := 0
		if h := f.hosts[name]; h != nil {
			queued = len(h.queue)
		}
		cutOff -= queued
		if i < listedFailures {
			refused := f.refusals[name]
			n.add("%s asked for a wait of %v, so it was asked for nothing further, with %d more known; %s",
				name, refused.wait, queued+refused.postponed, advice)
		}
	}
	if len(f.refusals) > listedFailures {
		n.add("%d hosts asked for a long wait in all", len(f.refusals))
	}
	if cutOff > 0 {
		n.add("stopped at maxPages %d, with %d more known", f.options.maxPages(), cutOff)
	}
	if f.overflow > 0 {
		n.add("%d links were dropped, as the known ones fill %d MiB", f.overflow, maxFrontierBytes>>20)
	}
}

// slowedHosts has a line for each host that was asked more slowly than the options allow.
func (f *frontier) slowedHosts() (lines []string) {
	for name, h := range f.hosts {
		if h.pace.slowest > 0 {
			lines = append(lines, h.pace.describe(name))
		}
	}
	slices.Sort(lines)
	return listed(lines)
}

// listed returns as many of all as get a note each.
func listed[T any](all []T) []T { return all[:min(len(all), listedFailures)] }
