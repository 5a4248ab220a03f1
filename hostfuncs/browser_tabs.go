package hostfuncs

import (
	"context"
	"crypto/rand"
	"strings"

	"glovebox/internal/browser"
	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "browser_tabs",
		Description: "List, open, select or close tabs. match is an id or a URL part.",
		Details:     "`open` and `select` make the tab the current one and return its snapshot. `close` without `match` closes the current one.",
		Listing:     Core, Guests: true, PageText: true, Acts: true,
	}, tabs)
	declare(Operation{
		Name:        "browser_open",
		Description: "Open a tab of the run's own, which closes when the run ends. Returns {tab}.",
		Listing:     Hidden,
	}, openForRun)
	declare(Operation{
		Name:        "browser_dialog",
		Description: "Answer the open alert, confirm or prompt. standing also answers later ones so; false ends that.",
		Details:     "Under readonly a dialog can only be dismissed. In a script, a dialog that nothing listens for is dismissed.",
		Listing:     Core, Guests: true, PageText: true, Acts: true,
	}, dialog)
	declare(Operation{
		Name:        "browser_close",
		Description: "End the session: its tabs, cookies and storage.",
		Listing:     Core, Guests: true, Acts: true,
	}, closeSession)
	declare(Operation{
		Name:        "browser_sessions",
		Description: "List your sessions, or get a name that no other has.",
		Guests:      true, Local: true,
	}, sessions)
	declare(Operation{
		Name:        "browser_frames",
		Description: "List the tab's frames. Read one with the target frame=ID, and evaluate in it with frame.",
		Guests:      true, PageText: true,
	}, func(ctx context.Context, c *call, args struct{ inTab }) (any, error) {
		tab, err := findTab(ctx, c, args.inTab, targetTimeout)
		if err != nil {
			return nil, err
		}
		return tab.Frames(), nil
	})
}

type tabsArgs struct {
	Action string `json:"action,omitempty" enum:"list,open,select,close"`
	Match  string `json:"match,omitempty"`
	URL    string `json:"url,omitempty"`
	Ask    bool   `json:"ask,omitempty" guest:"only"` // the page may refuse to close
	withSnapshot
	inSession
}

func tabs(ctx context.Context, c *call, args tabsArgs) (any, error) {
	browserContext, err := browserOf(c, args.Session)
	if err != nil {
		return nil, err
	}
	switch {
	case args.Action == "open":
		return openAndSelect(ctx, c, browserContext, args)
	case args.Action == "select" && args.Match == "" || args.Action == "" && args.Match+args.URL != "":
		return nil, fault.New(fault.Invalid, "browser_tabs needs an action, and select needs match").Try(`Give {"action": "select", "match": "t2"}, for example.`)
	case args.Action == "select" || args.Action == "close":
		tab, err := chooseTab(ctx, c, args.inSession, targetTimeout, browser.Choice{Match: args.Match})
		if err != nil {
			return nil, err
		}
		if args.Action == "select" {
			tab.Select()
			return action{Tab: tab, call: c, withSnapshot: args.wanted(c)}.report(ctx, &outcome{Did: "Selected tab " + tab.ID()}, nil)
		}
		if args.Ask {
			tab.AskToClose()
		} else {
			tab.Close()
		}
	}
	return browserContext.Tabs(ctx)
}

func openAndSelect(ctx context.Context, c *call, browserContext *browser.Context, args tabsArgs) (any, error) {
	if err := mayVisit(ctx, c, args.URL); err != nil {
		return nil, err
	}
	tab, err := openTab(ctx, c, browserContext)
	if err != nil {
		return nil, err
	}
	var response *netlog.Request
	tab.Timeout = args.timeout(navigationTimeout)
	if args.URL != "" {
		if tab, response, err = tab.Navigate(ctx, browser.Navigation{URL: args.URL, Until: browser.Settled}); err != nil {
			tab.Close()
			return nil, err
		}
	}
	tab.Select()
	c.steps.moment = tab.Moment(c.began)
	return action{Tab: tab, call: c, withSnapshot: args.wanted(c)}.report(ctx, &outcome{Did: "Opened tab " + tab.ID(), Response: response}, nil)
}

// openTab counts a guest's tab against its limit.
func openTab(ctx context.Context, c *call, in *browser.Context) (browser.Tab, error) {
	if c.run != nil {
		return c.run.Held.Tabs.Open(ctx, in)
	}
	return in.Open(ctx)
}

func openForRun(ctx context.Context, c *call, args inSession) (any, error) {
	browserContext, err := browserOf(c, args.Session)
	if err != nil {
		return nil, err
	}
	tab, err := browserContext.OpenInBackground(func() (browser.Tab, error) { return openTab(ctx, c, browserContext) })
	if err != nil {
		return nil, err
	}
	id := tab.ID()
	c.run.Sessions.OnEnd(func() { browserContext.CloseTab(id) })
	return map[string]string{"tab": id}, nil
}

type dialogArgs struct {
	Accept   bool    `json:"accept,omitempty"`
	Text     *string `json:"text,omitempty"`
	Standing *bool   `json:"standing,omitempty"`
	withSnapshot
	inTab
}

func dialog(ctx context.Context, c *call, args dialogArgs) (any, error) {
	if args.Accept {
		if err := c.require(safety.Automation); err != nil {
			return nil, err
		}
	}
	a, err := beginAction(ctx, c, args.inTab, args.withSnapshot)
	if err != nil {
		return nil, err
	}
	answer := browser.Answer{Accept: args.Accept, Text: args.Text}
	done := map[bool]string{true: "accepted", false: "dismissed"}[args.Accept]
	o := &outcome{}
	if args.Standing != nil && *args.Standing {
		a.Context().SetStandingAnswer(&answer)
		o.Did = "Later dialogs will be " + done + "."
	} else if args.Standing != nil {
		a.Context().SetStandingAnswer(nil)
		o.Did = "Later dialogs will wait for an answer."
	}
	answered, err := a.AnswerDialog(ctx, answer)
	if answered != nil {
		o.Did = strings.TrimSpace(answered.String() + " was " + done + ". " + o.Did)
	} else if args.Standing != nil {
		return plainText(o.Did), nil
	}
	return a.report(ctx, o, err)
}

type closeSessionArgs struct {
	Session string `json:"session,omitempty"`
}

func closeSession(_ context.Context, c *call, args closeSessionArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	if c.run != nil {
		c.run.Sessions.End(s)
	} else {
		c.parts.Sessions.End(s)
	}
	return map[string]string{"closed": s.Name}, nil
}

type sessionsArgs struct {
	Action string `json:"action,omitempty" enum:"list,new"`
}

func sessions(_ context.Context, c *call, args sessionsArgs) (any, error) {
	if args.Action != "new" {
		return listSessions(c), nil
	}
	s, err := c.session(uniqueSessionName())
	if err != nil {
		return nil, err
	}
	return map[string]string{"session": s.Name}, nil
}

func uniqueSessionName() string { return "s-" + strings.ToLower(rand.Text()[:8]) }
