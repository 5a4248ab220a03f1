package runs

import (
	"bytes"
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/health"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/scripts"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// runner is shared, so that the JS engine is compiled once.
var runner = sandbox.NewRunner("")

// testHost has the operations count, which gives how often it was called; remember, which adds
// one to a key of the state; and hold, which takes the main session until the run is stopped.
type testHost struct {
	calls   atomic.Int64
	holding chan struct{}
}

func (h *testHost) Answer(ctx context.Context, run *Run, operation string, _ json.RawMessage) (json.RawMessage, error) {
	switch operation {
	case "remember":
		before, err := run.State.Get(ctx, "n")
		if err != nil {
			return nil, err
		}
		n, _ := strconv.Atoi(string(before))
		return plainjson.Must(n + 1), run.State.Set("n", plainjson.Must(n+1))
	case "hold":
		if _, err := run.Sessions.Get(run.Sessions.Main); err != nil {
			return nil, err
		}
		h.holding <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return plainjson.Must(h.calls.Add(1)), nil
}

func (*testHost) NonBlocking(string) bool { return false }

type fixture struct {
	*Executor
	t     *testing.T
	host  *testHost
	queue *Queue
	index *Index
	agent Requester
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return newFixtureOn(t, "")
}

// newFixtureOn takes the address of a PostgreSQL database, or "" for SQLite.
func newFixtureOn(t *testing.T, url string) fixture {
	t.Helper()
	home := t.TempDir()
	t.Setenv("GLOVEBOX_HOME", home)
	profile, err := configs.Load(configs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	db := store.New(home, url)
	parts := Parts{
		Profile: func() *configs.Profile { return profile }, DB: db, Jobs: jobs.New(db, zerolog.Nop()), Sandbox: runner,
		Sessions: session.NewPool(profile, session.Parts{}), Scripts: scripts.NewLibrary(db, runner.Builder),
		Audit: audit.New(home, func(err error) { t.Error(err) }),
	}
	f := fixture{Executor: NewExecutor(parts), t: t, host: &testHost{holding: make(chan struct{})}, agent: Requester{Client: "test", Profile: profile}}
	f.SetHost(f.host)
	f.queue = NewQueue(f.Executor)
	f.index = NewIndex(f.queue)
	t.Cleanup(func() {
		parts.Jobs.Close(0)
		f.Close()
		parts.Sessions.Close()
		parts.Audit.Close()
		db.Close()
	})
	return f
}

func jobOf(code string) Job {
	return Job{Source: guests.Source{Name: "a.js", Language: "js", Code: []byte(code)}}
}

func (f fixture) await(id string) *store.Run {
	f.t.Helper()
	run, err := f.index.Await(f.t.Context(), f.agent, id, time.Minute, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	return run
}

func TestARunIsRecordedAndReplaysWithoutItsHost(t *testing.T) {
	f := newFixture(t)
	report := f.Execute(t.Context(), "test", jobOf(`emit(await host.call("count")); return host.call("count")`))
	if string(report.Result) != "2" || len(report.Rows) != 1 {
		t.Fatalf("got %+v", report)
	}
	record, err := f.index.Find(t.Context(), f.agent, report.RunID)
	if err != nil || record.Status != store.Completed || record.RowCount != 1 {
		t.Fatalf("got the record %+v, %v", record.Run, err)
	}
	_, comparison, err := f.Replay(t.Context(), f.agent, record, Job{})
	if err != nil || !comparison.SameResult || !comparison.SameRows || !comparison.SameFuel || f.host.calls.Load() != 2 {
		t.Errorf("got %v, %v, after %d calls of the host", comparison, err, f.host.calls.Load())
	}
	other := Requester{Client: store.HTTPOwner(2), Profile: f.agent.Profile}
	if _, err := f.index.Find(t.Context(), other, report.RunID); !fault.Is(err, fault.NotFound) {
		t.Errorf("another client got %v, want not_found", err)
	}
}

func TestOnlyASavedScriptRemembers(t *testing.T) {
	f := newFixture(t)
	job := jobOf(`return host.call("remember")`)
	if report := f.Execute(t.Context(), "test", job); report.Error == nil || report.Error.Code != fault.Invalid {
		t.Errorf("unsaved: got %+v", report)
	}
	if _, err := f.parts.Scripts.Save(t.Context(), scripts.Author{Profile: f.agent.Profile}, "counter", job.Source, nil); err != nil {
		t.Fatal(err)
	}
	script, err := f.parts.Scripts.Get(t.Context(), "", "counter", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"1", "2"} {
		if report := f.Execute(t.Context(), "test", JobFor(script)); string(report.Result) != want {
			t.Errorf("got %s, %v, want %s", report.Result, report.Error, want)
		}
	}
}

func TestAQueuedRunHoldsItsSessionUntilItIsCancelled(t *testing.T) {
	f := newFixture(t)
	run, _, err := f.queue.Add(t.Context(), f.agent, jobOf(`await host.call("hold")`))
	if err != nil {
		t.Fatal(err)
	}
	<-f.host.holding
	if held := f.parts.Sessions.List(queueClient); len(held) != 1 || held[0].HeldBy != run.ID || !f.index.MayBeLive(run.ID) {
		t.Errorf("got the sessions %+v", held)
	}
	if err := f.index.Cancel(t.Context(), run); err != nil {
		t.Fatal(err)
	}
	if ended := f.await(run.ID); ended.Status != store.Cancelled || f.parts.Sessions.Len() != 0 || f.index.MayBeLive(run.ID) {
		t.Errorf("got %s, with %d sessions", ended.Status, f.parts.Sessions.Len())
	}
}

func TestAWatcherHearsOfARunThatWasStillQueued(t *testing.T) {
	f := newFixture(t)
	run, _, err := f.queue.Add(t.Context(), Requester{Profile: f.agent.Profile, Operator: true}, jobOf(`return 1`))
	if err != nil {
		t.Fatal(err)
	}
	ended, stop := f.live.watch(run.ID)
	defer stop()
	if err := f.queue.serveHere(t.Context()); err != nil {
		t.Fatal(err)
	}
	<-ended
	if found, err := f.index.Find(t.Context(), f.agent, run.ID); err != nil || found.Status != store.Completed {
		t.Errorf("got %+v, %v, want a completed run", found.Run, err)
	}
}

func TestClosingInterruptsARun(t *testing.T) {
	f := newFixture(t)
	run, err := f.StartDetached("test", jobOf(`await host.call("hold")`))
	if err != nil {
		t.Fatal(err)
	}
	<-f.host.holding
	f.Close()
	if all, _ := f.Totals(); f.await(run.ID).Status != store.Interrupted || all.Runs != 1 || all.Failed != 1 {
		t.Errorf("got %s, and the totals %+v", f.await(run.ID).Status, all)
	}
}

func TestAStubbedRunReachesOnlyItsStub(t *testing.T) {
	f := newFixture(t)
	report, err := f.RunStubbed(t.Context(), "test", jobOf(`return host.call("count")`), func(operation string, _ json.RawMessage) (json.RawMessage, error) {
		return plainjson.Must("stubbed " + operation), nil
	})
	if err != nil || string(report.Result) != `"stubbed count"` {
		t.Fatalf("got %+v, %v", report, err)
	}
	if listed, err := f.index.List(t.Context(), f.agent, Filter{Limit: 1}); len(listed) != 0 || err != nil {
		t.Errorf("got the records %v, %v, want none", listed, err)
	}
}

func TestAReportMasksAddressesExceptInItsData(t *testing.T) {
	const address = "https://ann:hush@shop.test/?token=hush&page=2"
	quoted := plainjson.Must(address)
	report := Report{Result: quoted, Health: health.Of(address), Incomplete: []string{address}, Healed: []json.RawMessage{quoted}}
	redactReport(newFixture(t).agent.Profile.Policy, &report)
	const masked = "https://[masked]@shop.test/?token=[masked]&page=2"
	got := string(plainjson.Must(report))
	if strings.Count(got, masked) != 3 || !bytes.Equal(report.Result, quoted) {
		t.Errorf("got %s, want %s in all but the result", got, masked)
	}
}

func TestTypedValuesAreMaskedUnlessShortOrAFlag(t *testing.T) {
	var typed typedValues
	typed.add([]string{"desk lamp", `"desk lamp"`, "12", `"12"`, "true", `"true"`})
	if got, want := typed.mask(`desk lamp cannot hold "12" or "true", in 12 ms`), `[masked] cannot hold [masked] or "true", in 12 ms`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
