package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"glovebox/safety/confine"
)

// folderArtifacts keeps artifacts as the visible files of a folder. Beside one that
// a run stored is a hidden file with the run's id, and beside one that has a mark, another with that.
type folderArtifacts string

func (s folderArtifacts) file(name string) string { return filepath.Join(string(s), name) }

func (s folderArtifacts) runFile(name string) string { return s.file("." + name + ".run") }

func (s folderArtifacts) markFile(name string) string { return s.file("." + name + ".mark") }

func (s folderArtifacts) add(wanted, run string, mark confine.Mark, content io.Reader, admit func(size int64) error) (Artifact, error) {
	file, err := beginFile(string(s), wanted, content)
	if err != nil {
		return Artifact{}, err
	}
	name := filepath.Base(file.path)
	err = admit(file.size)
	if err == nil && run != "" {
		err = cannotWrite(os.WriteFile(s.runFile(name), []byte(run), 0o600))
	}
	if err == nil && mark != "" {
		err = cannotWrite(os.WriteFile(s.markFile(name), []byte(mark), 0o600))
	}
	if err != nil {
		file.discard()
		return Artifact{}, err
	}
	return Artifact{Name: name, Size: file.size, Saved: time.Now()}, file.commit()
}

func (s folderArtifacts) list() ([]Artifact, error) {
	entries, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	artifacts := []Artifact{}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			removeIfAbandoned(s.file(entry.Name()))
			continue
		}
		// Another process may have evicted the file since the folder was read.
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			artifacts = append(artifacts, Artifact{Name: info.Name(), Size: info.Size(), Saved: info.ModTime()})
		}
	}
	slices.SortStableFunc(artifacts, func(x, y Artifact) int { return y.Saved.Compare(x.Saved) })
	return artifacts, nil
}

func (s folderArtifacts) listOf(run string) (own []Artifact, err error) {
	all, err := s.list()
	for _, artifact := range slices.Backward(all) {
		by, err := s.storedBy(artifact.Name)
		if err != nil {
			return nil, err
		}
		if by == run {
			own = append(own, artifact)
		}
	}
	return own, err
}

func (s folderArtifacts) path(name string) (string, error) {
	if info, err := os.Lstat(s.file(name)); err == nil && info.Mode().IsRegular() {
		return s.file(name), nil
	}
	return "", nil
}

func (s folderArtifacts) storedBy(name string) (string, error) { return readIfThere(s.runFile(name)) }

func (s folderArtifacts) mark(name string) (confine.Mark, error) {
	mark, err := readIfThere(s.markFile(name))
	return confine.Mark(mark), err
}

func readIfThere(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

func (s folderArtifacts) remove(name string) bool {
	_ = os.Remove(s.runFile(name)) // most have none
	err := os.Remove(s.file(name))
	if err == nil {
		_ = os.Remove(s.markFile(name)) // likewise; it goes last, so that no file is left without it
	}
	return err == nil
}
