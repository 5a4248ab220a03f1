package crawl

import (
	"cmp"
	"html"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"glovebox/internal/document"
	"glovebox/internal/fetch"
	"glovebox/runtime/fault"
)

const (
	firstBackoff  = 250 * time.Millisecond
	maxBackoff    = 30 * time.Second
	maxRetryAfter = 5 * time.Minute // a site that asks for longer has said no
)

// visit takes one link from permission to the end of its handler.
func (c *Crawl) visit(page link, at *host) error {
	delay, err := c.permit(page.url)
	if err != nil {
		return err
	}
	follow := c.follower(page)
	response, err := c.persist(at, delay, func() (*fetch.Response, error) {
		if c.options.Render {
			return c.render(page.url, follow)
		}
		return c.web.Get(c.ctx, page.url, follow)
	})
	if err != nil {
		return err
	}
	if !response.OK() {
		return errStatus(response)
	}
	size := int64(min(document.LikelySize(response.Body), c.maxBytes))
	if err := c.parsed.Acquire(c.ctx, size); err != nil {
		return err
	}
	defer c.parsed.Release(size)
	task := &Task{URL: response.URL, Status: response.Status, Depth: page.depth, Data: page.data}
	switch mediaType := response.MediaType(); {
	case strings.HasSuffix(mediaType, "html") || strings.HasSuffix(mediaType, "xml") || response.Header.Get("Content-Type") == "" && response.IsText():
		task.Doc, err = response.Document()
	case response.IsText():
		task.Body = response.Text()
		task.Doc, err = document.Parse("<pre>"+html.EscapeString(task.Body), response.URL) // as a browser shows it
	default:
		return errNotAPage
	}
	if err == nil {
		_, err = c.ask(task)
	}
	if err == nil && response.URL != page.url {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.note(Known{URL: response.URL, Done: true})
	}
	return err
}

func errStatus(response *fetch.Response) error {
	code := fault.NavigationFailed
	switch response.Status {
	case http.StatusNotFound, http.StatusGone:
		code = fault.NotFound
	case http.StatusTooManyRequests:
		code = fault.Throttled
	}
	return fault.New(code, "%s answered %d %s", response.URL, response.Status, http.StatusText(response.Status)).
		Try("Check the address; if the site is overloaded, lower concurrency or add a delay.")
}

// follower holds a page's redirects to the rules that its own URL had to pass.
func (c *Crawl) follower(page link) func(url string) error {
	passed := []string{page.url}
	return func(url string) error {
		if !slices.Contains(passed, url) { // sites send a visitor back with a cookie, and retries pass again
			c.mu.Lock()
			err := c.frontier.claim(page, url)
			c.mu.Unlock()
			if err != nil {
				return err
			}
			passed = append(passed, url)
		}
		_, err := c.permit(url)
		return err
	}
}

// render has the guest load a page in a tab, and gives what it saw as a response.
func (c *Crawl) render(url string, follow func(string) error) (*fetch.Response, error) {
	shown, err := c.ask(&Task{URL: url, Render: true})
	if err != nil {
		return nil, err
	}
	if url, err = fetch.Normalise(shown.URL); err != nil {
		return nil, err
	}
	mediaType, _, _ := strings.Cut(shown.Type, ";")
	header := http.Header{"Content-Type": {mediaType + "; charset=utf-8"}, "Retry-After": {shown.RetryAfter}}
	return &fetch.Response{URL: url, Status: cmp.Or(shown.Status, http.StatusOK), Header: header, Body: []byte(shown.Text)}, follow(url)
}

// permit asks the guard and then robots.txt, and returns the time to leave between requests.
func (c *Crawl) permit(url string) (time.Duration, error) {
	delay := time.Duration(c.options.DelayMS) * time.Millisecond
	if err := c.web.Allows(url); err != nil || !valueOr(c.options.Robots, true) {
		return delay, err
	}
	origin := fetch.Origin(url)
	c.mu.Lock()
	if c.robots[origin] == nil {
		c.robots[origin] = sync.OnceValues(func() (*robots, error) { return c.loadRobots(origin) })
	}
	load := c.robots[origin]
	c.mu.Unlock()
	rules, err := load()
	if err != nil {
		return 0, err
	}
	if !rules.allow(url) {
		return 0, errDisallowed
	}
	return max(delay, rules.delay), nil
}

// loadRobots follows RFC 9309: a file that is not there allows all, and one that cannot be reached allows nothing.
func (c *Crawl) loadRobots(origin string) (*robots, error) {
	response, err := c.persist(&host{}, 0, func() (*fetch.Response, error) { return c.web.Get(c.ctx, origin+"/robots.txt", nil) })
	if err == nil && isPassing(response.Status) {
		err = errStatus(response)
	}
	if err != nil {
		cause := fault.From(err)
		return nil, fault.New(cause.Code, "robots.txt could not be read: %s", cause.Message).Try("%s To crawl without it, pass robots: false.", cause.Next)
	}
	if !response.OK() {
		return &robots{}, nil
	}
	return parseRobots(response.Text(), fetch.Agent), nil
}

// isPassing reports whether a status may well be another on the next try.
func isPassing(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
}

// persist tries a load until it has an answer that would not change, or no tries are left.
func (c *Crawl) persist(at *host, delay time.Duration, load func() (*fetch.Response, error)) (*fetch.Response, error) {
	var backoff time.Duration
	for try := 0; ; try++ {
		if err := c.awaitTurn(at, backoff, delay); err != nil {
			return nil, err
		}
		response, err := load()
		mayPass := err == nil && isPassing(response.Status) ||
			fault.Is(err, fault.Timeout) || fault.Is(err, fault.BrowserLost) || fault.Is(err, fault.NavigationFailed) && !fetch.IsRedirectLoop(err)
		if !mayPass || try == c.options.retries() {
			return response, err
		}
		if err == nil {
			asked := retryAfter(response.Header.Get("Retry-After"))
			if asked > maxRetryAfter {
				return response, nil
			}
			c.mu.Lock()
			at.notBefore = later(at.notBefore, time.Now().Add(asked)) // the site means every page
			c.mu.Unlock()
		}
		backoff = min(firstBackoff<<try, maxBackoff)
		backoff += rand.N(backoff / 2)
	}
}

// awaitTurn waits out a backoff and then the host's pause, which may grow meanwhile, and begins the next pause.
func (c *Crawl) awaitTurn(at *host, wait, delay time.Duration) error {
	for {
		if wait > 0 {
			select {
			case <-time.After(wait):
			case <-c.ctx.Done():
				return c.ctx.Err()
			}
		}
		c.mu.Lock()
		if wait = time.Until(at.notBefore); wait <= 0 {
			at.notBefore = time.Now().Add(delay)
		}
		c.mu.Unlock()
		if wait <= 0 {
			return nil
		}
	}
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
