package main

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"glovebox"
	"glovebox/cmd/glovebox/internal/daemon"
	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/base/pause"
)

// announcer prints each approval that a command waits for, once.
type announcer struct {
	flags     *sharedFlags
	notes     *statusLine
	announced []string
}

// announce shows the commands that answer only on a terminal, since whoever reads a pipe may be an agent.
func (a *announcer) announce(approval approvals.Approval) {
	if slices.Contains(a.announced, approval.ID) {
		return
	}
	a.announced = append(a.announced, approval.ID)
	if a.notes.terminal {
		a.notes.println(a.flags.describeApproval(approval))
	} else {
		a.notes.println("waiting: " + approvals.Advice([]approvals.Approval{approval}))
	}
}

// announceOwn announces the approvals of the command's own run, until stop.
func (f *sharedFlags) announceOwn(box *glovebox.Glovebox, notes *statusLine) (stop func()) {
	a := announcer{flags: f, notes: notes}
	return whileWritesAreGuarded(box.Profile(), func(ctx context.Context) {
		for ctx.Err() == nil {
			held, changed := box.Parts().Approvals.Held(commandLine.Client)
			for _, approval := range held {
				a.announce(approval)
			}
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
	})
}

// announceBackground announces those of the background server, until stop. A quick call opens nothing.
func (f *sharedFlags) announceBackground(profile *configs.Profile) (stop func()) {
	const period = 500 * time.Millisecond
	a := announcer{flags: f, notes: newStatusLine(os.Stderr)}
	return whileWritesAreGuarded(profile, func(ctx context.Context) {
		if pause.For(ctx, period) != nil {
			return
		}
		box := f.openUnder(profile)
		defer box.Close()
		desk := box.Parts().Approvals
		for ; ctx.Err() == nil; _ = pause.For(ctx, period) {
			waiting, _ := desk.List(ctx, approvals.Filter{Profile: profile.Name}) // the call itself reports a database that fails
			for _, listed := range waiting {
				if listed.Client != daemon.ClientName {
					continue
				}
				if whole, err := desk.Get(ctx, listed.ID); err == nil {
					a.announce(whole)
				}
			}
		}
	})
}

// whileWritesAreGuarded runs watch in the background until stop, unless the profile sends every write.
func whileWritesAreGuarded(profile *configs.Profile, watch func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	if profile.Policy.GuardsWrites() {
		watcher.Go(func() { watch(ctx) })
	}
	return func() {
		cancel()
		watcher.Wait()
	}
}
