package browse

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/bench/internal/score"
	"glovebox/internal/dev/must"
)

// BenchmarkFloor traces a watched Chrome, with no Glovebox, through the rows that load pages.
// It prints the processor time of a page, by where Chrome spends it.
func BenchmarkFloor(b *testing.B) {
	site := serve(b, newsArticles(b))
	works := []tracedWork{
		{"Navigate", 20, func(t *trial) { t.navigate(fmt.Sprint(site.URL, "/list?n=", t.next())) }},
		{"A rendered page", 20, func(t *trial) { t.extract([]string{fmt.Sprint(site.URL, "/rendered?n=", t.next())}) }},
	}
	if len(site.articles) > 0 {
		works = append(works, tracedWork{"A news page", newsPages, func(t *trial) { t.readArticle(t.next() % newsPages) }})
	}
	for b.Loop() {
		table := score.Table{{"Work, ms of processor time", "Browser process", "Page's thread", "Of that, a new document", "Of that, rendering", "Other threads", "All"}}
		for _, browser := range browsers {
			chrome := startWatched(b, must.Get(exec.LookPath(browser.executable))).(watched)
			for _, w := range works {
				t := &trial{contender: chrome, b: b, site: site}
				w.repeat(t) // to warm it
				events := chrome.trace(func() { w.repeat(t) })
				cells := []string{browser.name + ": " + w.name}
				for _, spent := range processorTimes(b, events) {
					cells = append(cells, score.Figure(spent/float64(w.pages)))
				}
				table = append(table, cells)
			}
			chrome.close()
		}
		fmt.Printf("\n%s\n", table)
	}
}

type tracedWork struct {
	name  string
	pages int
	load  func(*trial)
}

func (w tracedWork) repeat(t *trial) {
	for range w.pages {
		w.load(t)
	}
}

// traceEvent is an event of the Trace Event Format. Its times are in microseconds, and TTS and TDur are by its thread's own clock.
type traceEvent struct {
	Name      string
	PID, TID  int
	TTS, TDur float64
	Args      struct{ Name any }
}

// tracer gathers a trace. Only the connection's goroutine uses it until complete is signalled.
type tracer struct {
	events   []traceEvent
	complete chan struct{}
}

func (t *tracer) handle(event *cdp.Event) {
	switch event.Method {
	case "Tracing.dataCollected":
		var data struct{ Value []traceEvent }
		must.Do(json.Unmarshal(event.Params, &data))
		t.events = append(t.events, data.Value...)
	case "Tracing.tracingComplete":
		t.complete <- struct{}{}
	}
}

func (c *bare) trace(work func()) []traceEvent {
	browser := c.Session
	browser.ID = ""
	config := &proto.TracingTraceConfig{IncludedCategories: []string{"toplevel", "navigation", "cc"}}
	must.Do(browser.Do(c.Life, proto.TracingStart{TraceConfig: config}))
	work()
	must.Do(browser.Do(c.Life, proto.TracingEnd{}))
	<-c.tracer.complete
	events := c.tracer.events
	c.tracer.events = nil
	return events
}

// processorTimes gives the figures of one line of the table, in ms. A thread's time is how far its own clock has moved.
func processorTimes(b *testing.B, events []traceEvent) []float64 {
	type thread struct {
		name        any
		pid         int
		first, last float64
	}
	threads := map[int]thread{}
	processes := map[int]any{}
	byEvent := map[string]float64{}
	for _, e := range events {
		t := threads[e.TID]
		t.pid = e.PID
		switch {
		case e.Name == "thread_name":
			t.name = e.Args.Name
		case e.Name == "process_name":
			processes[e.PID] = e.Args.Name
		case e.TTS > 0:
			if t.first == 0 || e.TTS < t.first {
				t.first = e.TTS
			}
			t.last = max(t.last, e.TTS+e.TDur)
			byEvent[e.Name] += e.TDur / 1000
		}
		threads[e.TID] = t
	}
	var browser, page, others float64
	for _, t := range threads {
		spent := (t.last - t.first) / 1000
		switch {
		case t.name == "PerfettoTrace" || processes[t.pid] == "Service: tracing.mojom.TracingService":
		case processes[t.pid] == "Browser":
			browser += spent
		case t.name == "CrRendererMain":
			page += spent
		default:
			others += spent
		}
	}
	commit := byEvent["RenderFrameImpl::CommitNavigation"]
	rendering := byEvent["ProxyMain::BeginMainFrame"]
	if min(browser, page, commit, rendering) == 0 {
		b.Fatalf("this Chrome's trace has other names: got %v ms for its browser, %v for pages, %v for commits and %v for frames", browser, page, commit, rendering)
	}
	return []float64{browser, page, commit, rendering, others, browser + page + others}
}
