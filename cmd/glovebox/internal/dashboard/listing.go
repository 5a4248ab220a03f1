package dashboard

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"glovebox/guests"
	"glovebox/internal/base/lazy"
	"glovebox/runtime/fault"
)

const (
	linesShown  = 1000
	linesAround = 3    // on each side of a failing line
	maxLine     = 1000 // bytes
)

// listing is code with line numbers.
type listing struct {
	Lines   []codeLine
	Total   int
	Failing int  // 0 if no line is known to have failed
	Bundled bool // it is a script with all that it imports
}

type codeLine struct {
	Number int
	Text   string
	Fails  bool
}

// listingOf shows long code from around the line that failure names. failure may be nil.
func listingOf(source guests.Source, failure *fault.Error) (l listing) {
	text, err := source.Text()
	if err != nil || len(text) == 0 {
		return l
	}
	code, _, bundled := strings.Cut(string(text), "\n//# sourceMappingURL=data:application/json;base64,")
	lines := strings.Split(strings.TrimRight(code, "\r\n"), "\n")
	l = listing{Total: len(lines), Bundled: bundled}
	switch {
	case failure == nil:
	case bundled:
		l.Failing = quotedLine(lines, failure.Message)
	default:
		l.Failing = numberedLine(source, failure.Message)
	}
	if l.Failing > l.Total {
		l.Failing = 0
	}
	first := max(0, min(l.Failing-linesShown/2, l.Total-linesShown))
	for i := first; i < min(first+linesShown, l.Total); i++ {
		l.Lines = append(l.Lines, codeLine{i + 1, shortened(strings.TrimSuffix(lines[i], "\r"), maxLine), i+1 == l.Failing})
	}
	return l
}

var (
	// A script's error ends with its place, after a message that may hold anything.
	scriptPlace = lazy.Regexp(`\n  at [^\n]*?:(\d+):\d+: ([^\n]*)\z`)
	queryPlace  = lazy.Regexp(`^line (\d+)`)
)

func numberedLine(source guests.Source, message string) int {
	place := scriptPlace().FindStringSubmatch(message)
	if source.Language == "query" {
		place = queryPlace().FindStringSubmatch(message)
	} else if place == nil {
		place = regexp.MustCompile(regexp.QuoteMeta(source.Name) + `:(\d+)`).FindStringSubmatch(message)
	}
	if place == nil {
		return 0
	}
	number, _ := strconv.Atoi(place[1])
	return number
}

// quotedLine is for a bundle, whose errors count the lines of the files that it was made of. It gives 0 if several lines have the quoted text.
func quotedLine(lines []string, message string) int {
	place := scriptPlace().FindStringSubmatch(message)
	if place == nil {
		return 0
	}
	quotes := func(line string) bool { return strings.Contains(line, place[2]) }
	first := slices.IndexFunc(lines, quotes)
	if slices.ContainsFunc(lines[first+1:], quotes) {
		return 0
	}
	return first + 1
}

// Excerpt returns the failing line with its neighbours.
func (l listing) Excerpt() []codeLine {
	i := slices.IndexFunc(l.Lines, func(line codeLine) bool { return line.Fails })
	if i < 0 {
		return nil
	}
	return l.Lines[max(0, i-linesAround):min(i+linesAround+1, len(l.Lines))]
}

// IsPart reports whether some lines are left out.
func (l listing) IsPart() bool { return len(l.Lines) < l.Total }
