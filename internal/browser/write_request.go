package browser

import (
	"cmp"
	"net/http"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/safety/writes"
)

// filteredRequest is a request that the [writeFilter] has paused, until it is sent, failed or answered, once.
type filteredRequest struct {
	RequestID    proto.FetchRequestID
	FrameID      proto.PageFrameID // or the id of a shared or service worker
	ResourceType proto.NetworkResourceType
	NetworkID    proto.NetworkRequestID
	Request      struct {
		URL, Method     string
		Headers         map[string]string
		HasPostData     bool
		PostDataEntries []struct{ Bytes []byte }
	}

	instance  *instance
	described writes.Request
}

// isWrite describes the request, and reports whether it is a write.
func (r *filteredRequest) isWrite() bool {
	d := &r.described
	*d = writes.Request{Method: r.Request.Method, URL: r.Request.URL, Header: http.Header{}, Source: writes.FromScript}
	for name, value := range r.Request.Headers {
		d.Header.Set(name, value)
	}
	d.Partial = r.Request.HasPostData && len(r.Request.PostDataEntries) == 0
	for _, part := range r.Request.PostDataEntries {
		d.Body = append(d.Body, part.Bytes...)
		d.Partial = d.Partial || part.Bytes == nil
	}
	switch r.ResourceType {
	case proto.NetworkResourceTypeDocument:
		d.Source = writes.FromForm
	case proto.NetworkResourceTypePing, proto.NetworkResourceTypeCSPViolationReport:
		d.Source = writes.FromBeacon
	default:
	}
	return d.IsWrite()
}

func (r *filteredRequest) send() *devtools.Pending {
	return r.instance.Start(proto.FetchContinueRequest{RequestID: r.RequestID})
}

// fail leaves the page of a form as it is.
func (r *filteredRequest) fail() {
	reason := proto.NetworkErrorReasonBlockedByClient
	if r.described.Source == writes.FromForm {
		reason = proto.NetworkErrorReasonAborted
	}
	r.instance.Start(proto.FetchFailRequest{RequestID: r.RequestID, ErrorReason: reason})
}

// pretend answers in the site's place, in a way that a page of any origin may read.
func (r *filteredRequest) pretend(answer writes.Answer) {
	answer.Header.Set("Access-Control-Allow-Origin", cmp.Or(r.described.Header.Get("Origin"), "*"))
	answer.Header.Set("Access-Control-Allow-Credentials", "true")
	r.instance.Start(proto.FetchFulfillRequest{
		RequestID: r.RequestID, ResponseCode: answer.Status, ResponseHeaders: headerEntries(answer.Header), Body: append([]byte{}, answer.Body...),
	})
}
