package hostfuncs

import (
	"context"
	goruntime "runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"glovebox/internal/runs"
	"glovebox/internal/session"
)

// Figures are one part's numbers. A name that ends in _total only ever grows.
type Figures map[string]float64

func init() {
	declare(Operation{
		Name:        "status",
		Description: "Give the server's version, profile, your sessions, and figures on runs, the browser pool, queries and the cache.",
		Guests:      true,
		Local:       true,
		NonBlocking: true,
	}, status)
}

// Figures returns the numbers of status, the metrics:// resources and /metrics, by section.
func (d *Dispatcher) Figures() map[string]Figures {
	all, queries := d.parts.Executor.Totals()
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	process := runFigures(all)
	process["runs_live"] = float64(d.parts.Executor.LiveRuns())
	process["uptime_seconds"] = time.Since(d.started).Round(time.Second).Seconds()
	process["goroutines"] = float64(goruntime.NumGoroutine())
	process["heap_bytes"] = float64(heap[0].Value.Uint64())

	chromes := d.parts.Chrome.Stats()
	cache := d.parts.Sessions.CacheStats()
	return map[string]Figures{
		"runtime":      process,
		"query_engine": runFigures(queries),
		"browser_pool": {
			"sessions": float64(d.parts.Sessions.Len()), "max_sessions": float64(d.parts.Profile().Sessions), "spares": float64(chromes.WithSpare),
			"chrome_processes": float64(chromes.Live), "chrome_starts_total": float64(chromes.Started), "chrome_hangs_total": float64(chromes.Hung),
		},
		"cache": {"entries": float64(cache.Entries), "bytes": float64(cache.Bytes), "hits_total": float64(cache.Hits), "misses_total": float64(cache.Misses)},
	}
}

func runFigures(totals runs.Totals) Figures {
	return Figures{
		"runs_total":          float64(totals.Runs),
		"runs_failed_total":   float64(totals.Failed),
		"runs_degraded_total": float64(totals.Degraded),
		"run_seconds_total":   totals.Time.Seconds(),
		"fuel_total":          float64(totals.Fuel),
	}
}

type statusResult struct {
	Version    string             `json:"version"`
	Profile    string             `json:"profile"`
	Permission string             `json:"permission"`
	Sessions   []session.Summary  `json:"sessions"`
	Figures    map[string]Figures `json:"metrics"`
}

func status(_ context.Context, c *call, _ struct{}) (any, error) {
	return statusResult{
		Version:    c.parts.Version,
		Profile:    c.profile.Name,
		Permission: c.policy.Permission().String(),
		Sessions:   listSessions(c),
		Figures:    c.dispatcher.Figures(),
	}, nil
}

// usage counts the calls of one operation. It is safe for concurrent use.
type usage struct {
	calls, failures, nanoseconds atomic.Uint64
}

func (u *usage) add(took time.Duration, failed bool) {
	u.calls.Add(1)
	u.nanoseconds.Add(uint64(took))
	if failed {
		u.failures.Add(1)
	}
}

// OperationFigures returns the numbers of each operation that has been called.
func (d *Dispatcher) OperationFigures() map[string]Figures {
	all := map[string]Figures{}
	for name, u := range d.usage {
		if calls := u.calls.Load(); calls > 0 {
			seconds := time.Duration(u.nanoseconds.Load()).Seconds()
			all[name] = Figures{"calls_total": float64(calls), "failures_total": float64(u.failures.Load()), "seconds_total": seconds}
		}
	}
	return all
}
