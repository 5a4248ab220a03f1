package runtime

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"glovebox/runtime/fault"
)

// system is all that WASI shows a guest: three streams, and a clock and random
// bytes that pass the seam. It has no files, sockets or environment.
func (g *Guest) system(stdout io.Writer) wazero.ModuleConfig {
	stderr := g.job.Stderr
	if stderr == nil {
		stderr = io.Discard
	}
	var origin int64
	return wazero.NewModuleConfig().WithName("").WithStartFunctions().WithArgs("guest").
		WithStdin(chargedReader{g, bytes.NewReader(g.job.Input)}).
		WithStdout(chargedWriter{g, stdout}).WithStderr(chargedWriter{g, stderr}).
		WithRandSource(randomSource{g}).
		WithWalltime(func() (int64, int32) {
			now := g.world.now()
			return now / 1e9, int32(now % 1e9)
		}, sys.ClockResolution(time.Microsecond)).
		WithNanotime(func() int64 {
			now := g.world.now()
			if origin == 0 {
				origin = now - int64(time.Microsecond) // Go's runtime takes a reading of zero for a broken clock
			}
			return now - origin
		}, sys.ClockResolution(time.Microsecond)).
		WithNanosleep(func(nanoseconds int64) {
			g.world.sleep(time.Duration(nanoseconds))
			g.endBurst()
		})
}

type chargedReader struct {
	guest *Guest
	from  io.Reader
}

func (r chargedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.guest.Charge(byteCost * uint64(n))
	return n, err
}

type chargedWriter struct {
	guest *Guest
	to    io.Writer
}

func (w chargedWriter) Write(p []byte) (int, error) {
	w.guest.Charge(byteCost * uint64(len(p)))
	return w.to.Write(p)
}

// Random fills p from one stretched seed, so that a journal need hold only that.
func (g *Guest) Random(p []byte) {
	if g.random == nil {
		g.random = rand.NewChaCha8(g.world.seed())
	}
	for part := range slices.Chunk(p, slice/byteCost) {
		g.Charge(byteCost * uint64(len(part)))
		_, _ = g.random.Read(part) // never fails
	}
}

type randomSource struct{ guest *Guest }

func (r randomSource) Read(p []byte) (int, error) {
	r.guest.Random(p)
	return len(p), nil
}

// MaxWASIList bounds the buffers or subscriptions in one WASI call, and the bytes of a path.
const MaxWASIList = 4096

// linkWASI offers wazero's WASI, with a toll on each function.
func linkWASI(ctx context.Context, r wazero.Runtime) error {
	ctx = experimental.WithFunctionListenerFactory(ctx, experimental.FunctionListenerFactoryFunc(toll))
	_, err := wasi_snapshot_preview1.Instantiate(ctx, r)
	return err
}

// toll charges for a WASI call and for the lists that it is given. The streams
// charge for the bytes.
func toll(function api.FunctionDefinition) experimental.FunctionListener {
	const entryCost = 16
	var lists []int
	for i, name := range function.ParamNames() {
		if name == "nsubscriptions" || strings.HasSuffix(name, "_len") && name != "buf_len" && !strings.HasPrefix(name, "result.") {
			lists = append(lists, i)
		}
	}
	return experimental.FunctionListenerFunc(func(ctx context.Context, caller api.Module, _ api.FunctionDefinition, params []uint64, _ experimental.StackIterator) {
		g := callerOf(ctx, caller)
		g.Charge(callCost)
		for _, i := range lists {
			entries := uint64(uint32(params[i]))
			if entries > MaxWASIList {
				g.Stop(fault.New(fault.TooLarge, "a list given to %s is too long: got %d entries, want at most %d", function.Name(), entries, MaxWASIList).
					Try("Split it over several calls."))
			}
			g.Charge(entryCost * entries)
		}
	})
}
