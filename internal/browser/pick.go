package browser

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/base/pause"
	"glovebox/internal/browser/recording"
	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/runtime/fault"
)

// pickPeriod is how often the page is asked whether the person has picked.
const pickPeriod = 50 * time.Millisecond

// ErrPickLeft says that a pick has expired with its page.
var ErrPickLeft = fault.New(fault.StaleRef, "the pick expired: the page navigated").Try("Call browser_pick again.")

// ElementInfo is an element as page/surroundings.js describes it.
type ElementInfo struct {
	Ref        string            `json:"ref,omitempty"`
	Selector   string            `json:"selector"`
	XPath      string            `json:"xpath,omitempty"`
	Tag        string            `json:"tag"`
	Attributes map[string]string `json:"attributes"`
	Text       string            `json:"text"`
	URL        string            `json:"url"`
	// Setting is what a trace needs to know of the element and its surroundings.
	Setting json.RawMessage `json:"setting,omitempty"`

	document    *doc
	navigations int
	described   time.Time
}

// Describe returns what the page knows of the element that a target means, redacted.
func (t Tab) Describe(ctx context.Context, target Target) (info *ElementInfo, err error) {
	err = t.withTarget(ctx, target, func(e element) error {
		var raw json.RawMessage
		if err := e.call(ctx, "describeInContext", nil, &raw); err != nil {
			return err
		}
		info = &ElementInfo{document: e.doc, described: time.Now(), navigations: locked(t.context, func() int { return t.navigator.count })}
		if err := json.Unmarshal(t.context.secrets.redactJSON(raw), info); err != nil {
			return err
		}
		info.Ref = e.doc.withRefs(info.Ref)
		return nil
	})
	return info, err
}

// Left reports whether the element's page has navigated or closed since.
func (info *ElementInfo) Left() bool {
	t := info.document.frame.tab
	return locked(t.context, func() bool { return t.closed != nil || t.navigator.count != info.navigations || !info.document.shown() })
}

// Pick waits for a person to click an element, in any frame that may be read. The page sees nothing of the click.
// The wait ends if this page navigates, or that of any of expiresWith.
func (t Tab) Pick(ctx context.Context, expiresWith ...*ElementInfo) (*ElementInfo, error) {
	if err := t.top().call(ctx, "beginPick", nil, nil); err != nil {
		return nil, err
	}
	shown := &ElementInfo{document: t.top(), navigations: locked(t.context, func() int { return t.navigator.count })}
	t.target.Start(proto.PageBringToFront{})
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeAfter)
		defer cancel()
		for _, d := range t.frames.readable() {
			_ = d.call(ctx, "endPick", nil, nil) // a document that has gone needs no tidying
		}
	}()
	for {
		if t.Closed() {
			return nil, fault.New(fault.Cancelled, "the window was closed before anything was picked").Try("Ask the person what they meant, or give a target.")
		}
		if shown.Left() || slices.ContainsFunc(expiresWith, (*ElementInfo).Left) {
			return nil, ErrPickLeft
		}
		for _, d := range t.frames.readable() {
			var outcome struct {
				Ref       string
				Cancelled bool
			}
			if d.call(ctx, "pickOutcome", nil, &outcome) != nil {
				continue // frames come and go, and a dialog is the person's to answer
			}
			if outcome.Cancelled {
				return nil, fault.New(fault.Cancelled, "the person cancelled the pick").Try("Ask them what they meant, or give a target.")
			}
			if outcome.Ref != "" {
				target, err := locator.Parse(d.withRefs(outcome.Ref))
				if err != nil {
					return nil, err
				}
				return t.Describe(ctx, target)
			}
		}
		if err := pause.For(ctx, pickPeriod); err != nil {
			return nil, err
		}
	}
}

// PickElement is Pick, with the element in lasting terms.
func (t Tab) PickElement(ctx context.Context) (picked *ElementInfo, used recording.Element, err error) {
	if picked, err = t.Pick(ctx); err != nil {
		return nil, used, err
	}
	target, err := locator.Parse(picked.Ref)
	if err != nil {
		return nil, used, err
	}
	t.Hook = recording.Hook(func(seen recording.Element) { used = seen })
	err = t.withElement(ctx, step.Step{Target: target}, func(e element) error { return e.find(ctx) })
	return picked, used, err
}

// Outline marks the matches of a selector for a moment, in the element's document, and counts them.
func (info *ElementInfo) Outline(ctx context.Context, css string) (count int, err error) {
	err = info.document.call(ctx, "outlineAll", args{"css": css}, &count)
	return count, err
}
