// Package pinned supplies files of npm packages that the binary holds. Each is
// fetched at build time, checked against its hash, and never committed.
package pinned

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"

	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
)

// File is one file of one version of an npm package.
type File struct {
	What     string // for errors, such as "the JavaScript engine"
	Package  string // NAME@VERSION
	Path     string // in the package
	Checksum string // its SHA-256
}

// Read returns the file from the folder "files" of embedded. A program built without
// `go generate`, as `go install` does, fetches it once into the cache.
func (f File) Read(ctx context.Context, embedded fs.FS, cache diskcache.Cache) (content []byte, err error) {
	name := path.Base(f.Path)
	if content, err = fs.ReadFile(embedded, "files/"+name); err == nil {
		return content, nil
	}
	err = cache.Use(sha256.Sum256([]byte(f.Checksum)),
		func(dir string) error { return f.Fetch(ctx, dir) },
		func(dir string) (err error) {
			content, err = os.ReadFile(filepath.Join(dir, name))
			return err
		})
	return content, err
}

// Fetch puts the file in dir, unless it is there already.
func (f File) Fetch(ctx context.Context, dir string) error {
	target := filepath.Join(dir, path.Base(f.Path))
	if present, err := os.ReadFile(target); err == nil && f.verify(present) == nil {
		return nil
	}
	content, err := f.download(ctx)
	if err == nil {
		err = f.verify(content)
	}
	if err != nil {
		return fault.New(fault.NotFound, "cannot get %s (%s): %v", f.What, f.Package, err).
			Try("Install npm and check that `npm pack %s` works, or use a packaged glovebox, which includes it.", f.Package)
	}
	return os.WriteFile(target, content, 0o644)
}

func (f File) verify(content []byte) error {
	if sum := sha256.Sum256(content); hex.EncodeToString(sum[:]) != f.Checksum {
		return fmt.Errorf("wrong checksum: got %x, want %s", sum, f.Checksum)
	}
	return nil
}

func (f File) download(ctx context.Context) ([]byte, error) {
	dir, err := os.MkdirTemp("", "glovebox-npm-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var stderr bytes.Buffer
	pack := exec.CommandContext(ctx, "npm", "pack", "--loglevel=error", "--ignore-scripts", f.Package)
	pack.Dir = dir
	pack.Stderr = &stderr
	name, err := pack.Output()
	if err != nil {
		return nil, fmt.Errorf("%w %.300s", err, &stderr)
	}
	archive, err := os.Open(filepath.Join(dir, string(bytes.TrimSpace(name))))
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return nil, err
	}
	for entries := tar.NewReader(unzipped); ; {
		entry, err := entries.Next()
		if err != nil {
			return nil, err
		}
		if entry.Name == "package/"+f.Path {
			return io.ReadAll(entries)
		}
	}
}
