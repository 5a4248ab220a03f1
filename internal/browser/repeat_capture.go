package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/emulation"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/browser/storage"
	"glovebox/safety/confine"
)

// A Replica is all that it takes to load an element's page again without the site. It has nothing of a
// site or a frame that the policy hides, and no secret. It outlasts the page, and does not change.
type Replica struct {
	from      *Context
	emulation emulation.Settings
	page      *repeat.Exchange // the main frame's document
	exchanges []*repeat.Exchange
	cookies   []storage.Cookie // those that scripts can read
	// The page's address and storage when it was loaded, and when the element was described.
	first, last pageState
	steps       []pastStep
	elapsed     time.Duration // between those

	frame   framePlace
	element struct {
		Place     json.RawMessage `json:"place"`
		Attribute string          `json:"attribute,omitempty"`
		Text      string          `json:"text"`
	}
}

type pageState struct {
	url    string
	stored storage.Origin
}

// A pastStep is one that page/steps.js noted.
type pastStep struct {
	frame framePlace
	at    time.Duration // since the page began to load
	raw   json.RawMessage
}

// A framePlace finds a frame in a copy of its page: by its address without the query, and among those with the same.
type framePlace struct {
	address string // empty for the main frame
	index   int
}

// framePlaces needs the lock.
func (t *tabState) framePlaces() map[*doc]framePlace {
	places := map[*doc]framePlace{t.main.document: {}}
	seen := map[string]int{}
	for _, f := range t.main.tree()[1:] {
		address := "none"
		if r := f.document.response; r != nil {
			address, _, _ = strings.Cut(r.URL, "?")
		}
		places[f.document] = framePlace{address, seen[address]}
		seen[address]++
	}
	return places
}

// Replica gathers what is needed to repeat an element's page. It only reads the tab. An error says why the page cannot be repeated.
func (t Tab) Replica(ctx context.Context, of *ElementInfo) (*Replica, error) {
	c := t.context
	if c.backend.traits().unproxied {
		return nil, errors.New("it is in a person's own Chrome, from which no cookies or storage are copied")
	}
	if err := t.beforeReadingLogs(ctx); err != nil {
		return nil, err
	}
	top := t.top()
	r := &Replica{from: c}
	if err := json.Unmarshal(of.Setting, &r.element); err != nil {
		return nil, err
	}
	var places map[*doc]framePlace
	c.update(func() {
		places = t.framePlaces()
		r.emulation = t.emulation
		r.last.url = top.url
		for _, request := range t.traffic.toRepeat() {
			r.exchanges = append(r.exchanges, &repeat.Exchange{Request: request})
		}
	})
	if len(r.exchanges) == 0 {
		return nil, errors.New("its document did not come from a request")
	}
	r.frame = places[of.document]
	r.page = r.exchanges[0]
	r.elapsed = of.described.Sub(r.page.Began)
	r.exchanges = repeat.WithoutOldPolls(r.exchanges)
	c.bodies.UseFor(top)
	inParallel(r.exchanges, func(e *repeat.Exchange) { t.readExchange(ctx, e, of.described) })
	if r.page.Body == "" {
		return nil, errors.New("the body of its document is no longer held")
	}
	if err := r.readSteps(ctx, t, places); err != nil {
		return nil, err
	}
	return r, r.readStorage(ctx, top)
}

// toRepeat lists copies of the requests of the documents that are shown and may be read, the main frame's own first. It needs the lock.
func (tr *traffic) toRepeat() (requests []*netlog.Request) {
	main := tr.tab.main
	if main.document.response == nil {
		return nil
	}
	for _, f := range main.tree() {
		for r := f.document.response; r != nil && f.document.ShownAndReadable(); r = r.Facts.From {
			requests = append(requests, tr.allowedCopy(r))
		}
	}
	for _, r := range tr.log.All() {
		if r.Document != nil && r.Document.ShownAndReadable() && !slices.Contains([]string{"image", "font", "media"}, r.Type) {
			requests = append(requests, tr.allowedCopy(r))
		}
	}
	return slices.DeleteFunc(requests, func(r *netlog.Request) bool { return r.Target == nil })
}

// readExchange adds the body, or the messages up to a time. One whose body is lost is left without a status, so it fails
// when it is asked for. A fetch keeps its headers, which may be all that the page read.
func (t Tab) readExchange(ctx context.Context, e *repeat.Exchange, until time.Time) {
	c := t.context
	e.URL = c.secrets.redact(e.URL)
	e.PostData = c.secrets.redact(e.PostData)
	switch {
	case e.Streams():
		e.Messages = slices.DeleteFunc(c.messages.Of(ctx, e.Request), func(m netlog.Message) bool { return m.Time.After(until) })
		for i, m := range e.Messages {
			e.Messages[i].Data = c.secrets.redact(m.Data)
		}
	case e.Began.After(until):
		e.Status = 0
		e.Pending = true
	case e.Facts.To == nil && !e.HasNoContent() && e.Type != "ping":
		body, err := t.bodyOf(ctx, e.Request)
		e.Body = c.secrets.redact(body)
		if err != nil && e.Type != "fetch" {
			e.Status = 0
		} else if e.Status == 0 && body != "" { // a worker's script, of whose response the page hears nothing
			e.Status = http.StatusOK
			e.ResponseHeaders = map[string]string{"content-type": "text/javascript"}
		}
	}
}

// bodyOf also looks where Chrome has a script that it did not log for the page: with the worker that runs it, or in its cache.
func (t Tab) bodyOf(ctx context.Context, r *netlog.Request) (string, error) {
	c := t.context
	body, err := c.bodies.Body(ctx, r)
	d, _ := r.Document.(*doc)
	if err == nil || d == nil || r.MayHoldData() {
		return body, err
	}
	for _, worker := range t.Workers() {
		own := r.Copy()
		own.Target = worker.target
		if body, err := c.bodies.Body(ctx, own); err == nil {
			return body, nil
		}
	}
	var cached proto.PageGetResourceContentResult
	err = r.Target.AskAboutRequest(ctx, proto.PageGetResourceContent{FrameID: d.frame.id, URL: r.URL}, &cached)
	if err != nil || !cached.Base64Encoded {
		return cached.Content, err
	}
	decoded, err := base64.StdEncoding.DecodeString(cached.Content)
	return string(decoded), err
}

// readSteps merges the steps of each document. A secret that was typed is redacted in them.
func (r *Replica) readSteps(ctx context.Context, t Tab, places map[*doc]framePlace) error {
	for i, d := range t.frames.topAndReadable() {
		var past struct {
			URL   string
			Steps []json.RawMessage
		}
		if err := d.call(ctx, "pastSteps", nil, &past); i == 0 && err != nil {
			return err
		}
		if i == 0 {
			r.first.url = t.context.secrets.redact(cmp.Or(past.URL, r.page.URL))
			r.last.url = t.context.secrets.redact(r.last.url)
		}
		for _, raw := range past.Steps {
			var step struct{ Time int64 }
			_ = json.Unmarshal(raw, &step) // the tools wrote it
			if at := time.UnixMilli(step.Time).Sub(r.page.Began); at <= r.elapsed {
				r.steps = append(r.steps, pastStep{places[d], at, t.context.secrets.redactJSON(raw)})
			}
		}
	}
	slices.SortStableFunc(r.steps, func(a, b pastStep) int { return cmp.Compare(a.at, b.at) })
	return nil
}

func (r *Replica) readStorage(ctx context.Context, top *doc) error {
	c := r.from
	own := locked(c, func() string { return top.origin })
	state, err := c.readState(ctx, func(origin string) bool { return origin == own })
	if err != nil {
		return err
	}
	r.cookies = slices.DeleteFunc(state.Only([]string{confine.SiteOfURL(own)}).Cookies, func(cookie storage.Cookie) bool { return cookie.HTTPOnly })
	for i, cookie := range r.cookies {
		r.cookies[i].Value = c.secrets.redact(cookie.Value)
	}
	r.last.stored = append(state.Origins, storage.Origin{Origin: own})[0]
	r.first.stored = locked(c, func() storage.Origin { return top.storedBefore.Undo(r.last.stored) })
	for _, stored := range []*storage.Origin{&r.first.stored, &r.last.stored} {
		text, err := json.Marshal(stored)
		if err != nil {
			return err
		}
		*stored = storage.Origin{}
		if err := json.Unmarshal(c.secrets.redactJSON(text), stored); err != nil {
			return err
		}
	}
	return nil
}
