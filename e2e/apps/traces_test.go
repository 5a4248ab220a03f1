//go:build apps

package apps

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
	"glovebox/internal/trace/tracetest"
)

var valuesFolder = flag.String("values", "traces", "the folder of labelled values: a file APP.txt for each application, as package tracetest describes")

// TestTraces traces values in each application, signed in. The source must be the declared one, and confirmed.
func TestTraces(t *testing.T) {
	var right, confirmed, wronglyConfirmed int
	var times []time.Duration
	for _, name := range slices.Sorted(maps.Keys(All)) {
		values := tracetest.Read(os.DirFS(*valuesFolder), name+".txt", "")
		if len(values) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			site := All[name].StartFor(t)
			agent := site.Glovebox(t, binary())
			_, err := Follow(t.Context(), agent, site.SignIn)
			must.Succeed(t, err)
			for _, value := range values {
				t.Run(value.Name, func(t *testing.T) {
					answer, took := traceValue(t, agent, value)
					times = append(times, took)
					isRight, wrongest := value.Judge(answer)
					if isRight {
						right++
					}
					if wrongest > 0.8 {
						wronglyConfirmed++
					}
					if isRight && answer.Unconfirmed == "" {
						confirmed++
					}
					if !isRight || wrongest > 0.8 || value.Want != "unknown" && answer.Unconfirmed != "" {
						t.Errorf("want %s, got %+v %s", value.Want, answer.Sources, answer.Unconfirmed)
					}
					t.Logf("traced in %v", took)
				})
			}
		})
	}
	if len(times) == 0 {
		t.Fatal("no value was traced")
	}
	slices.Sort(times)
	t.Logf("%d of %d right, %d of them confirmed; %d with a wrong source that is confirmed; median %v, longest %v",
		right, len(times), confirmed, wronglyConfirmed, times[len(times)/2], times[len(times)-1])
}

// traceValue takes the steps to a value in a new tab, and times its trace.
func traceValue(t *testing.T, agent Driver, value tracetest.Case) (answer tracetest.Answer, took time.Duration) {
	defer func() {
		_, err := agent.Do(t.Context(), Step{"browser_tabs", Args{"action": "close", "snapshot": false}})
		must.Succeed(t, err)
	}()
	var steps []Step
	for _, call := range value.Calls {
		steps = append(steps, Step{call.Tool, call.Arguments})
	}
	driver := &transcript{Driver: agent}
	if _, err := Follow(t.Context(), driver, append(steps, await(value.Target).with("timeout_ms", 15_000))); err != nil {
		t.Fatalf("%v\n%s", err, driver.ending(t.Context()))
	}
	began := time.Now()
	reply, err := agent.Do(t.Context(), Step{"trace_source", Args{"target": value.Target, "min_confidence": 0}})
	took = time.Since(began).Round(time.Millisecond)
	must.Succeed(t, err)
	// The answer is inside the fence that marks a page's text.
	must.Succeed(t, json.NewDecoder(strings.NewReader(reply[strings.Index(reply, `{"sources"`):])).Decode(&answer))
	return answer, took
}
