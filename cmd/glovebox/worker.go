package main

import (
	"context"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/runs/sandbox"
	"glovebox/runtime/fault"
)

func init() {
	register(func(flags *sharedFlags) *cobra.Command {
		w := &worker{flags: flags}
		command := &cobra.Command{
			Use:   "worker",
			Short: "Execute queued runs and fire schedules",
			Long:  "Execute queued runs and fire schedules, each under its own profile as this machine's config defines it.\nWith --profile, only those of that profile.",
			Args:  cobra.NoArgs,
			RunE: flags.withGlovebox(func(ctx context.Context, box *glovebox.Glovebox, _ []string) error {
				defer w.stop()
				if err := w.start(ctx, box, box.Reload); err != nil {
					return err
				}
				<-ctx.Done()
				return nil
			}),
		}
		w.addFlagsTo(command)
		return command
	})
}

// worker serves the queues of the config's profiles, with a Glovebox for each. Once started, it is safe for concurrent use.
type worker struct {
	flags       *sharedFlags
	concurrency int
	drain       time.Duration

	main    *glovebox.Glovebox
	names   atomic.Pointer[[]string] // of the profiles that the config has now
	mu      sync.Mutex
	others  map[string]*glovebox.Glovebox
	stopped bool
}

func (w *worker) addFlagsTo(command *cobra.Command) {
	command.Flags().IntVar(&w.concurrency, "concurrency", 0, "execute `N` runs of a profile at once; by default half of its limits.sessions")
	command.Flags().DurationVar(&w.drain, "drain", 10*time.Second, "when told to stop, give the runs in hand `DURATION` to end")
}

// start begins the work, and follows the config until ctx ends. reload is given each new version of main's profile.
func (w *worker) start(ctx context.Context, main *glovebox.Glovebox, reload func(*configs.Profile)) error {
	if most := min(main.Profile().Sessions, sandbox.MaxConcurrent); w.concurrency < 0 || w.concurrency > most {
		return fault.New(fault.Invalid, "--concurrency: got %d, want from 1 to %d", w.concurrency, most).
			Try("Each run needs a session: raise limits.sessions, up to %d, or start more workers.", sandbox.MaxConcurrent)
	}
	w.main = main
	w.others = map[string]*glovebox.Glovebox{}
	if err := w.serve(ctx); err != nil {
		return err
	}
	watchProfile(ctx, main, func(profile *configs.Profile) {
		reload(profile)
		if err := w.serve(ctx); err != nil {
			main.Parts().Log.Error().Err(err).Msg("cannot serve the config's new profiles")
		}
	})
	main.Parts().Log.Info().Str("worker", main.Parts().Jobs.Name).Msg("executing queued runs and firing schedules")
	return nil
}

// serve takes up each profile that it does not serve yet.
func (w *worker) serve(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return nil
	}
	w.names.Store(new(w.main.Profile().Names()))
	services := w.servicesOf(w.main)
	if w.flags.Profile != "" || os.Getenv("GLOVEBOX_PROFILE") != "" {
		return w.main.Parts().Jobs.Serve(ctx, services...)
	}
	for _, name := range *w.names.Load() {
		if name == w.main.Profile().Name || w.others[name] != nil {
			continue
		}
		options := w.flags.Options
		options.Profile = name
		profile, err := configs.Load(options)
		if err != nil {
			w.main.Parts().Log.Error().Err(err).Str("profile", name).Msg("the profile is broken, so its runs stay queued")
			continue
		}
		other := w.main.Sibling(profile)
		w.others[name] = other
		watchProfile(ctx, other, other.Reload)
		services = append(services, w.servicesOf(other)...)
	}
	return w.main.Parts().Jobs.Serve(ctx, services...)
}

func (w *worker) servicesOf(box *glovebox.Glovebox) (services []jobs.Service) {
	own, plain := box.Profile().Queues(box.Parts().DB.Shared())
	for _, queue := range slices.Compact([]string{own, plain}) {
		service := box.Parts().RunQueue.Service(queue, min(w.concurrency, box.Profile().Sessions))
		unchanged := service.Allowed
		service.Allowed = func() bool { return unchanged() && slices.Contains(*w.names.Load(), box.Profile().Name) }
		service.Schedules = true
		services = append(services, service)
	}
	return services
}

// sibling returns the Glovebox of a profile other than main's, or nil if the worker does not serve it.
func (w *worker) sibling(profile string) *glovebox.Glovebox {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.others[profile]
}

func (w *worker) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	if w.main != nil {
		w.main.Parts().Jobs.Close(w.drain)
	}
	for _, other := range w.others {
		other.Close()
	}
}
