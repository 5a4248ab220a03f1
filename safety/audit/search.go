package audit

import (
	"bytes"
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
			wanted = append(wanted, []byte(word))
		}
	}
	return func(line []byte) bool {
		if s.Refused && bytes.Contains(line, []byte(`"outcome":"ok"`)) {
			return false
		}
		if isWhole := bytes.HasSuffix(line, []byte("}")); len(wanted) == 0 || !isWhole {
			return true
		}
		lower := bytes.ToLower(line)
		return !slices.ContainsFunc(wanted, func(word []byte) bool { return !bytes.Contains(lower, word) })
	}
}

func isEscapedInJSON(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == '\uFFFD' }

// holds reports whether each of words, which are in lower case, is in one of the fields.
func (e Entry) holds(words []string) bool {
	fields := []string{e.Time.Format(time.DateTime), e.Client, e.Profile, e.Session, e.Run, e.Operation, e.Target, e.Outcome, e.Message, e.Approval, e.By}
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
