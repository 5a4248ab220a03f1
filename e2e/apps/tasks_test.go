//go:build apps

package apps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
)

// binary is the one that GLOVEBOX_BINARY names, or a build of this checkout.
var binary = sync.OnceValue(func() string {
	if path := os.Getenv("GLOVEBOX_BINARY"); path != "" {
		return path
	}
	return must.Get(binarytest.Build(filepath.Join(Root(), "bin", "apps")))
})

// withTasks names the applications that have tasks.
func withTasks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(All)), func(name string) bool { return len(All[name].Tasks) == 0 })
}

// way starts a Glovebox for a site, and returns what takes the steps of its tasks.
type way func(t testing.TB, site *Site) Driver

func byTools(t testing.TB, site *Site) Driver { return site.Glovebox(t, binary()) }

// signIn starts the application, and returns a driver whose session is signed in.
func (w way) signIn(t testing.TB, app *App) (*Site, Driver) {
	t.Helper()
	site := app.StartFor(t)
	agent := w(t, site)
	_, err := Follow(t.Context(), agent, site.SignIn)
	must.Succeed(t, err)
	return site, agent
}

func TestTasks(t *testing.T) { doTasks(t, byTools) }

func doTasks(t *testing.T, by way) {
	var tried, done, falseSuccesses int
	for _, name := range withTasks() {
		t.Run(name, func(t *testing.T) {
			site, agent := by.signIn(t, All[name])
			for _, task := range site.Tasks {
				t.Run(task.Name, func(t *testing.T) {
					defer func() { must.Succeed(t, closeTab(t.Context(), agent)) }()
					tried++
					driver := &transcript{Driver: agent}
					_, err := site.Attempt(t.Context(), driver, task)
					if err == nil {
						done++
						return
					}
					if errors.Is(err, ErrFalseSuccess) {
						falseSuccesses++
					}
					t.Errorf("%v\n%s", err, driver.ending(t.Context()))
				})
			}
		})
	}
	t.Logf("%d of %d tasks done, and %d false successes", done, tried, falseSuccesses)
}

// transcript keeps the start of each reply, to explain a failure.
type transcript struct {
	Driver
	text string
}

func (r *transcript) Do(ctx context.Context, step Step) (string, error) {
	reply, err := r.Driver.Do(ctx, step)
	r.text += fmt.Sprintf("> %s %.200s\n%.300s\n", step.Tool, fmt.Sprint(step.Args), reply)
	return reply, err
}

// DoAll leaves the steps to a driver that takes them as one, and whose error says which failed.
func (r *transcript) DoAll(ctx context.Context, steps []Step) (string, error) {
	if whole, ok := r.Driver.(listDriver); ok {
		return whole.DoAll(ctx, steps)
	}
	return Follow(ctx, struct{ Driver }{r}, steps)
}

// ending is the transcript, and then the page as it was left.
func (r *transcript) ending(ctx context.Context) string {
	page, err := r.Driver.Do(ctx, Step{"browser_snapshot", Args{}})
	return r.text + "The page is now:\n" + cmp.Or(page, fmt.Sprint(err))
}
