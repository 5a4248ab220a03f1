package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

const (
	// glanceTimeout is short of the time after which the watchdog would stop a busy page's script.
	glanceTimeout = probeAfter + answerTimeout - time.Second
	glanceQuality = 60
	// coverMargin takes in the glyphs and shadows that reach out of their box, in CSS pixels.
	coverMargin = 8
	// maxScrollbar is how much wider than its viewport a picture may be, in CSS pixels.
	maxScrollbar = 40
	// maxGlancePixels bounds a picture, which may have to be decoded at four bytes a pixel.
	maxGlancePixels = 16_000_000
)

var (
	// ErrNoPage is why a session without a tab has no picture.
	ErrNoPage error = fault.New(fault.NotFound, "no page is open")

	errPersonalGlance = fault.New(fault.Denied, "the agent works in a person's own Chrome, which is not watched")
	errGlanceTooLarge = fault.New(fault.TooLarge, "the viewport is too large")
	errUnplaced       = fault.New(fault.Internal, "what must be hidden cannot be placed in a picture of this viewport")
	errGlanceOverdue  = step.Transient{Err: fault.New(fault.Timeout, "the page is busy")}
)

// onlooker marks the context of a look that is not the agent's. What it finds in protected
// fields is kept here, since the session would hide a half-typed value from the agent for good.
type onlooker struct{ values []string }

type onlookerKey struct{}

func onlookerOf(ctx context.Context) *onlooker {
	o, _ := ctx.Value(onlookerKey{}).(*onlooker)
	return o
}

// covers are the parts of a viewport that no picture may show.
type covers struct {
	Boxes []Box   // from the viewport's corner
	Width float64 // of the viewport
	Ratio float64 // pixels of the picture for each of the page's

	documentsShown int
}

// Glance returns a JPEG of the tab that was used last, for someone who watches the agent. It hides what a
// screenshot does, but by painting over the picture, so the page sees no change. A failure that [step.IsTransient] may pass.
func (c *Context) Glance(ctx context.Context) ([]byte, error) {
	if c.backend.traits().unproxied {
		return nil, errPersonalGlance
	}
	open := c.tabs.list()
	if len(open) == 0 {
		return nil, ErrNoPage
	}
	t := slices.MaxFunc(open, func(a, b *tabState) int { return cmp.Compare(a.usedAt.Load(), b.usedAt.Load()) })
	ctx, cancel := context.WithTimeoutCause(context.WithValue(ctx, onlookerKey{}, &onlooker{}), glanceTimeout, errGlanceOverdue)
	defer cancel()
	picture, err := t.glance(ctx)
	if errors.Is(err, errLost) { // it is the agent that must hear of that
		c.update(func() { c.connector.unreportedLoss = c.connector.unreportedLoss || len(c.tabs.open) == 0 })
	}
	return picture, err
}

// glance keeps a picture only if all that it must hide was in the same place before it and after it.
func (t *tabState) glance(ctx context.Context) ([]byte, error) {
	before, err := t.findCovers(ctx)
	if err != nil {
		return nil, err
	}
	picture, err := t.captureAside(ctx, before.Ratio != 1)
	if err != nil {
		return nil, err
	}
	after, err := t.findCovers(ctx)
	if err != nil {
		return nil, err
	}
	if !reflect.DeepEqual(before, after) {
		return nil, step.ErrGone
	}
	return before.paintOver(picture)
}

// captureAside draws the viewport. Chrome puts back the emulation that it found, so nothing else may change that
// meanwhile. A page that is scaled is scaled anew for the picture, so it may get no input either.
func (t *tabState) captureAside(ctx context.Context, scaled bool) ([]byte, error) {
	if scaled {
		if err := t.input.acting.lock(ctx); err != nil {
			return nil, err
		}
		defer t.input.acting.unlock()
	}
	if err := t.drawing.lock(ctx); err != nil {
		return nil, err
	}
	defer t.drawing.unlock()
	capture := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatJpeg, Quality: new(glanceQuality), OptimizeForSpeed: true}
	picture, err := t.target.rod(ctx).Screenshot(false, &capture)
	return picture, goneIfRefused(err)
}

// findCovers asks inner frames first. One that has anything to hide is covered whole, as is one that cannot say.
func (t *tabState) findCovers(ctx context.Context) (covers, error) {
	shown := locked(t.context, func() int { return t.frames.documentsShown })
	documents := t.frames.topAndReadable()
	harmless := []proto.PageFrameID{}
	last := &nodeCount{}
	for _, d := range slices.Backward(documents[1:]) {
		if found, err := d.findCovers(ctx, harmless, last); err == nil && len(found.Boxes) == 0 {
			harmless = append(harmless, d.frame.id)
		}
	}
	found, err := documents[0].findCovers(ctx, harmless, last)
	found.documentsShown = shown
	if err == nil && locked(t.context, func() int { return t.frames.documentsShown }) != shown {
		err = step.ErrGone
	}
	return found, err
}

func (d *doc) findCovers(ctx context.Context, harmless []proto.PageFrameID, last *nodeCount) (found covers, err error) {
	revealing, err := d.revealingTexts(ctx, last)
	if err == nil {
		err = d.call(ctx, "covers", args{"telling": revealing, "readable": harmless}, &found)
	}
	return found, err
}

// reveals reports whether a text holds a value that the look has found. o may be nil.
func (o *onlooker) reveals(text string) bool {
	return o != nil && slices.ContainsFunc(o.values, func(value string) bool { return len(value) > 3 && strings.Contains(text, value) })
}

func (c covers) paintOver(encoded []byte) ([]byte, error) {
	header, err := jpeg.DecodeConfig(bytes.NewReader(encoded))
	switch spare := float64(header.Width)/c.Ratio - c.Width; {
	case err != nil:
		return nil, err
	case header.Width*header.Height > maxGlancePixels:
		return nil, errGlanceTooLarge
	case len(c.Boxes) == 0:
		return encoded, nil
	case !(spare > -2 && spare < maxScrollbar):
		return nil, errUnplaced
	}
	taken, err := jpeg.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	canvas := image.NewRGBA(taken.Bounds())
	draw.Draw(canvas, canvas.Bounds(), taken, image.Point{}, draw.Src)
	pixel := func(css float64) int { return int(math.Round(min(max(css*c.Ratio, 0), math.MaxInt16))) }
	for _, b := range c.Boxes {
		area := image.Rect(pixel(b.X-coverMargin), pixel(b.Y-coverMargin), pixel(b.X+b.Width+coverMargin), pixel(b.Y+b.Height+coverMargin))
		draw.Draw(canvas, area, image.NewUniform(color.Gray{Y: 0x80}), image.Point{}, draw.Src)
	}
	var painted bytes.Buffer
	err = jpeg.Encode(&painted, canvas, &jpeg.Options{Quality: glanceQuality})
	return painted.Bytes(), err
}
