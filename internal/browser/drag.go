package browser

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// dragSteps is how many moves a drag takes: libraries ignore a jump.
const dragSteps = 4

func init() {
	on("Input.dragIntercepted", func(t *target, e *struct{ Data json.RawMessage }) { t.tab.dragged = e.Data })
}

// Drag drags one element onto another, for pages that follow the mouse and for those that use HTML's drag and drop.
func (t Tab) Drag(ctx context.Context, from, onto Target) (string, error) {
	// The goal is found first, so that a bad one leaves nothing half dragged.
	var goal *place
	if err := t.atElement(ctx, onto, func(p *place) error {
		goal = p
		return p.find(ctx)
	}); err != nil {
		return "", err
	}
	return t.act(ctx, from, func(source *place) error {
		// What has become of the goal must not be taken for a fault of the source's target.
		if err := source.find(ctx); err != nil {
			return err
		}
		_, goalTarget, err := goal.aim(ctx, "grip", nil)
		if err != nil {
			return err
		}
		start, to, err := source.aim(ctx, "grip", nil)
		if err != nil {
			return err
		}
		if to != goalTarget {
			return fault.New(fault.Invalid, "%s and %s are in frames of different sites", source.chosen, goal.chosen).Try("Drag within one frame.")
		}
		defer to.Start(proto.InputSetInterceptDrags{Enabled: false})
		err = t.carry(ctx, to, start, goal)
		if mendable, ok := errors.AsType[passing](err); ok {
			return mendable.error // the page has seen a press, so there is no second try
		}
		return err
	})
}

func (t *tab) carry(ctx context.Context, to *target, start Point, goal *place) error {
	t.context.change(func() { t.dragged = nil })
	move := func(at Point) proto.Request { return mouse("mouseMoved", at, "left", 0, 0) }
	end := start
	err := t.sendAll(ctx, to, proto.InputSetInterceptDrags{Enabled: true}, mouse("mouseMoved", start, "", 0, 0),
		mouse("mousePressed", start, "left", 1, 0), move(Point{start.X + 6, start.Y + 6}))
	if err == nil {
		end, _, err = goal.aim(ctx, "middle", nil) // what is being dragged may cover it by now
	}
	for _, at := range wayBetween(start, end, dragSteps) {
		if err == nil {
			err = t.sendAll(ctx, to, move(at))
		}
	}
	if err != nil {
		to.StartAll(devtools.Command{Method: "Input.cancelDragging", Params: args{}}, mouse("mouseReleased", start, "left", 1, 0))
		return err
	}
	return t.input(ctx, goal.doc, to, true, append(t.drop(end), mouse("mouseReleased", end, "left", 1, 0))...)
}
