package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/pause"
	"glovebox/internal/browser/step"
	"glovebox/internal/document/locator"
	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// poll calls check until it returns "" for what is still amiss, or the tab's time is up.
func (t Tab) poll(ctx context.Context, check func() (amiss string, err error)) error {
	return step.Retry(ctx, t.Timeout, func() error {
		amiss, err := check()
		if step.IsTransient(err) {
			amiss = fault.From(step.Final(err)).Message
		} else if err != nil || amiss == "" {
			return err
		}
		return step.Transient{Err: fault.New(fault.Timeout, "after %v, %.1000s", t.Timeout, amiss).Try("Take a snapshot to see where the page is, or raise timeout_ms.")}
	})
}

// matchCount is how many elements a target has.
type matchCount struct{ Attached, Visible int }

// amiss is "" once the count fits a state.
func (m matchCount) amiss(what, state string) string {
	met := map[string]bool{"visible": m.Visible > 0, "hidden": m.Visible == 0, "attached": m.Attached > 0, "detached": m.Attached == 0}
	if met[state] {
		return ""
	}
	return what + " is still not " + state
}

func meansAbsent(state string) bool { return state == "hidden" || state == "detached" }

// WaitFor waits until a target is visible, hidden, attached or detached.
func (t Tab) WaitFor(ctx context.Context, target Target, state string) error {
	if meansAbsent(state) { // nothing can stand in for an absence
		return t.waitFor(ctx, target, state, step.Direct{})
	}
	follower := t.follow(step.Step{Target: target, Wait: true})
	return follower.Run(ctx, func(timeout time.Duration) error {
		t.Timeout = timeout
		return t.waitFor(ctx, target, state, follower)
	})
}

func (t Tab) waitFor(ctx context.Context, target Target, state string, follower step.Follower) error {
	searched := false
	return t.poll(ctx, func() (string, error) {
		var found matchCount
		e, err := t.locate(ctx, target, follower)
		if err == nil {
			err = e.call(ctx, "count", nil, &found)
		}
		if err == nil && found.Attached == 0 && !searched {
			searched = true
			if more, _ := e.doc.exposeClosedRoots(ctx); more {
				err = e.call(ctx, "count", nil, &found)
			}
		}
		if meansAbsent(state) && (fault.Is(err, fault.StaleRef) || step.IsMissing(err)) {
			return "", nil
		}
		amiss := found.amiss(target.Text, state)
		if err == nil && follower.Poll(ctx, e.Element, found.Attached, amiss == "") {
			return "", nil
		}
		return amiss, err
	})
}

// WaitForText is WaitFor for a text, in any frame.
func (t Tab) WaitForText(ctx context.Context, text, state string) error {
	target := locator.ByText(text)
	return t.poll(ctx, func() (string, error) {
		var all matchCount
		for i, d := range t.frames.topAndReadable() {
			var found matchCount
			if err := d.element(&target).call(ctx, "count", nil, &found); err != nil && i == 0 {
				return "", err
			}
			all.Attached += found.Attached
			all.Visible += found.Visible
		}
		return all.amiss(target.Text, state), nil
	})
}

// WaitForURL waits until the address holds a part, or fits a pattern with *, and that page is ready.
func (t Tab) WaitForURL(ctx context.Context, pattern string) error {
	err := t.poll(ctx, func() (string, error) {
		if url := t.URL(); !strings.Contains(url, pattern) && !intercept.Matches(pattern, url) {
			return "the URL is still " + url, t.watchdog.check()
		}
		return "", nil
	})
	if err != nil {
		return err
	}
	return t.WaitForLoad(ctx, Settled)
}

// WaitForLoad waits until the page has come to a stage.
func (t Tab) WaitForLoad(ctx context.Context, until Until) error {
	late := fault.New(fault.Timeout, "after %v, the page has not reached %q", t.Timeout, until).Try("Raise timeout_ms, or wait for a target.")
	ctx, cancel := t.context.timeout(ctx, t.Timeout, late)
	defer cancel()
	since := locked(t.context, func() actionStart { return actionStart{time: t.settler.lastAction} })
	t.navigator.awaitAsked(ctx) // a tab that a page has just opened is still blank
	return t.settler.awaitStage(ctx, until, since)
}

// WaitForCondition waits until page JS gives a truthy value, and returns that.
func (t Tab) WaitForCondition(ctx context.Context, script Script) (value json.RawMessage, err error) {
	unhooked := Tab{tabState: t.tabState, Timeout: safety.DefaultScriptTimeout} // a condition may be a presence check
	err = t.poll(ctx, func() (amiss string, err error) {
		value, err = unhooked.Evaluate(ctx, script)
		if fault.Is(err, fault.ScriptError) || fault.Is(err, fault.NavigationFailed) {
			return "the condition still fails: " + fault.From(err).Message, nil
		}
		if slices.Contains(falsyValues, string(value)) {
			return "the condition is still " + string(value), err
		}
		return "", err
	})
	return value, err
}

// falsyValues are those of JSON, and of typed JSON.
var falsyValues = []string{
	"null", "false", "0", `""`, typedUndefined, `{"$js":"number","v":"NaN"}`, `{"$js":"number","v":"-0"}`, `{"$js":"bigint","v":"0"}`,
}

// WaitForFunction is WaitForCondition as Playwright has it: the value is kept, and code that throws ends the wait.
// It tries at intervals of every, or with 0 as often as other waits do.
func (t Tab) WaitForFunction(ctx context.Context, script Script, every time.Duration) (result Result, err error) {
	late := fault.New(fault.Timeout, "after %v, the condition is still not met", t.Timeout).Try("Take a snapshot to see where the page is, or raise timeout_ms.")
	ctx, cancel := t.context.timeout(ctx, t.Timeout, late)
	defer cancel()
	script.Typed = true
	script.Keep = KeepResult
	script.purpose = polls
	unhooked := Tab{tabState: t.tabState, Timeout: min(t.Timeout, safety.MaxScriptTimeout)}
	err = step.Retry(ctx, t.Timeout, func() error {
		result, err = unhooked.Run(ctx, script)
		switch {
		case fault.Is(err, fault.NavigationFailed):
			return step.Transient{Err: late}
		case err != nil || !slices.Contains(falsyValues, string(result.Value)):
			return err
		}
		return cmp.Or[error](pause.For(ctx, every), step.Transient{Err: late})
	})
	return result, err
}
