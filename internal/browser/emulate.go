package browser

import (
	"context"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/emulation"
	"glovebox/runtime/fault"
)

// emulationCommands lists the commands that give one of a tab's targets the tab's emulation. They are sent with the rest of
// a set-up, in one round trip and before the target runs, which rod's methods cannot do. It needs the lock.
func (t *target) emulationCommands() []proto.Request {
	settings := t.tab.emulation
	t.context.writes.noteHeaders(t)
	commands := settings.Commands()
	if !t.isPage() {
		return commands
	}
	if position := t.chromeContext.position; position != nil {
		commands = append(commands, position.Command())
	}
	if settings.SetsViewport() || t.instance.hasHiddenToolbar() {
		return append(settings.ViewportCommands(), commands...)
	}
	return commands
}

var errPersonalPosition = fault.New(fault.Denied, "this session works in a person's own Chrome, whose permissions are not changed").
	Try("Enter the place on the site.")

// setPosition tells every page of the session where it is. The permission is the whole browser context's,
// so it is given last: a page without a position of ours would get the machine's own.
func (t Tab) setPosition(ctx context.Context, position *emulation.Position) error {
	c := t.context
	if c.backend.traits().unproxied {
		return errPersonalPosition
	}
	cc := t.target.chromeContext
	c.update(func() {
		cc.position = position
		for _, open := range c.tabs.open {
			open.target.Start(position.Command())
		}
	})
	return c.connector.reportLoss(cc.instance.Do(ctx, position.Permission(cc.id)))
}

// Emulate changes how the tab presents itself, and returns all that is now set. A change that the page refuses is undone.
func (t Tab) Emulate(ctx context.Context, change emulation.Settings) (emulation.Settings, error) {
	if err := change.Check(); err != nil {
		return emulation.Settings{}, err
	}
	if change.Geolocation != nil {
		if err := t.setPosition(ctx, change.Geolocation); err != nil {
			return emulation.Settings{}, err
		}
	}
	if err := t.drawing.lock(ctx); err != nil {
		return emulation.Settings{}, err
	}
	defer t.drawing.unlock()
	var before, now emulation.Settings
	commands := map[*target][]proto.Request{}
	t.context.update(func() {
		before = t.emulation
		now = before.With(change)
		t.emulation = now
		now.Geolocation = t.target.chromeContext.position
		for _, f := range t.frames.byID {
			commands[f.target] = f.target.emulationCommands()
		}
	})
	for to, own := range commands {
		if i := slices.IndexFunc(own, before.RepeatsLocale); i >= 0 {
			to.Start(own[i]) // its refusal is no failure
			own = slices.Delete(own, i, i+1)
		}
		err := to.sendAll(ctx, own...)
		// A frame that shares the page's process refuses a second locale or time zone.
		if err == nil || to != t.target {
			continue
		}
		t.context.update(func() {
			t.emulation = before
			to.StartAll(to.emulationCommands()...)
		})
		if devtools.Refused(err) {
			err = fault.New(fault.Invalid, "Chrome refused the setting: %v", err).Try("Check the locale and the time zone.")
		}
		return before, err
	}
	return now, nil
}
