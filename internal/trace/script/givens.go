package script

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/trace"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

// A given is a value in a response or in storage, which the page may put in a later request.
type given struct {
	*trace.Part
	at       likeness.Span // in that
	name     string
	value    string
	isNumber bool
	path     jsonpath.Path // in JSON

	Variable string
	code     string // that reads it from the part's text, for which it has a NUL; empty if it has no place of its own
}

// From is JavaScript that reads the value from a variable with the response.
func (g *given) From(variable string) string {
	if g.Header != "" {
		return strings.Replace(g.code, "\x00", g.headerIn(variable), 1)
	}
	return strings.Replace(g.code, "\x00", variable+".text", 1)
}

func (g *given) headerIn(response string) string {
	return response + ".headers.get(" + plainjson.Literal(g.Header) + ")"
}

func (g *given) isAddress() bool {
	return strings.HasPrefix(g.value, "/") || strings.HasPrefix(g.value, "http://") || strings.HasPrefix(g.value, "https://")
}

// list is the step at which its path picks from several records or values, or -1.
func (g *given) list() int {
	for i, s := range g.path {
		if s.In.IsArray() {
			return i
		}
	}
	return -1
}

// givensIn lists the values of a part that wanted accepts, and says how a script finds each.
func givensIn(p *trace.Part, wanted func(value string) bool) (givens []*given) {
	text := strings.TrimSpace(p.Text)
	start := strings.Index(p.Text, text)
	switch {
	case text == "" || p.Exchange != nil && p.Exchange.Streams:
	case p.Exchange != nil && p.Exchange.Own || text[0] == '<':
		return append(givensInTags(p, wanted), givensInCode(p, wanted)...)
	case text[0] == '{' || text[0] == '[' || text[0] == '"':
		for at, leaf := range jsonpath.LeavesIn(text) {
			g := &given{Part: p, name: p.Header + p.Stored, at: likeness.Span{From: start + leaf.Index, To: start + leaf.Index + len(leaf.Raw)}, value: leaf.Str}
			if g.isNumber = leaf.Type == gjson.Number; g.isNumber {
				g.value = leaf.Raw
			}
			if len(givens) >= maxGivens || !wanted(g.value) || g.isNumber && unsafeInteger().MatchString(":"+g.value) {
				continue
			}
			g.path = slices.Clone(at)
			for _, s := range at {
				g.name = cmp.Or(s.Key.Str, g.name)
			}
			if code := g.path.Format("JSON.parse(\x00)"); isPublic(code) {
				g.code = code
			}
			givens = append(givens, g)
		}
	case wanted(text):
		return []*given{{Part: p, name: p.Header + p.Stored, at: likeness.Span{From: start, To: start + len(text)}, value: text, code: "\x00?.trim()"}}
	}
	return givens
}

var idInPath = lazy.Regexp(`[^/]/\d+(/|$)`)

// mayGoStale picks from a document's many texts those that may be another on its next load, so that a script does not fetch it for a word.
func mayGoStale(name, value string) bool {
	if strings.Contains(value, "/") {
		return idInPath().MatchString(value) || redact.IsCredential(name, value) || isOpaque(value)
	}
	return strings.ContainsAny(value, likeness.Digits) || redact.IsCredential(name, value) || isOpaque(value)
}

// givensInTags are attributes: of an element with a name or an id, or that only one element has.
func givensInTags(p *trace.Part, wanted func(string) bool) (givens []*given) {
	tokens := html.NewTokenizer(strings.NewReader(p.Text))
	values := map[string][]string{} // by selector
	var selectors []string
	for at, kind := 0, tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		raw := string(tokens.Raw())
		at += len(raw)
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		tag := tokens.Token()
		holder := ""
		label := ""
		for _, a := range tag.Attr {
			if (a.Key == "name" || a.Key == "id" && holder == "") && trace.PlainName().MatchString(strings.TrimLeft(a.Val, "_")) {
				holder = fmt.Sprintf("[%s=%s]", a.Key, a.Val)
				label = a.Val
			}
		}
		for _, a := range tag.Attr {
			if !trace.DataAttribute().MatchString(a.Key) || !trace.PlainName().MatchString(a.Key) {
				continue
			}
			selector := holder + "[" + a.Key + "]"
			values[selector] = append(values[selector], a.Val)
			name, isData := strings.CutPrefix(a.Key, "data-")
			if !isData {
				name = label
			}
			written := strings.Index(raw, a.Key+`="`+a.Val+`"`) + len(a.Key) + len(`="`)
			if written < len(a.Key)+len(`="`) {
				written = strings.LastIndex(raw, a.Val)
			}
			if written >= 0 && len(givens) < maxGivens && wanted(a.Val) && mayGoStale(name, a.Val) {
				from := at - len(raw) + written
				code := fmt.Sprintf("parseHTML(\x00).querySelector(%q)?.getAttribute(%q)", selector, a.Key)
				givens = append(givens, &given{Part: p, at: likeness.Span{From: from, To: from + len(a.Val)}, name: name, value: a.Val, code: code})
				selectors = append(selectors, selector)
			}
		}
	}
	for i, g := range givens {
		if slices.ContainsFunc(values[selectors[i]], func(other string) bool { return other != g.value }) {
			g.code = ""
		}
	}
	return givens
}

// namedLiteral is a string or a number in a script, after a key, a variable or a function.
var namedLiteral = lazy.Regexp(`([A-Za-z_$][\w$-]*)["']?[ \t]*[:=(][ \t]*(?:"([^"\\\s]{6,}|\d{4,})"|'([^'\\\s]{6,}|\d{4,})'|(\d{4,15})\b)`)

var scriptElement = lazy.Regexp(`(?is)<script[^>]*>(.*?)</script`)

const maxAnchor = 60 // bytes

// givensInCode are found again by the text before them. The page's script is never run.
func givensInCode(p *trace.Part, wanted func(string) bool) (givens []*given) {
	public := sync.OnceValue(func() string { return redact.MaskCredentials(p.Text) })
	for _, script := range scriptElement().FindAllStringSubmatchIndex(p.Text, -1) {
		code := p.Text[script[2]:script[3]]
		for _, at := range namedLiteral().FindAllStringSubmatchIndex(code, -1) {
			from := max(at[4], at[6], at[8])
			to := max(at[5], at[7], at[9])
			g := &given{Part: p, at: likeness.Span{From: script[2] + from, To: script[2] + to}, name: code[at[2]:at[3]], value: code[from:to]}
			if len(givens) >= maxGivens || !wanted(g.value) || !mayGoStale(g.name, g.value) {
				continue
			}
			pattern := `/^[^"']*/`
			if at[8] >= 0 {
				pattern = `/^\d*/`
			}
			// The anchor grows until it is the first of its kind, but never over a credential, or what may change too.
			for start := at[0]; g.code == "" && start >= max(0, from-maxAnchor); start-- {
				anchor := code[start:from]
				if start < at[0] && (strings.ContainsAny(code[start:at[0]], likeness.Digits) || !strings.Contains(public(), anchor)) {
					break
				}
				if strings.Count(p.Text, anchor) == strings.Count(p.Text, anchor+g.value) {
					g.code = "\x00.split(" + plainjson.Literal(anchor) + ")[1]?.match(" + pattern + ")[0]"
				}
			}
			givens = append(givens, g)
		}
	}
	return givens
}

// otherValues is how many values of the same form [otherValue] has for any value.
const otherValues = 8

// otherValue changes one digit near the end, or else the last letter. What a page decodes of a token is at its start.
func otherValue(value string, n int) string {
	const end = 8
	other := []byte(value)
	if i := strings.LastIndexAny(value, likeness.Digits); i >= max(0, len(value)-end) {
		other[i] = '1' + (max(other[i], '1')-'1'+byte(1+n))%9
	} else if i := strings.LastIndexFunc(value, func(r rune) bool { return !isOutsideWord(r) }); i >= 0 && other[i] > '9' {
		other[i] = byte(trace.OtherLetter(rune(other[i]), n))
	}
	return string(other)
}

// edit gives the value another.
func (g *given) edit(value string) trace.Edit {
	if g.Text[g.at.From] == '"' {
		value = plainjson.Literal(value)
	}
	return trace.Edit{Span: g.at, Text: value}
}

const shortValue = 4 // bytes

func isOutsideWord(r rune) bool { return r >= utf8.RuneSelf || !likeness.IsAlphanumeric(r) }

// placesOf returns where a text holds a value as words of their own. A short one must be the whole text, or a segment of a path.
func placesOf(value, text string) (places []likeness.Span) {
	isEdge := func(i int) bool {
		return i < 0 || i >= len(text) || text[i] == '/' || len(value) >= shortValue && isOutsideWord(rune(text[i]))
	}
	for from := 0; value != ""; from++ {
		found := strings.Index(text[from:], value)
		if found < 0 {
			break
		}
		if from += found; (value[0] == '/' || isEdge(from-1)) && isEdge(from+len(value)) {
			places = append(places, likeness.Span{From: from, To: from + len(value)})
		}
	}
	return places
}

var notInVariable = lazy.Regexp(`[^A-Za-z\d]+`)

// priorsOf names the values that the recipes take from one another, and writes the requests for them.
func priorsOf(recipes []*recipe) []priorCode {
	priors := make([]priorCode, len(recipes)-1)
	taken := map[string]int{}
	for _, r := range recipes {
		for f := range r.freshSpans {
			if f.given == nil || f.given.Variable != "" {
				continue
			}
			// The prefix keeps a page's name from being a keyword, or one of the script's own.
			name := "fresh"
			for _, word := range notInVariable().Split(clip.Marked(f.given.name, maxAnchor), -1) {
				name += strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
			}
			name = strings.TrimRight(name, likeness.Digits)
			if taken[name]++; taken[name] > 1 {
				name += strconv.Itoa(taken[name])
			}
			f.given.Variable = name
			at := slices.IndexFunc(recipes, func(r *recipe) bool { return r.exchange == f.given.Exchange })
			priors[at].Variable = "answer" + strconv.Itoa(at+1)
			priors[at].Givens = append(priors[at].Givens, f.given)
		}
	}
	for i := range priors {
		priors[i].requestCode = recipes[i].code()
	}
	return priors
}
