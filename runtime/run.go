package runtime

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/sys"

	"glovebox/internal/base/pause"
	"glovebox/runtime/fault"
)

const startExport = "_start"

// Job is everything that one run is given.
type Job struct {
	Limits Limits // zero fields take their defaults
	Input  []byte // standard input
	Stderr io.Writer
	Host   Host

	// Excused, if set, reports how much of the time so far does not count against Limits.Timeout, such as a wait for a person.
	Excused func() time.Duration

	// Notes are synchronous calls that only carry something out, such as a log
	// line. They are not journalled, so a replay makes them again. An error
	// ends the run. The arguments are valid until the function returns.
	Notes map[string]func(args json.RawMessage) error

	// Record, if set, is given in order everything that the guest asks and sees.
	Record func(Entry)
	// Replay, if not nil, answers the guest in place of the Host and the clock.
	Replay Journal
	// Recomputed names synchronous calls that the Host answers even in a replay, which skips
	// their entries. Their answers must follow from their arguments and from each other.
	Recomputed []string

	// Drive, if set, runs the instance in place of its _start function, and
	// returns the output.
	Drive func(*Guest) ([]byte, error)
}

// Outcome is what a run made and used, whether or not it failed.
type Outcome struct {
	Output     []byte // standard output
	FuelUsed   uint64
	PeakMemory uint64 // bytes of linear memory
	HostCalls  int
	// Unreplayed is, after a replay, the first thing that the recorded guest did and this one did not.
	Unreplayed string
}

// Run runs a fresh instance until it ends, meets a limit, or ctx ends. An
// error is always a *fault.Error.
func (m *Module) Run(ctx context.Context, job Job) (Outcome, error) {
	job.Limits = job.Limits.OrDefaults()
	if len(job.Input) > job.Limits.Input {
		return Outcome{}, TooLarge("the input", len(job.Input), job.Limits.Input).Try("Split the input over several runs.")
	}
	if m.initialMemory > job.Limits.Memory {
		return Outcome{}, outOfMemory(m.initialMemory, job.Limits.Memory)
	}
	ctx, cancel := pause.WithTimeout(ctx, job.Limits.Timeout,
		fault.New(fault.Timeout, "the run passed its time limit of %v", job.Limits.Timeout).
			Try("Do less in one run, or raise limits.timeout (--timeout)."), job.Excused)
	defer cancel()

	activeRuns.Add(1)
	defer activeRuns.Add(-1)
	g := newGuest(ctx, job)
	defer g.close()

	output, err := g.run(m)
	outcome := Outcome{
		Output:     output,
		FuelUsed:   min(g.fuel.spent(), job.Limits.Fuel), // the last charge may pass the limit
		PeakMemory: g.memory.size,
		HostCalls:  g.hostCalls,
	}
	if g.replay != nil {
		outcome.Unreplayed = g.replay.firstUnreplayed()
	}
	if err != nil {
		return outcome, fault.From(err)
	}
	return outcome, nil
}

func (g *Guest) run(m *Module) (output []byte, err error) {
	defer func() {
		// Stop unwinds by panic, here from Go code that wazero did not call.
		if thrown := recover(); thrown != nil && g.stopped == nil {
			panic(thrown)
		}
		err = cmp.Or(g.stopped, err)
	}()
	g.stopIfCancelled()
	stdout := &limitedOutput{guest: g}
	ctx := experimental.WithMemoryAllocator(g.ctx, &g.memory)
	instance, err := m.runtime.InstantiateModule(ctx, m.compiled, g.wasiConfig(stdout))
	if err != nil {
		return stdout.Bytes(), g.faultFromStart(err)
	}
	defer instance.Close(ctx)
	g.attach(instance)
	if g.job.Drive != nil {
		return g.job.Drive(g)
	}
	_, err = instance.ExportedFunction(startExport).Call(g.ctx)
	return stdout.Bytes(), FaultFromCall(err)
}

// faultFromStart tells a module that cannot be linked from one whose start function failed.
func (g *Guest) faultFromStart(err error) error {
	if g.instance != nil || strings.Contains(err.Error(), "wasm error") {
		return FaultFromCall(err)
	}
	return fault.New(fault.Invalid, "the module cannot start: %.300s", err).
		Try("Check its imports against docs/abi.md; it may import only functions.")
}

// FaultFromCall turns the error of a call into an instance into a fault, or into nil
// for a clean exit.
func FaultFromCall(err error) error {
	if err == nil {
		return nil
	}
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		if exit.ExitCode() == 0 {
			return nil
		}
		return fault.New(fault.ScriptError, "the guest exited with status %d", exit.ExitCode()).Try("Read its logs for the cause.")
	}
	if strings.HasPrefix(err.Error(), "stack overflow") {
		return stackExhausted()
	}
	trace, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n\nGo runtime stack trace")
	return fault.New(fault.ScriptError, "the guest trapped: %.2000s", trace).Try("Fix the first function in the trace; the logs may say more.")
}

// FaultFromGuest turns an error that a guest reported into the failure of its run. It
// keeps a code that a host call could have given, and any other becomes script_error.
func FaultFromGuest(err fault.Error) error {
	switch err.Code {
	case fault.Invalid, fault.Denied, fault.Timeout, fault.TooLarge, fault.Throttled, fault.Busy, fault.NotFound,
		fault.Ambiguous, fault.StaleRef, fault.NotActionable, fault.DialogOpen, fault.NavigationFailed, fault.BrowserLost, fault.Internal:
	default:
		err.Code = fault.ScriptError
	}
	return fault.New(err.Code, "%.4000s", err.Message).Try("%.2000s", cmp.Or(err.Next, "Fix the guest, or its input."))
}

// TooLarge is the refusal of something over a limit in bytes.
func TooLarge(what string, size, limit int) *fault.Error {
	return fault.New(fault.TooLarge, "%s is too large: got %s bytes, want at most %s",
		what, humanize.Comma(int64(size)), humanize.IBytes(uint64(limit)))
}

// ResultTooLarge is the refusal of a result over Limits.Result.
func ResultTooLarge(size, limit int) error {
	return TooLarge("the result", size, limit).Try("Return less, or stream rows with emit.")
}

// limitedOutput collects standard output, and stops the run when that passes Limits.Result.
type limitedOutput struct {
	bytes.Buffer
	guest *Guest
}

func (o *limitedOutput) Write(p []byte) (int, error) {
	if size, limit := o.Len()+len(p), o.guest.job.Limits.Result; size > limit {
		o.guest.Stop(ResultTooLarge(size, limit))
	}
	return o.Buffer.Write(p)
}
