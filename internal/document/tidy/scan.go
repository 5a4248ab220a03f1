package tidy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// https://html.spec.whatwg.org/multipage/parsing.html#tokenization

type tag struct {
	name        string
	atom        atom.Atom
	attributes  []html.Attribute
	selfClosing bool
}

// The kinds of byte that end a part of a tag, and those that a name needs changed.
const (
	space = 1 << iota
	slash
	closer
	equals
	upper
)

var byteKinds = func() (kinds [256]uint8) {
	for _, c := range whitespace {
		kinds[c] = space
	}
	for c := 'A'; c <= 'Z'; c++ {
		kinds[c] = upper
	}
	kinds['/'] = slash
	kinds['>'] = closer
	kinds['='] = equals
	return kinds
}()

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func startsMarkup(s string) bool {
	return len(s) > 1 && s[0] == '<' && (isLetter(s[1]) || s[1] == '/' || s[1] == '!' || s[1] == '?')
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// take consumes so many bytes.
func (p *parser) take(size int) (taken string) {
	taken = p.rest[:size]
	p.rest = p.rest[size:]
	return taken
}

// next consumes one text, tag or comment.
func (p *parser) next() bool {
	var t tag
	switch s := p.rest; {
	case !startsMarkup(s):
		return p.text(html.UnescapeString(p.take(textLength(s))))
	case isLetter(s[1]):
		return p.readTag(&t, len("<")) && p.startTag(&t)
	case s[1] == '/':
		return len(s) > 2 && isLetter(s[2]) && p.readTag(&t, len("</")) && p.endTag(&t)
	}
	return p.readDeclaration()
}

func textLength(s string) int {
	for at := 1; ; at++ {
		found := strings.IndexByte(s[at:], '<')
		if found < 0 {
			return len(s)
		}
		if at += found; startsMarkup(s[at:]) {
			return at
		}
	}
}

// readDeclaration consumes a comment, a doctype, or other markup that starts with "<!" or "<?" and counts as a comment.
func (p *parser) readDeclaration() bool {
	if inside, ok := strings.CutPrefix(p.rest, "<!--"); ok {
		text, rest, closed := strings.Cut(inside, "-->")
		p.rest = rest
		p.comment(text)
		return closed && !strings.HasPrefix(inside, ">") && !strings.HasPrefix(inside, "->") && !strings.Contains(text, "--!>")
	}
	markup := p.take(strings.IndexByte(p.rest, '>') + 1)
	switch {
	case markup == "" || p.top().Namespace != "":
		return false
	case hasPrefixFold(markup, "<!doctype"):
		return p.doctype(markup)
	}
	p.comment(strings.TrimPrefix(markup[1:len(markup)-1], "!"))
	return true
}

// readName returns in lower case the name that starts at from, and where it ends. Its first byte may be of any kind.
func readName(s string, from int, stops uint8) (name string, end int) {
	seen := byteKinds[s[from]]
	for end = from + 1; end < len(s) && byteKinds[s[end]]&stops == 0; end++ {
		seen |= byteKinds[s[end]]
	}
	if seen&upper == 0 {
		return s[from:end], end
	}
	lower := []byte(s[from:end])
	for i, c := range lower {
		if byteKinds[c] == upper {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower), end
}

func skip(s string, at int, kinds uint8) int {
	for at < len(s) && byteKinds[s[at]]&kinds != 0 {
		at++
	}
	return at
}

// readTag consumes a tag whose name starts at from.
func (p *parser) readTag(t *tag, from int) bool {
	s := p.rest
	name, at := readName(s, from, space|slash|closer)
	t.name = name
	t.atom = atom.Lookup([]byte(name))
	if cap(p.spareAttributes) < 8 {
		p.spareAttributes = make([]html.Attribute, 0, p.spareCount())
	}
	attributes := p.spareAttributes
	valueEnd := 0
	for at = skip(s, at, space|slash); at < len(s) && s[at] != '>'; at = skip(s, at, space|slash) {
		var key, value string
		key, at = readName(s, at, space|slash|closer|equals)
		value, at = readValue(s, at)
		if len(attributes) == maxAttributes {
			return false
		}
		if !slices.ContainsFunc(attributes, func(a html.Attribute) bool { return a.Key == key }) {
			attributes = append(attributes, html.Attribute{Key: key, Val: unescapeValue(value)})
			valueEnd = at
		}
	}
	if at >= len(s) {
		return false
	}
	if len(attributes) > 0 {
		t.attributes = slices.Clip(attributes)
		p.attributeCount += len(attributes)
		p.spareAttributes = attributes[len(attributes):]
	}
	t.selfClosing = s[at-1] == '/' && valueEnd != at
	p.rest = s[at+1:]
	return true
}

// readValue returns the value, if any, of the attribute whose name ends at from, and where that value ends.
func readValue(s string, from int) (value string, end int) {
	start := skip(s, from, space)
	if start == len(s) || s[start] != '=' {
		return "", from
	}
	start = skip(s, start+1, space)
	if start < len(s) && (s[start] == '"' || s[start] == '\'') {
		size := strings.IndexByte(s[start+1:], s[start])
		if size < 0 {
			return "", len(s)
		}
		return s[start+1 : start+1+size], start + size + 2
	}
	for end = start; end < len(s) && byteKinds[s[end]]&(space|closer) == 0; {
		end++
	}
	return s[start:end], end
}

// unescapeValue differs from [html.UnescapeString] as attributes do from text: a name counts only whole, and not before "=".
func unescapeValue(value string) string {
	plain, rest, found := strings.Cut(value, "&")
	if !found {
		return value
	}
	var out strings.Builder
	out.Grow(len(value))
	out.WriteString(plain)
	for part := range strings.SplitSeq(rest, "&") {
		size := 0
		for size < len(part) && (isLetter(part[size]) || '0' <= part[size] && part[size] <= '9') {
			size++
		}
		longest := 1 // characters that a whole name stands for
		switch after := part[size:]; {
		case strings.HasPrefix(part, "#"):
			out.WriteString(html.UnescapeString("&" + part))
			continue
		case strings.HasPrefix(after, ";"):
			size++
			longest = 2
		case strings.HasPrefix(after, "="):
			size = 0
		}
		if meaning := html.UnescapeString("&" + part[:size]); utf8.RuneCountInString(meaning) <= longest {
			out.WriteString(meaning)
			out.WriteString(part[size:])
		} else {
			out.WriteByte('&')
			out.WriteString(part)
		}
	}
	return out.String()
}

// readRawText consumes the content and the end tag of an element that holds only text, such as a script.
func (p *parser) readRawText(start *tag) bool {
	size := 0
	for ; ; size++ {
		found := strings.Index(p.rest[size:], "</")
		if found < 0 {
			return false
		}
		size += found
		after := p.rest[size+len("</"):]
		if len(after) > len(start.name) && hasPrefixFold(after, start.name) && byteKinds[after[len(start.name)]]&(space|slash|closer) != 0 {
			break
		}
	}
	text := p.take(size)
	switch start.atom {
	case atom.Title, atom.Textarea:
		text = html.UnescapeString(text)
	case atom.Script: // one that quotes a script inside a comment runs on past this end tag
		if _, commented, _ := strings.Cut(text, "<!--"); strings.Contains(strings.ToLower(commented), "<script") {
			return false
		}
	default:
	}
	p.add(start)
	p.addText(text)
	p.pop()
	return p.readTag(&tag{}, len("</"))
}
