package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"glovebox/internal/base/clip"
)

const (
	maxFileBytes = 16 << 20
	generations  = 8 // audit.jsonl, then audit.1.jsonl to audit.7.jsonl
	lockTimeout  = 5 * time.Second
	blockBytes   = 128 << 10
)

// logFiles is the log on disk. No file is held open between writes, so any
// process can rotate it, on Windows too.
type logFiles struct {
	dir      string
	maxBytes int64
}

func (f logFiles) path(generation int) string {
	if generation == 0 {
		return filepath.Join(f.dir, "audit.jsonl")
	}
	return filepath.Join(f.dir, "audit."+strconv.Itoa(generation)+".jsonl")
}

func (f logFiles) append(lines []byte) error {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	// A process that is suspended while it holds the lock must not stop the others for good.
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(f.dir, "audit.lock"))
	locked, _ := lock.TryLockContext(ctx, time.Millisecond) // Appending is safe without it; only rotating is not.
	defer lock.Close()

	var rotateErr error
	if info, err := os.Stat(f.path(0)); locked && err == nil && info.Size()+int64(len(lines)) > f.maxBytes {
		rotateErr = f.rotate()
	}
	file, err := os.OpenFile(f.path(0), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return errors.Join(rotateErr, err)
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

func (f logFiles) rotate() error {
	for generation := generations - 1; generation > 0; generation-- {
		if err := os.Rename(f.path(generation-1), f.path(generation)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// Read yields the entries in dir, newest first. A line that is not an
// entry, as after a full disk, is yielded with the outcome "unreadable".
func Read(dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for line, err := range linesBackward(dir) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			if !yield(entryOf(line), nil) {
				return
			}
		}
	}
}

func entryOf(line []byte) (entry Entry) {
	if json.Unmarshal(line, &entry) != nil {
		return Entry{Outcome: "unreadable", Message: clip.Marked(string(line), maxFieldBytes)}
	}
	return entry
}

// linesBackward yields the log's lines from its end, so that the newest cost no more than their own reading. A line is good only until the next.
func linesBackward(dir string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for generation := range generations {
			more, err := readBackward(logFiles{dir: dir}.path(generation), func(line []byte) bool { return len(line) == 0 || yield(line, nil) })
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err != nil {
				yield(nil, err)
			}
			if !more {
				return
			}
		}
	}
}

// readBackward gives each line of a file to take, last first, and reports whether that wants more. take may not keep the line.
func readBackward(path string, take func(line []byte) bool) (more bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	unread, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return false, err
	}
	var block, rest []byte // rest is the end of a line that starts in an earlier block
	for unread > 0 {
		size := min(unread, blockBytes)
		unread -= size
		block = slices.Grow(block[:0], int(size))[:size]
		if _, err := file.ReadAt(block, unread); err != nil {
			return false, err
		}
		block = append(block, rest...)
		lines := bytes.Split(block, []byte("\n"))
		rest = bytes.Clone(lines[0])
		for _, line := range slices.Backward(lines[1:]) {
			if !take(line) {
				return false, nil
			}
		}
	}
	return take(rest), nil
}
