package browser

import "context"

const (
	lazyModule = "lazy.js"
	// maxLazyRounds bounds how often a page may grow at its end, since a feed never stops.
	maxLazyRounds = 3
)

// loadLazyContent scrolls through as much of the page as a picture holds, waits for what that loads, and scrolls back.
// Call restoreLazyContent after the picture, even if this fails.
func (t Tab) loadLazyContent(ctx context.Context, d *doc) error {
	c := t.context
	if err := d.loadModule(ctx, lazyModule); err != nil {
		return err
	}
	if err := d.call(ctx, "drawSkipped", nil, nil); err != nil {
		return err
	}
	reached := 0
	for range maxLazyRounds {
		since := t.settler.beginLoad()
		from := reached
		if err := d.call(ctx, "scrollThrough", args{"from": from, "to": maxShotSide}, &reached); err != nil {
			return err
		}
		if reached <= from {
			break
		}
		if err := t.settler.settle(ctx, d, since, false); err != nil {
			return err
		}
		// Settling leaves out images, such as backgrounds, and frames.
		log := &t.traffic.log
		c.await(ctx, requestWait, func() bool { return log.NewestID() <= since.lastRequestID || log.Idle() })
	}
	var missing int
	err := d.call(ctx, "scrollBack", nil, &missing)
	if missing > 0 {
		c.notes.Add("%d images had not loaded when the picture was taken.", missing)
	}
	return err
}

func (d *doc) restoreLazyContent(ctx context.Context) {
	_ = d.call(context.WithoutCancel(ctx), "skipAgain", nil, nil) // a document that has gone needs none
}
