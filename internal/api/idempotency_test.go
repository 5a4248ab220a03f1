package api

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"glovebox/internal/approvals"
	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

func TestARepeatedStartRunsOnceOnAnyServer(t *testing.T) {
	for name, url := range map[string]string{"sqlite": "", "postgres": storetest.Postgres(t)} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("GLOVEBOX_DATABASE_URL", url)
			data := t.TempDir()
			box := openBox(t, data)
			servers := []client{newClient(t, box, "http-1"), newClient(t, openBox(t, data), "http-1")}
			ids := make([]string, 8)
			var calls sync.WaitGroup
			for i := range ids {
				body := []string{`{"code": "return 1", "input": {}}`, `{"input":{},"code":"return 1"}`}[i/4]
				calls.Go(func() {
					ids[i] = servers[i%2].want(202, "POST /api/start_run", body, keyHeader, "one").get("run_id").Str
				})
			}
			calls.Wait()
			if runs := servers[0].want(200, "POST /api/list_runs", "").get("#.run_id").Array(); len(runs) != 1 || strings.Count(strings.Join(ids, " "), runs[0].Str) != len(ids) {
				t.Errorf("got the runs %v and the answers %v, want one run", runs, ids)
			}
			servers[0].want(400, "POST /api/start_run", code("return 2"), keyHeader, "one")
			if got := newClient(t, box, "http-2").want(202, "POST /api/start_run", code("return 2"), keyHeader, "one"); got.Header.Get(repeatedHeader) != "" {
				t.Error("a key of one client stood for another's call")
			}
		})
	}
}

func TestAKeyedRunOutlastsItsConnection(t *testing.T) {
	c := soleClient(t)
	script := code(`await new Promise(done => setTimeout(done, 300)); return "x".repeat(100_000)`) // too long an answer to keep
	ctx, drop := context.WithCancel(t.Context())
	go func() {
		defer drop()
		for c.want(200, "POST /api/list_runs", "").body == "[]" {
			c.want(200, "POST /api/status", "")
		}
	}()
	if response, err := c.open(ctx, "POST /api/run_code", script, keyHeader, "key"); err == nil {
		response.Body.Close()
	}
	<-ctx.Done()
	got := c.want(200, "POST /api/run_code", script, keyHeader, "key")
	if runs := c.want(200, "POST /api/list_runs", "").get("#").Int(); runs != 1 || len(got.get("result").Str) != 100_000 || got.Header.Get(repeatedHeader) != "true" {
		t.Errorf("got %d runs and %.200s", runs, got.body)
	}
}

func TestAKeyIsFreeAgainIfItsCallWasTurnedAway(t *testing.T) {
	c := soleClient(t)
	const forbidden = `{"url": "http://127.0.0.2:9"}`
	holder := c.want(202, "POST /api/start_run", `{"session": "default",
		"code": "await fetch('http://127.0.0.2:9').catch(() => emit(1)); await new Promise(done => setTimeout(done, 60_000))"}`).get("run_id")
	must.Get(c.open(t.Context(), "GET /api/runs/"+holder.Str+"/rows", "")).Body.Close() // it has the session by its first row
	c.want(409, "POST /api/fetch", forbidden, keyHeader, "key")
	c.want(200, "POST /api/cancel_run", `{"run_id": `+holder.Raw+`}`)
	c.want(403, "POST /api/fetch", forbidden, keyHeader, "key")
}

// abandon sends a call with a key, and closes its connection once begun returns.
func (c client) abandon(route, body string, begun func()) {
	ctx, drop := context.WithCancel(c.t.Context())
	defer drop()
	go func() {
		if response, err := c.open(ctx, route, body, keyHeader, "key"); err == nil {
			response.Body.Close()
		}
	}()
	begun()
}

func TestAServerThatStopsAnswersItsKeyedCalls(t *testing.T) {
	arrived := make(chan struct{})
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	}))
	t.Cleanup(site.Close)
	t.Setenv("GLOVEBOX_NETWORK_ALLOW_PRIVATE", "127.0.0.1")
	data := t.TempDir()
	first := newClient(t, openBox(t, data), "http-1")
	slow := `{"url": "` + site.URL + `"}`
	first.abandon("POST /api/fetch", slow, func() { <-arrived })
	first.stop()
	got := newClient(t, openBox(t, data), "http-1").want(409, "POST /api/fetch", slow, keyHeader, "key")
	if got.get("error.message").Str != errServerStopped.Message || got.Header.Get(repeatedHeader) != "true" {
		t.Errorf("got %s", got.body)
	}
}

func TestARepeatNamesTheApprovalThatItsCallWaitsFor(t *testing.T) {
	var writes atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "receipt ", writes.Add(1)) }))
	t.Cleanup(site.Close)
	t.Setenv("GLOVEBOX_NETWORK_ALLOW_PRIVATE", "127.0.0.1")
	t.Setenv("GLOVEBOX_NETWORK_WRITES", "ask")
	box := openBox(t, t.TempDir())
	c := newClient(t, box, "http-1")
	desk := box.Parts().Approvals
	write := `{"url": "` + site.URL + `", "method": "POST"}`
	held, changed := desk.Held("http-1")
	c.abandon("POST /api/fetch", write, func() {
		for len(held) == 0 {
			<-changed
			held, changed = desk.Held("http-1")
		}
	})
	usual := maxRepeatWait
	maxRepeatWait = 50 * time.Millisecond
	waiting := c.want(409, "POST /api/fetch", write, keyHeader, "key")
	maxRepeatWait = usual
	if !strings.Contains(waiting.get("error.next").Str, held[0].ID) {
		t.Errorf("got %s, want the approval's id", waiting.body)
	}
	must.Succeed(t, desk.Answer(t.Context(), held[0].ID, approvals.AllowOnce, "tester"))
	if got := c.want(200, "POST /api/fetch", write, keyHeader, "key"); !strings.Contains(got.body, "receipt 1") || writes.Load() != 1 {
		t.Errorf("got %s after %d writes", got.body, writes.Load())
	}
}
