package crawl

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
)

// Known is a link as a crawl remembers it.
type Known struct {
	URL    string          `json:"url"`
	Depth  int             `json:"depth,omitempty"`
	Data   json.RawMessage `json:"data,omitempty"`
	Done   bool            `json:"done,omitempty"`
	Failed bool            `json:"failed,omitempty"`
}

// Memory lets a crawl go on where an earlier one was cut off.
type Memory struct {
	Known []Known
	// Keep stores links, all or none. A later word on a URL replaces an earlier one.
	Keep func([]Known) error
}

// recall puts failed pages last, so that they cannot use up maxPages run after run.
func (f *frontier) recall(known []Known) {
	slices.SortStableFunc(known, func(a, b Known) int { return cmp.Compare(a.Depth, b.Depth) })
	for _, failed := range []bool{false, true} {
		for _, page := range known {
			if f.sites[siteOf(hostOf(page.URL))] = true; page.Done {
				f.seen[page.URL] = true
			} else if page.Failed == failed {
				f.add(link{page.URL, page.Depth, page.Data})
			}
		}
	}
}

// note has the next page that ends store a link. The lock is held.
func (c *Crawl) note(page Known) {
	if c.options.Memory != nil && c.forgot == nil {
		c.unkept = append(c.unkept, page)
	}
}

// keep stores a page's end together with the links that it found.
func (c *Crawl) keep(page link, err error) {
	if c.options.Memory == nil || err != nil && c.ctx.Err() != nil {
		return
	}
	c.keeping.Lock()
	defer c.keeping.Unlock()
	c.mu.Lock()
	if err == nil || IsSkip(err) || errors.Is(err, errNotAPage) {
		c.note(Known{URL: page.url, Done: true})
	} else {
		c.note(Known{URL: page.url, Depth: page.depth, Data: page.data, Failed: true})
	}
	changes := c.unkept
	c.unkept = nil
	c.mu.Unlock()
	if len(changes) == 0 {
		return
	}
	// After a gap nothing more is stored: a page marked done without its links would lose them.
	if err := c.options.Memory.Keep(changes); err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.forgot, c.unkept = err, nil
	}
}

// Exhausted reports whether no link is left for a later crawl.
func (c *Crawl) Exhausted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frontier.waiting == 0
}
