package library

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"glovebox/hostfuncs"
	"glovebox/internal/base/pause"
	"glovebox/internal/dev/must"
	"glovebox/internal/presence"
)

// BenchmarkPresence makes each call in turn as a caller that the operator cannot see, as one that is listed, and as one that is watched.
func BenchmarkPresence(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><button onclick="this.textContent++">0</button>`)
	}))
	defer site.Close()
	b.Setenv("GLOVEBOX_RATES_CLIENT_PER_SECOND", "1000000")
	d := open(b, b.TempDir(), "")
	perform := func(b *testing.B, name, operation, args string) time.Duration {
		caller := hostfuncs.Caller{Client: name}
		if name != "unseen" {
			caller.Identity = presence.Identity{Door: "Go API", Name: name}
		}
		start := time.Now()
		must.Succeed(b, d.Dispatcher.Call(b.Context(), caller, operation, json.RawMessage(args)).Err())
		return time.Since(start)
	}
	names := []string{"unseen", "listed", "watched"}
	for _, name := range names {
		perform(b, name, "browser_navigate", `{"url": "`+site.URL+`"}`)
	}

	looking, stop := context.WithCancel(b.Context())
	var looker sync.WaitGroup
	defer looker.Wait()
	defer stop()
	pictured := make(chan struct{})
	signal := sync.OnceFunc(func() { close(pictured) })
	looker.Go(func() {
		board := presence.Board{DB: d.DB}
		for pause.For(looking, time.Second) == nil {
			states, _ := board.List(looking) // it fails once the benchmark has ended
			for _, state := range states {
				if state.Name != "watched" {
					continue
				}
				if state, _ = board.Watch(looking, state.ID); state.Picture != "" {
					signal()
				}
			}
		}
	})
	<-pictured

	for operation, args := range map[string]string{"browser_sessions": `{}`, "browser_click": `{"target": "button"}`} {
		b.Run(operation, func(b *testing.B) {
			times := map[string][]time.Duration{}
			for i := 0; b.Loop(); i++ {
				for turn := range names {
					name := names[(i+turn)%len(names)]
					times[name] = append(times[name], perform(b, name, operation, args))
				}
			}
			b.ReportMetric(0, "ns/op")
			for name, taken := range times {
				b.ReportMetric(float64(quantile(taken, 0.5))/1000, name+"-median-µs")
				b.ReportMetric(float64(mean(taken))/1000, name+"-mean-µs")
			}
		})
	}
}
