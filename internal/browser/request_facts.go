package browser

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

type wireHeadersEvent struct {
	RequestID proto.NetworkRequestID
	Headers   json.RawMessage
}

// keepWireHeaders is the handler for one direction. Only a script can ask for them.
func keepWireHeaders(direction netlog.Direction) func(*traffic, *target, *wireHeadersEvent) {
	return func(tr *traffic, from *target, e *wireHeadersEvent) {
		if from.context.watcher != nil {
			tr.log.AddWireHeaders(e.RequestID, direction, e.Headers)
		}
	}
}

// withoutProtectedFields masks the passwords, codes and card numbers in a request's body.
func (c *Context) withoutProtectedFields(url, body string) string {
	if body == "" || c.policy().IsTestOrigin(url) {
		return body
	}
	return redact.MaskFields(body)
}

// RequestFacts is all that a script may know of a request but its bodies, with credentials masked.
type RequestFacts struct {
	netlog.Facts
	// Entry has the headers as they crossed the network, where those are known.
	Entry   *netlog.Request `json:"entry"`
	Began   float64         `json:"began"` // in milliseconds since 1970
	Earlier *netlog.Request `json:"earlier,omitempty"`
	Later   *netlog.Request `json:"later,omitempty"`
}

// findRequest returns the log's own entry, or one that a route holds.
func (t Tab) findRequest(id int) (*netlog.Request, error) {
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	if err := t.main.document.unreadable(); err != nil {
		return nil, err
	}
	if held := t.context.routes.held[id]; held != nil {
		return held.entry, nil
	}
	all := t.traffic.log.All()
	if i := slices.IndexFunc(all, func(r *netlog.Request) bool { return r.ID == id }); i >= 0 {
		return all[i], nil
	}
	return nil, fault.New(fault.NotFound, "the tab's log no longer has request %d", id).Try("Ask about a request soon after it is made.")
}

// RequestFacts describes a request. With answered it first waits for the response, or for the failure.
func (t Tab) RequestFacts(ctx context.Context, id int, answered bool) (*RequestFacts, error) {
	r, err := t.findRequest(id)
	if err != nil {
		return nil, err
	}
	c := t.context
	log := &t.traffic.log
	if answered {
		late := fault.New(fault.Timeout, "after %v, the request has no response", t.Timeout).Try("Raise the page's default timeout.")
		waiting, cancel := t.context.timeout(ctx, t.Timeout, late)
		defer cancel()
		if err := t.watchdog.await(waiting, func() bool { return r.Status != 0 || !r.Pending }); err != nil {
			return nil, err
		}
		c.await(ctx, intentWait, func() bool { return !r.Facts.HasWireInfo || log.WireHeaders(r, netlog.Received) != nil })
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := t.traffic.allowedCopy(r)
	if entry.Target == nil { // the policy hides it
		return &RequestFacts{Entry: c.secrets.maskRequest(entry), Facts: netlog.Facts{Frame: r.Facts.Frame}}, nil
	}
	if sent := log.WireHeaders(r, netlog.Sent); sent != nil {
		entry.RequestHeaders = c.secrets.maskHeaders(sent)
	}
	if received := log.WireHeaders(r, netlog.Received); received != nil {
		entry.ResponseHeaders = c.secrets.maskHeaders(received)
	}
	shown := func(neighbour *netlog.Request) *netlog.Request {
		if neighbour == nil {
			return nil
		}
		return c.secrets.maskRequest(t.traffic.allowedCopy(neighbour))
	}
	return &RequestFacts{
		Facts: r.Facts, Entry: c.secrets.maskRequest(entry), Began: float64(r.Began.UnixMicro()) / 1000,
		Earlier: shown(r.Facts.From), Later: shown(r.Facts.To),
	}, nil
}

// RequestBody returns the whole of what a request sent, with credentials masked, or nil if it sent nothing.
func (t Tab) RequestBody(ctx context.Context, id int) ([]byte, error) {
	logged, err := t.findRequest(id)
	if err != nil {
		return nil, err
	}
	c := t.context
	r := locked(c, func() *netlog.Request { return t.traffic.allowedCopy(logged) })
	if !r.Facts.HasBody {
		return nil, nil
	}
	if r.Facts.Body != "" {
		return []byte(c.secrets.maskText(r.Facts.Body)), nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, netlog.ErrNotHeld)
	defer cancel()
	var reply struct {
		PostData      string
		Base64Encoded bool
	}
	err = r.Target.AskAboutRequest(ctx, proto.NetworkGetRequestPostData{RequestID: r.ChromeID}, &reply)
	if err != nil && r.PostData != "" {
		return []byte(c.secrets.maskText(r.PostData)), nil
	}
	body := []byte(reply.PostData)
	if reply.Base64Encoded {
		body, err = base64.StdEncoding.DecodeString(reply.PostData)
	}
	return []byte(c.secrets.maskText(c.withoutProtectedFields(r.URL, string(body)))), err
}
