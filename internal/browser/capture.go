package browser

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// maxShotSide is the longest side of a picture that Chrome draws in one piece.
const maxShotSide = 16384

// ScreenshotOptions says what picture to take. The zero value is the viewport as a PNG.
type ScreenshotOptions struct {
	Target      Target
	FullPage    bool
	JPEG        bool
	Quality     int
	Labels      bool // draw each ref on its element
	Clip        *Box // a part of the viewport, or of the full page
	Transparent bool // no white behind the page
	Caret       bool // leave it to blink
	CSSPixels   bool // one pixel for each of the page's, whatever the device has
}

// Box is an area, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// part is as much of inner, whose place is given from b's corner, as lies in b.
func (b Box) part(inner Box) Box {
	left := max(inner.X, 0)
	top := max(inner.Y, 0)
	return Box{b.X + left, b.Y + top, min(inner.X+inner.Width, b.Width) - left, min(inner.Y+inner.Height, b.Height) - top}
}

var errNotDrawn = fault.New(fault.Timeout, "Chrome did not draw the page in time").Try("Try again. If its window is hidden, ask the person to show it.")

// Screenshot takes a picture, in which nothing that the agent may not read is visible.
func (t Tab) Screenshot(ctx context.Context, shot ScreenshotOptions) ([]byte, error) {
	done, err := t.input.beginAction(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	return t.screenshotNow(ctx, shot)
}

// screenshotNow does not wait for the end of the tab's action.
func (t Tab) screenshotNow(ctx context.Context, shot ScreenshotOptions) (image []byte, err error) {
	capture := proto.PageCaptureScreenshot{OptimizeForSpeed: true}
	if shot.JPEG {
		capture.Format = proto.PageCaptureScreenshotFormatJpeg
		capture.Quality = new(cmp.Or(shot.Quality, 80))
	}
	err = t.withElement(ctx, step.Step{Target: shot.Target}, func(e element) error {
		if shot.FullPage && e.Target == nil {
			top := t.top()
			defer top.restoreLazyContent(ctx)
			if err := t.loadLazyContent(ctx, top); err != nil {
				return err
			}
		}
		if capture.Clip, capture.CaptureBeyondViewport, err = t.clip(ctx, e, shot); err != nil {
			return err
		}
		if shot.Transparent && !shot.JPEG {
			transparent := proto.EmulationSetDefaultBackgroundColorOverride{Color: &proto.DOMRGBA{A: new(0.0)}}
			if err := goneIfRefused(t.target.send(ctx, transparent, nil)); err != nil {
				return err
			}
			defer t.target.StartAll(proto.EmulationSetDefaultBackgroundColorOverride{})
		}
		return t.whileConcealed(ctx, shot.Caret, func() error {
			if shot.Labels {
				if err := t.drawLabels(ctx); err != nil {
					return err
				}
			}
			ctx, cancel := context.WithTimeoutCause(ctx, max(t.Timeout, callTimeout), errNotDrawn)
			defer cancel()
			// rod's own full page would resize the viewport, and so lay out anew what has been concealed.
			image, err = t.target.rod(ctx).Screenshot(false, &capture)
			return goneIfRefused(err)
		})
	})
	return image, err
}

// clip is the part of the page to draw, or nil for the viewport.
func (t Tab) clip(ctx context.Context, e element, shot ScreenshotOptions) (clip *proto.PageViewport, beyondViewport bool, err error) {
	if e.Target == nil && !shot.FullPage && shot.Clip == nil && !shot.CSSPixels {
		return nil, false, nil
	}
	var area Box
	if e.Target != nil {
		if err := e.call(ctx, "frameShot", nil, &area); err != nil {
			return nil, false, err
		}
		if err := e.doc.inViewport(ctx, &area); err != nil {
			return nil, false, err
		}
	}
	var layout proto.PageGetLayoutMetricsResult
	if err := goneIfRefused(t.target.send(ctx, proto.PageGetLayoutMetrics{}, &layout)); err != nil {
		return nil, false, err
	}
	view := layout.CSSVisualViewport
	if e.Target == nil && shot.FullPage {
		area = Box{-view.PageX, -view.PageY, layout.CSSContentSize.Width, layout.CSSContentSize.Height}
	} else if e.Target == nil {
		area = Box{0, 0, view.ClientWidth, view.ClientHeight}
	}
	if shot.Clip != nil {
		if area = area.part(*shot.Clip); area.Width < 1 || area.Height < 1 {
			return nil, false, fault.New(fault.Invalid, "the clip is empty, or outside the picture").Try("Give x, y, width and height within the viewport, or set fullPage.")
		}
	}
	ratio := 1.0
	if shot.CSSPixels {
		if err := t.top().call(ctx, "pixelRatio", nil, &ratio); err != nil {
			return nil, false, err
		}
	}
	if max(area.Width, area.Height) > maxShotSide {
		t.context.notes.Add("The picture shows the first %d pixels of %.0f by %.0f; scroll, or take one of a target.", maxShotSide, area.Width, area.Height)
	}
	beyondViewport = area.X < 0 || area.Y < 0 || area.X+area.Width > view.ClientWidth || area.Y+area.Height > view.ClientHeight
	return &proto.PageViewport{
		X: area.X + view.PageX, Y: area.Y + view.PageY, Width: min(area.Width, maxShotSide), Height: min(area.Height, maxShotSide), Scale: 1 / ratio,
	}, beyondViewport, nil
}

// inViewport moves a box from its frame's coordinates to the tab's.
func (d *doc) inViewport(ctx context.Context, area *Box) error {
	for _, outer := range d.ancestry()[1:] {
		var origin Point
		if err := outer.exposeFrames(ctx); err != nil {
			return err
		}
		if err := outer.call(ctx, "origin", args{"frame": outer.child}, &origin); err != nil {
			return err
		}
		area.X += origin.X
		area.Y += origin.Y
	}
	return nil
}

// whileConcealed runs draw while protected fields, copies of secrets and unreadable frames are blank.
func (t Tab) whileConcealed(ctx context.Context, keepCaret bool, draw func() error) error {
	if err := t.drawing.lock(ctx); err != nil {
		return err
	}
	defer t.drawing.unlock()
	top := t.top()
	shownBefore := locked(t.context, func() int { return t.frames.documentsShown })
	var documents []*doc
	defer func() {
		for _, d := range documents {
			_ = d.call(context.WithoutCancel(ctx), "clearOverlay", nil, nil) // a document that has gone needs none
		}
	}()
	// Inner frames first, so that one which cannot be made safe is blanked whole.
	readable := []proto.PageFrameID{}
	last := &nodeCount{}
	for _, d := range slices.Backward(t.frames.readable()) {
		documents = append(documents, d)
		if err := d.conceal(ctx, readable, keepCaret, last); err == nil {
			readable = append(readable, d.frame.id)
		} else if d == top {
			return err
		}
	}
	if !slices.Contains(readable, top.frame.id) {
		return cmp.Or(locked(t.context, top.unreadable), step.ErrGone)
	}
	if err := draw(); err != nil {
		return err
	}
	return locked(t.context, func() error {
		for _, f := range t.frames.byID { // what arrived meanwhile was not concealed
			if f.document.number > shownBefore && (f == t.main || f.document.unreadable() != nil) {
				return step.ErrGone
			}
		}
		return nil
	})
}

// conceal blanks what the agent may not see in one document, and every frame in it that is not among readable.
func (d *doc) conceal(ctx context.Context, readable []proto.PageFrameID, keepCaret bool, last *nodeCount) error {
	revealing, err := d.revealingTexts(ctx, last)
	if err != nil {
		return err
	}
	return d.call(ctx, "conceal", args{"telling": revealing, "readable": readable, "caret": keepCaret}, nil)
}

// revealingTexts shows the tools all of the document, and returns those of its texts that hold a secret.
// The page is thus told only which of its own texts to hide, and never a secret.
func (d *doc) revealingTexts(ctx context.Context, last *nodeCount) ([]string, error) {
	c := d.context()
	if _, err := d.exposeClosedRootsAfter(ctx, last); err != nil {
		return nil, err
	}
	if err := d.exposeFrames(ctx); err != nil {
		return nil, err
	}
	texts := []string{}
	looker := onlookerOf(ctx)
	if c.secrets.exist() || looker != nil && len(looker.values) > 0 {
		if err := d.call(ctx, "texts", nil, &texts); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return c.secrets.redact(text) == text && !looker.reveals(text) }), nil
}

var refPattern = lazy.Regexp(`@e\d+`)

// drawLabels draws each ref of a fresh snapshot on its element.
func (t Tab) drawLabels(ctx context.Context) error {
	snapshot, err := t.top().element(nil).outline(ctx, outlineOptions{})
	if err != nil {
		return err
	}
	labels := map[*doc]map[string]int{}
	t.context.update(func() {
		for _, name := range refPattern().FindAllString(snapshot.Text, -1) {
			number, _ := strconv.Atoi(strings.TrimPrefix(name, "@e"))
			r, err := t.context.refs.lookUp(number)
			if err != nil || r.document.frame.tab != t.tabState { // the page's own text can look like a ref
				continue
			}
			if labels[r.document] == nil {
				labels[r.document] = map[string]int{}
			}
			labels[r.document][name] = r.local
		}
	})
	for d, own := range labels {
		if err := d.call(ctx, "label", args{"labels": own}, nil); err != nil {
			return err
		}
	}
	return nil
}
