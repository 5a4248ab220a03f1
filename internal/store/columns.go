package store

import (
	"encoding/json"
	"strings"
	"time"

	"glovebox/runtime/fault"
)

// instant reads a time, which is stored as Unix milliseconds, with 0 for none.
type instant struct{ *time.Time }

func (i instant) Scan(value any) error {
	if milliseconds, _ := value.(int64); milliseconds != 0 {
		*i.Time = time.UnixMilli(milliseconds).UTC()
	}
	return nil
}

// milliseconds writes what instant reads.
func milliseconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// storedError reads an error, which is stored as JSON.
type storedError struct{ into **fault.Error }

func (e storedError) Scan(value any) error {
	if encoded, _ := value.([]byte); len(encoded) > 0 {
		return json.Unmarshal(encoded, e.into)
	}
	return nil
}

// text makes a name from outside fit for a TEXT column.
func text(name string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(name, "\x00", "\uFFFD"), "\uFFFD")
}

// bytesOf is never nil, which would be NULL.
func bytesOf(text string) []byte { return append([]byte{}, text...) }
