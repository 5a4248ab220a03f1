package mcp

const metricPrefix = "glovebox_"

// metricHelp has the HELP line of each metric.
var metricHelp = map[string]string{
	"database_up": "1 if the database answered this scrape",

	"queue_depth":          "Runs that wait for a worker",
	"queue_running":        "Runs in progress on any worker",
	"queue_oldest_seconds": "How long the first run in the queue has waited",

	"schedule_health":                         "1 for the health of the schedule's last run",
	"schedule_last_success_timestamp_seconds": "When the schedule's last run in good health ended, or 0",
	"schedule_paused":                         "1 while the schedule is paused",

	"operation_calls_total":    "Calls of the operation in this process",
	"operation_failures_total": "Calls of the operation that failed",
	"operation_seconds_total":  "Time spent in calls of the operation",

	"runtime_fuel_total":          "Fuel used by this process's runs",
	"runtime_goroutines":          "Goroutines of this process",
	"runtime_heap_bytes":          "Memory taken by objects on Go's heap",
	"runtime_run_seconds_total":   "Time spent in this process's runs",
	"runtime_runs_degraded_total": "Runs of this process that completed in degraded health",
	"runtime_runs_failed_total":   "Runs of this process that failed",
	"runtime_runs_live":           "Runs of this process that have not ended",
	"runtime_runs_total":          "Runs of this process that have ended",
	"runtime_uptime_seconds":      "Time since this process started",

	"query_engine_fuel_total":          "Fuel used by this process's queries",
	"query_engine_run_seconds_total":   "Time spent in this process's queries",
	"query_engine_runs_degraded_total": "Queries of this process that completed in degraded health",
	"query_engine_runs_failed_total":   "Queries of this process that failed",
	"query_engine_runs_total":          "Queries of this process that have ended",

	"browser_pool_chrome_hangs_total":  "Times that Chrome stopped answering",
	"browser_pool_chrome_processes":    "Chromes that are running",
	"browser_pool_chrome_starts_total": "Times that Chrome was started",
	"browser_pool_max_sessions":        "Sessions that the profile allows at once",
	"browser_pool_sessions":            "Sessions that are open",
	"browser_pool_spares":              "Chromes that have a spare ready for the next session",

	"cache_bytes":        "Size of what the sessions' caches hold",
	"cache_entries":      "Entries in the sessions' caches",
	"cache_hits_total":   "Lookups that a cache answered",
	"cache_misses_total": "Lookups that a cache could not answer",
}
