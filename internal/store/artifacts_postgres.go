package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glovebox/safety/confine"
)

const (
	artifactPartSize = 1 << 20
	transferTimeout  = 10 * time.Minute
)

// postgresArtifacts keeps artifacts in the database. This machine's copy of one is
// at copies/ID/NAME; an id is never used again, so no copy is stale.
type postgresArtifacts struct {
	db     *DB
	key    string // in the column `profile`
	copies string
}

func (s postgresArtifacts) add(wanted, run string, mark confine.Mark, content io.Reader, admit func(size int64) error) (Artifact, error) {
	id := rand.Text()
	folder := filepath.Join(s.copies, id)
	defer os.RemoveAll(folder)
	// The size must be known before a transaction begins.
	staged, err := beginFile(folder, wanted, content)
	if err != nil {
		return Artifact{}, err
	}
	if err := admit(staged.size); err != nil {
		return Artifact{}, err
	}
	file, err := os.Open(staged.partial)
	if err != nil {
		return Artifact{}, err
	}
	defer file.Close()

	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	taken, err := queryAll(ctx, s.db, oneColumn[string], "SELECT name FROM artifacts WHERE profile = $1", s.key)
	if err != nil {
		return Artifact{}, err
	}
	slices.Sort(taken)
	artifact := Artifact{Size: staged.size, Saved: time.Now()}
	err = s.db.Write(ctx, func(tx *Tx) error {
		for number := 1; ; number++ {
			artifact.Name = numbered(wanted, number)
			if _, found := slices.BinarySearch(taken, artifact.Name); found {
				continue
			}
			added, err := tx.exec("INSERT INTO artifacts VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
				id, s.key, artifact.Name, artifact.Size, artifact.Saved.UnixMilli(), run, string(mark))
			if err != nil {
				return err
			}
			if added {
				return uploadParts(tx, id, file)
			}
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

func (s postgresArtifacts) path(name string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), transferTimeout)
	defer cancel()
	type entry struct {
		id   string
		size int64
	}
	fields := func(e *entry) []any { return []any{&e.id, &e.size} }
	found, err := queryOne(ctx, s.db, fields, "SELECT id, size FROM artifacts WHERE profile = $1 AND name = $2", s.key, name)
	if found == nil {
		return "", err
	}
	path := filepath.Join(s.copies, SafeName(found.id), name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	s.dropOldCopies(ctx)
	// Others may be making the same copy, so each writes under a name of its own.
	copied, err := WriteNew(filepath.Dir(path), rand.Text(), &partReader{ctx: ctx, db: s.db, id: found.id, left: found.size})
	if err != nil {
		return "", err
	}
	return path, os.Rename(copied, path)
}

// partReader reads an artifact from the database, holding no connection between its parts.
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
		part, err := queryOne(r.ctx, r.db, oneColumn[[]byte], "SELECT data FROM artifact_parts WHERE artifact = $1 AND n = $2", r.id, r.next)
		if part == nil {
			return 0, errors.Join(errors.New("the artifact was evicted while it was being read"), err)
		}
		r.unread = *part
		r.next++
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	r.left -= int64(n)
	return n, nil
}

// dropOldCopies removes the copies of evicted artifacts. It spares recent folders, which may be uploads.
func (s postgresArtifacts) dropOldCopies(ctx context.Context) {
	ids, err := queryAll(ctx, s.db, oneColumn[string], "SELECT id FROM artifacts WHERE profile = $1", s.key)
	if err != nil {
		return // the next download tries again
	}
	folders, _ := os.ReadDir(s.copies)
	for _, folder := range folders {
		info, err := folder.Info()
		isOld := err == nil && time.Since(info.ModTime()) > transferTimeout
		if isOld && !slices.Contains(ids, folder.Name()) {
			_ = os.RemoveAll(filepath.Join(s.copies, folder.Name())) // likewise
		}
	}
}

func artifactFields(a *Artifact) []any { return []any{&a.Name, &a.Size, timeColumn{&a.Saved}} }

func (s postgresArtifacts) list() ([]Artifact, error) {
	return queryAll(context.Background(), s.db, artifactFields, "SELECT name, size, saved_at FROM artifacts WHERE profile = $1 ORDER BY saved_at DESC", s.key)
}

func (s postgresArtifacts) listOf(run string) ([]Artifact, error) {
	return queryAll(context.Background(), s.db, artifactFields, "SELECT name, size, saved_at FROM artifacts WHERE profile = $1 AND run = $2 ORDER BY saved_at", s.key, run)
}

func (s postgresArtifacts) storedBy(name string) (string, error) { return s.column("run", name) }

func (s postgresArtifacts) mark(name string) (confine.Mark, error) {
	mark, err := s.column("mark", name)
	return confine.Mark(mark), err
}

// column is "" if there is no such artifact.
func (s postgresArtifacts) column(column, name string) (string, error) {
	value, err := queryOne(context.Background(), s.db, oneColumn[string], "SELECT "+column+" FROM artifacts WHERE profile = $1 AND name = $2", s.key, name)
	if value == nil {
		return "", err
	}
	return *value, nil
}

func (s postgresArtifacts) remove(name string) bool {
	removed, err := s.db.exec(context.Background(), "DELETE FROM artifacts WHERE profile = $1 AND name = $2", s.key, name)
	return removed && err == nil
}
