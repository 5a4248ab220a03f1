package runtime

import (
	"context"
	"crypto/sha256"
	goruntime "runtime"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"glovebox/runtime/child"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
	"glovebox/runtime/meter"
)

const (
	// MaxCompileTime bounds the compilation of one module.
	MaxCompileTime = 30 * time.Second
	// ModulesInMemory is how many compiled modules an Engine keeps.
	ModulesInMemory = 16
)

// Engine compiles modules, and caches them in memory and on disk. It is safe
// for concurrent use.
type Engine struct {
	disk   diskcache.Cache
	recent *lru.Cache[[32]byte, *Module]
}

// Module is a metered, compiled module, which any number of runs may share.
//
// Each has a wazero runtime of its own, because a runtime never forgets a
// function type. The garbage collector frees both, machine code included.
type Module struct {
	runtime       wazero.Runtime
	compiled      wazero.CompiledModule
	initialMemory uint64
}

// NewEngine returns an engine that keeps compiled code in the given cache.
func NewEngine(disk diskcache.Cache) *Engine {
	recent, _ := lru.New[[32]byte, *Module](ModulesInMemory) // fails only for a size below one
	return &Engine{disk: disk, recent: recent}
}

// Forget drops the modules held in memory.
func (e *Engine) Forget() { e.recent.Purge() }

// Compile prepares a WASI command from an untrusted source.
func (e *Engine) Compile(ctx context.Context, binary []byte) (*Module, error) {
	key := sha256.Sum256(binary)
	if module, ok := e.recent.Get(key); ok {
		return module, nil
	}
	module, err := e.compile(ctx, binary, func(b build) error {
		_, err := compileInChild.Run(ctx, b)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := module.checkCommand(); err != nil {
		return nil, err
	}
	e.recent.Add(key, module)
	return module, nil
}

// CompileInterpreter prepares a trusted module that runs untrusted scripts,
// for a Job with a Drive function. imports adds its functions to the module "env".
func (e *Engine) CompileInterpreter(ctx context.Context, binary []byte, imports func(wazero.HostModuleBuilder)) (*Module, error) {
	module, err := e.compile(ctx, binary, func(build) error { return nil }) // loading compiles it
	if err != nil {
		return nil, err
	}
	env := module.runtime.NewHostModuleBuilder("env")
	imports(env)
	_, err = env.Instantiate(ctx)
	return module, err
}

// build is the compilation of a metered module into a cache folder.
type build struct {
	Binary []byte
	Dir    string
}

var compileInChild = child.NewTask("compiling the module", MaxCompileTime, func(b build) (bool, error) {
	_, err := b.load(context.Background())
	if err != nil {
		return false, meter.Invalid(err.Error())
	}
	return true, nil
})

// load takes the machine code from the folder, or compiles it and puts it there.
func (b build) load(ctx context.Context) (*Module, error) {
	cache, err := wazero.NewCompilationCacheWithDir(b.Dir)
	if err != nil {
		return nil, err
	}
	config := wazero.NewRuntimeConfig().WithCompilationCache(cache).WithDebugInfoEnabled(false)
	module := &Module{runtime: wazero.NewRuntimeWithConfig(ctx, config)}
	ctx = experimental.WithCompilationWorkers(ctx, min(goruntime.GOMAXPROCS(0), 4))
	module.compiled, err = module.runtime.CompileModule(ctx, b.Binary)
	return module, err
}

func (e *Engine) compile(ctx context.Context, binary []byte, precompile func(build) error) (*Module, error) {
	metered, err := meter.Rewrite(binary)
	if err != nil {
		return nil, err
	}
	var module *Module
	err = e.disk.Use(sha256.Sum256(metered.Binary),
		func(dir string) error { return precompile(build{metered.Binary, dir}) },
		func(dir string) (err error) {
			module, err = build{metered.Binary, dir}.load(ctx)
			return err
		})
	if err != nil {
		return nil, err
	}
	module.initialMemory = metered.InitialMemory
	return module, module.link(ctx, metered.Imports)
}

// link adds the host modules that the guest imports.
func (m *Module) link(ctx context.Context, imports []meter.Import) error {
	linkers := map[string]func(context.Context, wazero.Runtime) error{
		abiModule:                         linkABI,
		wasi_snapshot_preview1.ModuleName: linkWASI,
	}
	for _, imported := range imports {
		if link, ok := linkers[imported.Module]; ok {
			delete(linkers, imported.Module)
			if err := link(ctx, m.runtime); err != nil {
				return err
			}
		}
	}
	return linkMeter(ctx, m.runtime)
}

// checkCommand refuses a module that could never start.
func (m *Module) checkCommand() error {
	const next = "Build it as a command for WASI preview 1 (wasip1). It may import only functions of wasi_snapshot_preview1 and glovebox."
	for _, function := range m.compiled.ImportedFunctions() {
		module, name, _ := function.Import()
		if host := m.runtime.Module(module); host == nil || host.ExportedFunctionDefinitions()[name] == nil {
			return fault.New(fault.Invalid, "the module imports %.100q from %.100q, which does not exist", name, module).Try(next)
		}
	}
	if start := m.compiled.ExportedFunctions()[startExport]; start == nil || len(start.ParamTypes()) > 0 {
		return fault.New(fault.Invalid, "the module exports no function %s()", startExport).Try(next)
	}
	return nil
}
