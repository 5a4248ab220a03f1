package browser

import (
	"context"
	"net/http"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/web/fetch"
	"glovebox/internal/web/intercept"
)

// pausedRequest is a request that Chrome holds until it is resumed, failed or answered, once.
type pausedRequest struct {
	RequestID    proto.FetchRequestID
	FrameID      proto.PageFrameID
	ResourceType proto.NetworkResourceType
	Request      struct {
		URL, Method     string
		Headers         map[string]string
		PostDataEntries []struct{ Bytes []byte }
	}
	NetworkID           proto.NetworkRequestID
	RedirectedRequestID proto.FetchRequestID

	target  *target
	isVisit bool // it is for the main frame's document
	changes args // that a route has made, as Chrome takes them
}

// requestPaused judges a request by its URL.
func requestPaused(t *target, r *pausedRequest) {
	r.target = t
	if t.forStorage {
		r.answer(http.StatusOK, http.Header{"Content-Type": {"text/html"}}, []byte("<!doctype html>"))
		return
	}
	c := t.context
	url := r.Request.URL
	isDocument := r.ResourceType == proto.NetworkResourceTypeDocument
	if !isDocument && t.asksForSpeculationRules(url) {
		r.fail(proto.NetworkErrorReasonAborted)
		return
	}
	r.isVisit = isDocument && t.tab != nil && r.FrameID == t.tab.main.id
	refusal := c.confined.judge(r)
	if refusal == nil && isDocument && len(c.plants.all) > 0 {
		c.forwardOnceBarred(r)
		return
	}
	if refusal == nil {
		c.backend.forward(r)
		return
	}
	if !r.isVisit { // visitBegan has reported a visit
		c.guard.reportRefusal(url, refusal)
	}
	r.fail(proto.NetworkErrorReasonAborted)
}

// asksForSpeculationRules reports whether a request is for rules that the page names in a header. What those
// prefetch would not be intercepted. It needs the lock.
func (t *target) asksForSpeculationRules(url string) bool {
	return t.tab != nil && t.tab.navigator.last != nil && t.tab.navigator.last.NamesSpeculationRules(url)
}

// rule is the session's interceptor for the request, or nil.
func (r *pausedRequest) rule() *intercept.Rule {
	return r.target.context.config.Interceptors.Match(r.Request.Method, r.Request.URL, string(r.ResourceType))
}

// resume lets an allowed request go on, unless a route holds it. It needs the lock.
func (r *pausedRequest) resume() {
	if !r.target.context.routes.hold(r) {
		r.proceed()
	}
}

// proceed sends a request, unless an interceptor or a supplier has a say. It needs the lock.
func (r *pausedRequest) proceed() {
	t := r.target
	rule := r.rule()
	action := intercept.Allow
	if rule != nil {
		action = rule.Action
	}
	switch {
	case r.isVisit && action == intercept.Block:
		refusal := rule.BlockedError(r.Request.URL)
		t.tab.navigator.refusal = refusal
		t.context.guard.noteRefusal(r.Request.URL, refusal)
		r.fail(proto.NetworkErrorReasonAborted)
	case r.isVisit && t.tab.navigator.supply != nil && r.Request.Method == http.MethodGet && !r.hasLogin(): // fetch applies the rule
		go t.tab.navigator.supply(r)
	case action == intercept.Allow:
		r.send(nil)
	case action == intercept.Block:
		r.fail(proto.NetworkErrorReasonBlockedByClient)
	case action == intercept.Mock:
		status, header := rule.Response()
		r.answer(status, header, []byte(rule.Body))
	default:
		header := r.header()
		rule.ApplyTo(header)
		r.send(header)
	}
}

// hasLogin reports whether a challenge to the request would be answered, which only Chrome does.
func (r *pausedRequest) hasLogin() bool {
	_, ok := r.target.context.policy().LoginFor(r.Request.URL)
	return ok
}

// fail ends the request. For a visit, Aborted leaves the page that is shown, and any other reason shows an error page.
func (r *pausedRequest) fail(reason proto.NetworkErrorReason) {
	r.target.Start(proto.FetchFailRequest{RequestID: r.RequestID, ErrorReason: reason})
}

func (r *pausedRequest) answer(status int, header http.Header, body []byte) {
	r.target.Start(proto.FetchFulfillRequest{RequestID: r.RequestID, ResponseCode: status, ResponseHeaders: headerEntries(header), Body: body})
}

func (r *pausedRequest) header() http.Header {
	header := http.Header{}
	for name, value := range r.Request.Headers {
		header.Set(name, value)
	}
	return header
}

func headerEntries(header http.Header) (entries []*proto.FetchHeaderEntry) {
	for name, values := range header {
		for _, value := range values {
			entries = append(entries, &proto.FetchHeaderEntry{Name: name, Value: value})
		}
	}
	return entries
}

// A Supplier gets a tab's documents in Chrome's place, which is how they come from
// the session's cache. What they embed, Chrome still loads itself.
type Supplier func(context.Context, fetch.Request) (*fetch.Response, error)

// supplyFrom has from answer the tab's visits until stop is called.
func (n *navigator) supplyFrom(ctx context.Context, from Supplier, timeout time.Duration) (stop func()) {
	c := n.tab.context
	// A page may start to leave just as the navigation returns, and that visit must not be cut off.
	ctx = context.WithoutCancel(ctx)
	supply := func(r *pausedRequest) {
		request := fetch.Request{URL: r.Request.URL, Header: r.header(), Resource: "document", Redirect: fetch.RedirectManual, Cookies: true, Timeout: timeout}
		request.Header.Del("Cookie") // fetch adds them from the same jar
		response, err := from(ctx, request)
		if err != nil {
			c.update(func() { n.refusal = err })
			r.fail(proto.NetworkErrorReasonAborted)
			return
		}
		for _, applied := range []string{"Set-Cookie", "Content-Encoding", "Content-Length"} {
			response.Header.Del(applied)
		}
		r.answer(response.Status, response.Header, response.Body)
	}
	c.update(func() {
		n.supply = supply
		n.setIntercepted(true)
	})
	return func() { c.update(func() { n.supply = nil }) }
}
