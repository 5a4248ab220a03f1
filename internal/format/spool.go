package format

import (
	"bufio"
	"fmt"
	"io"
	"os"
)

// A Spool holds rows in a temporary file, so that memory does not grow with their number.
// It is not safe for concurrent use.
type Spool struct {
	*bufio.Writer
	file *os.File
}

// NewSpool returns an empty spool, which the caller must close.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "glovebox-rows-")
	if err != nil {
		return nil, fmt.Errorf("hold rows in a file: %w", err)
	}
	_ = os.Remove(file.Name()) // where the system allows it, not even a kill leaves the file behind
	return &Spool{bufio.NewWriter(file), file}, nil
}

// Rewind flushes the spool, and returns a reader of all that has been written.
func (s *Spool) Rewind() (*io.SectionReader, error) {
	if err := s.Flush(); err != nil {
		return nil, err
	}
	size, err := s.file.Seek(0, io.SeekCurrent)
	return io.NewSectionReader(s.file, 0, size), err
}

// Close deletes the file.
func (s *Spool) Close() {
	s.file.Close()
	_ = os.Remove(s.file.Name())
}
