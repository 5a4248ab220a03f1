//go:build soak

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
	"glovebox/runtime/fault"
)

var (
	soakFor   = flag.Duration("soak.for", 20*time.Minute, "how long the load lasts")
	soakSeed  = flag.Uint64("soak.seed", 1, "chooses the tasks, the mischief and the kills")
	soakPause = flag.Duration("soak.pause", 1500*time.Millisecond, "a session's mean pause between tasks")
	soakOnly  = flag.String("soak.only", "", "do only the kinds of task whose name holds this")
	postgres  = flag.Bool("soak.postgres", false, "use PostgreSQL in place of SQLite")
	killEvery = flag.Duration("soak.kill", 4*time.Second, "the mean time between kills")
)

const (
	sessions = 10
	rounds   = 8
	// hangAfter is longer than any wait of the product's own.
	hangAfter = time.Minute
	// interrupted stands for the status of that name among the error codes.
	interrupted = "interrupted"
)

// soak is one MCP server and two workers on one home, and what has been done to them.
type soak struct {
	t       *testing.T
	ctx     context.Context // ends early once a call has gone unanswered
	abort   func()
	home    *home
	agent   *agent
	workers []*server
	shop    *soakShop

	databaseURL string // empty for SQLite

	lastTask           atomic.Int64
	queued             sync.WaitGroup
	runs               sync.Map      // each run's id, to the status that was reported
	browsing, queueing chan struct{} // cue a kill, if one is due

	mu       sync.Mutex
	kills    []kill
	outcomes map[string]map[string]int // by kind of task
	calls    int
	slowest  time.Duration
}

// TestSoak keeps ten sessions at work while processes are killed and pages go wrong. docs/performance.md has the method.
func TestSoak(t *testing.T) {
	s := startSoak(t)
	kinds := slices.DeleteFunc(s.kinds(), func(k kind) bool { return !strings.Contains(k.name, *soakOnly) })
	if len(kinds) == 0 {
		t.Fatalf("no kind of task has %q in its name", *soakOnly)
	}
	for _, k := range kinds { // once in peace, which also builds the guests
		s.newTask(k, 0).perform()
	}
	var readings []reading
	for round, began := 1, time.Now(); round <= rounds && s.ctx.Err() == nil; round++ {
		ctx, cancel := context.WithTimeout(s.ctx, *soakFor/rounds)
		random := func(stream int) *rand.Rand { return rand.New(rand.NewPCG(*soakSeed, uint64(round*100+stream))) }
		var work sync.WaitGroup
		for n := range sessions {
			work.Go(func() { s.workUntil(ctx, random(n), kinds, n) })
		}
		work.Go(func() { s.killUntil(ctx, random(sessions)) })
		floor := s.floorUntil(ctx)
		work.Wait()
		cancel()
		s.reapOrphans()
		atRest := s.rest()
		atRest[:1].lower(floor) // garbage is only collected under load
		readings = append(readings, atRest)
		t.Logf("round %d of %d: %d tasks in %v", round, rounds, s.lastTask.Load(), time.Since(began).Round(time.Second))
	}
	s.logOutcomes()
	if s.ctx.Err() != nil {
		return
	}
	s.wantFlat(readings)
	s.stop()
	s.wantEveryRun()
	s.wantNothingLeft()
}

func startSoak(t *testing.T) *soak {
	must.Succeed(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	s := &soak{t: t, shop: &soakShop{orders: map[int]int{}}, browsing: make(chan struct{}), queueing: make(chan struct{}), outcomes: map[string]map[string]int{}}
	s.ctx, s.abort = context.WithCancel(t.Context())
	s.shop.site = serve(t, s.shop)
	if *postgres {
		s.databaseURL = storetest.Postgres(t)
	}
	// Queued runs take sessions beside the ten.
	s.home = homeOn(t, s.databaseURL).profile(`{limits: {sessions: 20}, history: {max_runs: 1000000},
    network: {allow_private: ["` + s.shop.Host + `"], resolve: ["other.test=127.0.0.1", "third.test=127.0.0.1"]}}`)
	s.home.Life = *soakFor + (rounds+2)*hangAfter
	s.agent = s.home.mcp("--tools", "all")
	for range 2 {
		s.workers = append(s.workers, s.home.worker("--profile", "test"))
	}
	return s
}

func (s *soak) stop() {
	must.Succeed(s.t, s.agent.Server.Stdin.Close())
	must.Succeed(s.t, s.agent.Server.Wait())
	s.wantQuietLog(s.agent.Server)
	for _, worker := range s.workers {
		must.Succeed(s.t, worker.Stop())
		s.wantQuietLog(worker)
	}
}

func (s *soak) example(name string) string {
	code, err := os.ReadFile(example(s.t, name))
	must.Succeed(s.t, err)
	return string(code)
}

func (s *soak) newTask(k kind, session int) *task {
	return &task{soak: s, kind: k, number: int(s.lastTask.Add(1)), session: fmt.Sprint("s", session), began: time.Now()}
}

// workUntil is one agent. A fifth of its tasks meet mischief, and it queues a third of its guests.
func (s *soak) workUntil(ctx context.Context, random *rand.Rand, kinds []kind, session int) {
	for pause(ctx, random, *soakPause) {
		k := s.newTask(kinds[random.IntN(len(kinds))], session)
		if random.IntN(5) == 0 {
			k.mischief = mischiefs[random.IntN(len(mischiefs))]
		}
		if k.queued = k.steps == nil && random.IntN(3) == 0; k.queued {
			cue(s.queueing)
			s.queued.Go(k.perform)
			continue
		}
		if k.chrome {
			cue(s.browsing)
		}
		k.perform()
	}
}

func cue(waiting chan<- struct{}) {
	select {
	case waiting <- struct{}{}:
	default:
	}
}

// perform does the task. It must give the known answer, or an error that a fault explains.
func (k *task) perform() {
	steps := k.steps
	if steps == nil {
		steps = (*task).runGuest
	}
	err := steps(k)
	outcome := "right"
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Next != "" && k.explains(failure.Code) {
		outcome = string(failure.Code)
	} else if err != nil && k.ctx.Err() == nil {
		outcome = "WRONG"
		k.t.Errorf("task %d, %s, in %s, queued %t, mischief %q, after %v and kills of %q:\n%v",
			k.number, k.name, k.session, k.queued, k.mischief.name, time.Since(k.began).Round(time.Millisecond), k.victims(), err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.outcomes[k.name] == nil {
		k.outcomes[k.name] = map[string]int{}
	}
	k.outcomes[k.name][outcome]++
}

func (k *task) victims() []string {
	return slices.DeleteFunc([]string{aTab, aChrome, aNetwork, aWorker}, func(victim string) bool { return !k.killedSince(k.began, victim) })
}

// explains reports whether something was done to the task that a code fits.
func (k *task) explains(code fault.Code) bool {
	switch code {
	case fault.Timeout:
		return k.mischief.stalls
	case fault.NavigationFailed:
		return k.mischief.name != "" && !k.mischief.stalls || k.chrome && k.killedSince(k.began, aNetwork)
	case fault.BrowserLost:
		return k.chrome && k.killedSince(k.began, aTab, aChrome) || k.cookies && k.killedSince(k.began, aChrome)
	case fault.StaleRef: // its frame went with the one around it
		return k.chrome && k.killedSince(k.began, aTab)
	case interrupted:
		return k.queued && k.killedSince(k.began, aWorker)
	}
	return false
}

// ask calls a tool. One that hangs ends the soak, with the server's stacks in its log.
func (s *soak) ask(operation string, arguments args) (string, error) {
	ctx, cancel := context.WithTimeout(s.ctx, hangAfter)
	defer cancel()
	began := time.Now()
	answer, err := s.agent.callUntil(ctx, operation, arguments)
	if err != nil && s.ctx.Err() == nil {
		s.t.Errorf("a hang or a crash: %s %.300s: %v", operation, fmt.Sprint(arguments), err)
		s.abort()
		_ = s.agent.Server.Command.Process.Signal(syscall.SIGQUIT)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = s.calls + 1
	s.slowest = max(s.slowest, time.Since(began))
	if answer.IsError {
		return answer.Text, cmp.Or[error](err, parseFailure(answer.Text))
	}
	return answer.Text, nil
}

func (s *soak) askFor(result any, operation string, arguments args) error {
	text, err := s.ask(operation, arguments)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), result)
}

func parseFailure(text string) *fault.Error {
	code, rest, _ := strings.Cut(text, ": ")
	message, next, _ := strings.Cut(rest, "\nnext: ")
	return &fault.Error{Code: fault.Code(code), Message: message, Next: next}
}

func (s *soak) logOutcomes() {
	all := map[string]int{}
	kills := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(s.outcomes)) {
		s.t.Logf("%-16s %v", name, s.outcomes[name])
		for outcome, count := range s.outcomes[name] {
			all[outcome] += count
		}
	}
	for _, k := range s.kills {
		kills[k.victim]++
	}
	s.t.Logf("%-16s %v", "all", all)
	s.t.Logf("%-16s %v", "kills", kills)
	s.t.Logf("%d calls, of which the slowest took %v", s.calls, s.slowest.Round(100*time.Millisecond))
}
