package script

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/trace"
	"glovebox/internal/trace/clock"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

// originSegments is how many parts of an address, split at slashes, come before its path.
const originSegments = 3

// A slot is one value of a request: its address, a parameter, a header, a member of its body, or a body that is no JSON.
type slot struct {
	key      string // as JavaScript, such as `query.time`
	name     string
	value    string
	part     string        // the first word of key
	at       likeness.Span // in that part's JSON
	isNumber bool
	isNested bool // in JSON that is a parameter
	isMasked bool // in the capture, so value is a repeated load's
	fresh    []fresh
	origin   origin
	pick     string // the part of the value that has that origin
}

// An origin is what is known of a value that the script holds as it is.
type origin int

const (
	unknownOrigin origin = iota
	chosen               // a step chose its record among several, so it stands for that record
	picked               // the page took it from among several, by a rule that is not known
	suspected            // storage or an earlier response has it too, and no load showed whether the page took it from there
	kept                 // the page takes it from its storage
	computed             // it resembles nothing, and changed with the numbers in storage and in earlier responses
	untried              // the page did not ask once the numbers in its storage were changed
)

// A fresh is a span of a slot's value that the script works out on each run.
type fresh struct {
	likeness.Span
	code    string         // empty until a prior's value has its variable
	formula *clock.Formula // if it follows the clock
	given   *given         // if it follows an earlier response
}

// parts are the request's, each as JSON or empty.
func (r *request) parts() [][2]string {
	text := ""
	if r.Text != "" {
		text = plainjson.Literal(r.Text)
	}
	headers := ""
	if own := ownHeaders(r.exchange); len(own) > 0 && !r.exchange.Own {
		headers = plainjson.Literal(own)
	}
	return [][2]string{{"address", plainjson.Literal(r.Address)}, {"query", r.Query}, {"form", r.Form}, {"body", r.Body}, {"text", text}, {"headers", headers}}
}

func (r *request) slots() (slots []*slot) {
	for _, part := range r.parts() {
		for at, leaf := range jsonpath.LeavesIn(part[1]) {
			s := &slot{key: at.Format(part[0]), value: leaf.Str, part: part[0], isNested: len(at) > 1, at: likeness.Span{From: leaf.Index, To: leaf.Index + len(leaf.Raw)}}
			if s.isNumber = leaf.Type == gjson.Number; s.isNumber {
				s.value = leaf.Raw
			}
			if len(at) > 0 {
				s.name = at[len(at)-1].Key.Str
			}
			slots = append(slots, s)
		}
	}
	return slots
}

// add reports false if the span is taken.
func (s *slot) add(f fresh) bool {
	if slices.ContainsFunc(s.fresh, func(other fresh) bool { return other.Overlaps(f.Span) }) {
		return false
	}
	s.fresh = append(s.fresh, f)
	slices.SortFunc(s.fresh, func(a, b fresh) int { return cmp.Compare(a.From, b.From) })
	return true
}

// pieces returns the value's fixed texts as one function gives them, and its fresh spans as another does.
func (s *slot) pieces(ofFixed func(string) string, ofFresh func(fresh) string) (pieces []string) {
	next := 0
	for _, f := range s.fresh {
		if f.From > next {
			pieces = append(pieces, ofFixed(s.value[next:f.From]))
		}
		pieces = append(pieces, ofFresh(f))
		next = f.To
	}
	if next < len(s.value) {
		pieces = append(pieces, ofFixed(s.value[next:]))
	}
	return pieces
}

// with is the value with other texts in its fresh spans.
func (s *slot) with(ofFresh func(fresh) string) string {
	return strings.Join(s.pieces(func(text string) string { return text }, ofFresh), "")
}

// fixed is what the script would hold of the value.
func (s *slot) fixed() string { return s.with(func(fresh) string { return "" }) }

// code is JavaScript for the value, of the type that the page sent.
func (s *slot) code() string {
	pieces := s.pieces(func(text string) string { return plainjson.Literal(text) }, func(f fresh) string {
		switch {
		case f.given == nil:
			return f.code
		case s.part == "address" && !f.given.isAddress():
			return "encodeURIComponent(" + f.given.Variable + ")"
		}
		return f.given.Variable
	})
	code := strings.Join(pieces, " + ")
	f := s.fresh[0]
	isText := len(pieces) > 1 || f.given != nil && !f.given.isNumber || f.formula != nil && f.formula.IsText()
	switch {
	case s.isNumber && isText:
		return "Number(" + code + ")"
	case !s.isNumber && !isText && (s.part == "body" || s.isNested):
		return "String(" + code + ")"
	}
	return code
}

// requestCode is a request in JavaScript. What it lacks is empty.
type requestCode struct {
	Method                                    string
	Address, Query, Form, Body, Text, Headers string
}

// ByVariables is the request once its form or its body is in a variable of that name.
func (c requestCode) ByVariables() requestCode {
	if c.Form != "" {
		c.Form = "form"
	}
	if c.Body != "" {
		c.Body = "body"
	}
	return c
}

// maxLine is the most bytes of JSON that a script has on one line.
const maxLine = 80

// code writes the request with its slots' fresh spans.
func (r *recipe) code() requestCode {
	code := map[string]string{}
	for _, part := range r.parts() {
		name := part[0]
		json := part[1]
		var edits []trace.Edit
		for _, s := range r.slots {
			if s.part == name && len(s.fresh) > 0 {
				edits = append(edits, trace.Edit{Span: s.at, Text: s.code()})
			}
		}
		if _, query, _ := strings.Cut(r.exchange.URL, "?"); name == "query" && json != "" && len(edits) == 0 && !strings.HasPrefix(r.paged, name) && !strings.ContainsAny(query, "%#") {
			start, endsInText := strings.CutSuffix(code["address"], `"`)
			if !endsInText {
				start += ` + "`
			}
			code["address"] = start + plainjson.Literal("?" + query)[1:]
			continue
		}
		if (name == "query" || name == "form") && len(json)+20*len(edits) > maxLine {
			for key := range gjson.Parse(json).ForEach {
				edits = append(edits, trace.Edit{Span: likeness.Span{From: key.Index - 1, To: key.Index}, Text: "\n  "})
			}
			edits = append(edits, trace.Edit{Span: likeness.Span{From: len(json) - 2, To: len(json) - 1}, Text: ",\n"})
		}
		slices.SortFunc(edits, func(a, b trace.Edit) int { return cmp.Compare(b.From, a.From) })
		for _, e := range edits {
			json = json[:e.From] + e.Text + json[e.To:]
		}
		code[name] = json
	}
	return requestCode{r.exchange.Method, code["address"], code["query"], code["form"], code["body"], code["text"], code["headers"]}
}

// valuesOf gives the slots' values by their keys.
func valuesOf(slots []*slot) map[string]string {
	values := map[string]string{}
	for _, s := range slots {
		values[s.key] = s.value
	}
	return values
}

// literal is JavaScript for another value of the slot's type.
func (s *slot) literal(value string) string {
	if s.isNumber && trace.IsDecimal(value) {
		return value
	}
	return plainjson.Literal(value)
}
