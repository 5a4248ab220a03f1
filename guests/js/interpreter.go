// Package js runs JavaScript and TypeScript in QuickJS, itself a metered guest.
//
// core.js is the guest's side of the ABI. Each export of a file in globals/
// is a global, and its file is loaded if a script names one, or else on first use.
// Files in lib/ are what those share, and types/ describes it all to script authors.
package js

//go:generate go run ./engine/fetch engine/files

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"glovebox/guests/js/engine"
	"glovebox/runtime"
	"glovebox/runtime/diskcache"
)

// Interpreter is the compiled engine. It is safe for concurrent use.
type Interpreter struct {
	module   *runtime.Module
	images   *lru.Cache[string, *image]
	disk     diskcache.Cache
	bytecode sync.Map // of the library's files, by path
}

// NewInterpreter compiles the engine, or loads it from the cache.
func NewInterpreter(ctx context.Context, compiler *runtime.Engine, cache diskcache.Cache) (*Interpreter, error) {
	build := func(ctx context.Context) ([]byte, error) { return engine.Binary(ctx, cache) }
	module, err := compiler.CompileInterpreter(ctx, engine.Version(), build, linkImports)
	if err != nil {
		return nil, err
	}
	images, err := lru.New[string, *image](cachedImages)
	return &Interpreter{module: module, images: images, disk: cache}, err
}

// Run runs a script in a fresh instance. Its output is the result as JSON, or
// nothing for undefined.
func (in *Interpreter) Run(ctx context.Context, script *Script, job runtime.Job) (runtime.Outcome, error) {
	image, err := in.imageFor(ctx, script)
	if err != nil {
		return runtime.Outcome{}, err
	}
	l := &eventLoop{interpreter: in, image: image, script: script, input: job.Input}
	job.Drive = l.drive
	outcome, err := in.module.Run(ctx, job)
	if l.exited {
		outcome.Output = l.result
		return outcome, nil
	}
	if err != nil && l.stackAtStop != "" {
		err = script.withStack(err, l.stackAtStop)
	}
	return outcome, err
}

// Check reports a syntax error, and runs nothing.
func (in *Interpreter) Check(ctx context.Context, script *Script) error {
	_, err := in.compile(ctx, script)
	return err
}

// compile makes bytecode in an instance of its own, so that no run's fuel
// depends on whether another has needed the file first.
func (in *Interpreter) compile(ctx context.Context, script *Script) ([]byte, error) {
	outcome, err := in.module.Run(ctx, runtime.Job{Drive: func(guest *runtime.Guest) ([]byte, error) {
		v := startVM(guest)
		if bytecode := v.compile(script); bytecode != nil {
			return bytecode, nil
		}
		return nil, v.syntaxError(script)
	}})
	return outcome.Output, err
}

// libraryBytecode returns a file of the library, compiled once. It is kept on
// disk too, because compiling would take longer than the rest of a short command.
func (in *Interpreter) libraryBytecode(ctx context.Context, path string) ([]byte, error) {
	if known, ok := in.bytecode.Load(path); ok {
		return known.([]byte), nil
	}
	script, err := libraryScript(path)
	if err != nil {
		return nil, err
	}
	var bytecode []byte
	err = in.disk.Use(sha256.Sum256(append([]byte(engine.Checksum+path), script.code...)),
		func(dir string) error {
			compiled, err := in.compile(ctx, script)
			if err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(dir, "bytecode"), compiled, 0o600)
		},
		func(dir string) (err error) {
			bytecode, err = os.ReadFile(filepath.Join(dir, "bytecode"))
			return err
		})
	if err == nil {
		in.bytecode.Store(path, bytecode)
	}
	return bytecode, err
}
