package browser

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/base/pause"
	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/process"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
)

// launched is the backend for a process of our own.
type launched struct{ isolated }

// open starts a confined Chrome again until it sees its folder.
func (l *launched) open(ctx context.Context) (*chromeContext, error) {
	for {
		if cc, err := l.openOnce(ctx); !errors.Is(err, process.ErrMoved) {
			return cc, err
		}
	}
}

func (l *launched) openOnce(ctx context.Context) (*chromeContext, error) {
	c := l.context
	proxy, err := egress.ListenProxy()
	if err != nil {
		return nil, err
	}
	options := process.Options{Headed: c.config.Headed, UserDataDir: c.config.UserDataDir, CAs: c.policy().ExtraCAs()}
	options.NoEarlyHints = c.policy().HasPathRules()
	options.ClientCerts = c.policy().HasClientCerts()
	if len(options.CAs) > 0 || options.ClientCerts {
		options.BridgeKey = egress.BridgeKey()
	}
	if options.UserDataDir != "" {
		options.Proxy = proxy.Rules()
	}
	i, err := c.chrome.launch(options)
	if err != nil {
		_ = proxy.Close()
		return nil, err
	}
	cc := &chromeContext{instance: i, proxy: proxy}
	spare := i.spares.take()
	if spare != nil {
		_ = proxy.Close()
		cc = spare
	}
	if slices.ContainsFunc(options.CAs, options.Ignores) {
		cc.proxy.Bridge = options.Ignores
	}
	cc.proxy.PresentsClientCerts = options.ClientCerts
	l.claim(cc)
	if spare != nil {
		return cc, nil
	}
	return l.create(ctx, cc, func(err error) error { return checkStart(i, err) })
}

// checkStart judges a launched Chrome, given the outcome of a browser context's first command.
func checkStart(i *instance, err error) error {
	unanswered := errors.Is(asLost(err), errLost) || errors.Is(err, context.DeadlineExceeded)
	if err != nil && !unanswered {
		return err
	}
	// Another context's check may be what has ended it.
	if err := i.process.CheckFolders(); err != nil {
		i.close()
		return err
	}
	if unanswered {
		return i.process.StartFailure()
	}
	return nil
}

// storageLag is how long a lasting profile is given to write its localStorage. Chrome does not wait for that when it quits. It
// writes an origin's once no page holds it, and a second after a change, and tells of neither, nor of what a page stores as it closes.
const storageLag = 1250 * time.Millisecond

// beforeRelease closes the pages of a lasting profile, and gives Chrome time to write what they stored.
func (l *launched) beforeRelease(cc *chromeContext) {
	if !cc.instance.exclusive {
		return
	}
	pages := locked(l.context, func() []*target {
		return slices.DeleteFunc(cc.targets(), func(t *target) bool { return !t.isPage() })
	})
	for _, t := range pages {
		t.close()
	}
	ctx, cancel := context.WithTimeout(cc.instance.Life, probeAfter)
	defer cancel()
	for _, t := range pages {
		select {
		case <-t.Life.Done():
		case <-ctx.Done():
		}
	}
	if locked(l.context, func() bool { return len(cc.origins) > 0 }) {
		_ = pause.For(cc.instance.Life, storageLag) // a Chrome that has ended writes no more
	}
}

// attached is the backend for a browser context of our own in a person's Chrome.
type attached struct{ isolated }

func (a *attached) open(ctx context.Context) (*chromeContext, error) {
	proxy, err := egress.ListenProxy()
	if err != nil {
		return nil, err
	}
	to := a.context.config.Attach
	i, err := a.context.chrome.attach(ctx, "attached "+to.Name, to.Dial, &instance{headed: true, errLost: a.facts.errLost})
	if err != nil {
		_ = proxy.Close()
		return nil, err
	}
	cc := &chromeContext{instance: i, proxy: proxy}
	a.claim(cc)
	return a.create(ctx, cc, func(err error) error {
		if devtools.Refused(err) {
			return fault.New(fault.BrowserLost, "the attached Chrome would not make a context for us: %v", err).
				Try("Its policies may forbid incognito windows. Ask the operator.")
		}
		return err
	})
}

func (*attached) beforeRelease(*chromeContext) {}

// isolated is what the backends with a browser context of their own have in common. Every
// connection passes our proxy, every tab is ours, and each target is paused until it is set up.
type isolated struct {
	context   *Context
	facts     traits
	pageSetUp func(*target) []proto.Request // what a page or a frame needs beyond the usual
}

func (b *isolated) traits() *traits { return &b.facts }

// claim assigns a browser context to the Context, and starts its proxy.
func (b *isolated) claim(cc *chromeContext) {
	c := b.context
	cc.origins = map[string]bool{}
	cc.instance.router.assign(cc, c)
	cc.proxy.Admit = func(ctx context.Context, hostPort string) bool { return c.guard.admit(ctx, cc.instance, hostPort) }
	cc.proxy.AdmitSocket = func(ctx context.Context, hostPort string) bool {
		return c.writes.admitSocket(ctx, cc.instance, hostPort)
	}
	c.update(func() { c.writes.follow(cc) })
	cc.proxy.Serve(c.config.Dialer, c.guard.connectionFailed)
}

// create makes a claimed browser context in Chrome, or releases it. judge has the last word on the outcome.
func (b *isolated) create(ctx context.Context, cc *chromeContext, judge func(error) error) (*chromeContext, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := judge(cc.create(ctx)); err != nil {
		cc.release()
		return nil, asLost(err)
	}
	return cc, nil
}

// newPage uses the page that came with a spare, unless that has died while it waited.
func (b *isolated) newPage(ctx context.Context, cc *chromeContext) (proto.TargetTargetID, error) {
	if blank := cc.blankPage.Swap(nil); blank != nil {
		briefly, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if cc.awaitRenderer(briefly, blank) == nil {
			return cc.addTarget(nil, blank, false).id, nil
		}
		cc.instance.Start(proto.TargetCloseTarget{TargetID: blank.TargetInfo.TargetID})
	}
	id, err := cc.createPage(ctx, false)
	return id, asLost(err)
}

func (b *isolated) findTab(_ context.Context, choice Choice) (*tabState, error) {
	return b.context.tabs.choose(choice)
}

// listTabs starts no Chrome.
func (b *isolated) listTabs(ctx context.Context) ([]TabSummary, error) {
	c := b.context
	cc := c.connector.live()
	if cc == nil {
		return []TabSummary{}, nil
	}
	targets, err := cc.instance.listTargets(ctx)
	if err != nil {
		return nil, c.connector.reportLoss(err)
	}
	return locked(c, func() []TabSummary { return c.tabs.summaries(targets) }), nil
}

func (*isolated) targetCreated(*chromeContext, *proto.TargetTargetInfo) {}
func (*isolated) initTab(*tabState)                                     {}
func (*isolated) isSetUp(*tabState) bool                                { return true }

func (b *isolated) setUpTarget(t *target, _ bool) {
	t.setUp = t.startSetUp(b.pageSetUp)
	if t.isPage() {
		t.tab.sessionSeed.set(t.tab, t.chromeContext.sessionSeed)
	}
}

func (*isolated) closeTarget(t *target) *devtools.Pending { return t.close() }
func (b *isolated) tabDetached(t *tabState)               { b.context.tabs.removeClosed(t) }

// The proxy judges the addresses behind each name, so little is left to do here.

func (*isolated) forward(r *pausedRequest) { r.resume() }
func (*isolated) documentShown(*doc)       {}
func (*isolated) documentJudged(*doc)      {}
func (*isolated) policyChanged()           {}

func (b *isolated) visitRefused(_ *tabState, url string, refusal error) {
	b.context.guard.reportRefusal(url, refusal)
}

// rod returns rod's browser for the cookies. Config.Started may use it, while connect is still under way.
func (b *isolated) rod(ctx context.Context) (*rod.Browser, error) {
	if cc := b.context.connector.pinnedOrLive(ctx); cc != nil {
		return cc.rod(ctx), nil
	}
	cc, err := b.context.connector.connect(ctx)
	if err != nil {
		return nil, err
	}
	return cc.rod(ctx), nil
}

func (b *isolated) cookies(ctx context.Context) ([]storage.Cookie, error) {
	browser, err := b.rod(ctx)
	if err != nil {
		return nil, err
	}
	cookies, err := browser.GetCookies()
	return storage.FromChrome(cookies), asLost(err)
}

func (b *isolated) setCookies(ctx context.Context, cookies []storage.Cookie) error {
	browser, err := b.rod(ctx)
	if err != nil {
		return err
	}
	return asLost(browser.SetCookies(storage.ForChrome(cookies)))
}

func (b *isolated) clearCookies(ctx context.Context) error {
	browser, err := b.rod(ctx)
	if err != nil {
		return err
	}
	return asLost(browser.SetCookies(nil))
}

func (b *isolated) cookiesForFetch(ctx context.Context, _ *url.URL) ([]storage.Cookie, error) {
	return b.context.cookieReader.Read(ctx)
}

func (b *isolated) storeFromFetch(ctx context.Context, u *url.URL, cookies []*http.Cookie) error {
	return b.context.setValidCookies(ctx, storage.FromResponse(u, cookies))
}

// cookieQuery does not go through rod, since a checkpoint must be asked for ahead of any later command, without a wait.
func (*isolated) cookieQuery(cc *chromeContext) storage.CookieQuery {
	return func() storage.Reply { return cc.instance.Start(proto.StorageGetCookies{BrowserContextID: cc.id}) }
}

func (*isolated) watchOrigin(t *target, origin string) {
	if t.watchedOrigin != origin {
		t.watchedOrigin = origin
		t.Start(proto.StorageTrackIndexedDBForOrigin{Origin: origin})
	}
}
