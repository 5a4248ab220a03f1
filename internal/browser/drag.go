package browser

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/keyboard"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// A drag moves as a person's does, unless it is given its steps.
const (
	dragSteps = 4                      // libraries ignore a jump
	dragStart = 8                      // pixels, by which a drag has begun
	dragRest  = 100 * time.Millisecond // before the drop: lists look for the pointer on a timer, and maps take a fast drop for a throw
	// dragEffectWait is how long a page may take to show that a drag did something.
	dragEffectWait = 500 * time.Millisecond
)

var errSlipped = errors.New("the source slipped from under the pointer")

// Drag says how to drag.
type Drag struct {
	Aim        // at what is dragged
	To         Target
	ToPosition *Point // as Aim's Position, for To
	Keys       keyboard.Modified
	Steps      int
	// Confirm makes it a failure if the page is as it was before.
	Confirm bool
}

// Drag drags from one element or point to another, for pages that follow the mouse and for those that use HTML's drag and drop.
func (t Tab) Drag(ctx context.Context, from Target, drag Drag) (string, error) {
	// The goal is found first, so that a bad one leaves nothing half dragged.
	d := dragging{Drag: drag}
	err := t.withElement(ctx, step.Step{Target: drag.To}, func(e element) (err error) {
		d.goal = e
		d.goalAim = drag.Aim
		d.goalAim.Position = drag.ToPosition
		if e.Target != nil {
			return e.find(ctx)
		}
		d.goal, d.goalAim, err = e.under(ctx, d.goalAim)
		return err
	})
	if err != nil {
		return "", err
	}
	return t.actAt(ctx, from, drag.Aim, func(source element, aim Aim) error {
		d.source = source
		d.Aim = aim
		return d.try(ctx)
	})
}

// dragging is a drag whose ends have been found.
type dragging struct {
	Drag
	source, goal element
	goalAim      Aim
	// slippedOnce says that the source has left the pointer after a press. If it does so again, that is how the page drags.
	slippedOnce bool
	watchesGrip bool // in this try
}

func (d *dragging) try(ctx context.Context) error {
	// What has become of the goal must not be taken for a fault of the source's target.
	if err := d.source.find(ctx); err != nil {
		return err
	}
	end, err := d.goal.aim(ctx, "dropPoint", d.goalAim, args{"checks": true})
	if err != nil {
		return err
	}
	start, err := d.source.aim(ctx, "dragStartPoint", d.Aim, nil)
	if err == nil && start.to != end.to && !d.Trial {
		err = fault.New(fault.Invalid, "%s and %s are in frames of different sites", d.source.Chosen, d.goal.Chosen).Try("Drag within one frame.")
	}
	if err != nil || d.Trial {
		_ = d.source.doc.call(ctx, "forgetPress", nil, nil)
		return err
	}
	h, holds := d.takeHold(ctx, start)
	if !holds {
		h.letGo("left", 1)
		return h.finish(false) // it fails as a click does whose target has moved, and is tried again
	}
	if err := d.perform(ctx, h, start); !errors.Is(err, errSlipped) {
		return step.Final(err) // the page has seen a drag, so there is no second try
	}
	d.slippedOnce = true
	return step.Transient{Err: fault.New(fault.NotActionable, "%s moved from under the pointer as its drag began", d.source.Chosen).
		Try("Wait until the page is still, and drag again.")}
}

// takeHold presses at start. If the source has moved from there meanwhile, the press is kept from the page.
func (d *dragging) takeHold(ctx context.Context, start spot) (h *hand, holds bool) {
	t := d.source.tab()
	t.input.swapDragData(nil)
	h = t.input.hand(ctx, start)
	h.mouse = pointer{at: h.mouse.at}
	h.hold(d.Keys)
	h.move(1)
	h.flush(0)
	if d.Confirm {
		for in := range d.documents() {
			h.err = cmp.Or(h.err, in.call(ctx, "watchDrag", nil, nil))
		}
	}
	h.grab("left", 1)
	h.flush(0)
	holds = true
	_ = d.source.doc.call(ctx, "tookHold", nil, &holds) // a page that cannot be asked has reacted to the press
	d.watchesGrip = holds && !d.slippedOnce && !d.Force && d.source.Target != nil
	if d.watchesGrip {
		_ = d.source.doc.call(ctx, "watchGrip", nil, nil)
	}
	return h, holds
}

// perform moves the pressed pointer to the goal and drops there. After a failure it lets go where it began.
func (d *dragging) perform(ctx context.Context, h *hand, start spot) error {
	t := d.source.tab()
	if err := cmp.Or(h.err, d.carry(ctx, h)); err != nil || h.err != nil {
		h.goal = start
		h.mouse = pointer{at: start.Point}
		h.queued = append(t.input.cancelDrag(), proto.InputCancelDragging{})
		h.letGo("left", 1)
		start.to.StartAll(append(h.queued, d.Keys.After...)...)
		t.input.setPointer(h.mouse)
		return cmp.Or(err, h.err)
	}
	slipped := false
	if d.watchesGrip {
		_ = d.source.doc.call(ctx, "gripSlipped", nil, &slipped)
	}
	if slipped {
		h.goal = start
		h.move(1)
		h.letGo("left", 1)
		return cmp.Or(h.finish(false), errSlipped)
	}
	h.letGo("left", 1)
	if err := h.finish(true); err != nil || !d.Confirm {
		return err
	}
	return d.confirm(ctx, h.since)
}

// carry takes the pressed pointer to the goal.
func (d *dragging) carry(ctx context.Context, h *hand) error {
	inPlace := d.goalAim
	inPlace.NoScroll = true
	end, outOfView := d.goal.aim(ctx, "dropPoint", inPlace, nil)
	if d.Steps == 0 || outOfView != nil {
		toward := Point{h.goal.X + dragStart, h.goal.Y + dragStart}
		if outOfView == nil {
			toward = end.Point
		}
		share := dragStart / max(math.Hypot(toward.X-h.goal.X, toward.Y-h.goal.Y), dragStart)
		h.goal.Point = Point{h.goal.X + (toward.X-h.goal.X)*share, h.goal.Y + (toward.Y-h.goal.Y)*share}
		h.move(1)
		h.flush(0)
	}
	// A list makes room as a drag begins. A position stays, since its element may be what is dragged.
	if outOfView != nil || d.ToPosition == nil {
		var err error
		if end, err = d.goal.aim(ctx, "dropPoint", d.goalAim, nil); err != nil {
			return err
		}
	}
	h.goal = end
	h.move(cmp.Or(d.Steps, dragSteps))
	if d.Steps == 0 {
		h.flush(dragRest)
	}
	return nil
}

func (d *dragging) documents() map[*doc]bool {
	return map[*doc]bool{d.source.doc: true, d.goal.doc: true}
}

// confirm fails if the page has taken no drop, sent no request and changed nothing.
func (d *dragging) confirm(ctx context.Context, since actionStart) error {
	c := d.source.doc.context()
	onCanvas := false
	err := step.Retry(ctx, dragEffectWait, func() error {
		if locked(c, func() bool { return c.lastRequestID > since.lastRequestID }) {
			return nil
		}
		for in := range d.documents() {
			var effect struct{ Changed, Canvas bool }
			// A page that cannot be asked has moved on, or opened a dialog.
			if err := in.call(ctx, "dragEffect", nil, &effect); err != nil || effect.Changed {
				return context.Cause(ctx)
			}
			onCanvas = onCanvas || effect.Canvas
		}
		return step.Transient{Err: fault.New(fault.NotActionable, "%s was dragged to %s, and the page is as it was", d.source.Chosen, d.goal.Chosen).
			Try("Drag it by its handle, or to another place: position and to_position give points.")}
	})
	if onCanvas && fault.Is(err, fault.NotActionable) {
		c.notes.Add("Nothing changed, unless a canvas did. Take a screenshot to see.")
		return nil
	}
	return err
}
