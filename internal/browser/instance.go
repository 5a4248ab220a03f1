package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/process"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
)

var errLost = fault.New(fault.BrowserLost, "Chrome has ended, and with it this session's tabs, cookies and storage; nothing was tried again").
	Try("Navigate again, which starts a new Chrome. Check whether the last action took effect before you repeat it.")

// asLost turns the failure of a connection into errLost, and passes any other.
func asLost(err error) error {
	if errors.Is(err, devtools.ErrClosed) {
		return errLost
	}
	return err
}

// instance is one Chrome process, or one connection to a running Chrome. Its
// session addresses the browser itself. It is safe for concurrent use once connected.
type instance struct {
	// Whoever makes it sets these.
	process   *process.Process // nil if it is attached
	headed    bool
	exclusive bool  // it serves one Context, in the profile's own browser context
	unproxied bool  // that is a person's: no proxy stands before it, and nothing is attached to unasked
	errLost   error // what its contexts hear when it ends

	devtools.Session
	connection  Connection
	end         context.CancelCauseFunc
	router      router
	writeFilter writeFilter
	spares      spares
	scripts     pageScripts
	memoryKill  atomic.Pointer[memoryKill] // the latest

	users int // guarded by Chrome.mu, as is idle
	idle  *time.Timer
}

// connect starts reading events, and has Chrome announce its targets.
func (i *instance) connect(to Connection, cache diskcache.Cache) {
	i.connection = to
	i.Life, i.end = context.WithCancelCause(context.Background())
	i.spares = spares{instance: i, wanted: make(chan struct{}, 1), offered: make(chan *chromeContext)}
	i.scripts.settings = page.Settings{ProtectedQuestion: rand.Text(), Attended: i.headed, Unproxied: i.unproxied, Cache: cache}
	i.scripts.tools = sync.OnceValue(i.scripts.settings.Tools)
	i.scripts.harden = sync.OnceValue(i.scripts.settings.Harden)
	go i.scripts.tools() // bundled while Chrome starts

	i.router.contexts = map[proto.BrowserBrowserContextID]*chromeContext{}
	i.router.targets = map[proto.TargetSessionID]*target{}
	i.router.mu.Lock() // holds back the first event until Conn is set
	i.Conn = devtools.Connect(to, i.dispatch)
	i.router.mu.Unlock()

	if i.unproxied {
		i.Start(proto.TargetSetDiscoverTargets{Discover: true})
	} else {
		i.Start(autoAttach("page", "service_worker", "shared_worker"))
	}
}

// autoAttach has each new target of the given types wait until it is set up.
func autoAttach(types ...string) proto.Request {
	var filter proto.TargetTargetFilter
	for _, kind := range types {
		filter = append(filter, &proto.TargetFilterEntry{Type: kind})
	}
	return proto.TargetSetAutoAttach{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: true, Filter: filter}
}

// session addresses a target for as long as life lasts.
func (i *instance) session(life context.Context, id proto.TargetSessionID) devtools.Session {
	return devtools.Session{Conn: i.Conn, ID: id, Life: life}
}

// ping returns once Chrome has answered, and so every event that it sent before has been handled.
func (i *instance) ping(ctx context.Context) error {
	_, err := devtools.Browser(ctx, i.Call, "").Version()
	return err
}

// listTargets lists every target, whoever's it is.
func (i *instance) listTargets(ctx context.Context) ([]*proto.TargetTargetInfo, error) {
	var all proto.TargetGetTargetsResult
	err := i.Call(ctx, proto.TargetGetTargets{}, &all)
	return all.TargetInfos, err
}

// hasHiddenToolbar reports whether an unseen toolbar takes a part of each window, so that a page must be given its size.
func (i *instance) hasHiddenToolbar() bool { return !i.headed && i.process.HasToolbar() }

// scratchFolder is a folder that both Chrome and we can see.
func (i *instance) scratchFolder() string {
	if i.process == nil {
		return os.TempDir()
	}
	return i.process.Scratch()
}

func (i *instance) ended() bool { return i.Life.Err() != nil }

func (i *instance) close() {
	i.end(i.errLost)
	i.connection.Close()
}

// awaitExit waits for the connection to end, and tells the contexts.
func (i *instance) awaitExit() {
	<-i.Conn.Alive().Done()
	i.end(i.errLost)
	for _, cc := range i.router.contextsInUse() {
		cc.context.connector.markLost(cc)
	}
	i.connection.Close()
}

// pageScripts bundles each of package page's scripts once for an instance. It is safe for concurrent use.
type pageScripts struct {
	settings      page.Settings
	tools, harden func() string
	modules       sync.Map                        // of scripts, by name
	builtins      atomic.Pointer[map[string]bool] // the globals that every world has
}

// module returns a script that adds to the tools on demand.
func (s *pageScripts) module(name string) string {
	source, ok := s.modules.Load(name)
	if !ok {
		source, _ = s.modules.LoadOrStore(name, s.settings.Module(name))
	}
	return source.(string)
}
