package sensitive

import (
	"embed"
	"io/fs"
	"iter"
	"strings"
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

// readSet collects the space-separated entries of the files that match glob.
func readSet(glob string) set {
	text := read(glob)
	entries := make(set, strings.Count(text, " "))
	for line := range lines(text) {
		for entry := range strings.SplitSeq(line, " ") {
			entries[entry] = struct{}{}
		}
	}
	return entries
}

func (s set) has(entry string) bool {
	_, ok := s[entry]
	return ok
}
