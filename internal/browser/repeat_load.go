package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/base/pause"
	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/browser/storage"
	"glovebox/safety/redact"
)

// repeatModule is the part of the page's tools that repeats steps, and reads the element again.
const repeatModule = "repeat.js"

// Real time.
const (
	controlTimeout = 15 * time.Second
	stalledAfter   = time.Second             // a request that has been answered and does not end, as when its body is never read
	controlLinger  = 700 * time.Millisecond  // for work that nothing announces, such as a worker's
	leastLinger    = 40 * time.Millisecond   // the same, in a changed load
	lingerPeriod   = 10 * time.Millisecond   // between looks at the element
	leastTimeout   = 2500 * time.Millisecond // of a changed load
)

// The page's time.
const (
	firstStride = 100 * time.Millisecond // between two looks for an element. Each is four times the last
	longestRun  = 3 * time.Second        // of timers in one stride. The rest is slept through, so each timer runs once for it
)

// manySteps is how many it takes for the page's last address to be tried first.
const manySteps = 20

// repeater is the [repeat.Loader] of a replica.
type repeater struct {
	*Replica
	backend *scratch
	tab     Tab
	script  *devtools.Pending // that added the last load's
	code    []string          // once it has been asked for

	// How the page is loaded, which the control settles.
	state   pageState
	steps   []pastStep
	strides int      // after the last step
	interim []string // what the element showed before its value
	linger  time.Duration
	timeout time.Duration

	now time.Duration // the page's time, since it began to load
}

// Open loads the page without a change, in a scratch context, and returns that outcome too. It tries the first address
// with the steps, and the last without. Unless the element then shows what it did, but for a [repeat.OddFigure], the error says why not.
func (r *Replica) Open(ctx context.Context) (repeat.Loader, repeat.Outcome, error) {
	p := &repeater{Replica: r, backend: newScratch(r.from)}
	control, err := p.control(ctx)
	if err != nil {
		p.Close()
		return nil, control, err
	}
	return p, control, nil
}

func (p *repeater) Close() { p.backend.context.Close() }

func (p *repeater) control(ctx context.Context) (outcome repeat.Outcome, err error) {
	if p.tab, err = p.backend.context.Open(ctx); err != nil {
		return outcome, err
	}
	p.tab.Timeout = controlTimeout
	if _, err := p.tab.Emulate(ctx, p.emulation); err != nil {
		return outcome, err
	}
	withSteps := []bool{true, false}
	switch {
	case len(p.Replica.steps) == 0 && len(p.last.stored.IndexedDB) == 0 && page.Literal(p.first.stored) == page.Literal(p.last.stored):
		withSteps = withSteps[:1]
	case len(p.Replica.steps) > manySteps:
		slices.Reverse(withSteps)
	}
	found := false
	for _, stepped := range withSteps {
		p.state = p.last
		p.steps = nil
		if stepped {
			p.state = p.first
			p.steps = p.Replica.steps
		}
		p.timeout = controlTimeout
		began := time.Now()
		if outcome, err = p.load(ctx, repeat.Change{}, p.seek); err != nil || p.isAsBefore(outcome) || p.isNearlyAsBefore(outcome) {
			p.timeout = leastTimeout + 3*time.Since(began)
			if len(p.tab.Workers()) > 0 { // which may have been quick by chance
				p.linger = max(p.linger, controlLinger)
			}
			return outcome, err
		}
		found = found || outcome.Found
	}
	if found {
		return outcome, errors.New("the element shows something else when nothing is changed, so it may follow chance, the clock or something that was not captured")
	}
	return outcome, errors.New("the element did not appear when the page was loaded from its capture, with the same steps")
}

func (p *repeater) isAsBefore(outcome repeat.Outcome) bool {
	return outcome.Found && outcome.Value == p.element.Text
}

func (p *repeater) isNearlyAsBefore(outcome repeat.Outcome) bool {
	return outcome.Found && !outcome.Moved && repeat.OddFigure(p.element.Text, outcome.Value) >= 0
}

// seek lets time pass until the element shows its value, and notes how much that took.
func (p *repeater) seek(ctx context.Context) (outcome repeat.Outcome) {
	p.interim = nil
	p.linger = leastLinger
	for p.strides = 1; ctx.Err() == nil; p.strides++ {
		p.stride(ctx, p.strides-1, p.elapsed+firstStride)
		if outcome = p.read(ctx); p.isAsBefore(outcome) {
			return outcome
		}
		p.interim = append(p.interim, outcome.Value)
		if p.now > p.elapsed {
			break
		}
	}
	began := time.Now()
	outcome = p.await(ctx, outcome, controlLinger, p.isAsBefore)
	p.linger += 2 * time.Since(began)
	p.interim = slices.DeleteFunc(p.interim, func(value string) bool { return value == outcome.Value })
	return outcome
}

// Load implements [repeat.Loader].
func (p *repeater) Load(ctx context.Context, change repeat.Change) (repeat.Outcome, error) {
	return p.load(ctx, change, func(ctx context.Context) repeat.Outcome {
		for n := range p.strides {
			p.stride(ctx, n, p.elapsed+firstStride)
		}
		return p.await(ctx, p.read(ctx), p.linger, func(o repeat.Outcome) bool { return o.Value != "" && !slices.Contains(p.interim, o.Value) })
	})
}

// await looks at the element until it is ready, for a while of real time.
func (p *repeater) await(ctx context.Context, outcome repeat.Outcome, limit time.Duration, ready func(repeat.Outcome) bool) repeat.Outcome {
	for end := time.Now().Add(limit); !ready(outcome) && time.Now().Before(end) && pause.For(ctx, lingerPeriod) == nil; {
		p.advance(ctx, p.now, p.now+lingerPeriod, p.elapsed)
		outcome = p.read(ctx)
	}
	return outcome
}

// load serves the page, repeats the steps, and leaves the rest to finish.
func (p *repeater) load(ctx context.Context, change repeat.Change, finish func(context.Context) repeat.Outcome) (repeat.Outcome, error) {
	needed, end := context.WithCancel(ctx)
	defer end()
	if err := p.visit(ctx, change, end); err != nil {
		return repeat.Outcome{}, err
	}
	limited, cancel := context.WithTimeout(needed, p.timeout)
	defer cancel()
	for _, step := range p.steps {
		p.repeatStep(limited, step)
	}
	outcome := finish(limited)
	outcome.Requests = locked(p.tab.context, func() []repeat.Request { return slices.Clone(p.backend.server.Requests) })
	outcome.Stored = map[string]string{}
	for _, item := range slices.Concat(p.state.stored.LocalStorage, p.state.stored.SessionStorage) {
		outcome.Stored[item.Name] = item.Value
	}
	return outcome, context.Cause(ctx)
}

// visit puts the cookies and storage back, and starts a load. end is called if the rest of that is not needed.
func (p *repeater) visit(ctx context.Context, change repeat.Change, end func()) (err error) {
	c := p.tab.context
	// A page that is stuck is replaced here, and an address that differs only in its fragment would not be loaded.
	if _, canLeave := p.tab.navigator.prepare(ctx); !canLeave || strings.Contains(p.state.url, "#") {
		before := p.tab.tabState
		if p.tab, _, err = p.tab.Navigate(ctx, Navigation{URL: "about:blank", Until: Commit}); err != nil {
			return err
		}
		if p.tab.tabState != before {
			p.script = nil
		}
	}
	state := storage.State{Cookies: slices.Clone(p.cookies)}
	for i := 0; i < len(state.Cookies) && change.Cookie != nil; i++ {
		state.Cookies[i].Value = change.Cookie(state.Cookies[i].Value)
	}
	if len(p.state.stored.IndexedDB) > 0 {
		state.Origins = []storage.Origin{p.state.stored}
	}
	target := p.tab.target
	target.Start(proto.StorageClearDataForOrigin{Origin: p.state.stored.Origin, StorageTypes: "cookies,indexeddb,cache_storage"})
	if err := c.Restore(ctx, state, false); err != nil {
		return err
	}
	var added proto.PageAddScriptToEvaluateOnNewDocumentResult
	if p.script != nil && p.script.Wait(ctx, &added) == nil {
		target.Start(proto.PageRemoveScriptToEvaluateOnNewDocument(added))
	}
	server := repeat.NewServer(p.exchanges, change)
	script := p.holdStill(server, change.Clock)
	p.script = target.Start(proto.PageAddScriptToEvaluateOnNewDocument{Source: script})
	p.now = 0
	c.update(func() {
		p.backend.server = server
		p.backend.page = p.page
		p.backend.script = script
		p.backend.end = end
		p.backend.waiting = map[proto.NetworkRequestID]bool{}
	})
	_, err = p.tab.navigator.navigate(ctx, Navigation{URL: p.state.url, Until: Commit}, controlTimeout)
	return err
}

// holdStill is the script that a load's documents start with.
func (p *repeater) holdStill(server *repeat.Server, shift time.Duration) string {
	sockets := []args{}
	for _, e := range p.exchanges {
		if e.Type != "websocket" && e.Type != "eventsource" {
			continue
		}
		messages := []args{}
		for i, m := range e.Messages {
			data := server.Text(repeat.Part{Request: e.ID, Message: i}, m.Data)
			messages = append(messages, args{"sent": m.Sent, "time": m.Time.Sub(p.page.Began).Milliseconds(), "event": m.Event, "data": data, "binary": m.Binary})
		}
		sockets = append(sockets, args{"url": e.URL, "protocol": e.ResponseHeaders["sec-websocket-protocol"], "messages": messages})
	}
	stored := p.state.stored
	stored.IndexedDB = nil
	stored.LocalStorage = slices.Clone(stored.LocalStorage)
	stored.SessionStorage = slices.Clone(stored.SessionStorage)
	for _, items := range [][]storage.Item{stored.LocalStorage, stored.SessionStorage} {
		for i, item := range items {
			items[i].Value = server.Text(repeat.Part{Stored: item.Name}, item.Value)
		}
	}
	return page.Inline("hold-still", page.Literal(args{"start": p.page.Began.Add(shift).UnixMilli(), "sockets": sockets, "stored": stored}))
}

// repeatStep does a step at its own time. One whose element is not there is left out: the control shows whether that matters.
func (p *repeater) repeatStep(ctx context.Context, step pastStep) {
	p.runUntil(ctx, max(p.now, step.at), step.at)
	p.tab.context.update(func() { p.backend.server.Stepped = true })
	for try := 0; try < 2 && ctx.Err() == nil; try++ {
		var done bool
		p.call(ctx, step.frame, "repeatStep", args{"step": step.raw}, &done)
		if done {
			return
		}
		p.runUntil(ctx, p.now+firstStride, step.at)
	}
}

// stride lets the page's time pass, for longer as n grows.
func (p *repeater) stride(ctx context.Context, n int, limit time.Duration) {
	p.runUntil(ctx, max(p.now+lingerPeriod, min(p.now+firstStride<<(2*n), limit)), p.elapsed)
}

// runUntil brings the page's clock to a time, and gives it the messages that came by another.
func (p *repeater) runUntil(ctx context.Context, until, heardBy time.Duration) {
	if until-p.now > longestRun {
		p.advance(ctx, p.now, p.now+longestRun, heardBy)
		p.now = until - firstStride
	}
	p.advance(ctx, p.now, until, heardBy)
}

// advance takes turns with the page: its requests are answered, and then its timers run, until neither has more to do.
func (p *repeater) advance(ctx context.Context, from, until, heardBy time.Duration) {
	t := p.tab
	c := t.context
	p.now = until
	expression := fmt.Sprintf(`globalThis[Symbol.for("glovebox.advance")]({from:%d,until:%d,heardBy:%d})`, from.Milliseconds(), until.Milliseconds(), heardBy.Milliseconds())
	for busy := true; busy && ctx.Err() == nil; {
		p.awaitQuiet(ctx)
		busy = false
		last := locked(c, func() int { return c.lastRequestID })
		for _, d := range t.frames.readable() {
			var answer struct{ Result struct{ Value any } }
			if own, _, _ := d.existingWorld(pageWorld); own != nil {
				_ = own.send(ctx, proto.RuntimeEvaluate{Expression: expression, UniqueContextID: own.uniqueID, AwaitPromise: true}, &answer) // a frame may go
			}
			busy = busy || answer.Result.Value == true
		}
		busy = busy || locked(c, func() bool { return c.lastRequestID != last })
	}
}

// awaitQuiet waits for the requests that are open, and stops counting them once none has begun for a while.
func (p *repeater) awaitQuiet(ctx context.Context) {
	c := p.tab.context
	for ctx.Err() == nil {
		last := locked(c, func() int { return p.tab.settler.activity })
		if c.await(ctx, stalledAfter, func() bool { return p.backend.isQuiet(p.tab.tabState) }) {
			return
		}
		c.update(func() {
			if p.tab.settler.activity == last && p.tab.main.document.parsed {
				for _, r := range p.tab.traffic.log.All() {
					p.backend.waiting[r.ChromeID] = true
				}
			}
		})
	}
}

// documentAt is nil if the copy has no such frame.
func (p *repeater) documentAt(place framePlace) *doc {
	for d, at := range locked(p.tab.context, p.tab.framePlaces) {
		if at == place {
			return d
		}
	}
	return nil
}

// call runs an operation of the module. A page that is broken leaves the result as it is.
func (p *repeater) call(ctx context.Context, place framePlace, operation string, arguments args, result any) {
	if d := p.documentAt(place); d != nil && d.loadModule(ctx, repeatModule) == nil {
		_ = d.call(ctx, operation, arguments, result)
	}
}

func (p *repeater) read(ctx context.Context) (outcome repeat.Outcome) {
	p.call(ctx, p.frame, "readPlace", args{"place": p.element.Place, "attribute": p.element.Attribute, "text": p.element.Text}, &outcome)
	outcome.Value = p.from.secrets.redact(outcome.Value)
	return outcome
}

// Code implements [repeat.Loader].
func (p *repeater) Code() []string {
	if p.code == nil {
		for _, e := range p.exchanges {
			if e.Type == "script" || e.Type == "document" {
				p.code = append(p.code, strings.ToLower(redact.MaskCredentials(e.Body)))
			}
		}
	}
	return p.code
}

// Global implements [repeat.Loader].
func (p *repeater) Global(ctx context.Context, name string) string {
	if d := p.documentAt(p.frame); d != nil {
		return p.tab.Global(ctx, &ElementInfo{document: d}, name)
	}
	return ""
}
