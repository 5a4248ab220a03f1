//go:build apps

package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/dev/must"
)

// asking returns the network settings that hold every write of a site's but those that the entries admit.
func (s *Site) asking(entries []string) string {
	list := strings.ReplaceAll(string(must.Get(json.Marshal(append([]string{}, entries...)))), "HOST", "127.0.0.1:"+s.port)
	return "writes: ask, allow_writes: " + list
}

// approver allows each write that waits in a home, as a person at another terminal would, and keeps its kind.
type approver struct {
	mu    sync.Mutex
	kinds []string
}

func approveAll(t *testing.T, site *Site, home string) *approver {
	t.Helper()
	profile := must.Get(configs.Load(configs.Options{File: filepath.Join(home, "config.yaml")}))
	box := glovebox.New(profile, glovebox.Options{Home: configs.Folders{Data: home, Cache: filepath.Join(home, "cache")}})
	desk := box.Parts().Approvals
	a := &approver{}
	var polling sync.WaitGroup
	polling.Go(func() {
		for ctx := t.Context(); ctx.Err() == nil; time.Sleep(25 * time.Millisecond) {
			waiting, _ := desk.List(ctx, approvals.Filter{}) // the next turn tries again
			for _, write := range waiting {
				a.mu.Lock()
				a.kinds = append(a.kinds, strings.ReplaceAll(write.Kind, "127.0.0.1:"+site.port, "HOST"))
				a.mu.Unlock()
				_ = desk.Answer(ctx, write.ID, approvals.AllowOnce, "the test") // its page may have given it up
			}
		}
	})
	t.Cleanup(func() {
		polling.Wait()
		box.Close()
	})
	return a
}

// take returns the kinds that were asked about since it was last called.
func (a *approver) take() (kinds []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	kinds = a.kinds
	a.kinds = nil
	return kinds
}

// closeTab has the next task begin in a tab with no dialog and no unsaved work.
func closeTab(ctx context.Context, agent Driver) error {
	_, err := agent.Do(ctx, Step{"browser_tabs", Args{"action": "close", "snapshot": false}})
	return err
}

// TestAsking does the tasks under ask. One that changes data must ask, and only about the application's real writes; one that reads must not.
func TestAsking(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(writesOf)) {
		t.Run(name, func(t *testing.T) {
			known := writesOf[name]
			site := All[name].StartFor(t)
			site.Network = site.asking(known.routine)
			agent := site.Glovebox(t, binary())
			person := approveAll(t, site, agent.Home)
			_, err := Follow(t.Context(), agent, site.SignIn)
			must.Succeed(t, err)
			t.Logf("signing in asked about %q", person.take())
			for _, task := range site.Tasks {
				t.Run(task.Name, func(t *testing.T) {
					driver := &transcript{Driver: agent}
					if _, err := site.Attempt(t.Context(), driver, task); err != nil {
						t.Errorf("%v\n%s", err, driver.ending(t.Context()))
					}
					must.Succeed(t, closeTab(t.Context(), agent))
					asked := person.take()
					t.Logf("it asked about %q", asked)
					if problem := known.judge(task, asked); problem != "" {
						t.Error(problem)
					}
				})
			}
		})
	}
}

func (w appWrites) judge(task Task, asked []string) (problem string) {
	changes := !task.Reads && !slices.Contains(w.unasked, task.Name)
	if changes != (len(asked) > 0) {
		return fmt.Sprintf("it asked %d times, want that only of a task that changes data by a write", len(asked))
	}
	for _, kind := range asked {
		if !slices.ContainsFunc(w.real, func(start string) bool { return strings.HasPrefix(kind, start) }) {
			return "it asked about " + kind + ", which is none of the application's real writes"
		}
	}
	return ""
}
