package browser

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/emulation"
	"glovebox/internal/browser/process"
	"glovebox/safety/egress"
)

// startTimeout bounds the wait for Chrome's first answer, and for a new tab.
const startTimeout = 60 * time.Second

// chromeContext is a browser context in one instance: where a [Context] has its cookies and tabs until
// that Chrome is lost. Its fields are fixed once it is in use, unless they say otherwise.
type chromeContext struct {
	instance *instance
	context  *Context                      // nil while it is a spare; set under the router's lock
	id       proto.BrowserBrowserContextID // empty for the profile's own
	proxy    *egress.Proxy                 // nil in a person's
	folder   string                        // of unfinished downloads and copies of uploads; empty in a person's
	ready    *devtools.Pending             // must be answered before a tab is used

	origins            map[string]bool                              // that may have storage; guarded by the context's lock
	held               heldPages                                    // guarded by the router's lock
	blankPage          atomic.Pointer[proto.TargetAttachedToTarget] // the page that it had as a spare
	releaseWriteFilter atomic.Pointer[func()]                       // set while it guards writes
	openingStoragePage sync.Mutex

	// The context's lock guards these.
	clipboard          clipboard
	position           *emulation.Position // that every page is told, once one is set
	sessionSeed        itemsByOrigin       // the sessionStorage that a new tab starts with
	lastSessionStorage itemsByOrigin       // as it was last read or restored
}

// create makes the browser context behind its proxy, and its folder for downloads.
// rod's Incognito would give it no proxy, and would let it outlast the connection.
func (cc *chromeContext) create(ctx context.Context) (err error) {
	i := cc.instance
	if !i.exclusive {
		create := proto.TargetCreateBrowserContext{ProxyServer: cc.proxy.Rules(), ProxyBypassList: process.BypassNothing, DisposeOnDetach: true}
		created, err := create.Call(cc.rod(ctx))
		if err != nil {
			return err
		}
		cc.id = created.BrowserContextID
	}
	if cc.folder, err = os.MkdirTemp(i.scratchFolder(), "glovebox-downloads-"); err != nil {
		return err
	}
	i.router.addContext(cc)
	cc.ready = i.Start(proto.BrowserSetDownloadBehavior{
		Behavior: proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, BrowserContextID: cc.id, DownloadPath: cc.folder, EventsEnabled: true,
	})
	if i.exclusive { // nothing else has shown that Chrome is up
		return cc.ready.Wait(ctx, nil)
	}
	return nil
}

// rod returns rod's browser for one operation on this context.
func (cc *chromeContext) rod(ctx context.Context) *rod.Browser {
	return devtools.Browser(ctx, cc.instance.Call, cc.id)
}

// createPage opens a blank page. Chrome announces the target before it answers.
func (cc *chromeContext) createPage(ctx context.Context, background bool) (proto.TargetTargetID, error) {
	var created proto.TargetCreateTargetResult
	err := cc.instance.Call(ctx, proto.TargetCreateTarget{URL: "about:blank", BrowserContextID: cc.id, Background: background}, &created)
	return created.TargetID, err
}

// awaitRenderer returns once a held page's renderer has answered.
func (cc *chromeContext) awaitRenderer(ctx context.Context, held *proto.TargetAttachedToTarget) error {
	return cc.instance.session(cc.instance.Life, held.SessionID).Do(ctx, proto.RuntimeEvaluate{Expression: "0"})
}

func (cc *chromeContext) targets() []*target { return cc.instance.router.targetsOf(cc) }

// release ends a browser context that was in use, and gives its instance back.
func (cc *chromeContext) release() {
	cc.context.backend.beforeRelease(cc)
	cc.dispose()
	cc.context.chrome.release(cc.instance)
}

// dispose drops the cookies and storage. It does not wait for Chrome, which may be hung.
func (cc *chromeContext) dispose() {
	if cc.id != "" {
		cc.instance.Start(proto.TargetDisposeBrowserContext{BrowserContextID: cc.id})
	}
	if cc.proxy != nil {
		_ = cc.proxy.Close()
	}
	cc.stopFilteringWrites() // only now that nothing can leave
	cc.instance.router.removeContext(cc)
	_ = os.RemoveAll(cc.folder)
}
