//go:build apps

package apps

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
)

const timeTarget = 0.5

// BenchmarkBesidePlaywright does each task through Glovebox and through Playwright MCP, by turns, each on a fresh site
// of its own. It counts the tasks that both did in every round, by their median times. With -artifacts it keeps
// every step's time and reply.
func BenchmarkBesidePlaywright(b *testing.B) {
	peers := []struct {
		name  string
		flags []string
	}{{"default", nil}, {"unsettled", []string{"--timeout-settle", "0"}}}
	for _, peer := range peers {
		for _, name := range withTasks() {
			b.Run(peer.name+"/"+name, func(b *testing.B) {
				ours := newTally()
				theirs := newTally()
				for round := 0; b.Loop(); round++ {
					takeTurns(b, All[name], round, peer.flags, ours, theirs)
				}
				reportBeside(b, All[name], ours, theirs, peer.flags == nil)
			})
		}
	}
}

// opening is the steps that bring a task's first page, and wait for it to be ready.
func opening(task Task) []Step {
	return task.Steps[:1+slices.IndexFunc(task.Steps[1:], func(step Step) bool { return step.Tool != "browser_wait" })]
}

var elapsed = regexp.MustCompile(`### Result\n(\d+)`)

// BenchmarkFirstPages is a floor for the tasks: the time that the application and Chrome take for each one's first page,
// in a new tab. It is timed inside a Playwright script, with no snapshot, guard or MCP.
func BenchmarkFirstPages(b *testing.B) {
	for _, name := range withTasks() {
		b.Run(name, func(b *testing.B) {
			site := All[name].StartFor(b)
			playwright := site.Playwright(b, must.Get(exec.LookPath("chromium-headless-shell")), "--timeout-settle", "0")
			must.Get(Follow(b.Context(), playwright, site.SignIn))
			times := taskTimes{}
			for b.Loop() {
				for _, task := range site.Tasks {
					must.Succeed(b, closeTab(b.Context(), playwright))
					reply := must.Get(playwright.Client.Do(b.Context(), runCode(`{
						const began = Date.now(), [first, ...waits] = %s;
						await page.goto(%s + first.Args.url, {waitUntil: "domcontentloaded"});
						for (const {Args: {target, state}} of waits) {
							const matches = page.locator(state ? target : target + " >> visible=true");
							while ((await matches.count() > 0) === (state === "detached")) await page.waitForTimeout(20);
						}
						return Date.now() - began;
					}`, opening(task), site.URL)))
					times[task.Name] = append(times[task.Name], must.Get(time.ParseDuration(elapsed.FindStringSubmatch(reply)[1]+"ms")))
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times.seconds(), "s")
		})
	}
}

// tally is what one server's tasks took. One that failed has fewer times than there were rounds.
type tally struct {
	times           taskTimes
	loads           taskTimes      // the part of those that went on opening the task's first page, and waiting for it to be ready
	replied, linked map[string]int // bytes, in the last round
	log             strings.Builder
}

func newTally() *tally {
	return &tally{times: taskTimes{}, loads: taskTimes{}, replied: map[string]int{}, linked: map[string]int{}}
}

// contender is a server that is signed in to its site.
type contender struct {
	Driver
	*tally
	site  *Site
	bytes func() (replied, linked int)
	steps []time.Duration // of the task under way
}

func (c *contender) Do(ctx context.Context, step Step) (string, error) {
	began := time.Now()
	reply, err := c.Driver.Do(ctx, step)
	c.steps = append(c.steps, time.Since(began))
	fmt.Fprintf(&c.log, "> %d ms, %d bytes: %s %.200q\n%s\n", time.Since(began).Milliseconds(), len(reply), step.Tool, fmt.Sprint(step.Args), reply)
	return reply, err
}

func (c *contender) attempt(b *testing.B, task Task) error {
	c.steps = nil
	defer func() { must.Succeed(b, closeTab(b.Context(), c.Driver)) }()
	fmt.Fprintf(&c.log, "# %s\n", task.Name)
	repliedBefore, linkedBefore := c.bytes()
	took, err := c.site.Attempt(b.Context(), c, task)
	if err != nil {
		return err
	}
	replied, linked := c.bytes()
	c.times[task.Name] = append(c.times[task.Name], took)
	var load time.Duration
	for i := range opening(task) {
		load += c.steps[i]
	}
	c.loads[task.Name] = append(c.loads[task.Name], load)
	c.replied[task.Name] = replied - repliedBefore
	c.linked[task.Name] = linked - linkedBefore
	return nil
}

func takeTurns(b *testing.B, app *App, round int, flags []string, ours, theirs *tally) {
	this := &turn{TB: b}
	defer this.end()
	chrome := must.Get(exec.LookPath("chromium-headless-shell"))
	b.Setenv("GLOVEBOX_CHROME", chrome)
	ourSite, ourDriver := way(byTools).signIn(this, app)
	theirSite, theirDriver := way(func(t testing.TB, site *Site) Driver { return site.Playwright(t, chrome, flags...) }).signIn(this, app)
	glovebox := ourDriver.(*Client)
	playwright := theirDriver.(*Playwright)
	pair := []*contender{
		{Driver: glovebox, tally: ours, site: ourSite, bytes: func() (int, int) { return glovebox.Replied, 0 }},
		{Driver: playwright, tally: theirs, site: theirSite, bytes: func() (int, int) { return playwright.Replied, playwright.LinkedBytes() }},
	}
	for _, c := range pair { // so that no page is at work during the other's turn
		must.Succeed(b, closeTab(b.Context(), c.Driver))
	}
	for i, task := range app.Tasks {
		first := (round + i) % 2
		for _, c := range []*contender{pair[first], pair[1-first]} {
			if err := c.attempt(b, task); err != nil && c.tally == ours {
				b.Errorf("%s: %v", task.Name, err)
			} else if err != nil {
				b.Logf("Playwright MCP did not %s: %.400s", task.Name, strings.Join(strings.Fields(err.Error()), " "))
			}
		}
	}
}

func reportBeside(b *testing.B, app *App, ours, theirs *tally, hasTargets bool) {
	must.Succeed(b, os.WriteFile(filepath.Join(b.ArtifactDir(), "glovebox.txt"), []byte(ours.log.String()), 0o600))
	must.Succeed(b, os.WriteFile(filepath.Join(b.ArtifactDir(), "playwright.txt"), []byte(theirs.log.String()), 0o600))
	var ourBytes, theirReplies, theirLinked float64
	for _, task := range app.Tasks {
		if len(ours.times[task.Name]) < b.N || len(theirs.times[task.Name]) < b.N {
			for _, times := range []taskTimes{ours.times, ours.loads, theirs.times, theirs.loads} {
				delete(times, task.Name)
			}
			continue
		}
		ourBytes += float64(ours.replied[task.Name])
		theirReplies += float64(theirs.replied[task.Name])
		theirLinked += float64(theirs.linked[task.Name])
	}
	timeRatio := ours.times.seconds() / theirs.times.seconds()
	bytesRatio := ourBytes / (theirReplies + theirLinked)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(timeRatio, "time-ratio")
	b.ReportMetric(bytesRatio, "bytes-ratio")
	b.Logf("%d of %d tasks done by both\nGlovebox: %.1f s, %.1f of them on first pages; %.0f bytes\nPlaywright MCP: %.1f s, %.1f of them on first pages; %.0f bytes, %.0f of them in files",
		len(ours.times), len(app.Tasks), ours.times.seconds(), ours.loads.seconds(), ourBytes,
		theirs.times.seconds(), theirs.loads.seconds(), theirReplies+theirLinked, theirLinked)
	if hasTargets && (timeRatio > timeTarget || bytesRatio > bytesTarget) {
		b.Errorf("got %.2f of the time and %.2f of the bytes, want at most %.2f and %.2f", timeRatio, bytesRatio, timeTarget, bytesTarget)
	}
}
