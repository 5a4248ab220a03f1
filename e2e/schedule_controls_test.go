package e2e

import (
	"testing"
	"time"

	"glovebox/internal/runs"
)

func TestASchedulePausesResumesAndRunsNow(t *testing.T) {
	onBoth(t, func(t *testing.T, h *home) {
		h.save("echo", `return input`)
		h.run("schedules", "create", "often", "@every 1s", "--script", "echo", "--input", `{"n": 7}`).ok()
		h.run("schedules", "pause", "often", "--read-only").fails(3, "denied")
		h.run("schedules", "pause", "absent").fails(1, "not_found", "absent")
		h.run("schedules", "pause", "often").ok()
		a := h.mcp()
		listed := func() runs.ScheduleSummary { return decode[[]runs.ScheduleSummary](t, a.ok("list_schedules", nil))[0] }
		if got := listed(); !got.Paused || got.WillFire || !got.NextRun.IsZero() || !got.LastRunAt.IsZero() {
			t.Errorf("once paused: got %+v", got)
		}

		// With no worker the run stays queued, and a schedule's runs never overlap.
		queued := h.run("schedules", "run", "often").ok()
		wantIn(t, queued, "Nothing is running")
		first := args{"run_id": decode[summary](t, queued).RunID}
		h.run("schedules", "run", "often").fails(1, "busy", first["run_id"].(string))

		// The worker fires a later schedule twice, so it has passed over the paused one.
		h.run("schedules", "create", "witness", "@every 1s", "--script", "echo").ok()
		h.worker()
		wantIn(t, a.await(first, "completed"), `"result":{"n":7}`)
		runsOf := func(schedule string) int {
			return len(decode[[]summary](t, a.ok("list_runs", args{"schedule": schedule})))
		}
		eventually(t, "the witness has fired twice", func() bool { return runsOf("witness") >= 2 })
		if got := listed(); runsOf("often") != 1 || got.Skipped != 0 || got.LastRun != first["run_id"] || time.Since(got.LastRunAt) > patience {
			t.Errorf("while paused: got %d runs, and %+v", runsOf("often"), got)
		}
		wantJSON(t, string(listed().Input), `{"n": 7}`)

		a.await(args{"run_id": decode[summary](t, a.ok("run_schedule", args{"name": "often"})).RunID}, "completed")
		wantIn(t, a.ok("resume_schedule", args{"name": "often"}), `"paused":false`, `"will_fire":true`)
		eventually(t, "it fires again", func() bool { return runsOf("often") > 2 })
	})
}

func TestAScheduleObeysOnlyItsOwner(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Env = append(h.Env, "GLOVEBOX_TOKEN=first,second")
	h.save("one", "return 1")
	s, origin := h.mcpHTTP()
	connectHTTP(t, s, origin, "first").ok("create_schedule", args{"name": "one", "cron": "@yearly"})
	other := connectHTTP(t, s, origin, "second")
	for _, operation := range []string{"pause_schedule", "resume_schedule", "run_schedule"} {
		other.fails("not_found", operation, args{"name": "one"})
	}
}
