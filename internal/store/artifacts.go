// Package store keeps what outlasts a call: the database of scripts, runs and
// schedules, and artifacts such as downloads and PDFs.
package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"glovebox/runtime/fault"
)

// Artifact is a stored file. Its name is all that an agent knows of its place.
type Artifact struct {
	Name  string    `json:"name"`
	Size  int64     `json:"size"`
	Saved time.Time `json:"saved"`
}

// Artifacts is a folder of files that only its owner can read. Several
// goroutines and processes may use one folder at once.
type Artifacts struct {
	// MaxSize bounds one artifact. Past MaxTotal bytes or MaxCount files, the
	// oldest make room for the newest.
	MaxSize, MaxTotal int64
	MaxCount          int
	// Scrub, if set, rewrites content on its way in.
	Scrub func(io.Reader) (io.Reader, error)

	dir    string
	shared *sharedArtifacts // nil unless they are in PostgreSQL
}

// NewArtifacts returns the store in dir, which is made on the first Put.
func NewArtifacts(dir string) *Artifacts {
	return &Artifacts{dir: dir, MaxSize: 512 << 20, MaxTotal: 2 << 30, MaxCount: 1000}
}

// Put stores content under a safe form of name that no other artifact has.
func (a *Artifacts) Put(name string, content io.Reader) (Artifact, error) {
	limited := &io.LimitedReader{R: content, N: a.MaxSize + 1}
	content = limited
	if a.Scrub != nil {
		var err error
		if content, err = a.Scrub(content); err != nil {
			return Artifact{}, err
		}
	}
	dir := a.dir
	if a.shared != nil {
		dir = a.shared.newFolder()
	}
	path, size, err := writeNew(dir, name, content)
	if err != nil {
		return Artifact{}, err
	}
	if limited.N == 0 {
		_ = os.Remove(path)
		return Artifact{}, fault.New(fault.TooLarge, "%q is larger than the %s that one artifact may hold", SafeName(name), humanize.IBytes(uint64(a.MaxSize))).
			Try("Get a smaller file, or its parts one by one.")
	}
	stored := Artifact{Name: filepath.Base(path), Size: size, Saved: time.Now()}
	if a.shared != nil {
		if stored, err = a.shared.upload(path, stored); err != nil {
			return Artifact{}, err
		}
	}
	return stored, a.prune(stored)
}

// Path returns where an artifact lies, for handing it to Chrome as an upload.
func (a *Artifacts) Path(name string) (string, error) {
	path := filepath.Join(a.dir, name)
	if name == SafeName(name) {
		if a.shared != nil {
			if path, err := a.shared.download(name); path != "" || err != nil {
				return path, err
			}
		} else if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			return path, nil
		}
	}
	return "", fault.New(fault.NotFound, "there is no artifact named %.200q", name).
		Try("List the artifacts with read_artifact and no name, or `glovebox artifacts`.")
}

// Open opens an artifact for reading.
func (a *Artifacts) Open(name string) (*os.File, error) {
	path, err := a.Path(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// List returns the artifacts, newest first.
func (a *Artifacts) List() ([]Artifact, error) {
	if a.shared != nil {
		return a.shared.list()
	}
	entries, err := os.ReadDir(a.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	artifacts := []Artifact{}
	for _, entry := range entries {
		// Another process may have pruned the file since the folder was read.
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			artifacts = append(artifacts, Artifact{Name: info.Name(), Size: info.Size(), Saved: info.ModTime()})
		}
	}
	slices.SortStableFunc(artifacts, func(x, y Artifact) int { return y.Saved.Compare(x.Saved) })
	return artifacts, nil
}

// Export copies an artifact into dir and returns the copy's path. It never
// overwrites: a name that is taken gets a number.
func (a *Artifacts) Export(name, dir string) (string, error) {
	file, err := a.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return WriteNew(dir, name, file)
}

func (a *Artifacts) prune(newest Artifact) error {
	artifacts, err := a.List()
	total, count := newest.Size, 1
	for _, artifact := range artifacts {
		if artifact.Name == newest.Name {
			continue
		}
		total, count = total+artifact.Size, count+1
		if total > a.MaxTotal || count > a.MaxCount {
			_ = a.remove(artifact.Name) // the next Put tries again
		}
	}
	return err
}

func (a *Artifacts) remove(name string) error {
	if a.shared != nil {
		return a.shared.remove(name)
	}
	return os.Remove(filepath.Join(a.dir, name))
}
