package trace

import (
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
)

// An excerpt is a piece of a body with its escapes undone, however many layers of them there were.
// It knows where each of its bytes came from, so a value can be changed in place.
type excerpt struct {
	text    string
	start   int   // in the body, if nothing was escaped
	offsets []int // otherwise, of each byte and of the end
}

func (x excerpt) offset(i int) int {
	if x.offsets != nil {
		return x.offsets[i]
	}
	return x.start + i
}

func (x excerpt) slice(from, to int) excerpt {
	if x.offsets != nil {
		return excerpt{text: x.text[from:to], offsets: x.offsets[from : to+1]}
	}
	return excerpt{text: x.text[from:to], start: x.start + from}
}

func (x excerpt) trimmed() excerpt {
	from := len(x.text) - len(strings.TrimLeft(x.text, " \t\r\n\ufeff"))
	return x.slice(from, from+len(strings.TrimRight(x.text[from:], " \t\r\n")))
}

// joinExcerpts makes one of a text that came in pieces.
func joinExcerpts(pieces []excerpt) excerpt {
	var text strings.Builder
	var offsets []int
	end := 0
	for _, piece := range pieces {
		text.WriteString(piece.text)
		for i := range len(piece.text) {
			offsets = append(offsets, piece.offset(i))
		}
		end = piece.offset(len(piece.text))
	}
	return excerpt{text: text.String(), offsets: append(offsets, end)}
}

var (
	stringEscape = lazy.Regexp(`(?s)\\u[dD][89abAB]\w\w\\u\w{4}|\\u\w{4}|\\x\w\w|\\.`)
	entity       = lazy.Regexp(`&#?\w+;`)
)

// unquoted undoes the escapes of a string in JSON or JavaScript.
func (x excerpt) unquoted() excerpt {
	if !strings.Contains(x.text, `\`) {
		return x
	}
	return x.unescaped(stringEscape(), func(escape string) string {
		if code, err := strconv.ParseUint(escape[2:], 16, 8); err == nil && escape[1] == 'x' {
			return string(rune(code))
		}
		if plain := gjson.Parse(`"` + escape + `"`).Str; plain != "" {
			return plain
		}
		return escape[1:]
	})
}

func (x excerpt) withoutEntities() excerpt {
	if !strings.Contains(x.text, "&") {
		return x
	}
	return x.unescaped(entity(), html.UnescapeString)
}

func (x excerpt) unescaped(escape *regexp.Regexp, plainOf func(string) string) excerpt {
	var text strings.Builder
	offsets := make([]int, 0, len(x.text)+1)
	next := 0
	for _, at := range append(escape.FindAllStringIndex(x.text, -1), []int{len(x.text), len(x.text)}) {
		text.WriteString(x.text[next:at[0]])
		for ; next < at[0]; next++ {
			offsets = append(offsets, x.offset(next))
		}
		if at[0] < at[1] {
			text.WriteString(plainOf(x.text[at[0]:at[1]]))
		}
		for len(offsets) < text.Len() {
			offsets = append(offsets, x.offset(at[0]))
		}
		next = at[1]
	}
	return excerpt{text: text.String(), offsets: append(offsets, x.offset(len(x.text)))}
}
