package trace

import (
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/protected"
	"glovebox/safety/redact"
)

// A Part is a body, a message or a header that the page received, or an item of its storage.
type Part struct {
	Exchange *Exchange
	message  int    // its place in the exchange's Messages
	Header   string // its name, if it is one
	Stored   string // the same; it then has no exchange
	Text     string
}

func (p *Part) ID() repeat.Part {
	if p.Exchange == nil {
		return repeat.Part{Stored: p.Stored}
	}
	if p.Exchange.Streams {
		return repeat.Part{Request: p.Exchange.ID, Message: p.Exchange.Messages[p.message].Index}
	}
	return repeat.Part{Request: p.Exchange.ID, Header: p.Header}
}

// transportHeader is one that is there for the browser and for proxies. Any other may hold data, such as a total.
var transportHeader = lazy.Regexp(`^(access-control|cross-origin|content-(type|length|encoding|security))|-(policy|options)$|` +
	`^(accept-ranges|age|alt-svc|cache-control|connection|date|expires|keep-alive|pragma|server|strict-transport-security|transfer-encoding|vary|via)$`)

func PartsOf(exchanges ...*Exchange) (parts []*Part) {
	for _, e := range exchanges {
		if e.Body != "" {
			parts = append(parts, &Part{Exchange: e, Text: e.Body})
		}
		for _, name := range slices.Sorted(maps.Keys(e.ResponseHeaders)) {
			if (e.Type == "fetch" || e.Type == "xhr") && !e.Streams && !transportHeader().MatchString(name) && !redact.IsCredentialHeader(name) {
				parts = append(parts, &Part{Exchange: e, Header: name, Text: e.ResponseHeaders[name]})
			}
		}
		for i, m := range e.Messages {
			if !m.Sent {
				parts = append(parts, &Part{Exchange: e, message: i, Text: m.Data})
			}
		}
	}
	return parts
}

type leafKind uint8

const (
	textLeaf   leafKind = iota
	numberLeaf          // or a time
	flagLeaf
	listLeaf // its excerpt is what lies between the brackets, and its value is its length
	// sizeLeaf is an object or an empty list, like a listLeaf. Neither can grow without strange members, so it is tried last.
	sizeLeaf
	nullLeaf // tried last too, since nothing says what else it could be
	// nameLeaf is a key, or a text in code or in an attribute that the browser acts on. To change many
	// at once would only break the page, so one is tried only if it resembles the element.
	nameLeaf
)

// A leaf is one value in a part, which an experiment may change. It knows its bytes, and not its path:
// that is found afterwards, as the place where the changed part differs.
type leaf struct {
	excerpt
	part      *Part
	kind      leafKind
	name      string // of its member or attribute
	route     uint64 // a digest of the names of the members that it is in
	length    int    // of a list
	lastComma int    // in a list's excerpt

	alike    likeness.Match // how it resembles the element
	distance int            // bytes from the nearest text of a neighbour
}

// written is the leaf as its part has it, with any escapes.
func (l *leaf) written() string { return l.part.Text[l.offset(0):l.offset(len(l.text))] }

func (l *leaf) isCount() bool { return l.kind == listLeaf || l.kind == sizeLeaf }

// shownAs is what the page would make its text from.
func (l *leaf) shownAs() string {
	if l.isCount() {
		return strconv.Itoa(l.length)
	}
	return l.text
}

// maxNesting bounds JSON in strings in markup in JSON.
const maxNesting = 6

// A lexer lists the leaves of one part, in any format that is made of JSON, JavaScript's literals and markup. No credential is among them.
type lexer struct {
	part    *Part
	leaves  []*leaf
	nesting int
	route   uint64 // of the next leaf
}

func (p *Part) leaves() []*leaf {
	l := &lexer{part: p}
	whole := excerpt{text: p.Text}
	switch e := p.Exchange; {
	case p.Header != "" || e == nil:
		l.value(whole, textLeaf, p.Header+p.Stored)
	case e.Own:
		l.markup(whole, "")
	case e.hasType("text/csv"):
		for _, at := range cell().FindAllStringIndex(p.Text, -1) {
			l.add(whole.slice(at[0], at[1]), textLeaf, "")
		}
	case e.hasType("text/x-component") || e.Type == "script" || strings.HasPrefix(p.Text, `a["`):
		l.code(whole, false)
	default:
		l.value(whole, textLeaf, "")
	}
	return l.leaves
}

var (
	cell      = lazy.Regexp(`[^,"\r\n]+`)
	jsonStart = lazy.Regexp(`^(?:\{\s*["}]|\[\s*(?:["{\[\]\d-]|null|true|false))`)
	attribute = lazy.Regexp(`\s([^\s"'=<>]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)`)
	// DataAttribute is one that is there for scripts or for people.
	DataAttribute = lazy.Regexp(`^(?:data-.*|datetime|content|value|title|alt)$`)
)

func (l *lexer) add(x excerpt, kind leafKind, name string) {
	x = x.trimmed()
	if !strings.ContainsFunc(x.text, likeness.IsAlphanumeric) || redact.IsCredential(name, x.text) || strings.Contains(x.text, protected.MarkerStart) {
		return
	}
	if kind == textLeaf && (IsDecimal(x.text) || isoTime().MatchString(x.text)) {
		kind = numberLeaf
	}
	l.leaves = append(l.leaves, &leaf{excerpt: x, part: l.part, kind: kind, name: name, route: l.route})
}

// value adds a text, or what is in it if that is JSON or markup.
func (l *lexer) value(x excerpt, kind leafKind, name string) {
	x = x.trimmed()
	head := x.text[:min(len(x.text), maxWrappingBytes)]
	l.nesting++
	switch nested := l.nesting <= maxNesting && strings.ContainsAny(x.text, "{[<") && !redact.IsCredentialName(name); {
	case nested && (jsonStart().MatchString(head) || wrapping().MatchString(head)):
		l.code(x.slice(max(0, len(wrapping().FindString(head))-1), len(x.text)), false)
	case nested && likeness.Tag().MatchString(x.text):
		l.markup(x, name)
	default:
		l.add(x, kind, name)
	}
	l.nesting--
}

var routeSeed = maphash.MakeSeed()

// A bracket is one that is open.
type bracket struct {
	at, commas, lastComma int
	name                  string
	quotedKey             bool
	route                 uint64
}

// code adds the literals of JSON or of a script. In a script, only a text under a quoted key counts as data.
func (l *lexer) code(x excerpt, isScript bool) {
	text := x.text
	open := []bracket{{route: l.route}}
	for i := 0; i < len(text); {
		in := &open[len(open)-1]
		l.route = in.route
		end := i + 1
		switch c := text[i]; {
		case c == '{' || c == '[' || c == '(':
			route := 31*in.route + maphash.String(routeSeed, in.name)
			open = append(open, bracket{at: i, name: in.name, quotedKey: in.quotedKey && c == '[', route: route})
		case c == ',':
			in.commas++
			in.lastComma = i
		case (c == '}' || c == ']' || c == ')') && len(open) > 1:
			if c != ')' && (!isScript || in.quotedKey) {
				l.addCount(x.slice(in.at+1, i), in, c == ']')
			}
			open = open[:len(open)-1]
		case c == '"' || c == '\'':
			closing := endOfString(text, i)
			end = min(closing+1, len(text))
			content := x.slice(i+1, closing).unquoted()
			switch {
			case isKey(text[end:]) && !strings.HasSuffix(strings.TrimRight(text[:i], " \t\r\n"), "?"): // not a condition's first branch
				l.add(content, nameLeaf, "")
				in.name = content.text
				in.quotedKey = true
			case isScript && !in.quotedKey:
				l.value(content, nameLeaf, in.name)
			default:
				l.value(content, textLeaf, in.name)
			}
		case isWordByte(c) || c == '-':
			for end < len(text) && (isWordByte(text[end]) || text[end] == '.' && c <= '9') {
				end++
			}
			switch word := text[i:end]; {
			case isKey(text[end:]):
				in.name = word
				in.quotedKey = false
			case len(open) == 1:
			case word == "true" || word == "false":
				l.add(x.slice(i, end), flagLeaf, in.name)
			case word == "null" && in.quotedKey:
				l.add(x.slice(i, end), nullLeaf, in.name)
			case IsDecimal(word) && isScript && !in.quotedKey:
				l.add(x.slice(i, end), nameLeaf, in.name)
			case IsDecimal(word):
				l.add(x.slice(i, end), numberLeaf, in.name)
			}
		}
		i = end
	}
}

// addCount adds the members of a list or an object, as how many they are.
func (l *lexer) addCount(members excerpt, in *bracket, isList bool) {
	count := &leaf{excerpt: members, part: l.part, kind: sizeLeaf, name: in.name, length: in.commas + 1, lastComma: max(-1, in.lastComma-in.at-1)}
	switch {
	case isList && strings.TrimSpace(members.text) == "":
		count.length = 0
	case isList:
		count.kind = listLeaf
	case !strings.HasPrefix(count.lastMember().text, `"`):
		return
	}
	l.leaves = append(l.leaves, count)
}

func (l *leaf) lastMember() excerpt { return l.slice(l.lastComma+1, len(l.text)).trimmed() }

func isWordByte(c byte) bool { return c-'0' <= 9 || (c|0x20)-'a' < 26 || c == '_' }

func isKey(after string) bool { return strings.HasPrefix(strings.TrimLeft(after, " "), ":") }

// endOfString is where the string that opens at an offset closes. A quote that is alone on its line, as in a comment, ends there.
func endOfString(text string, opening int) int {
	for i := opening + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[opening], '\n':
			return i
		}
	}
	return len(text)
}

// markup adds the texts, the attributes and what scripts hold.
func (l *lexer) markup(x excerpt, name string) {
	tokens := html.NewTokenizer(strings.NewReader(x.text))
	var flight []excerpt
	var opened string // the last tag
	for at := 0; ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			break
		}
		token := x.slice(at, at+len(tokens.Raw()))
		at += len(token.text)
		switch {
		case kind == html.StartTagToken || kind == html.SelfClosingTagToken:
			l.attributes(token)
		case kind != html.TextToken || strings.HasPrefix(opened, "<style"):
		case !strings.HasPrefix(opened, "<script"):
			l.value(token.withoutEntities(), textLeaf, name)
		case flightPart().MatchString(token.text):
			for _, part := range flightPart().FindAllStringSubmatchIndex(token.text, -1) {
				flight = append(flight, token.slice(part[2]+1, part[3]-1).unquoted())
			}
		default:
			l.code(token, !strings.Contains(opened, "json"))
		}
		opened = strings.ToLower(token.text[:min(len(token.text), maxWrappingBytes)])
	}
	l.code(joinExcerpts(flight), false)
}

func (l *lexer) attributes(tag excerpt) {
	for _, at := range attribute().FindAllStringSubmatchIndex(tag.text, -1) {
		name := strings.ToLower(tag.text[at[2]:at[3]])
		value := tag.slice(at[4], at[5])
		if quote := value.text[0]; (quote == '"' || quote == '\'') && len(value.text) > 1 {
			value = value.slice(1, len(value.text)-1)
		}
		kind := nameLeaf
		if DataAttribute().MatchString(name) {
			kind = textLeaf
		}
		if !slices.Contains([]string{"class", "style", "id", "type", "d"}, name) {
			l.value(value.withoutEntities(), kind, name)
		}
	}
}
