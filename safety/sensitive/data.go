package sensitive

import (
	"embed"
	"hash/maphash"
	"io/fs"
	"iter"
	"strings"
	"sync"
)

//go:embed sites rules
var data embed.FS

// read joins the data files that match glob.
func read(glob string) string {
	// Neither call can fail: the globs are constants and the files are embedded.
	names, _ := fs.Glob(data, glob)
	texts := make([]string, len(names))
	for i, name := range names {
		content, _ := data.ReadFile(name)
		texts[i] = string(content)
	}
	return strings.Join(texts, "\n")
}

// lines yields the lines of a data file that are neither blank nor comments.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

// A set is a hash table of its entries' 64-bit hashes, with zero in the free slots.
// It is smaller than a map, quicker to fill, and keeps none of the text.
type set []uint64

var seed = maphash.MakeSeed()

// lazySet collects, on first use, the space-separated entries of the files that match glob.
func lazySet(glob string) func() set {
	return sync.OnceValue(func() set {
		text := read(glob)
		entries := make(set, 2*(strings.Count(text, " ")+strings.Count(text, "\n")+1)) // at least half stays free
		for line := range lines(text) {
			for entry := range strings.SplitSeq(line, " ") {
				slot, hash := entries.find(entry)
				*slot = hash
			}
		}
		return entries
	})
}

// find returns the slot that holds an entry's hash, or the free one where it belongs.
func (s set) find(entry string) (slot *uint64, hash uint64) {
	hash = maphash.String(seed, entry) | 1
	for i := int(hash>>33) % len(s); ; i = (i + 1) % len(s) {
		if s[i] == hash || s[i] == 0 {
			return &s[i], hash
		}
	}
}

func (s set) has(entry string) bool {
	slot, _ := s.find(entry)
	return *slot != 0
}

// firstLabel returns the first label of a dotted name that is in the set, or "".
func (s set) firstLabel(name string) string {
	for label := range strings.SplitSeq(name, ".") {
		if s.has(label) {
			return label
		}
	}
	return ""
}

// anchor turns a pattern into the text to search for: it puts the word
// separator at each edge that has no star.
func anchor(pattern, separator string) string {
	return strings.TrimSuffix(strings.TrimPrefix(separator+pattern+separator, separator+"*"), "*"+separator)
}
