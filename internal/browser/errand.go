package browser

import (
	"context"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// errand is a page of our own, which is in nobody's list of tabs. It can stand
// on any origin, whose storage it then reaches. Its gate answers every request
// with an empty page, so no site hears of it and none of a site's code runs.
type errand struct{ *target }

// openErrand parks new pages until Chrome has said which of them is ours.
func (l *link) openErrand(ctx context.Context) (e errand, err error) {
	l.openingErrand.Lock()
	defer l.openingErrand.Unlock()
	l.park()
	// A caller that gave up early would leave the page to become a tab.
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), startTimeout)
	defer cancel()
	var created proto.TargetCreateTargetResult
	err = l.Call(patience, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: l.id, Background: true}, &created)
	// Chrome announces a target before it answers, and events are handled in order.
	for _, event := range l.unpark() {
		if t := l.guard(nil, event, event.TargetInfo.TargetID == created.TargetID); t.errand {
			e.target = t
		}
	}
	if err == nil && e.target == nil {
		err = fault.New(fault.BrowserLost, "Chrome did not announce the page that reaches its storage").Try("Run `glovebox doctor`.")
	}
	return e, asLost(err)
}

func errandSetUp() []proto.Request {
	return []proto.Request{proto.FetchEnable{}, proto.NetworkEnable{}, proto.NetworkSetBypassServiceWorker{Bypass: true}}
}

func emptyPage(id proto.FetchRequestID) proto.Request {
	return proto.FetchFulfillRequest{
		RequestID: id, ResponseCode: 200, Body: []byte("<!doctype html>"),
		ResponseHeaders: []*proto.FetchHeaderEntry{{Name: "Content-Type", Value: "text/html"}},
	}
}

// storageTimeout bounds the reading or writing of one origin's storage.
const storageTimeout = 20 * time.Second

// run evaluates code on an origin, and returns the string that it gives.
func (e errand) run(ctx context.Context, origin, code string) (string, error) {
	if err := e.guarded.Wait(ctx); err != nil {
		return "", asLost(err)
	}
	var arrival proto.PageNavigateResult
	if err := e.Call(ctx, proto.PageNavigate{URL: origin + "/"}, &arrival); err != nil {
		return "", asLost(err)
	} else if arrival.ErrorText != "" {
		return "", errStorage(origin, arrival.ErrorText)
	}
	return evaluateIn(ctx, e.Session, "", origin, code)
}

func evaluateIn(ctx context.Context, in devtools.Session, world, origin, code string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, storageTimeout, errStorage(origin, "it did not answer in time"))
	defer cancel()
	var answer proto.RuntimeEvaluateResult
	if err := in.Call(ctx, proto.RuntimeEvaluate{Expression: code, UniqueContextID: world, AwaitPromise: true, ReturnByValue: true}, &answer); err != nil {
		return "", asLost(err)
	} else if answer.ExceptionDetails != nil {
		return "", errStorage(origin, describeThrown(answer.ExceptionDetails))
	}
	return answer.Result.Value.Str(), nil
}

func errStorage(origin, why string) error {
	return fault.New(fault.ScriptError, "the storage of %s cannot be reached: %.300s", origin, why).Try("Close the site's tabs, and try again.")
}

func (e errand) close() {
	if e.target != nil {
		e.link.Start(proto.TargetCloseTarget{TargetID: e.id})
	}
}
