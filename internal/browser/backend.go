package browser

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
)

// Connection leads to a Chrome, and speaks as its browser target does.
type Connection interface {
	devtools.Transport
	Close()
}

// Attachment names a Chrome that a person has started. The zero value stands for one that we launch.
type Attachment struct {
	// Name is the same for contexts that can share a connection.
	Name string
	Dial func(context.Context) (Connection, error)
	// Personal works among the person's own tabs and cookies, where no proxy of ours stands.
	Personal bool
	// Shared says that the connection is the extension's: the person has handed over each tab that it lists.
	Shared bool
}

// backend is all that depends on whose Chrome a Context is in. There are three:
//
//   - launched: a browser context of our own, in a process of our own
//   - attached: a browser context of our own, in a person's Chrome
//   - personal: the person's own browser context, whose tabs are borrowed
//
// What the first two have in common is [isolated]. Each serves one Context, and is safe for concurrent use.
type backend interface {
	// open returns a browser context that is assigned to the Context. Calls come one at a time.
	open(ctx context.Context) (*chromeContext, error)
	// beforeRelease finishes what the end of a browser context would cut short.
	beforeRelease(cc *chromeContext)
	traits() *traits

	tabBackend
	networkBackend
	storageBackend
}

// tabBackend is how tabs come and go. The methods without a ctx need the lock.
type tabBackend interface {
	// newPage opens a blank page, which then becomes a tab.
	newPage(ctx context.Context, cc *chromeContext) (proto.TargetTargetID, error)
	// findTab returns the tab that a choice means. It is nil, without an error, if a new one is needed.
	findTab(ctx context.Context, choice Choice) (*tabState, error)
	listTabs(ctx context.Context) ([]TabSummary, error)
	// targetCreated hears of a target that Chrome has not attached to by itself.
	targetCreated(cc *chromeContext, info *proto.TargetTargetInfo)
	// initTab completes a new tab. It sets the id only of one that the agent already knows by it.
	initTab(t *tabState)
	// setUpTarget starts the commands that a new target needs, and keeps them in its setUp.
	setUpTarget(t *target, paused bool)
	// isSetUp reports whether those commands have been started for all of a tab's targets.
	isSetUp(t *tabState) bool
	// closeTarget closes a target of ours, and detaches from a person's.
	closeTarget(t *target) *devtools.Pending
	// tabDetached removes a tab that we did not close.
	tabDetached(t *tabState)
}

// networkBackend is how the policy is enforced beyond a request's URL. Its methods need the lock.
type networkBackend interface {
	// forward sends on a paused request whose URL the policy allows.
	forward(r *pausedRequest)
	// documentShown hears that a document has come, or has a new address.
	documentShown(d *doc)
	// documentJudged hears that the policy has judged a document by what it shows.
	documentJudged(d *doc)
	// visitRefused tells of a navigation of the main frame that was stopped.
	visitRefused(t *tabState, url string, refusal error)
	policyChanged()
}

// storageBackend is which cookies and storage are within reach.
type storageBackend interface {
	cookies(ctx context.Context) ([]storage.Cookie, error)
	setCookies(ctx context.Context, cookies []storage.Cookie) error
	clearCookies(ctx context.Context) error
	// cookiesForFetch returns at least those that fetch is to send to u.
	cookiesForFetch(ctx context.Context, u *url.URL) ([]storage.Cookie, error)
	// storeFromFetch keeps those that a response from u has set.
	storeFromFetch(ctx context.Context, u *url.URL, cookies []*http.Cookie) error
	// cookieQuery is how to find out that the cookies have changed, or nil if they outlast the connection.
	cookieQuery(cc *chromeContext) storage.CookieQuery
	// watchOrigin has Chrome announce changes to the storage of an origin that a target shows. It needs the lock.
	watchOrigin(t *target, origin string)
}

// traits are the fixed facts about a backend.
type traits struct {
	// unproxied says that no proxy stands behind interception, so every request is paused, and a link is judged before it opens a tab.
	unproxied bool
	// shut says that every request is paused, and that the proxy admits no connection.
	shut bool
	// savesDownloads says that downloads become artifacts.
	savesDownloads bool
	// errUnstoppable, if set, is for a stuck page whose script cannot be stopped.
	errUnstoppable error

	errLost           error  // when the connection ends
	reconnectedNote   string // when a navigation has made it anew
	certificateAdvice string // when a site's certificate is not trusted
}

func newBackend(c *Context) backend {
	to := c.config.Attach
	facts := traits{
		savesDownloads:    true,
		errLost:           errLost,
		reconnectedNote:   "Chrome had ended, and with it this session's tabs, cookies and storage. This is a new one.",
		certificateAdvice: "If the site's authority is yours, the operator can add it to network.extra_ca.",
	}
	if to.Dial == nil {
		return &launched{isolated{context: c, facts: facts, pageSetUp: announceStorage}}
	}
	facts.errLost = errDropped
	facts.certificateAdvice = "A person's Chrome ignores network.extra_ca. If the site's authority is theirs, they can add it to that Chrome."
	if to.Shared {
		facts.errLost = errUnshared
		facts.errUnstoppable = errUnstoppable
	}
	if !to.Personal {
		setUp := func(t *target) []proto.Request { return append(announceStorage(t), dropSpeculationRules(t)...) }
		return &attached{isolated{context: c, facts: facts, pageSetUp: setUp}}
	}
	facts.unproxied = true
	facts.savesDownloads = false
	facts.reconnectedNote = "The connection to the person's Chrome had dropped, and was made anew."
	return newPersonal(c, facts)
}

// disconnected is errLost in other words.
type disconnected struct{ error }

func (d disconnected) Unwrap() error     { return d.error }
func (disconnected) Is(other error) bool { return other == errLost }

var (
	errDropped = disconnected{fault.New(fault.BrowserLost, "the connection to the attached Chrome has dropped, and with it this session's tabs; nothing was tried again").
			Try("Navigate again, which connects anew. Check whether the last action took effect before you repeat it.")}
	errUnshared = disconnected{fault.New(fault.BrowserLost, "the extension has disconnected: the person stopped sharing, or their Chrome or the extension restarted; nothing was tried again").
			Try("List what is still shared with browser_tabs. Check whether the last action took effect before you repeat it.")}
	errUnstoppable = fault.New(fault.Timeout, "the page has not answered for over %v, and an extension cannot stop its script", answerTimeout).
			Try("Try again, or ask the person to answer its dialog or close the tab.")
)

// startSetUp starts a target's set-up, and returns the commands that must succeed. It needs the lock.
func (t *target) startSetUp(extra func(*target) []proto.Request) devtools.Batch {
	setUp := t.StartAll(t.setUpCommands(extra)...)
	if t.tab == nil {
		return setUp
	}
	t.watchPageTools()
	return append(setUp, t.StartAll(t.tab.pageAPICommands()...)...)
}

// announceStorage has a target report changes to localStorage.
func announceStorage(*target) []proto.Request { return []proto.Request{proto.DOMStorageEnable{}} }

// dropSpeculationRules disarms the rules in a page's HTML, since what they prefetch or prerender is never
// intercepted. Only a person's Chrome needs it: we launch ours without that feature. It needs the lock.
func dropSpeculationRules(t *target) []proto.Request {
	return []proto.Request{t.tab.addScript(page.Inline("drop-speculation-rules"))}
}
