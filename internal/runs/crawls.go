package runs

import (
	"context"
	"sync"
	"time"

	"glovebox/internal/document"
	"glovebox/internal/document/convert"
	"glovebox/internal/runs/held"
	"glovebox/internal/session"
	"glovebox/internal/web/crawl"
	"glovebox/internal/web/fetch"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
	"glovebox/safety/redact"
)

// maxCrawls bounds those of one run that go on at once. Each has a frontier of its own.
const maxCrawls = 16

// Crawls are the unfinished crawls of one run, which its guest knows by number. It is safe for concurrent use.
type Crawls struct {
	run *Run

	mu     sync.Mutex
	lastID int
	live   map[int]*liveCrawl
	closed bool
}

type liveCrawl struct {
	*crawl.Crawl
	proxies     egress.Rotation
	asked       Crawl
	statePrefix string   // starts its keys in the script's state, if it resumes
	documents   sync.Map // each CrawlTask by its id, while the guest's handler has its documents
}

// Crawl is what a guest asks to have crawled.
type Crawl struct {
	URLs    []string
	Options crawl.Options
	Resume  string        // the name under which the script's state keeps its progress, if any
	Request fetch.Request // what each of its requests has beside a URL
}

// Start begins a crawl in a session, unless the run has too many, and returns its id.
func (cs *Crawls) Start(ctx context.Context, s *session.Session, asked Crawl) (id int, err error) {
	started := &liveCrawl{asked: asked}
	asked.Request.Proxies = &started.proxies
	options := asked.Options
	if asked.Resume != "" {
		if started.statePrefix, options.Checkpoint, err = cs.run.State.resumeCrawl(ctx, asked.Resume, options.Scope(asked.URLs), asked.URLs); err != nil {
			return 0, err
		}
	}
	limits := crawl.Limits{Pages: cs.run.Limits.Documents, Bytes: cs.run.Limits.HeldBytes, Bodies: held.NewBodyBudget(cs.run.Limits)}
	if options.Render {
		limits.Tabs = cs.run.Limits.Tabs / 2 // the handler may want tabs too
		limits.Pages = limits.Tabs
	}
	if options.Auto {
		limits.Pages = cs.run.Limits.Documents / 2 // a sample has two
	}

	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.closed {
		return 0, cs.run.endedError()
	}
	if len(cs.live) == maxCrawls {
		return 0, fault.New(fault.TooLarge, "the run has %d crawls going at once", maxCrawls).Try("Give one crawl all the URLs, or await each.")
	}
	if started.Crawl, err = crawl.Start(crawlWeb{run: cs.run, session: s, template: asked.Request}, asked.URLs, options, limits); err != nil {
		return 0, err
	}
	cs.lastID++
	cs.live[cs.lastID] = started
	return cs.lastID, nil
}

// Get returns a crawl that has not ended.
func (cs *Crawls) Get(id int) (*crawl.Crawl, error) {
	live, err := cs.find(id)
	if err != nil {
		return nil, err
	}
	return live.Crawl, nil
}

func (cs *Crawls) find(id int) (*liveCrawl, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if live := cs.live[id]; live != nil {
		return live, nil
	}
	return nil, fault.New(fault.Invalid, "the crawl has ended").Try("Await everything that the handler starts.")
}

// CrawlStep is the next tasks for a guest's handler or, once there are no more, the crawl's summary.
type CrawlStep struct {
	Tasks   []CrawlTask    `json:"tasks,omitempty"`
	Summary *crawl.Summary `json:"summary,omitempty"`
	Done    int            `json:"done"`
	Total   int            `json:"total"`
}

// CrawlTask is a task with the id of its parsed page, which lasts until the task is answered.
type CrawlTask struct {
	*crawl.Task
	Document int `json:"document,omitempty"`
	Fetched  int `json:"fetched,omitempty"` // of a sample, the same page without the browser
}

// Next waits for a crawl's next step. One with a summary ends the crawl.
func (cs *Crawls) Next(ctx context.Context, id int) (step CrawlStep, err error) {
	live, err := cs.find(id)
	if err != nil {
		return step, err
	}
	tasks, err := live.Next(ctx)
	if err != nil {
		return step, err
	}
	for _, task := range tasks {
		next := CrawlTask{Task: task}
		if task.Fetched != nil {
			next.Fetched = cs.lend(task.Fetched)
		}
		if task.Doc != nil {
			cs.run.Visits.crawlParsed(task)
			next.Document = cs.lend(task.Doc)
			live.documents.Store(task.ID, next)
		}
		step.Tasks = append(step.Tasks, next)
	}
	step.Done, step.Total = live.Progress()
	if len(tasks) > 0 {
		return step, nil
	}
	step.Summary = new(live.Summary())
	step.Summary.Notes = append(step.Summary.Notes, live.proxies.Notes()...)
	for i, note := range step.Summary.Notes { // the guest prints them
		step.Summary.Notes[i] = redact.MaskForLog(note)
	}
	cs.run.Visits.crawlEnded(live.asked, step.Summary)
	return step, cs.end(id, live)
}

// lend holds a page for the handler, records it for a replay, and returns its id.
func (cs *Crawls) lend(page *document.Document) int {
	id := cs.run.Held.Documents.Lend(page)
	source := page.Source()
	source.URL = string(cs.run.redact([]byte(source.URL))) // a redirect may have put a secret there; the text is redacted by now
	cs.run.recording.Page(id, source)
	return id
}

func (cs *Crawls) end(id int, live *liveCrawl) error {
	cs.mu.Lock()
	delete(cs.live, id)
	cs.mu.Unlock()
	live.Close()
	if live.statePrefix == "" || !live.Exhausted() {
		return nil
	}
	return cs.run.State.forgetCrawl(live.statePrefix)
}

// Answer gives a crawl what the handler made of a task, and frees the task's page.
func (cs *Crawls) Answer(id, task int, answer crawl.Answer) error {
	live, err := cs.find(id)
	if err != nil {
		return err
	}
	if lent, ok := live.documents.LoadAndDelete(task); ok {
		cs.run.Held.Documents.Drop(lent.(CrawlTask).Document, lent.(CrawlTask).Fetched)
	}
	return live.Answer(task, answer)
}

// any reports whether a crawl is going on.
func (cs *Crawls) any() bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return len(cs.live) > 0
}

func (cs *Crawls) close() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.closed = true
	for _, unfinished := range cs.live {
		unfinished.Close()
	}
}

// crawlWeb makes each of a crawl's requests under the profile as it stands by then, and audits it. It is safe for concurrent use.
type crawlWeb struct {
	run      *Run
	session  *session.Session
	template fetch.Request
}

func (w crawlWeb) Allows(url string) error {
	policy, err := w.run.PolicyUnder(w.run.parts.Profile())
	if err != nil {
		return err
	}
	if err = policy.Visit(url).Err(); err != nil {
		w.record(url, 0, err)
	}
	return err
}

func (w crawlWeb) Get(ctx context.Context, url string, follow func(string) error, reservation *fetch.Reservation) (*fetch.Response, error) {
	began := time.Now()
	policy, err := w.run.PolicyUnder(w.run.parts.Profile())
	if err != nil {
		return nil, err
	}
	request := w.template
	request.URL = url
	target := url
	if follow != nil {
		request.Follow = func(next string) error {
			target = next
			return follow(next)
		}
	}
	request.Reservation = reservation
	response, err := w.session.Fetch(ctx, policy, request, true)
	if reservation != nil {
		w.run.Visits.crawlLoaded(url, target, response, err)
	}
	if crawl.IsSkip(err) {
		w.record(url, time.Since(began), nil)
	} else {
		w.record(url, time.Since(began), err)
	}
	if err != nil || reservation == nil || !response.OK() { // robots.txt has no reservation
		return response, err
	}
	return w.asPage(ctx, response, reservation)
}

// asPage turns a file such as a PDF into HTML, and CSV into text of that type.
func (w crawlWeb) asPage(ctx context.Context, response *fetch.Response, reservation *fetch.Reservation) (*fetch.Response, error) {
	fileType := response.FileType()
	if fileType == "" {
		return response, nil
	}
	if convert.IsText(fileType) {
		return response.WithText(fileType, response.Text()), nil
	}
	reservation.EndProcessing() // the work is another process's
	file, err := w.run.parts.Converter.Hiding(w.session.Redactor().RedactString).Read(ctx, fileType, response.Body)
	if err != nil {
		return nil, err
	}
	return response.WithText("text/html", file.HTML()), nil
}

func (w crawlWeb) record(url string, took time.Duration, err error) {
	redactor := w.session.Redactor()
	w.run.Record(Action{Operation: "crawl", Target: redactor.RedactString(url), Session: w.session.Name, Took: took}, redactor.RedactError(err))
}
