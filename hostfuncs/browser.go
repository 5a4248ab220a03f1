package hostfuncs

import (
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/browser"
	"glovebox/internal/browser/healing"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal"
	"glovebox/internal/record"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// How long browser operations wait unless timeout_ms says otherwise.
const (
	targetTimeout     = 5 * time.Second
	waitTimeout       = 10 * time.Second
	navigationTimeout = 30 * time.Second
	maxTimeout        = 10 * time.Minute
)

// inSession are the arguments of every browser operation.
type inSession struct {
	Session   string  `json:"session,omitempty"`
	TimeoutMS *uint32 `json:"timeout_ms,omitempty"`
}

// inTab are those of one that acts on a tab.
type inTab struct {
	inSession
	Tab string `json:"tab,omitempty" guest:"only"`
}

func (a inSession) timeout(usual time.Duration) time.Duration {
	if a.TimeoutMS == nil {
		return usual
	}
	return min(milliseconds(*a.TimeoutMS), maxTimeout)
}

func milliseconds(n uint32) time.Duration { return time.Duration(n) * time.Millisecond }

// target is a ref, a selector or a chain of them, parsed as it is decoded.
type target struct{ browser.Target }

func (t *target) UnmarshalJSON(raw []byte) (err error) {
	var text string
	if err := json.Unmarshal(raw, &text); err != nil {
		return err // the decoder adds the argument's name
	}
	if text != "" {
		t.Target, err = locator.Parse(text)
	}
	return err
}

// element is a target that may not be left empty.
type element struct{ target }

func (e *element) UnmarshalJSON(raw []byte) error {
	if err := e.target.UnmarshalJSON(raw); err != nil || len(e.Steps) > 0 {
		return err
	}
	return fault.New(fault.Invalid, "the target is empty").Try(`Give a ref such as "@e12", or a selector.`)
}

// browserOf returns the browser context of the caller's session. Chrome starts when that is first used.
func browserOf(c *call, sessionName string) (*browser.Context, error) {
	s, err := c.signedInSession(sessionName)
	if err != nil {
		return nil, err
	}
	if c.run != nil {
		c.run.Pages.Watch(s)
		s.StepLog.Add(record.Step{Action: record.Gap, Value: "what a script did in the session"})
	} else {
		c.steps.of = &s.StepLog
	}
	return s.Browser(), nil
}

// findTab returns the tab that a call means: the one that it names, the one that holds its ref, or the current one.
func findTab(ctx context.Context, c *call, in inTab, usualTimeout time.Duration, targets ...browser.Target) (browser.Tab, error) {
	return chooseTab(ctx, c, in.inSession, usualTimeout, browser.Choice{Match: in.Tab, Targets: targets})
}

// chooseTab also hooks the tab: an agent's actions are noted for save_script, and a saved script's targets heal.
func chooseTab(ctx context.Context, c *call, in inSession, usualTimeout time.Duration, choice browser.Choice) (browser.Tab, error) {
	runtime.AwaitTurnEnd(ctx)
	browserContext, err := browserOf(c, in.Session)
	if err != nil {
		return browser.Tab{}, err
	}
	if err := c.used.ReopenPage(ctx, choice.ReplacesPage); err != nil {
		return browser.Tab{}, err
	}
	tab, err := browserContext.Tab(ctx, choice)
	if err != nil {
		return tab, err
	}
	tab.Timeout = in.timeout(usualTimeout)
	if !choice.ReplacesPage {
		c.noteTab(tab)
	}
	if c.run == nil {
		c.steps.follow(&tab, c.began)
		return tab, nil
	}
	c.run.Pages.NoteUse(c.used, tab)
	memory, err := fingerprintsOf(ctx, c)
	tab.Hook = healing.Hook(memory)
	return tab, err
}

// fingerprintsOf is nil unless a saved script is calling, under a profile that lets it heal.
func fingerprintsOf(ctx context.Context, c *call) (memory *heal.Memory, err error) {
	if c.run != nil && c.profile.Healing {
		memory, err = c.run.State.Fingerprints(ctx)
	}
	return memory, err
}
