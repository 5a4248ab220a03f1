package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
	"glovebox/safety/writes"
)

// maxRecentFrames is how many frames are remembered for the writes that they send as they go.
const maxRecentFrames = 256

// Chrome sends the requests that it holds for a debugger that goes away, and a person's sends some that no debugger sees.
var errWritesUnguarded = fault.New(fault.Denied, "writes cannot be held back in a person's Chrome, so its tabs are not used under this policy (rule: network.writes)").
	Try("Use a profile in which Glovebox starts Chrome, with a saved sign-in; or one that allows every write, with no meta.writes and no dry run.")

// writeGuard takes a context's writes through its session's gate. The context's lock guards it, and its methods need that lock unless they say that they take it.
type writeGuard struct {
	context      *Context
	starting     devtools.Batch      // must be answered before a tab is used
	recentFrames []proto.PageFrameID // also those that have gone
	sockets      map[string]*socketGrant
	waits        writeWaits
}

// follow puts a browser context, which may be nil, under the policy in force.
func (g *writeGuard) follow(cc *chromeContext) {
	c := g.context
	g.sockets = nil
	switch {
	case cc == nil:
	case !c.policy().GuardsWrites():
		cc.stopFilteringWrites()
	case c.config.Attach.Dial != nil:
		for _, t := range slices.Clone(c.tabs.open) {
			c.tabs.close(t, errWritesUnguarded)
		}
	default:
		cc.proxy.CloseSockets(g.socketIsAllowed)
		if cc.releaseWriteFilter.Load() == nil {
			g.start(cc)
		}
	}
}

// start turns the filter on. Chrome applies that to a document that is there already when the document's own
// interception is set. That covers its own workers. Shared and service workers are ended, and the second start again when they are needed.
func (g *writeGuard) start(cc *chromeContext) {
	started, release := cc.instance.filterWrites()
	cc.releaseWriteFilter.Store(&release)
	g.starting = devtools.Batch{started}
	for _, t := range cc.targets() {
		switch {
		case t.forStorage:
		case t.tab == nil:
			t.close()
		default:
			g.noteHeaders(t)
			g.starting = append(g.starting, t.Start(proto.FetchEnable{}), t.Start(g.context.guard.interceptionFor(t)))
		}
	}
}

// noteHeaders goes before a target is given its tab's extra headers.
func (g *writeGuard) noteHeaders(t *target) {
	for name := range t.tab.emulation.Headers {
		if writes.IsMethodOverride(name) {
			t.instance.widenWriteFilter()
		}
	}
}

func (cc *chromeContext) stopFilteringWrites() {
	if release := cc.releaseWriteFilter.Swap(nil); release != nil {
		(*release)()
	}
}

// awaitStart returns once no write can pass unseen, or says that this cannot be had. It takes the lock.
func (g *writeGuard) awaitStart(ctx context.Context) error {
	c := g.context
	if !c.policy().GuardsWrites() {
		return nil
	}
	if c.config.Attach.Dial != nil {
		return errWritesUnguarded
	}
	ctx, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	for n, pending := range locked(c, func() devtools.Batch { return g.starting }) {
		// The first is the filter's. A target that refuses has gone, and sends nothing.
		if err := pending.Wait(ctx, nil); err != nil && ctx.Err() != nil || n == 0 && devtools.Refused(err) {
			return err
		}
	}
	return nil
}

func (g *writeGuard) frameAdded(id proto.PageFrameID) {
	g.recentFrames = append(g.recentFrames[max(0, len(g.recentFrames)+1-maxRecentFrames):], id)
}

// owns reports whether a frame or a worker is, or lately was, the browser context's.
func (g *writeGuard) owns(cc *chromeContext, id proto.PageFrameID) bool {
	isIt := func(t *target) bool { return t.id == proto.TargetTargetID(id) }
	return g.context.tabs.frame(id) != nil || slices.Contains(g.recentFrames, id) || slices.ContainsFunc(cc.targets(), isIt)
}

// judge sends a write that the policy allows at once, so that those keep their order, and holds any other until the gate has answered.
func (g *writeGuard) judge(r *filteredRequest) {
	c := g.context
	policy := c.policy()
	if !policy.GuardsWrites() {
		r.send()
		return
	}
	if refusal := policy.Embed(r.Request.URL).Err(); refusal != nil { // nobody is asked about what the proxy would refuse
		c.guard.reportRefusal(r.Request.URL, refusal)
		r.fail()
		return
	}
	from := c.tabs.frame(r.FrameID)
	w := g.describe(r.described, from)
	w.isAside = r.ResourceType == proto.NetworkResourceTypeCSPViolationReport
	if w.IsAllowed() {
		r.send()
		return
	}
	w.id = r.NetworkID
	_, release := r.instance.filterWrites() // or its end would send the request
	g.hold(r.instance.Life, w, func(answer writes.Answer) error {
		defer release()
		return r.carryOut(w, answer)
	})
}

var errGivenUp = fault.New(fault.Denied, "the page gave it up before it was allowed").Try("Repeat the step, and answer sooner or allow its kind.")

// carryOut returns the refusal, if the write is neither sent nor answered.
func (r *filteredRequest) carryOut(w *pageWrite, answer writes.Answer) error {
	switch answer.Action {
	case writes.Pretend:
		r.pretend(answer)
	case writes.Send:
		if err := r.send().Wait(r.instance.Life, nil); err != nil {
			return w.gate.Refuse(w.Write, errGivenUp)
		}
	default:
		r.fail()
	}
	return answer.Refusal
}

// pageWrite is a write of a context's, and where it came from.
type pageWrite struct {
	*writes.Write
	gate     *writes.Gate
	id       proto.NetworkRequestID // may be empty
	began    time.Time
	tab      *tabState // nil for a shared or a service worker, and for a frame that has gone
	page     *doc      // what that tab showed
	isVisit  bool      // it is for that tab's next page
	isAside  bool      // no action is to fail for it
	withdraw context.CancelFunc
	refusal  error
}

// describe completes a request that is a write. Its frame may be nil.
func (g *writeGuard) describe(request writes.Request, from *frame) *pageWrite {
	c := g.context
	w := &pageWrite{gate: c.config.Writes, began: time.Now()}
	request.Page = cmp.Or(request.Header.Get("Referer"), request.Header.Get("Origin"))
	if from != nil {
		w.tab = from.tab
		w.page = w.tab.main.document
		w.isVisit = request.Source == writes.FromForm && from == w.tab.main
		shown := w.tab
		if w.isVisit && w.page.number == 0 && shown.popups.opener != nil { // a form with a target
			shown = shown.popups.opener
		}
		request.Tab = shown.id
		request.Page = shown.main.document.url
		request.Picture = shown.picture
		if from.document.wasActedIn { // an embedded application is no third party to one who uses it
			request.Frame = from.document.url
		}
	}
	w.Write = writes.Of(c.policy(), request)
	return w
}

// hold asks the gate, and has finish carry out the answer, on another goroutine. Meanwhile the steps that the write concerns wait.
func (g *writeGuard) hold(ctx context.Context, w *pageWrite, finish func(writes.Answer) error) {
	c := g.context
	ctx, w.withdraw = context.WithCancel(ctx)
	g.waits.begin(w)
	go func() {
		defer w.withdraw()
		if w.tab != nil && !w.DryRun {
			defer context.AfterFunc(w.tab.target.Life, w.withdraw)()
		}
		answer := w.gate.Pass(ctx, w.Write)
		if answer.Refusal == nil {
			refusal := finish(answer)
			c.update(func() { g.conclude(w, refusal) })
			return
		}
		c.update(func() { g.conclude(w, answer.Refusal) }) // before the page fails for it
		_ = finish(answer)                                 // it returns that refusal
	}()
}

// conclude ends a write's hold, and tells of its refusal if it has one.
func (g *writeGuard) conclude(w *pageWrite, refusal error) {
	c := g.context
	w.refusal = refusal
	g.waits.end(w)
	if refusal == nil {
		return
	}
	if w.isVisit {
		w.tab.navigator.refusal = refusal
	}
	c.notes.Add("%s", w.note())
	c.watcher.missed(w.note())
}

func (w *pageWrite) note() string {
	refusal := fault.From(w.refusal)
	return refusal.Message + ". " + refusal.Next
}

// picture is a screenshot for the person who is asked about a write. It takes the lock.
//
// While a form's write is held, Chrome runs nothing of ours in the page, so nothing can be blanked. The page is then shown only if it has nothing to hide.
func (t *tabState) picture(ctx context.Context) ([]byte, error) {
	c := t.context
	var leaving, readable bool
	c.update(func() {
		leaving = t.main.navigation != nil
		readable = !slices.ContainsFunc(t.main.tree(), func(f *frame) bool { return f.document.unreadable() != nil })
	})
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, errNotDrawn)
	defer cancel()
	if !leaving { // the action that made the write lasts until its answer
		return Tab{tabState: t, Timeout: answerTimeout}.screenshotNow(ctx, ScreenshotOptions{JPEG: true, CSSPixels: true})
	}
	if !readable || c.secrets.exist() {
		return nil, fault.New(fault.Denied, "the page may show a secret or a refused frame, which cannot be blanked while it is being left").Try("Judge the write by its body.")
	}
	var shot proto.PageCaptureScreenshotResult
	err := t.target.Call(ctx, proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatJpeg, Quality: new(80), OptimizeForSpeed: true}, &shot)
	return shot.Data, err
}
