package runtime

import (
	"context"
	"crypto/sha256"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
	"glovebox/runtime/meter"
)

// ModulesInMemory is how many compiled modules an Engine keeps.
const ModulesInMemory = 16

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

// ClearMemoryCache drops the modules held in memory.
func (e *Engine) ClearMemoryCache() { e.recent.Purge() }

// Compile prepares a WASI command from an untrusted source.
func (e *Engine) Compile(ctx context.Context, binary []byte) (*Module, error) {
	return e.CompileBuilt(ctx, sha256.Sum256(binary), prebuilt(binary))
}

// A Build makes the bytes of a module.
type Build func(context.Context) ([]byte, error)

func prebuilt(binary []byte) Build {
	return func(context.Context) ([]byte, error) { return binary, nil }
}

// CompileBuilt is Compile for a module that is slow to make. It calls build only if
// nothing is cached under key, which must be a hash of all that the module follows from.
func (e *Engine) CompileBuilt(ctx context.Context, key [32]byte, build Build) (*Module, error) {
	if module, ok := e.recent.Get(key); ok {
		return module, nil
	}
	module, err := e.compile(ctx, key, build, func(request compileRequest) error {
		_, err := compileInChild.Run(ctx, request)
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
// for a Job with a Drive function. key and build are as in CompileBuilt, and imports adds its functions to the module "env".
func (e *Engine) CompileInterpreter(ctx context.Context, key [32]byte, build Build, imports func(wazero.HostModuleBuilder)) (*Module, error) {
	module, err := e.compile(ctx, key, build, writeMetered) // loading compiles it
	if err != nil {
		return nil, err
	}
	env := module.runtime.NewHostModuleBuilder("env")
	imports(env)
	_, err = env.Instantiate(ctx)
	return module, err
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
