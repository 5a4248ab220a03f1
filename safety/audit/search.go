package audit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// Search chooses entries. The zero value chooses all.
type Search struct {
	Text    string // each of its words is in some field, in any case
	Refused bool
	After   string // what [Find] returned for the page before
}

// Find returns up to limit of the entries in dir that match, newest first. If there are more, next is where they start.
// That stays good while the log grows and rotates.
func Find(dir string, s Search, limit int) (entries []Entry, next string, err error) {
	words := strings.Fields(strings.ToLower(s.Text))
	mayMatch := s.lineFilter(words)
	var last string
	for line, err := range linesBackward(dir) {
		switch {
		case err != nil:
			return nil, "", err
		case s.After != "":
			if placeOf(line) == s.After {
				s.After = ""
			}
		case mayMatch(line):
			entry := entryOf(line)
			if s.Refused && !entry.Refused() || !entry.holds(words) {
				continue
			}
			if len(entries) == limit {
				return entries, last, nil
			}
			entries = append(entries, entry)
			last = placeOf(line)
		}
	}
	return entries, "", nil
}

// placeOf tells a line from the others, which differ at least in their time.
func placeOf(line []byte) string { return fmt.Sprintf("%x-%x", len(line), crc32.ChecksumIEEE(line)) }

// lineFilter rules out most lines without decoding them, which is most of the cost of a search.
func (s Search) lineFilter(words []string) func(line []byte) bool {
	var wanted [][]byte
	for _, word := range words {
		if !strings.ContainsFunc(word, isEscapedInJSON) {
			wanted = append(wanted, blurCase(nil, []byte(word)))
		}
	}
	var blurred []byte
	return func(line []byte) bool {
		if s.Refused && bytes.Contains(line, []byte(`"outcome":"ok"`)) {
			return false
		}
		if isWhole := bytes.HasSuffix(line, []byte("}")); len(wanted) == 0 || !isWhole {
			return true
		}
		blurred = blurCase(blurred, line)
		return !slices.ContainsFunc(wanted, func(word []byte) bool { return !bytes.Contains(blurred, word) })
	}
}

// blurCase writes text into buffer so that texts that are equal in lower case are equal; a few others are too. It sets the
// bit that tells ASCII's cases apart in eight bytes at once, since [bytes.ToLower] would be most of a long search.
func blurCase(buffer, text []byte) []byte {
	buffer, isASCII := setCaseBits(buffer, text)
	if !isASCII {
		buffer, _ = setCaseBits(buffer, bytes.ToLower(text))
	}
	return buffer
}

func setCaseBits(buffer, text []byte) (_ []byte, isASCII bool) {
	buffer = append(append(buffer[:0], text...), "padding"...)
	var seen uint64
	for rest := buffer; len(rest) >= 8; rest = rest[8:] {
		eight := binary.LittleEndian.Uint64(rest)
		seen |= eight
		binary.LittleEndian.PutUint64(rest, eight|0x2020202020202020)
	}
	return buffer[:len(text)], seen&0x8080808080808080 == 0
}

func isEscapedInJSON(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '\uFFFD' }

// holds reports whether each of words, which are in lower case, is in one of the fields.
func (e Entry) holds(words []string) bool {
	fields := []string{e.Time.Format(time.DateTime), e.Client, e.Profile, e.Session, e.Run, e.Operation, e.Target, e.Outcome, e.Message, e.Approval, e.By}
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
