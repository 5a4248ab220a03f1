package trace

import (
	"context"

	"glovebox/internal/browser/repeat"
)

// KeepLoader returns the capture with a Repeat that leaves the page's copy open, so that a trace and its script share one. The
// function closes it.
func KeepLoader(capture Capture) (Capture, func()) {
	open := capture.Repeat
	if open == nil {
		return capture, func() {}
	}
	var kept keptLoader
	var control repeat.Outcome
	var err error
	capture.Repeat = func(ctx context.Context) (repeat.Loader, repeat.Outcome, error) {
		if kept.Loader == nil && err == nil {
			kept.Loader, control, err = open(ctx)
		}
		return kept, control, err
	}
	return capture, func() {
		if kept.Loader != nil {
			kept.Loader.Close()
		}
	}
}

type keptLoader struct{ repeat.Loader }

func (keptLoader) Close() {}
