package crawl

import (
	"cmp"

	"glovebox/internal/document/selector"
	"glovebox/runtime/fault"
)

const (
	defaultConcurrency = 8
	maxConcurrency     = 64
	totalConcurrency   = 32 // pages at once over all hosts, unless one host may have more
	defaultMaxPages    = 100_000
	defaultRetries     = 2
	maxRetries         = 10
)

// Options configure a crawl. The zero value stays on the site, obeys robots.txt and has a page limit.
type Options struct {
	Concurrency int    `json:"concurrency,omitempty"` // pages of one host that are loading or being handled
	MaxPages    *int   `json:"maxPages,omitempty"`
	MaxDepth    *int   `json:"maxDepth,omitempty"` // links followed from a first URL
	SameSite    *bool  `json:"sameSite,omitempty"`
	Robots      *bool  `json:"robots,omitempty"`
	Retries     *int   `json:"retries,omitempty"`
	DelayMS     int    `json:"delay,omitempty"`  // between two requests to one host
	Render      bool   `json:"render,omitempty"` // the guest loads each page in a tab
	Auto        bool   `json:"auto,omitempty"`   // with Render: only the kinds of page that need it
	Ready       string `json:"ready,omitempty"`  // with Render: a page that matches this selector is whole

	Checkpoint *Checkpoint `json:"-"` // may be nil
}

func (o Options) check() error {
	bounded := []struct {
		name        string
		value, most int
	}{
		{"concurrency", o.Concurrency, maxConcurrency},
		{"maxPages", o.maxPages(), 1 << 30},
		{"maxDepth", valueOr(o.MaxDepth, 0), 1 << 30},
		{"retries", o.retries(), maxRetries},
		{"delay", o.DelayMS, 3_600_000},
	}
	for _, option := range bounded {
		if option.value < 0 || option.value > option.most {
			return fault.New(fault.Invalid, "crawl: %s: got %d, want 0 to %d", option.name, option.value, option.most).Try("Leave it out for the default.")
		}
	}
	if o.Ready == "" {
		return nil
	}
	if !o.Render {
		return fault.New(fault.Invalid, "crawl: ready is for pages that are rendered").Try("Leave it out, or pass render.")
	}
	_, err := selector.Compile(o.Ready)
	return err
}

func (o Options) perHost() int      { return cmp.Or(o.Concurrency, defaultConcurrency) }
func (o Options) maxPages() int     { return valueOr(o.MaxPages, defaultMaxPages) }
func (o Options) retries() int      { return valueOr(o.Retries, defaultRetries) }
func (o Options) sameSite() bool    { return valueOr(o.SameSite, true) }
func (o Options) obeysRobots() bool { return valueOr(o.Robots, true) }

func valueOr[T any](given *T, fallback T) T {
	if given == nil {
		return fallback
	}
	return *given
}
