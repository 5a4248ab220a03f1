package runs

import (
	"testing"
	"time"

	"glovebox/internal/dev/must"
	"glovebox/internal/scripts"
	"glovebox/internal/store"
	"glovebox/internal/store/storetest"
	"glovebox/runtime/fault"
)

func TestAClaimedRunWaitsOutAnOutage(t *testing.T) {
	server := must.Get(storetest.Start())
	t.Cleanup(server.Close)
	f := newFixtureOn(t, server.NewDatabase(t))
	ctx := t.Context()
	f.agent.Profile.Library.RunsPerDay = 100
	must.Get(f.parts.Scripts.Save(ctx, scripts.Author{Profile: f.agent.Profile}, "answer", jobOf(`return 42`).Source, nil))
	job := JobFor(must.Get(f.parts.Scripts.Get(ctx, "", "answer", 0)))
	f.Execute(ctx, "test", job) // so that no build outlasts the outage

	// A scheduled run first needs the database to be counted, and any other to read its script's state.
	var claimed []Job
	for _, schedule := range []string{"", "hourly"} {
		row, _, err := f.queue.Add(ctx, Requester{Profile: f.agent.Profile, Operator: true}, job)
		must.Succeed(t, err)
		must.Succeed(t, f.parts.DB.Write(ctx, func(tx *store.Tx) (err error) {
			row, err = tx.ClaimRun(row.ID, f.parts.Jobs.Name)
			return err
		}))
		row.Schedule = schedule
		queued := job
		queued.claim = &claim{row: row, working: ctx}
		claimed = append(claimed, queued)
	}

	server.Crash()
	reports := make(chan *Report, len(claimed))
	for _, queued := range claimed {
		go func() { reports <- f.Execute(ctx, queueClient, queued) }()
	}
	direct := must.Get(f.begin(ctx, "test", job))
	if report := f.buildAndRun(direct); report.Error == nil || report.Error.Code != fault.Internal {
		t.Errorf("a run whose caller is waiting: got %+v, want it to fail at once", report)
	}
	direct.recording.Discard()
	f.live.remove(direct)
	time.Sleep(100 * time.Millisecond) // the outage
	must.Succeed(t, server.Up())
	for range claimed {
		if report := <-reports; string(report.Result) != "42" {
			t.Errorf("got %s, %v, want 42", report.Result, report.Error)
		}
	}
}
