package browser

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/page"
)

// bodiesAtOnce is how many bodies Chrome is asked for ahead of its answers.
const bodiesAtOnce = 16

// Traffic is a request with what came of it, as a trace needs it. Secrets are redacted throughout.
type Traffic struct {
	*netlog.Request
	Body     string
	Messages []netlog.Message // not masked: what is shown of them must be
	Own      bool             // it brought the document that the element is in
	Redacted bool             // the request held a secret
	Lost     bool             // Chrome no longer has the body
}

// Traffic returns, oldest first, what the tab's present documents have asked for that could hold an element's data.
func (t Tab) Traffic(ctx context.Context, of *ElementInfo) ([]*Traffic, error) {
	if err := t.beforeReadingLogs(ctx); err != nil {
		return nil, err
	}
	t.context.bodies.UseFor(t.top())
	all := locked(t.context, func() []*Traffic { return t.traffic.possibleSources(of.document) })
	inParallel(all, func(one *Traffic) { one.complete(ctx, t.context) })
	return all, context.Cause(ctx)
}

// inParallel reads each of a list, bodiesAtOnce at a time.
func inParallel[T any](all []T, read func(T)) {
	var readers sync.WaitGroup
	for first := range min(bodiesAtOnce, len(all)) {
		readers.Go(func() {
			for i := first; i < len(all); i += bodiesAtOnce {
				read(all[i])
			}
		})
	}
	readers.Wait()
}

// possibleSources lists copies of the requests that a document's data may have come by, its own first. It needs the lock.
func (tr *traffic) possibleSources(d *doc) (sources []*Traffic) {
	if d.response != nil {
		sources = append(sources, &Traffic{Request: tr.allowedCopy(d.response), Own: true})
	}
	for _, r := range tr.log.All() {
		if r.Document != nil && r.MayHoldData() && r.Document.ShownAndReadable() {
			sources = append(sources, &Traffic{Request: tr.allowedCopy(r)})
		}
	}
	return slices.DeleteFunc(sources, func(source *Traffic) bool { return source.Target == nil })
}

// complete redacts the request, and adds its body or messages.
func (tr *Traffic) complete(ctx context.Context, c *Context) {
	hide := c.secrets.redact
	sent := strings.Join(append(slices.Collect(maps.Values(tr.RequestHeaders)), tr.URL, tr.PostData), " ")
	tr.Redacted = hide(sent) != sent
	tr.URL = hide(tr.URL)
	tr.PostData = hide(tr.PostData)
	if tr.Streams() {
		tr.Messages = c.messages.Of(ctx, tr.Request)
		for i := range tr.Messages {
			tr.Messages[i].Data = hide(tr.Messages[i].Data)
		}
		return
	}
	hasData := tr.Status/100 == 2 || tr.Status == http.StatusNotModified || tr.Own
	if tr.Pending || tr.Type == "ping" || !hasData && !tr.IsError() {
		return
	}
	body, err := c.bodies.Body(ctx, tr.Request)
	tr.Body = hide(body)
	tr.Lost = err != nil && hasData // an error often has no body
}

// IsError reports whether a script's request was answered with a status of 400 or more. The page may still show what the body says.
func (tr *Traffic) IsError() bool { return tr.Status >= http.StatusBadRequest && !tr.Own }

// Global returns as JSON an object that is a global of the element's document, or "" if reading it would have an effect.
func (t Tab) Global(ctx context.Context, of *ElementInfo, name string) string {
	own, _, _ := of.document.existingWorld(pageWorld)
	if own == nil {
		return ""
	}
	var answer struct{ Result struct{ Value any } }
	read := proto.RuntimeEvaluate{
		Expression: "JSON.stringify(window[" + page.Literal(name) + "])", UniqueContextID: own.uniqueID,
		ThrowOnSideEffect: true, ReturnByValue: true, Timeout: 1000,
	}
	if own.send(ctx, read, &answer) != nil {
		return ""
	}
	text, _ := answer.Result.Value.(string)
	if len(text) > netlog.BodyBuffer || !strings.HasPrefix(text, "{") || !json.Valid([]byte(text)) {
		return ""
	}
	return t.context.secrets.redact(text)
}
