package browser

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/download"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/web/intercept"
	"glovebox/safety"
	"glovebox/safety/confine"
	"glovebox/safety/redact"
)

// scratch is the backend of a context in which a page is repeated: a browser context of its own in a headless Chrome.
// Every request is answered from a capture or fails, and its proxy admits nothing, so no site hears of it.
type scratch struct {
	launched

	// The context's lock guards these. They are those of the present load.
	server  *repeat.Server
	page    *repeat.Exchange // the main frame's document, until it has been served
	script  string           // that runs ahead of each document's own
	end     func()           // cuts it short
	waiting map[proto.NetworkRequestID]bool
}

// newScratch returns the backend of a new context, which shares only the policy with a session's.
func newScratch(from *Context) *scratch {
	c := from.chrome.NewContext(Config{
		TabMemory: from.config.TabMemory, Dialer: from.config.Dialer,
		Taint: new(safety.Taint), Ledger: new(confine.Ledger), Interceptors: new(intercept.Set), Learned: new(redact.Redactor),
		Started: func(context.Context, *Context) error { return nil },
		Lost:    func() {},
		Refused: func(string, error) {},
		Chose:   func(string, string) {},
		Save: func(string, io.Reader) (download.Saved, error) {
			return download.Saved{}, errors.New("a repeated page saves nothing")
		},
	})
	s := &scratch{launched: launched{isolated{context: c, facts: *c.backend.traits()}}}
	s.facts.shut = true
	s.pageSetUp = func(t *target) []proto.Request {
		commands := []proto.Request{proto.NetworkSetBypassServiceWorker{Bypass: true}}
		if !t.isPage() { // which gets the script anew for each load
			commands = append(commands, proto.PageAddScriptToEvaluateOnNewDocument{Source: s.script})
		}
		return commands
	}
	c.backend = s
	c.config.Confinement = s
	c.standingAnswer = &Answer{Accept: true}
	return s
}

// SignInWith and Plant have nothing to confine, since nothing leaves.
func (*scratch) SignInWith(_, _ string) {}

func (*scratch) Plant(_, _ string) error { return nil }

// forward answers a request. The page is served once, and then stays.
func (s *scratch) forward(r *pausedRequest) {
	var response repeat.Response
	switch {
	case r.isVisit && s.page != nil:
		response = s.server.Response(s.page)
		s.page = nil
	case r.isVisit || s.server == nil:
		r.fail(proto.NetworkErrorReasonAborted)
		return
	default:
		asked := repeat.Request{Method: r.Request.Method, URL: r.Request.URL, Headers: r.Request.Headers}
		for _, entry := range r.Request.PostDataEntries {
			asked.Body += string(entry.Bytes)
		}
		response = s.server.Answer(asked, strings.ToLower(string(r.ResourceType)))
		if s.server.Ended {
			s.end()
		}
	}
	switch {
	case response.Waits:
		s.waiting[r.NetworkID] = true
	case response.Status == 0:
		r.fail(proto.NetworkErrorReasonConnectionRefused)
	default:
		r.answer(response.Status, response.Header, []byte(response.Body))
	}
}

// isQuiet reports whether a tab has all that it is going to get. It needs the lock.
func (s *scratch) isQuiet(t *tabState) bool {
	for _, r := range t.traffic.log.All() {
		if r.Pending && !s.waiting[r.ChromeID] && r.Type != "websocket" && r.Type != "image" {
			return false
		}
	}
	return t.main.document.parsed
}
