package assist

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"glovebox/internal/browser"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace"
)

// UsualConfidence is the least that a source needs, unless the caller asks for another.
const UsualConfidence = 0.5

// Evidence is an element and its page's traffic, from which to trace where its
// value came from. It outlasts the page, and is safe for concurrent use.
type Evidence struct {
	Element    *trace.Element
	Capture    trace.Capture
	LostBodies int // of requests, which Chrome no longer had
}

// GatherEvidence reads the traffic of the page that holds an element.
func GatherEvidence(ctx context.Context, tab browser.Tab, element *browser.ElementInfo) (*Evidence, error) {
	e := new(Evidence)
	if err := json.Unmarshal(element.Setting, &e.Element); err != nil {
		return nil, err
	}
	traffic, err := tab.Traffic(ctx, element)
	if err != nil {
		return nil, err
	}
	for _, t := range traffic {
		exchange := &trace.Exchange{
			ID: t.ID, Method: t.Method, URL: t.URL, Type: t.Type, RequestHeaders: t.RequestHeaders, ResponseHeaders: t.ResponseHeaders,
			Began: t.Began, PostData: t.PostData, Body: t.Body, Streams: t.Streams(), Own: t.Own, Redacted: t.Redacted, IsError: t.IsError(),
		}
		for i, message := range t.Messages {
			if !message.Binary && !message.Cut {
				exchange.Messages = append(exchange.Messages, trace.Message{Sent: message.Sent, Data: message.Data, Index: i})
			}
		}
		e.Capture.Exchanges = append(e.Capture.Exchanges, exchange)
		if t.Lost {
			e.LostBodies++
		}
	}
	e.Capture.Now = time.Now()
	replica, unrepeatable := tab.Replica(ctx, element)
	e.Capture.Repeat = func(ctx context.Context) (repeat.Loader, repeat.Outcome, error) {
		if unrepeatable != nil {
			return nil, repeat.Outcome{}, unrepeatable
		}
		return replica.Open(ctx)
	}
	var globals sync.Map // kept, since a pick outlasts its window
	e.Capture.Global = func(name string) string {
		value, known := globals.Load(name)
		if !known {
			value, _ = globals.LoadOrStore(name, tab.Global(ctx, element, name))
		}
		return value.(string)
	}
	return e, nil
}

// Sources lists where the element's value came from, best first. Unless one is confirmed, it also says why not.
func (e *Evidence) Sources(ctx context.Context, options trace.Options) (sources []*trace.Source, unconfirmed string) {
	return trace.Trace(ctx, e.Element, e.Capture, options)
}
