package trace

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
)

// An EmbeddedState says where in a page's HTML some JSON is embedded.
type EmbeddedState struct {
	Name      string
	Selector  string
	Index     int    // among the selector's matches
	Attribute string // that holds it, if the element's text does not
	Variable  string // that a script assigns it to
	Quoted    bool   // as the string given to JSON.parse
	Live      bool   // as code, so that only the running page has its value
	Argument  bool   // as what a script passes to a function
	Flat      bool   // as Nuxt's table of values that refer to each other
	Row       string // as this row of a React Server Components stream
}

var (
	assignment = lazy.Regexp(`(?:\b(?:window|self|globalThis)\.|\b(?:var|let|const) +)([\w$]+)\s*=\s*(JSON\.parse\()?(["'{\[(])`)
	argument   = lazy.Regexp(`\(\s*\[?\{"`)
	flightPart = lazy.Regexp(`__next_f\.push\(\[1,\s*("(?:[^"\\]|\\.)*")`)
	flightRow  = lazy.Regexp(`(?m)^([\da-f]+):([\[{].*)$`)

	stateAttributes = []string{"data-page", "data-props", "data-react-props", "data-state"}
)

const (
	maxLiveStates = 8  // bounds the calls of Capture.Global
	maxArguments  = 32 // that are read of one script
)

func statesIn(page *document.Document, e *Exchange, global func(string) string) (payloads []*Payload) {
	add := func(s EmbeddedState, text string) {
		if text = strings.TrimSpace(text); text != "" && (text[0] == '{' || text[0] == '[') {
			payloads = append(payloads, &Payload{kind: State, Exchange: e, JSON: text, State: &s})
		}
	}
	each := func(selector string, visit func(int, *document.Document)) {
		elements, _ := page.Select(selector, 0) // these selectors are valid
		for i, element := range elements {
			visit(i, element)
		}
	}
	const linked, data = `script[type="application/ld+json"]`, `script[type$="/json"]`
	each(linked, func(i int, script *document.Document) {
		add(EmbeddedState{Name: "JSON-LD", Selector: linked, Index: i}, script.TextContent())
	})
	each(data, func(i int, script *document.Document) {
		id := AttributesOf(script)["id"]
		text := script.TextContent()
		s := EmbeddedState{Name: cmp.Or(id, "JSON script"), Selector: data, Index: i, Flat: id == "__NUXT_DATA__"}
		if id != "" {
			s.Selector = "script[id=" + plainjson.Literal(id) + "]"
			s.Index = 0
		}
		if s.Flat {
			text = unflatten(text)
		}
		add(s, text)
	})
	for _, name := range stateAttributes {
		each("["+name+"]", func(i int, element *document.Document) {
			add(EmbeddedState{Name: name, Selector: "[" + name + "]", Index: i, Attribute: name}, AttributesOf(element)[name])
		})
	}
	var flight strings.Builder
	asked := 0
	each(`script:not([src]):not([type*="json"])`, func(_ int, script *document.Document) {
		code := script.TextContent()
		if parts := flightPart().FindAllStringSubmatch(code, -1); parts != nil {
			for _, part := range parts {
				flight.WriteString(gjson.Parse(part[1]).Str)
			}
			return
		}
		for _, at := range argument().FindAllStringIndex(code, maxArguments) {
			if given := gjson.Get("["+code[at[0]+1:], "0").Raw; gjson.Valid(given) {
				add(EmbeddedState{Name: "a script's argument", Argument: true}, given)
			}
		}
		for at := assignment().FindStringSubmatchIndex(code); at != nil; at = assignment().FindStringSubmatchIndex(code) {
			s := EmbeddedState{Name: code[at[2]:at[3]], Variable: code[at[2]:at[3]], Quoted: at[4] >= 0}
			code = code[at[6]:]
			given := gjson.Get("["+code, "0") // the first value, whatever follows it
			switch text := cmp.Or(given.Str, given.Raw); {
			case (code[0] == '"' || code[0] == '\'') && !s.Quoted:
			case strings.HasPrefix(code, given.Raw) && gjson.Valid(text):
				add(s, text)
				code = code[len(given.Raw):]
			case global != nil && asked < maxLiveStates:
				s.Live = true
				asked += 1
				add(s, global(s.Variable))
			}
		}
	})
	return append(payloads, flightRows(State, e, flight.String())...)
}

// flightRows reads a stream of React Server Components, which is in a page's HTML or is fetched when the route changes.
func flightRows(kind string, e *Exchange, stream string) (payloads []*Payload) {
	for _, row := range flightRow().FindAllStringSubmatch(stream, -1) {
		payloads = append(payloads, &Payload{kind: kind, Exchange: e, JSON: row[2], State: &EmbeddedState{Name: "__next_f", Row: row[1]}})
	}
	return payloads
}

// maxFlatDepth bounds the expansion of Nuxt's table, whose values can share parts or hold themselves.
const maxFlatDepth = 32

// unflatten expands a table whose objects and arrays hold the indexes of their members.
func unflatten(text string) string {
	table := gjson.Parse(text).Array()
	var out strings.Builder
	var write func(index gjson.Result, depth int)
	write = func(index gjson.Result, depth int) {
		i := int(index.Int())
		if index.Type != gjson.Number || i < 0 || i >= len(table) || depth > maxFlatDepth || out.Len() > maxExpandedSize(text) {
			out.WriteString("null")
			return
		}
		switch entry := table[i]; {
		case entry.Type != gjson.JSON:
			out.WriteString(entry.Raw)
		case entry.IsArray() && entry.Get("0").Str == "Date":
			out.WriteString(entry.Get("1").Raw)
		case entry.IsArray() && entry.Get("0").Type == gjson.String: // a wrapper, such as Reactive
			write(entry.Get("1"), depth+1)
		default:
			out.WriteByte(entry.Raw[0])
			separator := ""
			for key, member := range entry.ForEach {
				out.WriteString(separator)
				if entry.IsObject() {
					out.WriteString(key.Raw + ":")
				}
				write(member, depth+1)
				separator = ","
			}
			out.WriteByte(entry.Raw[len(entry.Raw)-1])
		}
	}
	write(gjson.Parse("0"), 0)
	return out.String()
}
