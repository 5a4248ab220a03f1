// Package golang builds one untrusted Go file into a WASI command, with the
// user's own toolchain.
//
// Building runs none of the file's code and reads nothing that it names: the
// only packages in reach are the standard library and the SDK, cgo and embed
// are refused, and the toolchain may not use the network.
package golang

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"glovebox/runtime/child"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
)

const (
	// MaxBuildTime leaves room for the first build, which compiles the standard library.
	MaxBuildTime = 2 * time.Minute

	sdkPath    = "glovebox/guests/sdk"
	sourceFile = "main.go"
	moduleFile = "main.wasm"
)

// sealed overrides whatever the user's environment says of how to build.
var sealed = []string{
	"GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=", "GOFIPS140=off", "CGO_ENABLED=0",
	"GOENV=off", "GOFLAGS=", "GOWORK=off", "GO111MODULE=on", "GOCACHEPROG=",
	"GOTOOLCHAIN=local", "GOPROXY=off", "GOSUMDB=off", "GOPRIVATE=", "GONOPROXY=", "GOVCS=*:off",
}

// Toolchain builds guests. It is safe for concurrent use.
type Toolchain struct {
	Cache diskcache.Cache
	SDK   fs.FS // holds the SDK's files in the folder sdk
}

// Build returns the module for a source, from the cache if this version of Go
// and of the SDK have built it before.
func (t Toolchain) Build(ctx context.Context, name string, source []byte) (module []byte, err error) {
	if err := vet(name, source); err != nil {
		return nil, err
	}
	version, err := goCommand(ctx, "", "env", "GOVERSION")
	if err != nil {
		return nil, fault.New(fault.NotFound, "a Go guest needs the Go toolchain: %s", fault.From(err).Message).
			Try("Install Go and put it on the PATH, or write the guest in JavaScript.")
	}
	key, err := t.key(version, source)
	if err != nil {
		return nil, err
	}
	err = t.Cache.Use(key,
		func(dir string) error { return t.compile(ctx, version, name, source, dir) },
		func(dir string) (err error) {
			module, err = os.ReadFile(filepath.Join(dir, moduleFile))
			return err
		})
	return module, err
}

func (t Toolchain) key(version string, source []byte) ([32]byte, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %d %s", version, len(source), source)
	paths, err := fs.Glob(t.SDK, "sdk/*.go")
	for _, path := range paths {
		file, unreadable := fs.ReadFile(t.SDK, path)
		err = errors.Join(err, unreadable)
		sum.Write(file)
	}
	return [32]byte(sum.Sum(nil)), err
}

// compile lays out a module of the source and the SDK alone, and builds it into dir.
func (t Toolchain) compile(ctx context.Context, version, name string, source []byte, dir string) error {
	work, err := os.MkdirTemp("", "glovebox-go-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	output, err := filepath.Abs(filepath.Join(dir, moduleFile))
	err = errors.Join(err,
		os.CopyFS(filepath.Join(work, "guests"), t.SDK),
		os.WriteFile(filepath.Join(work, "go.mod"), goMod(version), 0o600),
		os.WriteFile(filepath.Join(work, sourceFile), source, 0o600))
	if err != nil {
		return err
	}
	_, err = goCommand(ctx, work, "build", "-trimpath", "-buildvcs=false", "-pgo=off", "-ldflags=-s -w", "-o", output, sourceFile)
	if refused, ok := errors.AsType[complaint](err); ok {
		return notBuilt(strings.NewReplacer("# command-line-arguments\n", "", "./"+sourceFile, name, sourceFile, name).Replace(string(refused)))
	}
	return err
}

// goMod gives the guest the newest language that the toolchain has.
func goMod(version string) []byte {
	var minor int
	_, _ = fmt.Sscanf(version[max(strings.Index(version, "go1."), 0):], "go1.%d", &minor) // the build refuses "go 1.0"
	return fmt.Appendf(nil, "module glovebox\n\ngo 1.%d\n", minor)
}

// complaint is what the go command said when it failed.
type complaint string

func (c complaint) Error() string { return string(c) }

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	env := append(os.Environ(), sealed...)
	if dir != "" {
		env = append(env, "GOTMPDIR="+dir) // so that a build that is killed leaves nothing
	}
	var output bytes.Buffer
	said, err := child.Command{
		Doing: "building the Go guest", Limit: MaxBuildTime,
		Args: append([]string{"go"}, args...), Dir: dir, Env: env, Stdout: &output,
	}.Run(ctx)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		err = complaint(said)
	}
	return strings.TrimSpace(output.String()), err
}

func notBuilt(cause string) error {
	return fault.New(fault.ScriptError, "%.2000s", strings.TrimSpace(cause)).
		Try("Fix the source. A Go guest is one file of package main, which imports only the standard library and %s.", sdkPath)
}
