package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	artifactPartSize = 1 << 20
	transferTimeout  = 10 * time.Minute
)

// Artifacts returns a profile's store. With PostgreSQL the files are in the
// database, where every machine sees them, and the folder only holds copies.
func (db *DB) Artifacts(profile string) *Artifacts {
	if !db.Shared() {
		return NewArtifacts(filepath.Join(db.dir, "artifacts", SafeName(profile)))
	}
	artifacts := NewArtifacts(filepath.Join(db.dir, "artifact-copies", SafeName(profile)))
	artifacts.shared = &sharedArtifacts{db: db, profile: profile, dir: artifacts.dir}
	return artifacts
}

// sharedArtifacts keeps its copy of an artifact at dir/ID/NAME. An id is never
// used again, so no copy is stale.
type sharedArtifacts struct {
	db           *DB
	profile, dir string
}

// newFolder returns the place for a new artifact, whose last part is its id.
func (s *sharedArtifacts) newFolder() string { return filepath.Join(s.dir, rand.Text()) }

func (s *sharedArtifacts) upload(path string, artifact Artifact) (Artifact, error) {
	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	defer os.RemoveAll(filepath.Dir(path))
	file, err := os.Open(path)
	if err != nil {
		return artifact, err
	}
	defer file.Close()
	id := filepath.Base(filepath.Dir(path))
	stem, extension := splitExtension(artifact.Name)
	err = s.db.Write(ctx, func(tx *Tx) error {
		for number := 2; ; number++ {
			added, err := tx.exec("INSERT INTO artifacts VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING", id, s.profile, artifact.Name, artifact.Size, artifact.Saved.UnixMilli())
			if err != nil {
				return err
			} else if added {
				return uploadParts(tx, id, file)
			}
			artifact.Name = fmt.Sprintf("%s-%d%s", stem, number, extension)
		}
	})
	return artifact, err
}

func uploadParts(tx *Tx, id string, content io.Reader) error {
	for n := 0; ; n++ {
		data, err := io.ReadAll(io.LimitReader(content, artifactPartSize))
		if len(data) == 0 || err != nil {
			return err
		}
		if _, err := tx.exec("INSERT INTO artifact_parts VALUES ($1, $2, $3)", id, n, data); err != nil {
			return err
		}
	}
}

// download returns the path of a copy, or "" if there is no such artifact.
func (s *sharedArtifacts) download(name string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	type entry struct {
		id   string
		size int64
	}
	found, err := first(ctx, s.db, func(e *entry) []any { return []any{&e.id, &e.size} }, "SELECT id, size FROM artifacts WHERE profile = $1 AND name = $2", s.profile, name)
	if found == nil {
		return "", err
	}
	path := filepath.Join(s.dir, SafeName(found.id), name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	s.dropOldCopies(ctx)
	// The copy takes its name only when it is whole.
	partial, _, err := writeNew(filepath.Dir(path), rand.Text(), &partReader{ctx: ctx, db: s.db, id: found.id, left: found.size})
	if err != nil {
		return "", err
	}
	return path, os.Rename(partial, path)
}

type partReader struct {
	ctx    context.Context
	db     *DB
	id     string
	next   int
	left   int64
	unread []byte
}

func (r *partReader) Read(into []byte) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	if len(r.unread) == 0 {
		part, err := first(r.ctx, r.db, itself[[]byte], "SELECT data FROM artifact_parts WHERE artifact = $1 AND n = $2", r.id, r.next)
		if part == nil {
			return 0, errors.Join(errors.New("the artifact was pruned while it was being read"), err)
		}
		r.unread, r.next = *part, r.next+1
	}
	n := copy(into, r.unread)
	r.unread, r.left = r.unread[n:], r.left-int64(n)
	return n, nil
}

// dropOldCopies removes those of pruned artifacts. It spares recent folders, which may be uploads.
func (s *sharedArtifacts) dropOldCopies(ctx context.Context) {
	ids, err := list(ctx, s.db, itself[string], "SELECT id FROM artifacts WHERE profile = $1", s.profile)
	folders, _ := os.ReadDir(s.dir)
	for _, folder := range folders {
		if info, _ := folder.Info(); err == nil && info != nil && time.Since(info.ModTime()) > transferTimeout && !slices.Contains(ids, folder.Name()) {
			_ = os.RemoveAll(filepath.Join(s.dir, folder.Name())) // the next download tries again
		}
	}
}

func (s *sharedArtifacts) list() ([]Artifact, error) {
	return list(context.Background(), s.db, func(a *Artifact) []any { return []any{&a.Name, &a.Size, instant{&a.Saved}} },
		"SELECT name, size, saved_at FROM artifacts WHERE profile = $1 ORDER BY saved_at DESC", s.profile)
}

func (s *sharedArtifacts) remove(name string) error {
	_, err := s.db.exec(context.Background(), "DELETE FROM artifacts WHERE profile = $1 AND name = $2", s.profile, name)
	return err
}
