package browser

import (
	"cmp"
	"context"
	"time"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// Choice says which tab an operation means.
type Choice struct {
	// Match is a tab's id or a part of its URL. Empty means the current tab.
	Match string
	// Targets choose the tab that holds them, if the first is a ref.
	Targets []Target
	// ReplacesPage says that the operation replaces the page, so a lost one is only worth a note.
	ReplacesPage bool
}

// Tab finds a tab. A session without one gets a blank one.
func (c *Context) Tab(ctx context.Context, choice Choice) (Tab, error) {
	c.connector.noticeLoss()
	if err := c.tabs.choosing.lock(ctx); err != nil {
		return Tab{}, err
	}
	defer c.tabs.choosing.unlock()
	if err := c.writes.awaitStart(ctx); err != nil {
		return Tab{}, err
	}
	if t, err := c.backend.findTab(ctx, choice); t != nil || err != nil {
		if t != nil {
			t.usedAt.Store(time.Now().UnixNano())
		}
		return Tab{tabState: t}, err
	}
	opened, err := c.Open(ctx)
	if err == nil {
		opened.Select()
	}
	return opened, err
}

var errNoTab = fault.New(fault.Timeout, "Chrome opened no tab within %v", startTimeout).Try("Run `glovebox doctor`.")

// Open opens a blank tab.
func (c *Context) Open(ctx context.Context) (Tab, error) {
	cc, err := c.connector.connect(ctx)
	if err != nil {
		return Tab{}, err
	}
	if err := c.writes.awaitStart(ctx); err != nil {
		return Tab{}, err
	}
	if len(c.tabs.list()) >= maxTabs {
		return Tab{}, errTooManyTabs
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, errNoTab)
	defer cancel()
	id, err := c.backend.newPage(ctx, cc)
	if err != nil {
		return Tab{}, err
	}
	var t Tab
	c.await(ctx, startTimeout, func() bool {
		t.tabState = c.tabs.byTarget(id)
		ready := t.tabState != nil && c.backend.isSetUp(t.tabState)
		return ready || c.connector.current != cc || len(c.tabs.open) >= maxTabs
	})
	if t.tabState == nil {
		return Tab{}, cmp.Or[error](context.Cause(ctx), context.Cause(cc.instance.Life), errTooManyTabs)
	}
	// No request of a tab that we opened can precede its events, so its visits need no interception.
	interception := locked(c, func() *devtools.Pending { return t.navigator.setIntercepted(false) })
	// A navigation that overtakes the set-up can lose the page's events.
	if err := t.target.awaitReplies(ctx, append(devtools.Batch{cc.ready, interception}, t.target.setUp...)); err != nil {
		t.Close()
		return Tab{}, err
	}
	return t, nil
}

// OpenInBackground opens a tab by open, and keeps it from becoming the current one unasked, even while it opens.
func (c *Context) OpenInBackground(open func() (Tab, error)) (Tab, error) {
	c.update(func() { c.tabs.openingInBackground++ })
	t, err := open()
	c.update(func() {
		c.tabs.openingInBackground--
		if err == nil {
			t.background = true
		}
	})
	return t, err
}

// CloseTab closes the tab that now has an id, if one does.
func (c *Context) CloseTab(id string) {
	c.update(func() {
		if t, _ := c.tabs.match(id); t != nil {
			c.tabs.close(t, t.errClosed())
		}
	})
}

// URLs lists the addresses that the tabs show.
func (c *Context) URLs() (urls []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.tabs.open {
		urls = append(urls, t.main.document.shownURL())
	}
	return urls
}

// CurrentURL is the address that the current tab shows, if there is one.
func (c *Context) CurrentURL() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tabs.current == nil {
		return ""
	}
	return c.tabs.current.main.document.shownURL()
}

// TabSummary describes an open tab.
type TabSummary struct {
	ID       string `json:"id"`
	URL      string `json:"url"`
	Title    string `json:"title,omitempty"`
	Current  bool   `json:"current,omitempty"`
	Personal bool   `json:"personal,omitempty"` // it is the person's own
	Busy     bool   `json:"busy,omitempty"`     // another debugger has it
}

// Tabs lists the open tabs, and those that a person offers, without disturbing them. It launches no Chrome.
func (c *Context) Tabs(ctx context.Context) ([]TabSummary, error) { return c.backend.listTabs(ctx) }
