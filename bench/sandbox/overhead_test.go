//go:build linux

// Package sandbox measures the runtime against its targets. docs/performance.md has the figures.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"golang.org/x/sys/unix"

	"glovebox/guests"
	"glovebox/guests/golang"
	"glovebox/guests/js/engine"
	"glovebox/runtime"
	"glovebox/runtime/diskcache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// compare runs the two in turn, checks that they agree, and reports the ratio of their best times.
func compare(b *testing.B, plain, metered func() string) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for b.Loop() {
		var results [2]string
		for i, run := range []func() string{plain, metered} {
			began := time.Now()
			results[i] = strings.TrimSpace(run())
			best[i] = min(best[i], time.Since(began))
		}
		if results[0] != results[1] || results[0] == "" {
			b.Fatalf("got %q metered, want %q", results[1], results[0])
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(best[0].Seconds()*1000, "plain-ms")
	b.ReportMetric(float64(best[1])/float64(best[0]), "x")
}

// mappedMemory gives unmetered wazero the memory that a guest has. Its own
// allocator copies on growth, which would flatter the meter.
type mappedMemory []byte

func (m mappedMemory) Reallocate(size uint64) []byte { return m[:size] }

func (m mappedMemory) Free() { _ = unix.Munmap(m) }

func plainWazero(b *testing.B) (context.Context, wazero.Runtime) {
	r := wazero.NewRuntime(b.Context())
	b.Cleanup(func() { _ = r.Close(context.Background()) })
	wasi_snapshot_preview1.MustInstantiate(b.Context(), r)
	return experimental.WithMemoryAllocator(b.Context(), experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
		return mappedMemory(must(unix.Mmap(-1, 0, 128<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)))
	})), r
}

func BenchmarkFuelOverheadGo(b *testing.B) {
	source := must(os.ReadFile("testdata/programs.go"))
	binary := must(golang.Toolchain{SDK: os.DirFS("testdata")}.Build(b.Context(), "programs.go", source))
	program := must(guests.NewBuilder("").Build(b.Context(), guests.Source{Language: "wasm", Code: binary}))
	ctx, r := plainWazero(b)
	compiled := must(r.CompileModule(ctx, binary))
	for _, name := range []string{"sort", "json", "regexp", "deflate", "floats"} {
		input := fmt.Sprintf("%q", name)
		b.Run(name, func(b *testing.B) {
			compare(b, func() string {
				var output bytes.Buffer
				config := wazero.NewModuleConfig().WithName("").WithSysNanotime().WithStdin(strings.NewReader(input)).WithStdout(&output)
				must(r.InstantiateModule(ctx, compiled, config))
				return output.String()
			}, func() string {
				return string(must(program.Run(ctx, runtime.Job{Input: []byte(input)})).Output)
			})
		})
	}
}

func BenchmarkFuelOverheadJS(b *testing.B) {
	source := string(must(os.ReadFile("testdata/programs.js")))
	builder := guests.NewBuilder("")
	ctx, r := plainWazero(b)
	compiled := must(r.CompileModule(ctx, must(engine.Binary(ctx, diskcache.Cache{}))))
	env := r.NewHostModuleBuilder("env")
	for _, imported := range compiled.ImportedFunctions() {
		if module, name, _ := imported.Import(); module == "env" {
			unused := api.GoFunc(func(context.Context, []uint64) {})
			env.NewFunctionBuilder().WithGoFunction(unused, imported.ParamTypes(), imported.ResultTypes()).Export(name)
		}
	}
	must(env.Instantiate(ctx))
	for _, name := range []string{"calls", "sort", "json", "regexp", "floats"} {
		body := source + "return programs." + name + "()"
		program := must(builder.Build(ctx, guests.Source{Name: name, Language: "js", Code: []byte(body)}))
		b.Run(name, func(b *testing.B) {
			compare(b, func() string {
				instance := must(r.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize")))
				defer instance.Close(ctx)
				return evaluate(ctx, instance, "JSON.stringify((function () {"+body+"})())")
			}, func() string {
				return string(must(program.Run(ctx, runtime.Job{})).Output)
			})
		})
	}
}

// evaluate runs code in a bare QuickJS.
func evaluate(ctx context.Context, instance api.Module, code string) string {
	call := func(name string, args ...uint64) uint64 {
		return uint64(uint32(must(instance.ExportedFunction(name).Call(ctx, args...))[0]))
	}
	call("qjs_init")
	size := uint64(len(code))
	address := call("wasm_malloc", size+1)
	instance.Memory().WriteString(uint32(address), code+"\x00")
	result, _ := instance.Memory().Read(uint32(call("qjs_get_string", call("qjs_eval", address, size, address+size, 0))), 100)
	return string(result[:slices.Index(result, 0)])
}
