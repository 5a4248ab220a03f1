package browser

import (
	"encoding/json"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
)

// The handlers of Chrome's events, by method. They run on the goroutine
// that reads the connection, so they may start commands and must not wait.
var (
	browserHandlers = map[string]func(i *instance, from *target, params json.RawMessage){}
	targetHandlers  = map[string]func(from *target, params json.RawMessage){}
)

func init() {
	onBrowser("Target.attachedToTarget", targetAttached)
	onBrowser("Target.detachedFromTarget", targetDetached)
	onEachContext("Target.targetCreated", targetCreated)
	on("Inspector.targetCrashed", targetCrashed)
	on("Inspector.targetReloadedAfterCrash", targetReloaded)

	on("Page.frameAttached", frameAttached)
	on("Page.frameDetached", frameDetached)
	on("Page.frameRequestedNavigation", frameRequestedNavigation)
	on("Page.frameNavigated", frameNavigated)
	on("Page.navigatedWithinDocument", navigatedWithinDocument)
	on("Page.documentOpened", documentOpened)
	on("Page.domContentEventFired", documentParsed)
	on("Page.loadEventFired", documentLoaded)
	on("Page.frameStoppedLoading", frameStoppedLoading)

	onFrames("Runtime.executionContextCreated", worldCreated)
	onFrames("Runtime.executionContextDestroyed", worldDestroyed)
	onFrames("Runtime.executionContextsCleared", worldsCleared)

	on("WebMCP.toolsAdded", pageToolsAdded)
	on("WebMCP.toolsRemoved", pageToolsRemoved)
	on("WebMCP.toolResponded", pageToolAnswered)

	on("Fetch.requestPaused", requestPaused)
	on("Fetch.authRequired", loginRequired)
	onTraffic("Network.requestWillBeSent", requestSent)
	onTraffic("Network.responseReceived", responseReceived)
	onTraffic("Network.requestWillBeSentExtraInfo", keepWireHeaders(netlog.Sent))
	onTraffic("Network.responseReceivedExtraInfo", keepWireHeaders(netlog.Received))
	onTraffic("Network.loadingFinished", requestEnded)
	onTraffic("Network.loadingFailed", requestEnded)
	onTraffic("Network.eventSourceMessageReceived", eventSourceMessage)
	onTraffic("Network.webSocketCreated", socketCreated)
	onSocket("Network.webSocketWillSendHandshakeRequest", socketHandshakeSent)
	onSocket("Network.webSocketHandshakeResponseReceived", socketHandshakeReceived)
	onSocket("Network.webSocketFrameSent", socketFrameSent)
	onSocket("Network.webSocketFrameReceived", socketFrameReceived)
	onSocket("Network.webSocketFrameError", socketFailed)
	onSocket("Network.webSocketClosed", socketClosed)

	on("Runtime.consoleAPICalled", consoleCalled)
	on("Runtime.exceptionThrown", exceptionThrown)
	on("Log.entryAdded", browserLogged)

	on("Page.javascriptDialogOpening", dialogOpened)
	on("Page.javascriptDialogClosed", dialogClosed)
	on("Page.fileChooserOpened", fileChooserOpened)
	on("Page.windowOpen", windowOpened)
	on("Input.dragIntercepted", dragIntercepted)
	onFrames("Runtime.bindingCalled", func(t *target, e *proto.RuntimeBindingCalled) {
		if e.Name == bridgeBinding {
			bridgeCalled(t, e)
		} else {
			bindingCalled(t, e)
		}
	})

	on("Page.downloadWillBegin", pageBeganDownload)
	onEachContext("Browser.downloadWillBegin", downloadBegan)
	onEachContext("Browser.downloadProgress", downloadProgressed)

	on("DOMStorage.domStorageItemAdded", storageChanged)
	on("DOMStorage.domStorageItemUpdated", storageChanged)
	on("DOMStorage.domStorageItemRemoved", storageChanged)
	on("DOMStorage.domStorageItemsCleared", storageChanged)
	on("Storage.indexedDBContentUpdated", storageChanged)
}

// dispatch passes an event to its handler.
func (i *instance) dispatch(event *cdp.Event) {
	from := i.router.target(proto.TargetSessionID(event.SessionID))
	if handle := browserHandlers[event.Method]; handle != nil {
		handle(i, from, event.Params)
		return
	}
	if event.SessionID == "" && event.Method == "Fetch.requestPaused" {
		if r := new(filteredRequest); json.Unmarshal(event.Params, r) == nil {
			requestFiltered(i, r)
		}
		return
	}
	if from == nil || from.forStorage && event.Method != "Fetch.requestPaused" {
		return
	}
	if handle := targetHandlers[event.Method]; handle != nil {
		handle(from, event.Params)
	}
}

// onBrowser handles an event of the whole instance, under no lock. from is nil unless a target sent it.
func onBrowser[Event any](method string, handle func(i *instance, from *target, event *Event)) {
	browserHandlers[method] = func(i *instance, from *target, params json.RawMessage) {
		if event := new(Event); json.Unmarshal(params, event) == nil {
			handle(i, from, event)
		}
	}
}

// onEachContext offers an event that names no browser context to each that is in use, under its lock.
func onEachContext[Event any](method string, handle func(*chromeContext, *Event)) {
	onBrowser(method, func(i *instance, _ *target, event *Event) {
		for _, cc := range i.router.contextsInUse() {
			cc.context.update(func() { handle(cc, event) })
		}
	})
}

// on handles a target's event under its context's lock, and wakes those who wait.
func on[Event any](method string, handle func(*target, *Event)) {
	targetHandlers[method] = func(from *target, params json.RawMessage) {
		if event := new(Event); json.Unmarshal(params, event) == nil {
			from.context.update(func() { handle(from, event) })
		}
	}
}

// onFrames is on for the targets that have frames, which a worker has not.
func onFrames[Event any](method string, handle func(*target, *Event)) {
	on(method, func(from *target, event *Event) {
		if from.tab != nil {
			handle(from, event)
		}
	})
}

// onTraffic is on for the targets whose requests are logged. Chrome also tells a
// service worker, unasked, of the request for its own script.
func onTraffic[Event any](method string, handle func(*traffic, *target, *Event)) {
	on(method, func(from *target, event *Event) {
		if tab := from.owningTab(); tab != nil {
			handle(&tab.traffic, from, event)
		}
	})
}

// onSocket is onTraffic for a WebSocket that is in the log.
func onSocket(method string, handle func(*traffic, *netlog.Request, *socketEvent)) {
	onTraffic(method, func(tr *traffic, _ *target, event *socketEvent) {
		if r := tr.log.Find(event.RequestID); r != nil {
			handle(tr, r, event)
		}
	})
}
