//go:build soak

package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"glovebox/internal/browser/process"
	"glovebox/internal/dev/must"
	"glovebox/internal/dev/procfs"
	"glovebox/internal/store"
)

// gauges are what must stay flat in the server, each with the growth that is taken for noise.
var gauges = []struct {
	name  string
	noise float64
}{
	{"heap MiB", 8},
	{"resident MiB", 40},
	{"goroutines", 16}, // it gains 14 when it becomes the queue's leader
	{"descriptors", 6}, // and two for each reader of the database
	{"processes", 2},
}

// A reading has a value for each gauge.
type reading []float64

func (s *soak) read() reading {
	var status struct{ Metrics map[string]map[string]float64 }
	if err := s.askFor(&status, "status", nil); err != nil {
		s.t.Errorf("status: %v", err)
	}
	p := procfs.Process(s.agent.Server.Command.Process.Pid)
	figures := status.Metrics["runtime"]
	return reading{figures["heap_bytes"] / (1 << 20), float64(p.Resident()) / (1 << 20), figures["goroutines"], float64(descriptorsOf(p)), float64(len(p.Descendants()))}
}

// descriptorsOf leaves out pipes with both ends in the process. Go pools those for splice, until a collection.
func descriptorsOf(p procfs.Process) (count int) {
	opened := map[string]int{}
	links, _ := filepath.Glob(p.Path("fd/*"))
	for _, link := range links {
		file, _ := os.Readlink(link)
		opened[file]++
	}
	for file, times := range opened {
		if times != 2 || !strings.HasPrefix(file, "pipe:") {
			count += times
		}
	}
	return count
}

// lower keeps each gauge's least value. Garbage and work in flight come and go, while a leak raises the floor.
func (r reading) lower(other reading) {
	for i := range r {
		r[i] = min(r[i], other[i])
	}
}

// floorUntil reads the gauges under load.
func (s *soak) floorUntil(ctx context.Context) reading {
	floor := slices.Repeat(reading{math.Inf(1)}, len(gauges))
	for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
		floor.lower(s.read())
	}
	return floor
}

// rest puts the server in the same state after each round, with a Chrome and no session or run, and reads the gauges.
func (s *soak) rest() reading {
	time.Sleep(killNoticed)
	s.queued.Wait()
	s.newTask(kind{name: "extract", chrome: true, steps: (*task).extract}, 0).perform()
	for n := range sessions {
		if _, err := s.ask("browser_close", args{"session": fmt.Sprint("s", n)}); err != nil {
			s.t.Errorf("browser_close: %v", err)
		}
	}
	ctx, cancel := context.WithTimeout(s.ctx, 1500*time.Millisecond)
	defer cancel()
	return s.floorUntil(ctx)
}

// wantFlat compares the first half of the rounds with the last quarter, which leaves caches time to fill.
func (s *soak) wantFlat(readings []reading) {
	for i, gauge := range gauges {
		var values []float64
		for _, r := range readings {
			values = append(values, r[i])
		}
		s.t.Logf("%-12s %5.0f", gauge.name, values)
		if early, late := slices.Max(values[:rounds/2]), slices.Min(values[rounds*3/4:]); late > early+gauge.noise {
			s.t.Errorf("a leak: %s rose from %.0f to %.0f", gauge.name, early, late)
		}
	}
}

// wantEveryRun requires the database to hold each run as it was reported, and no run that has yet to end.
func (s *soak) wantEveryRun() {
	db := store.New(s.home.Dir, s.databaseURL)
	defer db.Close()
	all, err := db.Runs(s.t.Context(), store.RunFilter{Limit: math.MaxInt32})
	must.Succeed(s.t, err)
	for _, run := range all {
		if reported, _ := s.runs.LoadAndDelete(run.ID); reported != any(run.Status) {
			s.t.Errorf("%s is stored as %s, and was reported as %v", run.ID, run.Status, reported)
		}
	}
	for id := range s.runs.Range {
		s.t.Errorf("a lost run: %s is not stored", id)
	}
	s.t.Logf("%d runs are stored as they were reported", len(all))
}

var alarm = regexp.MustCompile(`(?m)^.*(panic|fatal error|DATA RACE|\bERR\b|"level":"error").*$`)

func (s *soak) wantQuietLog(of *server) {
	if line := alarm.FindString(of.Log()); line != "" {
		s.t.Errorf("%s logged: %.2000s", of.Command.Args[1], line)
	}
}

// lasting matches the files that a home is meant to keep.
var lasting = regexp.MustCompile(`^(config\.yaml|cache|glovebox\.db(-wal|-shm|\.lock)?|audit/audit[^/]*|(artifacts|overflow|artifact-copies)/test/([A-Z2-7]+/)?[^.][^/]*)$`)

// wantNothingLeft sees every process that the test caused, because the test adopts orphans.
func (s *soak) wantNothingLeft() {
	expected := func(p procfs.Process) bool { return p.IsZombie() || strings.Contains(p.CommandLine(), "postgres") }
	var left []procfs.Process
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if left = slices.DeleteFunc(procfs.Self().Descendants(), expected); len(left) == 0 {
			break
		}
	}
	for _, p := range left {
		s.t.Errorf("a leftover process: %.200s", p.CommandLine())
		_ = syscall.Kill(int(p), syscall.SIGKILL)
	}
	time.Sleep(process.LockDue)
	s.home.script("return 1").ok() // a start sweeps up after killed workers
	must.Succeed(s.t, fs.WalkDir(os.DirFS(s.home.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (filepath.Dir(path) == "tmp" || !entry.IsDir() && !strings.HasPrefix(path, "tmp/") && !lasting.MatchString(path)) {
			s.t.Errorf("a leftover file: %s", path)
		}
		return err
	}))
}

// reapOrphans does init's work for the helpers of killed Chromes, which the test has adopted.
func (s *soak) reapOrphans() {
	for _, p := range procfs.Self().Descendants() {
		ours := func(started *server) bool { return started.Command.Process.Pid == int(p) }
		if p.IsZombie() && p.Parent() == procfs.Self() && !ours(s.agent.Server) && !slices.ContainsFunc(s.workers, ours) {
			_, _ = syscall.Wait4(int(p), nil, syscall.WNOHANG, nil)
		}
	}
}
