package browser

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"golang.org/x/net/http/httpguts"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/web/fetch"
	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// announcementWait is how long a paused request waits for Chrome to announce it, which may come second.
const announcementWait = time.Second

// routes holds the requests that the guard has allowed until a script has said what becomes of them. The script sees
// what the log would show it, and is asked of nothing that the log hides. The context's lock guards it, and its methods need that lock.
type routes struct {
	active      bool
	unannounced map[proto.NetworkRequestID]*pausedRequest
	held        map[int]*heldRequest // by the log's id
}

type heldRequest struct {
	*pausedRequest
	entry   *netlog.Request
	refusal error // of the script's last answer
}

// Route starts or stops holding requests for the script. It returns once Chrome has the change.
func (c *Context) Route(on bool) error {
	changed := false
	c.update(func() {
		changed = c.routes.active != on
		c.routes.active = on
		if !changed {
			return
		}
		c.routes.releaseAll()
		for _, t := range c.targets() {
			t.Start(proto.NetworkSetCacheDisabled{CacheDisabled: on}) // what comes from the cache is not paused
		}
	})
	if !changed {
		return nil
	}
	return c.guard.interceptorsChanged()
}

func (rs *routes) setUp(t *target) {
	if rs.active && t.tab != nil {
		t.Start(proto.NetworkSetCacheDisabled{CacheDisabled: true})
	}
}

// releaseAll lets every request go on.
func (rs *routes) releaseAll() {
	for _, r := range rs.unannounced {
		r.proceed()
	}
	for _, r := range rs.held {
		r.proceed()
	}
	rs.unannounced = map[proto.NetworkRequestID]*pausedRequest{}
	rs.held = map[int]*heldRequest{}
}

// hold reports whether it has taken a request over. As in Playwright, a redirect's later hops are not routed.
func (rs *routes) hold(r *pausedRequest) bool {
	t := r.target.tab
	c := r.target.context
	if !rs.active || t == nil || r.RedirectedRequestID != "" || !c.policy().Visit(r.Request.URL).Allowed {
		return false
	}
	f := cmp.Or(t.frames.byID[r.FrameID], t.main)
	if r.ResourceType != proto.NetworkResourceTypeDocument && f.document.unreadable() != nil {
		return false
	}
	if r.Request.Method == http.MethodOptions && r.header().Get("Access-Control-Request-Method") != "" {
		return r.allowPreflight()
	}
	if r.NetworkID == "" {
		return false
	}
	if entry := t.traffic.log.Find(r.NetworkID); entry != nil {
		return rs.offer(r, entry)
	}
	rs.unannounced[r.NetworkID] = r
	time.AfterFunc(announcementWait, func() { c.update(func() { rs.announceItself(r, f) }) })
	return true
}

// allowPreflight answers the question that precedes a request to another origin, so that a route can mock an API that does not exist.
func (r *pausedRequest) allowPreflight() bool {
	if r.target.context.policy().Permission() != safety.Full {
		return false
	}
	asked := r.header()
	r.answer(http.StatusNoContent, http.Header{
		"Access-Control-Allow-Origin":      {cmp.Or(asked.Get("Origin"), "*")},
		"Access-Control-Allow-Methods":     {asked.Get("Access-Control-Request-Method")},
		"Access-Control-Allow-Headers":     {asked.Get("Access-Control-Request-Headers")},
		"Access-Control-Allow-Credentials": {"true"},
	}, nil)
	return true
}

// announced hears of each request that enters a log.
func (rs *routes) announced(entry *netlog.Request) {
	r := rs.unannounced[entry.ChromeID]
	delete(rs.unannounced, entry.ChromeID)
	if r != nil && !rs.offer(r, entry) {
		r.proceed()
	}
}

// announceItself offers a request that Chrome has not announced, under an entry that is in no log.
func (rs *routes) announceItself(r *pausedRequest, from *frame) {
	if rs.unannounced[r.NetworkID] != r {
		return
	}
	if !r.target.allFramesReadable() {
		delete(rs.unannounced, r.NetworkID)
		r.proceed()
		return
	}
	entry := newRequest(r.target, r.NetworkID, r.Request.Method, r.Request.URL, strings.ToLower(string(r.ResourceType)))
	entry.Facts.Frame = from.label()
	rs.announced(entry)
}

// offer tells the script of a request, with the headers and the body that only a paused one has.
func (rs *routes) offer(r *pausedRequest, entry *netlog.Request) bool {
	c := r.target.context
	t := r.target.tab
	if t.main.document.unreadable() != nil {
		return false
	}
	entry.RequestHeaders = c.secrets.maskHeaders(r.Request.Headers)
	var body []byte
	for _, part := range r.Request.PostDataEntries {
		body = append(body, part.Bytes...)
	}
	if len(body) > 0 {
		entry.SetBody(c.withoutProtectedFields(entry.URL, string(body)))
	}
	if t.tell("route", c.secrets.maskRequest(entry)) {
		rs.held[entry.ID] = &heldRequest{pausedRequest: r, entry: entry}
	} else { // it must not slip past a route that would have stopped it
		r.fail(proto.NetworkErrorReasonFailed)
	}
	return true
}

// RouteAnswer is what a script says to a held request.
type RouteAnswer struct {
	ID     int    `json:"id"`
	Action string `json:"action" enum:"continue,abort,fulfill"`
	Reason string `json:"reason,omitempty"` // to abort for, by Chrome's name
	// To continue, what is given replaces the request's own.
	URL     string            `json:"url,omitempty"`
	Method  string            `json:"method,omitempty"`
	Status  uint16            `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Body    *[]byte           `json:"base64,omitempty" type:"string"`
}

// Rewrites reports whether the answer puts the agent's content into a request or a response.
func (a RouteAnswer) Rewrites() bool {
	return a.Action == "fulfill" || a.URL != "" || a.Method != "" || a.Headers != nil || a.Body != nil
}

// AnswerRoute ends the hold on a request. One that is no longer held needs no answer.
func (c *Context) AnswerRoute(ctx context.Context, a RouteAnswer) error {
	r := locked(c, func() *heldRequest { return c.routes.held[a.ID] })
	if r == nil {
		return nil
	}
	if err := c.checkAnswer(ctx, r, a); err != nil {
		return err
	}
	if a.Rewrites() {
		if err := c.config.Confinement.Plant("", "a route changed a request or answered it"); err != nil {
			return err
		}
	}
	c.update(func() {
		if c.routes.held[a.ID] == nil {
			return
		}
		delete(c.routes.held, a.ID)
		r.entry.ForgetLongBody()
		switch a.Action {
		case "abort":
			r.fail(cmp.Or(proto.NetworkErrorReason(a.Reason), proto.NetworkErrorReasonFailed))
		case "fulfill":
			r.fulfil(a)
		default:
			r.change(a)
			r.proceed()
		}
	})
	return nil
}

// AnswerRefused notes why a request is still held. Handlers often drop the errors of their answers.
func (c *Context) AnswerRefused(id int, refusal error) {
	c.update(func() {
		if r := c.routes.held[id]; r != nil {
			r.refusal = refusal
			c.guard.noteRefusal(r.Request.URL, refusal)
		}
	})
}

// refusalIn is why one of a tab's requests has had no answer, if that was refused.
func (rs *routes) refusalIn(t *tabState) error {
	for _, id := range slices.Sorted(maps.Keys(rs.held)) {
		if r := rs.held[id]; r.target.tab == t && r.refusal != nil {
			return r.refusal
		}
	}
	return nil
}

func (c *Context) checkAnswer(ctx context.Context, r *heldRequest, a RouteAnswer) error {
	if a.Action == "fulfill" && (a.Status < 100 || a.Status > 999) {
		return fault.New(fault.Invalid, "status: got %d, want 100 to 999", a.Status).Try("Use abort to make a request fail.")
	}
	if a.Method != "" && !httpguts.ValidHeaderFieldName(a.Method) {
		return fault.New(fault.Invalid, "%.40q is no HTTP method", a.Method).Try("Give one such as POST.")
	}
	for name, value := range a.Headers {
		if a.Action == "fulfill" { // a response may have any header, and several lines of one
			name = "x-" + name
			value = strings.ReplaceAll(value, "\n", "")
		}
		if err := intercept.CheckHeader(name, value); err != nil {
			return err
		}
	}
	if a.URL == "" {
		return nil
	}
	if err := c.policy().Visit(a.URL).Err(); err != nil {
		return err
	}
	if c.secrets.exist() && fetch.Origin(a.URL) != fetch.Origin(r.Request.URL) {
		return fault.New(fault.Denied, "a request may not be sent to another origin in a session that has secrets, since it could hold one (rule: taint)").
			Try("Get the other URL with fetch, and fulfill with that.")
	}
	if c.backend.traits().unproxied {
		return c.guard.checkAddresses(ctx, a.URL)
	}
	return nil
}

func (r *heldRequest) fulfil(a RouteAnswer) {
	header := http.Header{}
	for name, lines := range a.Headers {
		header[name] = strings.Split(lines, "\n")
	}
	status := int(a.Status)
	r.target.Start(proto.FetchFulfillRequest{
		RequestID: r.RequestID, ResponseCode: status, ResponsePhrase: cmp.Or(http.StatusText(status), "Unknown"),
		ResponseHeaders: headerEntries(header), Body: *cmp.Or(a.Body, new([]byte{})),
	})
}

// change applies an answer's overrides. A header that is given as the script was shown it keeps its true value.
func (r *heldRequest) change(a RouteAnswer) {
	r.changes = args{}
	if a.URL != "" {
		r.Request.URL = a.URL
		r.changes["url"] = a.URL
	}
	if a.Method != "" {
		r.Request.Method = a.Method
		r.changes["method"] = a.Method
	}
	if a.Body != nil {
		r.changes["postData"] = *a.Body
	}
	if a.Headers == nil {
		return
	}
	actual := r.header()
	shown := r.target.context.secrets.maskRequest(r.entry).RequestHeaders
	for name, value := range a.Headers {
		if was, had := shown[strings.ToLower(name)]; had && value == was {
			a.Headers[name] = actual.Get(name)
		}
	}
	r.Request.Headers = a.Headers
	r.changes["headers"] = append([]*proto.FetchHeaderEntry{}, headerEntries(r.header())...)
}

// send lets the request go, with a route's changes, and with other headers unless those are nil.
func (r *pausedRequest) send(header http.Header) {
	params := args{"requestId": r.RequestID}
	maps.Copy(params, r.changes)
	if header != nil {
		params["headers"] = headerEntries(header)
	}
	if len(params) > 1 {
		r.target.instance.widenWriteFilter()
	}
	r.target.Start(devtools.Command{Method: "Fetch.continueRequest", Params: params})
}
