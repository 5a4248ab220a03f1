package sensitive

import (
	"embed"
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

type set map[string]struct{}

// lazySet collects, on first use, the space-separated entries of the files that match glob.
func lazySet(glob string) func() set {
	return sync.OnceValue(func() set {
		text := read(glob)
		entries := make(set, strings.Count(text, " ")+strings.Count(text, "\n")) // room for all, so that it never grows
		for line := range lines(text) {
			for entry := range strings.SplitSeq(line, " ") {
				entries[entry] = struct{}{}
			}
		}
		return entries
	})
}

func (s set) has(entry string) bool {
	_, ok := s[entry]
	return ok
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
