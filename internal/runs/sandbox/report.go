package sandbox

import (
	"encoding/json"
	"slices"

	"glovebox/internal/health"
	"glovebox/internal/runs/dryrun"
	"glovebox/runtime/fault"
)

// Status is where a run stands.
type Status string

// The statuses. A Runner gives Completed, Failure or Cancelled.
const (
	Queued      Status = "queued"
	Running     Status = "running"
	Completed   Status = "completed"
	Failure     Status = "failed"
	Cancelled   Status = "cancelled"
	Interrupted Status = "interrupted"
)

// Report is what a run made and used.
type Report struct {
	RunID      string            `json:"run_id,omitempty"`
	Status     Status            `json:"status"`
	Health     health.Health     `json:"health,omitzero"` // a run that version 0.1.0 recorded has none
	Result     json.RawMessage   `json:"result,omitempty"`
	Rows       []json.RawMessage `json:"rows,omitempty"`
	Error      *fault.Error      `json:"error,omitempty"`
	Incomplete []string          `json:"incomplete,omitempty"` // what the output lacks, and why
	Logs       []string          `json:"logs,omitempty"`
	Healed     []json.RawMessage `json:"healed,omitempty"`
	Carried    []string          `json:"carried,omitempty"` // rows that came from earlier runs, and why
	DryRun     *dryrun.Report    `json:"dry_run,omitempty"`
	FuelUsed   uint64            `json:"fuel_used,omitempty"`
	PeakMemory uint64            `json:"peak_memory,omitempty"`
	HostCalls  int               `json:"host_calls,omitempty"`
	DurationMS float64           `json:"duration_ms,omitempty"`

	// Undelivered says that the script's state counts rows as done which the caller has yet to output.
	Undelivered bool `json:"-"`
}

// Failed is the report of a run that could not start.
func Failed(err error) *Report {
	report := new(Report)
	report.conclude(err)
	return report
}

// EndedWith begins the reason that a run's own error gives against its health.
const EndedWith = "the run ended with "

// HealthOf is the health of a run that ended with failure, which may be nil, and against which there are these other reasons.
func HealthOf(failure *fault.Error, reasons ...string) health.Health {
	if failure != nil {
		reasons = slices.Concat(reasons, []string{EndedWith + string(failure.Code)})
	}
	return health.Of(reasons...)
}

func (r *Report) conclude(err error) {
	r.Error = fault.From(err)
	r.Health = HealthOf(r.Error)
	switch {
	case err == nil:
		r.Status = Completed
	case r.Error.Code == fault.Cancelled:
		r.Status = Cancelled
	default:
		r.Status = Failure
	}
}
