package glovebox

import (
	"cmp"
	"path/filepath"
	"sync"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/approvals"
	"glovebox/internal/artifacts"
	"glovebox/internal/assist"
	"glovebox/internal/browser"
	"glovebox/internal/browser/relay"
	"glovebox/internal/document/convert"
	"glovebox/internal/presence"
	"glovebox/internal/runs"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/scripts"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/internal/store"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/audit"
)

// Options are what a profile does not say. The zero value is right for most programs.
type Options struct {
	// Home has the folders for data and for the cache. One that is empty is that of [configs.Home].
	Home configs.Folders
	// Log hears of what no call can report, such as a failure to write the audit log. The zero value discards it.
	Log zerolog.Logger
	// Version is what the status operation and MCP clients are told.
	Version string
	// StartHub starts the process through which a profile with browser.extension reaches
	// the person's Chrome. Without it, such a profile works only while that process is running.
	StartHub func() (exited <-chan error, err error)
}

// Parts are the pieces of a Glovebox, for the commands and servers of this module.
// Most of their types are internal, and change without notice.
type Parts struct {
	hostfuncs.Parts
	Dispatcher *hostfuncs.Dispatcher
	DB         *store.DB
	Jobs       *jobs.Queue
}

// Parts returns g's pieces. Only Close closes them.
func (g *Glovebox) Parts() *Parts { return &g.parts }

// New is Open for a profile that is loaded already. The database is SQLite in the
// home, or the PostgreSQL that GLOVEBOX_DATABASE_URL names.
func New(profile *configs.Profile, options Options) *Glovebox {
	usual := configs.Home()
	options.Home.Data = cmp.Or(options.Home.Data, usual.Data)
	options.Home.Cache = cmp.Or(options.Home.Cache, usual.Cache)
	db := store.FromEnvironment(options.Home.Data)
	queue := jobs.New(db, options.Log)
	g := wire(profile, options, db, queue)
	closeOwn := g.close
	g.close = sync.OnceFunc(func() {
		queue.Close(0)
		closeOwn()
		db.Close()
	})
	return g
}

// Sibling returns a Glovebox under another profile that shares g's database and its
// worker, and nothing else. Close it before g.
func (g *Glovebox) Sibling(profile *configs.Profile) *Glovebox {
	return wire(profile, g.options, g.parts.DB, g.parts.Jobs)
}

// wire joins the parts that a profile has to itself. Each is cheap until it is first used.
func wire(profile *configs.Profile, options Options, db *store.DB, queue *jobs.Queue) *Glovebox {
	g := &Glovebox{options: options}
	g.enforce(profile)
	home := options.Home
	log := options.Log

	auditFailed := func(err error) { log.Error().Err(err).Msg("cannot write the audit log") }
	auditLog := audit.New(home.Audit(), auditFailed)
	runner := sandbox.NewRunner(home.Cache)
	chrome := &browser.Chrome{Cache: diskcache.Cache{Dir: filepath.Join(home.Cache, "page"), Limit: 1 << 20}}
	chrome.Sweep()

	converter := convert.Reader{Cache: diskcache.Cache{Dir: filepath.Join(home.Cache, "pdf"), Limit: 64 << 20}}
	limiter := new(safety.Limiter)
	files := &artifacts.Store{DB: db, Audit: auditLog, Log: log}
	signIns := signin.NewStore(db)
	library := scripts.NewLibrary(db, runner.Builder)
	desk := approvals.NewDesk(approvals.Parts{Profile: g.Profile, DB: db, Audit: auditLog})
	sessions := session.NewPool(profile, session.Parts{
		Chrome: chrome, Relay: options.relay(), Limiter: limiter, Artifacts: files, Approvals: desk, Audit: auditLog, Log: log, Idle: chrome.Warm,
	})

	roster := presence.NewRoster(presence.Parts{Profile: g.Profile, Process: queue.Name, DB: db, Sessions: sessions, Log: log})
	executor := runs.NewExecutor(runs.Parts{
		Profile: g.Profile, DB: db, Jobs: queue, Roster: roster, Sandbox: runner, Sessions: sessions, SignIns: signIns, Scripts: library,
		Converter: converter, Approvals: desk, Audit: auditLog, Log: log,
	})
	runQueue := runs.NewQueue(executor)
	index := runs.NewIndex(runQueue)
	files.Live = index.MayBeLive

	windows := assist.Parts{Sessions: sessions, SignIns: signIns, Scripts: library, Audit: auditLog, Log: log}
	handlers := hostfuncs.Parts{
		Version: options.Version, Profile: g.Profile, Log: log, Audit: auditLog, Limiter: limiter,
		Roster: roster, Chrome: chrome, Sessions: sessions, SignIns: signIns, Artifacts: files, Scripts: library, Converter: converter,
		Executor: executor, RunQueue: runQueue, RunIndex: index, Schedules: runs.NewSchedules(runQueue), Approvals: desk,
		Logins: assist.NewLogins(windows), Picks: assist.NewPicks(windows), Demonstrations: assist.NewDemonstrations(windows),
	}
	dispatcher := hostfuncs.NewDispatcher(handlers)
	executor.SetHost(dispatcher)

	g.parts = Parts{Parts: handlers, Dispatcher: dispatcher, DB: db, Jobs: queue}
	g.close = sync.OnceFunc(func() {
		executor.Close()
		roster.Close()
		sessions.Close()
		desk.Close()
		chrome.Close()
		runner.Close()
		if err := auditLog.Close(); err != nil {
			auditFailed(err)
		}
	})
	return g
}

func (o Options) relay() relay.Client {
	client := relay.Client{Home: relay.Home(filepath.Join(o.Home.Data, "relay")), Start: o.StartHub}
	if client.Start == nil {
		client.Start = func() (<-chan error, error) {
			return nil, fault.New(fault.NotFound, "the extension's hub is not running").Try("Run `glovebox relay-hub`, or give Options a StartHub.")
		}
	}
	return client
}
