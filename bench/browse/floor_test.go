package browse

import (
	"testing"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/process"
	"glovebox/internal/dev/must"
)

// bare is Chrome's own time: the fewest protocol commands that do the work, under our flags,
// with no server, guard, log or check. No tool can be faster.
type bare struct {
	devtools.Session
	b       *testing.B
	process *process.Process
	loaded  chan struct{}
	tracer  tracer
}

func startBare(b *testing.B, path string) contender {
	b.Setenv("GLOVEBOX_CHROME", path)
	process := must.Get(process.Start(process.Options{}))
	c := &bare{b: b, process: process, loaded: make(chan struct{}, 1), tracer: tracer{complete: make(chan struct{})}}
	c.Life = b.Context()
	c.Conn = devtools.Connect(process, func(event *cdp.Event) {
		if event.Method == "Page.loadEventFired" {
			c.loaded <- struct{}{}
		}
		c.tracer.handle(event)
	})
	var context proto.TargetCreateBrowserContextResult
	must.Do(c.Call(c.Life, proto.TargetCreateBrowserContext{ProxyServer: "direct://"}, &context))
	var page proto.TargetCreateTargetResult
	must.Do(c.Call(c.Life, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: context.BrowserContextID}, &page))
	var attached proto.TargetAttachToTargetResult
	must.Do(c.Call(c.Life, proto.TargetAttachToTarget{TargetID: page.TargetID, Flatten: true}, &attached))
	c.ID = attached.SessionID
	c.do(proto.PageEnable{})
	return c
}

// watched is bare with only what any guard needs of Chrome: reports of worlds and requests, an empty script
// in a world of its own in each document, and one turn of the page's tasks after a load.
type watched struct{ *bare }

func startWatched(b *testing.B, path string) contender {
	c := watched{startBare(b, path).(*bare)}
	c.do(proto.RuntimeEnable{}, proto.NetworkEnable{}, proto.PageAddScriptToEvaluateOnNewDocument{WorldName: "watcher"})
	return c
}

func (c watched) navigate(url string) {
	c.bare.navigate(url)
	c.value("new Promise((done) => setTimeout(done))")
}

func (c watched) extract(urls []string) string { return pageByPage(c, urls) }

func (c *bare) do(commands ...proto.Request) { must.Do(c.Do(c.Life, commands...)) }

func (c *bare) running() *server        { return nil }
func (c *bare) close()                  { c.process.Close() }
func (c *bare) aim(id, _ string) string { return `document.getElementById("` + id + `")` }

func (c *bare) navigate(url string) {
	c.do(proto.PageNavigate{URL: url})
	<-c.loaded
}

func (c *bare) value(expression string) *proto.RuntimeRemoteObject {
	var answer proto.RuntimeEvaluateResult
	must.Do(c.Call(c.Life, proto.RuntimeEvaluate{Expression: expression, AwaitPromise: true, ReturnByValue: true}, &answer))
	return answer.Result
}

func (c *bare) evaluate(expression string) string { return c.value(expression).Value.JSON("", "") }
func (c *bare) extract(urls []string) string      { return pageByPage(c, urls) }

// snapshot is less than any tool gives, but needs the same layout.
func (c *bare) snapshot() string { return c.value("document.body.innerText").Value.Str() }

func (c *bare) click(element string) {
	box := c.value(element + ".getBoundingClientRect().toJSON()").Value
	press := proto.InputDispatchMouseEvent{Type: "mousePressed", X: box.Get("x").Num() + 5, Y: box.Get("y").Num() + 5, Button: "left", ClickCount: 1}
	release := press
	release.Type = "mouseReleased"
	c.do(press, release)
}

func (c *bare) fill(element, value string) {
	c.value(element + ".select()")
	c.do(proto.InputInsertText{Text: value})
}

func (c *bare) submit(fields []string, value, button string) {
	for _, field := range fields {
		c.fill(field, value)
	}
	c.click(button)
	<-c.loaded
}
