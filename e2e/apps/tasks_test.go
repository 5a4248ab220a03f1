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

func TestTasks(t *testing.T) {
	var tried, done, falseSuccesses int
	for _, name := range slices.Sorted(maps.Keys(All)) {
		if len(All[name].Tasks) == 0 {
			continue
		}
		t.Run(name, func(t *testing.T) {
			site := All[name].StartFor(t)
			agent := site.Glovebox(t, binary())
			_, err := Follow(t.Context(), agent, site.SignIn)
			must.Succeed(t, err)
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

// ending is the transcript, and then the page as it was left.
func (r *transcript) ending(ctx context.Context) string {
	page, err := r.Driver.Do(ctx, Step{"browser_snapshot", Args{}})
	return r.text + "The page is now:\n" + cmp.Or(page, fmt.Sprint(err))
}
