package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
)

// traffic keeps a tab's request log from Chrome's events. It logs nothing of a document that may not be
// read, and no credential in a header. The context's lock guards it, and all in this file needs that lock.
type traffic struct {
	tab *tabState
	log netlog.Log
}

// The events are decoded only as far as the log keeps them.
type (
	responseFields struct {
		Status            int
		StatusText        string
		Headers           map[string]string
		Protocol          string
		FromServiceWorker bool
		EncodedDataLength float64
		Timing            json.RawMessage
		SecurityDetails   *netlog.Security
	}
	requestEvent struct {
		RequestID, LoaderID  proto.NetworkRequestID
		FrameID              proto.PageFrameID
		Type, DocumentURL    string
		RedirectResponse     *responseFields
		RedirectHasExtraInfo bool
		Request              struct {
			URL, Method, PostData string
			HasPostData           bool
			Headers               map[string]string
		}
	}
	responseEvent struct {
		RequestID    proto.NetworkRequestID
		Response     responseFields
		HasExtraInfo bool
	}
	requestEndEvent struct {
		RequestID         proto.NetworkRequestID
		ErrorText         string
		EncodedDataLength float64
	}
	socketEvent struct {
		RequestID         proto.NetworkRequestID
		URL, ErrorMessage string
		Request           struct{ Headers map[string]string }
		Response          struct {
			responseFields
			Opcode      int
			PayloadData string
		}
	}
)

// newRequest numbers a request that has just begun.
func newRequest(from *target, id proto.NetworkRequestID, method, url, kind string) *netlog.Request {
	from.context.lastRequestID++
	return &netlog.Request{
		ID: from.context.lastRequestID, Method: method, URL: url, Type: kind, Pending: true, Worker: from.workerOf != nil,
		ChromeID: id, Target: from, Began: time.Now(),
	}
}

func requestSent(tr *traffic, from *target, e *requestEvent) {
	t := tr.tab
	c := from.context
	f := cmp.Or(t.frames.byID[e.FrameID], t.main)
	redirected := tr.log.FindOpen(e.RequestID)
	if redirected != nil {
		if e.RedirectResponse != nil {
			redirected.Facts.HasWireInfo = e.RedirectHasExtraInfo
			tr.respond(redirected, *e.RedirectResponse)
		}
		tr.finish(redirected)
	}
	navigates := e.Type == "Document" && e.RequestID == e.LoaderID
	c.confined.requestSent(f, e, navigates)
	if !navigates {
		if strings.HasPrefix(e.Request.URL, "data:") || f.document.unreadable() != nil || from.workerOf != nil && !from.allFramesReadable() {
			return
		}
		c.secrets.learnFromAddress(e.Request.URL)
	}

	r := newRequest(from, e.RequestID, e.Request.Method, e.Request.URL, strings.ToLower(e.Type))
	r.RequestHeaders = c.secrets.maskHeaders(e.Request.Headers)
	r.PostData = c.withoutProtectedFields(r.URL, e.Request.PostData)
	r.Facts = netlog.Facts{Frame: f.label(), HasBody: e.Request.HasPostData}
	if redirected != nil && e.RedirectResponse != nil {
		r.Facts.From = redirected
		redirected.Facts.To = r
	}
	if navigates {
		r.Awaited = true
		f.navigation = r
		f.document.next = r
		f.askedToLeave = time.Time{}
		if f == t.main {
			t.navigator.visitBegan(r, e.RedirectResponse != nil)
		}
	} else {
		r.Document = f.document
		r.Awaited = !r.Worker && tr.log.WorthAwaiting(r, t.settler.lastAction)
		// Its verdict is a part of the action's outcome.
		r.Awaited = r.Awaited || r.Method != http.MethodGet && (r.Worker || r.Type == "ping") && c.policy().GuardsWrites()
	}
	if r.Awaited {
		t.settler.activity++
	}
	tr.log.Add(r)
	tr.publish("request", r)
	c.routes.announced(r)
	if e.LoaderID == "" && r.Type == "script" { // a worker's own, whose end Chrome tells only the worker
		tr.finish(r)
	}
}

func responseReceived(tr *traffic, _ *target, e *responseEvent) {
	if r := tr.log.Find(e.RequestID); r != nil {
		r.Facts.HasWireInfo = e.HasExtraInfo
		tr.respond(r, e.Response)
	}
}

func requestEnded(tr *traffic, from *target, e *requestEndEvent) {
	if e.ErrorText != "" {
		from.context.writes.waits.requestFailed(e.RequestID)
	}
	r := tr.log.FindOpen(e.RequestID)
	if r == nil {
		return
	}
	r.Target = from
	r.Failure = e.ErrorText
	r.Size = int(e.EncodedDataLength)
	if r.NeedsEndingJudged() {
		r.Ending = netlog.EndingPending
		go judgeEnding(from, r, r.Copy())
	}
	tr.finish(r)
}

// judgeEnding reads a page's body by a copy of its request, and gives the request the verdict. It takes the lock.
func judgeEnding(from *target, r, copied *netlog.Request) {
	ctx, cancel := context.WithTimeout(from.Life, answerTimeout)
	defer cancel()
	verdict := copied.JudgeEnding(ctx)
	from.context.update(func() { r.SetEnding(verdict) })
}

func (tr *traffic) setResponse(r *netlog.Request, response responseFields) {
	r.Status = response.Status
	r.StatusText = response.StatusText
	r.Facts.Protocol = response.Protocol
	r.Facts.FromServiceWorker = response.FromServiceWorker
	r.Facts.HeaderBytes = int(response.EncodedDataLength)
	r.Facts.Timing = response.Timing
	r.Facts.Security = response.SecurityDetails
	r.ResponseHeaders = tr.tab.context.secrets.maskHeaders(response.Headers)
}

func (tr *traffic) respond(r *netlog.Request, response responseFields) {
	tr.setResponse(r, response)
	if r.ResponseHeaders["content-type"] == "text/event-stream" {
		r.Awaited = false
	}
	tr.publish("response", r)
}

func (tr *traffic) finish(r *netlog.Request) {
	t := tr.tab
	tr.log.Close(r)
	if r.Awaited {
		t.settler.activity++
	}
	if r.Failure == "" {
		tr.publish("requestfinished", r)
		return
	}
	for _, f := range t.frames.byID {
		if f.navigation == r {
			f.navigation = nil
			expectDownloadFrom(t, r)
			t.popups.announce()
		}
	}
	tr.publish("requestfailed", r)
}

func (tr *traffic) publish(kind string, r *netlog.Request) {
	if c := tr.tab.context; c.watcher.wants(kind) {
		tr.tab.publish(kind, c.secrets.maskRequest(tr.allowedCopy(r)))
	}
}

// allowedCopy copies a request. Of one to a site that may not be read, it keeps only the fact.
func (tr *traffic) allowedCopy(r *netlog.Request) *netlog.Request {
	if url := r.HTTPURL(); strings.HasPrefix(url, "http") && !tr.tab.context.policy().Visit(url).Allowed {
		return r.Hidden()
	}
	return r.Copy()
}

func (tr *traffic) addMessage(r *netlog.Request, message netlog.Message) {
	c := tr.tab.context
	r.MessageCount++
	c.messages.Add(r.ID, message, c.secrets.redact)
	if r.Type != "websocket" || !c.watcher.wants("websocket") {
		return
	}
	news := socketNews{Event: "framereceived", Data: message.Data, Binary: message.Binary}
	if message.Sent {
		news.Event = "framesent"
	}
	if !message.Binary {
		news.Data = c.policy().MaskMessage(c.secrets.redact(message.Data))
	}
	tr.publishSocket(r, news)
}

// socketNews is something that a WebSocket did, as a script hears of it.
type socketNews struct {
	ID     int    `json:"id"`
	Event  string `json:"event"`
	Data   string `json:"data"` // the address, a message or an error
	Binary bool   `json:"binary,omitempty"`
}

func (tr *traffic) publishSocket(r *netlog.Request, news socketNews) {
	if tr.tab.context.watcher.wants("websocket") && tr.allowedCopy(r).Target != nil {
		news.ID = r.ID
		tr.tab.publish("websocket", news)
	}
}

func eventSourceMessage(tr *traffic, _ *target, e *proto.NetworkEventSourceMessageReceived) {
	if r := tr.log.Find(e.RequestID); r != nil && r.Type == "eventsource" {
		tr.addMessage(r, netlog.Message{Event: e.EventName, Data: e.Data})
	}
}

func socketCreated(tr *traffic, from *target, e *socketEvent) {
	from.context.confined.noteLoad(tr.tab, e.URL)
	if from.allFramesReadable() {
		r := newRequest(from, e.RequestID, http.MethodGet, e.URL, "websocket")
		r.Document = from.defaultDocument()
		r.Awaited = from.context.policy().GuardsWrites() // for its verdict
		tr.log.Add(r)
		tr.publishSocket(r, socketNews{Event: "open", Data: from.context.secrets.maskText(e.URL)})
	}
}

func socketHandshakeSent(tr *traffic, r *netlog.Request, e *socketEvent) {
	r.RequestHeaders = tr.tab.context.secrets.maskHeaders(e.Request.Headers)
}

func socketHandshakeReceived(tr *traffic, r *netlog.Request, e *socketEvent) {
	tr.setResponse(r, e.Response.responseFields)
	r.Awaited = false
}

// textOpcode marks a WebSocket's frame of text.
const textOpcode = 1

func socketFrameSent(tr *traffic, r *netlog.Request, e *socketEvent) {
	tr.addMessage(r, netlog.Message{Sent: true, Data: e.Response.PayloadData, Binary: e.Response.Opcode != textOpcode})
}

func socketFrameReceived(tr *traffic, r *netlog.Request, e *socketEvent) {
	tr.addMessage(r, netlog.Message{Data: e.Response.PayloadData, Binary: e.Response.Opcode != textOpcode})
}

func socketFailed(tr *traffic, r *netlog.Request, e *socketEvent) {
	r.Failure = e.ErrorMessage
	tr.publishSocket(r, socketNews{Event: "socketerror", Data: e.ErrorMessage})
}

func socketClosed(tr *traffic, r *netlog.Request, _ *socketEvent) {
	tr.log.Close(r)
	tr.publishSocket(r, socketNews{Event: "close"})
}
