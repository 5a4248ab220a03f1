//go:build apps

package apps

import (
	"slices"
	"testing"
	"time"

	"glovebox/internal/dev/must"
)

// How much longer the tasks may take, in percent.
const (
	askingTarget      = 7
	confinementTarget = 2
)

// BenchmarkAsking compares ask with allow. A rule allows the site's writes once they have been looked at, so no person's time is counted.
func BenchmarkAsking(b *testing.B) {
	compareWays(b, askingTarget, byTools, func(t testing.TB, site *Site) Driver {
		site.Network = site.asking([]string{"HOST"})
		return byTools(t, site)
	})
}

// BenchmarkConfinement compares confined runs with those of a profile that has turned confinement off.
func BenchmarkConfinement(b *testing.B) {
	compareWays(b, confinementTarget, byFreeRuns, byConfinedRuns)
}

// compareWays does each application's tasks b.N times in each way, by turns and on fresh sites. It adds up each
// task's median time, so that one stall does not decide the result. The target holds from three rounds on.
func compareWays(b *testing.B, target float64, plain, guarded way) {
	for _, name := range withTasks() {
		b.Run(name, func(b *testing.B) {
			ways := []way{plain, guarded}
			took := []taskTimes{{}, {}}
			for round := 0; b.Loop(); round++ {
				for _, i := range []int{round % 2, 1 - round%2} { // each goes first as often
					took[i].add(b, ways[i], All[name])
				}
			}
			overhead := 100 * (took[1].seconds()/took[0].seconds() - 1)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[0].seconds(), "s-plain")
			b.ReportMetric(took[1].seconds(), "s-guarded")
			b.ReportMetric(overhead, "%-more")
			if b.N >= 3 && overhead > target {
				b.Errorf("got %.1f%% more than %.2f s, want at most %v%%", overhead, took[0].seconds(), target)
			}
		})
	}
}

// taskTimes has how long each task took in each round.
type taskTimes map[string][]time.Duration

func (times taskTimes) add(b *testing.B, by way, app *App) {
	b.Helper()
	this := &turn{TB: b}
	defer this.end()
	site, agent := by.signIn(this, app)
	for _, task := range site.Tasks {
		took, err := site.Attempt(b.Context(), agent, task)
		if err != nil {
			b.Fatalf("%s: %v", task.Name, err)
		}
		times[task.Name] = append(times[task.Name], took)
		must.Succeed(b, closeTab(b.Context(), agent))
	}
}

func (times taskTimes) seconds() (total float64) {
	for _, rounds := range times {
		slices.Sort(rounds)
		total += (rounds[len(rounds)/2] + rounds[(len(rounds)-1)/2]).Seconds() / 2
	}
	return total
}

// turn ends what one pass over the tasks has started, which would otherwise slow the next.
type turn struct {
	testing.TB
	cleanups []func()
}

func (t *turn) Cleanup(cleanup func()) { t.cleanups = append(t.cleanups, cleanup) }

func (t *turn) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}
