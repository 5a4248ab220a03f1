package hostfuncs

import (
	"context"
	goruntime "runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"glovebox/internal/session"
)

// Figures are one part's numbers. A name that ends in _total only ever grows.
type Figures map[string]float64

var sections = map[string]func(*Dispatcher) Figures{}

// declareFigures adds a section, from init, to status, the metrics:// resources and /metrics.
func declareFigures(section string, read func(*Dispatcher) Figures) {
	sections[section] = read
}

func init() {
	declare(Operation{
		Name:        "status",
		Description: "Give the server's version, profile, your sessions, and figures on runs, the browser pool, queries and the cache.",
		Guests:      true,
		Local:       true,
		Prompt:      true,
	}, status)
	declareFigures("runtime", func(d *Dispatcher) Figures {
		memory := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(memory)
		figures := d.allRuns.figures()
		figures["runs_live"] = float64(d.LiveRuns())
		figures["uptime_seconds"] = time.Since(d.started).Round(time.Second).Seconds()
		figures["goroutines"] = float64(goruntime.NumGoroutine())
		figures["heap_bytes"] = float64(memory[0].Value.Uint64())
		return figures
	})
	declareFigures("query_engine", func(d *Dispatcher) Figures { return d.queryRuns.figures() })
	declareFigures("browser_pool", func(d *Dispatcher) Figures {
		chromes := d.Chrome.Census()
		return Figures{
			"sessions": float64(d.Sessions.Len()), "max_sessions": float64(d.CurrentProfile().Sessions),
			"spares":           float64(chromes.WithSpare),
			"chrome_processes": float64(chromes.Live), "chrome_starts_total": float64(chromes.Started), "chrome_hangs_total": float64(chromes.Hung),
		}
	})
}

// Figures returns every section's numbers.
func (d *Dispatcher) Figures() map[string]Figures {
	all := map[string]Figures{}
	for section, read := range sections {
		all[section] = read(d)
	}
	return all
}

type statusResult struct {
	Version    string             `json:"version"`
	Profile    string             `json:"profile"`
	Permission string             `json:"permission"`
	Sessions   []session.Summary  `json:"sessions"`
	Figures    map[string]Figures `json:"metrics"`
}

func status(_ context.Context, call *Call, _ struct{}) (any, error) {
	return statusResult{
		Version:    call.Version,
		Profile:    call.Profile.Name,
		Permission: call.policy.Permission().String(),
		Sessions:   call.Sessions.List(call.Client),
		Figures:    call.Figures(),
	}, nil
}

// meter counts the uses of an operation, or runs of one kind.
type meter struct {
	uses, failures, nanoseconds, fuel atomic.Uint64
}

func newMeters() map[string]*meter {
	meters := make(map[string]*meter, len(catalogue))
	for name := range catalogue {
		meters[name] = new(meter)
	}
	return meters
}

func (m *meter) count(took time.Duration, failed bool) {
	m.uses.Add(1)
	m.nanoseconds.Add(uint64(took))
	if failed {
		m.failures.Add(1)
	}
}

func (m *meter) seconds() float64 {
	return time.Duration(m.nanoseconds.Load()).Seconds()
}

func (m *meter) figures() Figures {
	return Figures{
		"runs_total":        float64(m.uses.Load()),
		"runs_failed_total": float64(m.failures.Load()),
		"run_seconds_total": m.seconds(),
		"fuel_total":        float64(m.fuel.Load()),
	}
}

// OperationFigures returns the numbers of each operation that has been called.
func (d *Dispatcher) OperationFigures() map[string]Figures {
	all := map[string]Figures{}
	for name, m := range d.meters {
		if uses := m.uses.Load(); uses > 0 {
			all[name] = Figures{"calls_total": float64(uses), "failures_total": float64(m.failures.Load()), "seconds_total": m.seconds()}
		}
	}
	return all
}
