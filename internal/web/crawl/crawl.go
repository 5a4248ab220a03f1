// Package crawl loads and parses pages for a guest, while the guest handles
// earlier ones. Each page reaches the guest as a task, which it answers when it is
// done. The crawl decides what to load next, obeying robots.txt and Retry-After.
package crawl

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"glovebox/internal/document"
	"glovebox/internal/web/fetch"
	"glovebox/runtime/fault"
)

// A Web is how a crawl reaches pages. It must be safe for concurrent use.
type Web interface {
	// Allows says whether the guard would let a URL be loaded.
	Allows(url string) error
	// Get loads a URL, and asks follow, if it is set, before each redirect. The reservation may be nil.
	Get(ctx context.Context, url string, follow func(url string) error, reservation *fetch.Reservation) (*fetch.Response, error)
}

// A Task is a page for the guest to handle or, if Render is set, to load in a tab. The guest keeps that tab
// under the number Tab, until a task with Release.
type Task struct {
	ID     int                `json:"id"`
	URL    string             `json:"url"`
	Render bool               `json:"render,omitempty"`
	Status int                `json:"status,omitempty"`
	Depth  int                `json:"depth"`
	Data   json.RawMessage    `json:"data,omitempty"` // as it was enqueued
	Body   string             `json:"body,omitempty"` // of text that is neither HTML nor XML
	Type   string             `json:"type,omitempty"` // of that text
	Doc    *document.Document `json:"-"`

	Tab        int                `json:"tab,omitempty"`
	Patient    bool               `json:"patient,omitempty"`    // the page may pause before it grows
	Ready      string             `json:"ready,omitempty"`      // Options.Ready, unless it has proved early for such pages
	CheckReady bool               `json:"checkReady,omitempty"` // see whether more matches follow the first
	Release    bool               `json:"release,omitempty"`
	Unrendered bool               `json:"unrendered,omitempty"` // by the choice of Auto
	Fetched    *document.Document `json:"-"`                    // of a sample, to compare with Doc

	linksDiffer atomic.Bool // between those two
	answer      chan Answer
}

func (t *Task) size() int { return len(t.Body) + len(t.Data) }

// An Answer ends a task.
type Answer struct {
	Error *fault.Error `json:"error,omitempty"`

	// What a tab showed.
	URL        string `json:"url,omitempty"`
	Status     int    `json:"status,omitempty"`
	RetryAfter string `json:"retryAfter,omitempty"`
	Type       string `json:"type,omitempty"` // as it was served
	Text       string `json:"text,omitempty"`
	Paused     bool   `json:"paused,omitempty"` // before it grew
	Ready      bool   `json:"ready,omitempty"`  // it matched Options.Ready, so nothing is known of its pauses
	Early      bool   `json:"early,omitempty"`  // more matches followed, so it got the usual wait

	// What the handler found.
	Growing bool `json:"growing,omitempty"` // the page was, when it was read
	Differs bool `json:"differs,omitempty"` // a sample's fetched document would not have done
}

// ballastBytes are allocated, and never touched, while a crawl lasts. Parsing makes much garbage and
// keeps little, so the collector, which goes by what is kept, would run every few pages.
const ballastBytes = 16 << 20

// A Crawl visits pages, each on a goroutine of its own, until no link is left or a
// limit is reached. It visits no URL twice. It is safe for concurrent use.
type Crawl struct {
	options   Options
	limits    Limits
	web       Web
	maxActive int // pages at once, over all hosts
	ctx       context.Context
	cancel    context.CancelFunc
	visits    sync.WaitGroup
	ready     chan *Task
	ended     chan struct{}

	parsed     *semaphore.Weighted // bytes of the pages that the guest has
	ballast    []byte              // see ballastBytes
	tabs       *semaphore.Weighted
	lastTab    atomic.Int64
	kinds      *kinds
	robots     robotsCache
	checkpoint checkpointWriter

	mu       sync.Mutex
	frontier frontier
	active   int
	aside    aside
	started  int           // pages that count against maxPages
	tasks    map[int]*Task // those that the guest has not answered
	lastID   int
	tally    tally
}

// Limits are the most that a crawl may hold at a time.
type Limits struct {
	Pages  int
	Tabs   int
	Bytes  int           // of parsed pages; a larger one is parsed alone
	Bodies *fetch.Budget // for those that are loading or being handled
}

// Start begins to load urls. Close the crawl after use.
func Start(web Web, urls []string, options Options, limits Limits) (*Crawl, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	wanted := max(options.perHost(), totalConcurrency)
	maxActive := max(1, min(wanted, limits.Pages))
	c := &Crawl{
		options:    options,
		limits:     limits,
		web:        web,
		maxActive:  maxActive,
		ready:      make(chan *Task, maxActive),
		ended:      make(chan struct{}),
		parsed:     semaphore.NewWeighted(int64(limits.Bytes)),
		tabs:       semaphore.NewWeighted(int64(max(1, limits.Tabs))),
		kinds:      newKinds(),
		ballast:    make([]byte, ballastBytes),
		checkpoint: checkpointWriter{to: options.Checkpoint},
		frontier:   newFrontier(options),
		tasks:      map[int]*Task{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	c.mu.Lock()
	defer c.mu.Unlock()
	if options.Checkpoint != nil {
		c.frontier.restore(options.Checkpoint.Links)
	}
	for _, url := range urls {
		if err := c.frontier.seed(url); err != nil {
			c.tally.fail(url, err)
		}
	}
	c.advance()
	return c, nil
}

// Close stops the crawl and waits for its requests to end.
func (c *Crawl) Close() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.visits.Wait()
}

// advance starts every page that may start, and ends the crawl when none is left. It needs the lock.
func (c *Crawl) advance() {
	if c.ctx.Err() != nil {
		return
	}
	if c.active == 0 {
		c.frontier.startNextLevel()
	}
	c.placeReturning()
	for c.hasPlace() && c.started < c.options.maxPages() {
		next, at := c.frontier.take()
		if at == nil {
			break
		}
		c.active++
		c.started++
		c.visits.Go(func() { c.finish(next, at, c.visit(next, at)) })
	}
	if c.active == 0 {
		close(c.ended)
	}
}

// finish records the outcome of a visit, and starts whatever can take its place.
func (c *Crawl) finish(page link, at *host, err error) {
	cutShort := err != nil && c.ctx.Err() != nil || isPostponed(err)
	if !cutShort {
		c.checkpoint.savePage(page, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if refused, ok := errors.AsType[*refusal](err); ok {
		refused.postponed++
		c.started--
	} else if wasPage := c.tally.record(page.url, err); !wasPage {
		c.started--
	}
	c.active--
	c.frontier.release(at)
	c.advance()
}

// ask hands the guest a task and waits for its answer.
func (c *Crawl) ask(task *Task) (Answer, error) {
	task.answer = make(chan Answer, 1)
	c.mu.Lock()
	c.lastID++
	task.ID = c.lastID
	c.tasks[c.lastID] = task
	c.mu.Unlock()
	select {
	case c.ready <- task:
	case <-c.ctx.Done():
	}
	select {
	case answer := <-task.answer:
		if answer.Error != nil {
			return answer, answer.Error
		}
		return answer, nil
	case <-c.ctx.Done():
		return Answer{}, c.ctx.Err()
	}
}

const (
	// A batch of tasks ends at batchBytes of bodies and data, since it must fit in one reply.
	batchBytes = 1 << 20
	// A host's active pages make at least so many batches. A guest answers a batch
	// as a whole, so if one had them all, nothing would load while it was handled.
	fewestBatches = 3
)

// Next waits for tasks and returns a batch of those that are ready. It returns none when the crawl has ended.
func (c *Crawl) Next(ctx context.Context) (tasks []*Task, err error) {
	select {
	case task := <-c.ready:
		tasks = append(tasks, task)
	case <-c.ended:
		return nil, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	size := tasks[0].size()
	for size < batchBytes && len(tasks)*fewestBatches < c.options.perHost() {
		select {
		case task := <-c.ready:
			tasks = append(tasks, task)
			size += task.size()
		default:
			return tasks, nil
		}
	}
	return tasks, nil
}

// Answer ends a task.
func (c *Crawl) Answer(id int, answer Answer) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	task, err := c.task(id)
	if err == nil {
		delete(c.tasks, id)
		task.answer <- answer
	}
	return err
}

// task needs the lock.
func (c *Crawl) task(id int) (*Task, error) {
	if task := c.tasks[id]; task != nil {
		return task, nil
	}
	return nil, fault.New(fault.Invalid, "the handler of that page has already returned").Try("Await everything that the handler starts.")
}

// Enqueue adds links of a task's page, and those of its elements that match
// selector if that is set. It returns how many were new and within the crawl's bounds.
func (c *Crawl) Enqueue(id int, links []string, selector string, data json.RawMessage) (added int, err error) {
	c.mu.Lock()
	from, err := c.task(id)
	c.mu.Unlock()
	if err != nil || from.Doc == nil {
		return 0, err
	}
	given := links
	if links, err = c.resolveLinks(from.Doc, given, selector); err != nil {
		return 0, err
	}
	if from.Fetched != nil {
		fetched, _ := c.resolveLinks(from.Fetched, given, selector) // a failure gives none
		if !slices.Equal(distinct(fetched), distinct(links)) {
			from.linksDiffer.Store(true)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := c.task(id); err != nil {
		return 0, err
	}
	for _, url := range links {
		if c.frontier.add(link{url: url, depth: from.Depth + 1, data: data}) {
			added++
			c.checkpoint.add(SavedLink{URL: url, Depth: from.Depth + 1, Data: data})
		}
	}
	c.advance()
	return added, nil
}

// resolveLinks returns links, and those of the elements that match selector, as the crawl knows their pages.
func (c *Crawl) resolveLinks(page *document.Document, links []string, selector string) ([]string, error) {
	links = slices.Clone(links)
	if selector != "" {
		elements, err := page.Select(selector, 0)
		if err != nil {
			return nil, err
		}
		for _, element := range elements {
			if target := element.Link(); target != "" {
				links = append(links, target)
			}
		}
	}
	for i, relative := range links {
		links[i] = c.options.pageOf(page.Resolve(relative))
	}
	return links, nil
}

func distinct(links []string) []string { return slices.Compact(slices.Sorted(slices.Values(links))) }

// Exhausted reports whether no link is left for a later crawl.
func (c *Crawl) Exhausted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frontier.waiting == 0 && len(c.frontier.refusals) == 0
}

// Progress is the number of pages dealt with, and of those known so far.
func (c *Crawl) Progress() (done, total int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.started - c.active, min(c.started+c.frontier.waiting, c.options.maxPages())
}
