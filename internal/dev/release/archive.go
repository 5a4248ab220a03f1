package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing/fstest"
	"time"
)

// shipped are the files and folders that stand beside the binary.
var shipped = []string{"LICENSE", "README.md", "CHANGELOG.md", "docs", "deploy/glovebox.service", "bin/completions"}

// folder is the one that an archive unpacks to. It is held in memory, so that
// neither the builder's name, umask nor clock gets into the archive.
type folder struct {
	name     string
	modified time.Time
	files    fstest.MapFS
}

func (f folder) add(name string, content []byte, mode fs.FileMode) {
	name = path.Join(f.name, filepath.ToSlash(name))
	f.files[name] = &fstest.MapFile{Data: content, Mode: mode, ModTime: f.modified}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		f.files[dir] = &fstest.MapFile{Mode: fs.ModeDir | 0o755, ModTime: f.modified}
	}
}

// copyIn adds a file, or a folder with all that it holds, under its last name.
func (f folder) copyIn(source string, mode fs.FileMode) error {
	parent := os.DirFS(filepath.Dir(source))
	return fs.WalkDir(parent, filepath.Base(source), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(parent, name)
		f.add(name, content, mode)
		return err
	})
}

func pack(version string, modified time.Time, b binary) (name string, archive []byte, err error) {
	top := folder{fmt.Sprintf("glovebox_%s_%s_%s", version, b.os, b.arch), modified, fstest.MapFS{}}
	text, err := notices(b.os, b.arch)
	top.add("THIRD-PARTY-NOTICES.txt", text, 0o644)
	err = errors.Join(err, top.copyIn(b.path, 0o755))
	for _, source := range shipped {
		err = errors.Join(err, top.copyIn(source, 0o644))
	}
	if err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	if b.os == "windows" {
		zipped := zip.NewWriter(&out)
		err = errors.Join(zipped.AddFS(top.files), zipped.Close())
		return top.name + ".zip", out.Bytes(), err
	}
	compressed := gzip.NewWriter(&out)
	tarred := tar.NewWriter(compressed)
	err = errors.Join(tarred.AddFS(top.files), tarred.Close(), compressed.Close())
	return top.name + ".tar.gz", out.Bytes(), err
}
