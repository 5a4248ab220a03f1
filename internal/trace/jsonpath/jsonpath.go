// Package jsonpath is a way to one value in JSON that keeps what it passes, so that the record and the list around the value are at hand.
package jsonpath

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
)

// MaxDepth bounds how far JSON is followed.
const MaxDepth = 64

// Step goes from a JSON object or array to one of its members.
type Step struct {
	In  gjson.Result
	Key gjson.Result // a string or an index
	// Quoted says that the member is a string, and that the path goes on in the JSON that it holds.
	Quoted bool
}

// A Path leads from the root of a payload to one value.
type Path []Step

var identifier = lazy.Regexp(`^[A-Za-z_$][\w$]*$`)

// Format writes the path after start: as JSONPath if that is "$", and as JavaScript if it is a variable.
func (p Path) Format(start string) string {
	for _, s := range p {
		switch {
		case s.In.IsArray():
			start += "[" + strconv.Itoa(int(s.Key.Num)) + "]"
		case identifier().MatchString(s.Key.Str):
			start += "." + s.Key.Str
		default:
			start += "[" + plainjson.Literal(s.Key.Str) + "]"
		}
		if s.Quoted && !strings.HasPrefix(start, "$") {
			start = "JSON.parse(" + start + ")"
		}
	}
	return start
}

// Follow takes the same steps from elsewhere.
func (p Path) Follow(from gjson.Result) gjson.Result {
	for _, s := range p {
		from = from.Get(gjson.Escape(s.Key.String()))
		if s.Quoted {
			from = gjson.Parse(from.Str)
		}
	}
	return from
}

// Rebase is the same path through other JSON.
func (p Path) Rebase(root gjson.Result) Path {
	moved := slices.Clone(p)
	for i := range moved {
		moved[i].In = root
		root = p[i : i+1].Follow(root)
	}
	return moved
}

// Name is the key that the path ends in, if it does.
func (p Path) Name() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].Key.Str
}

// FormatSafely is format for a value that a later response may lack.
func (p Path) FormatSafely(start string) string {
	for i := range p {
		own := p[i : i+1].Format("$")[1:]
		if i > 0 || start != "data" {
			own = "?." + strings.TrimPrefix(own, ".")
		}
		start += own
		if p[i].Quoted {
			start = "JSON.parse(" + start + ")"
		}
	}
	return start
}

// FormatLast is format with the last member of the list at one step.
func (p Path) FormatLast(start string, list int) string {
	return p[list+1:].FormatSafely(p[:list].Format(start) + ".at(-1)")
}

// SelectsRecord reports whether step i picks one of many records: from an array, or from an object keyed by ids.
func (p Path) SelectsRecord(i int) bool {
	if i == len(p)-1 {
		return false
	}
	if data := p[i].In; data.IsArray() { // one that starts with a plain value is a tuple, such as an event's name and its data
		members := strings.TrimLeft(data.Raw[1:], "nul, \t\r\n")
		return strings.HasPrefix(members, "{") || strings.HasPrefix(members, "[")
	}
	key := p[i].Key.Str
	return strings.ContainsAny(key, ":0123456789") && !strings.Contains(key, "(") || len(key) > 1 && key == strings.ToUpper(key)
}

// InnermostList is the last step that picks from an array of records, or -1. JSON-LD's graph holds unlike things, and is none.
func (p Path) InnermostList() int {
	for i, s := range slices.Backward(p) {
		if s.In.IsArray() && p.SelectsRecord(i) && (i == 0 || p[i-1].Key.Str != "@graph") {
			return i
		}
	}
	return -1
}

// LeavesIn yields the strings and numbers of JSON. A path is valid until the next is yielded.
func LeavesIn(json string) func(func(Path, gjson.Result) bool) {
	return func(yield func(Path, gjson.Result) bool) {
		var visit func(at Path, node gjson.Result) bool
		visit = func(at Path, node gjson.Result) bool {
			if node.Type == gjson.String || node.Type == gjson.Number {
				return yield(at, node)
			}
			for key, member := range node.ForEach {
				if node.Type != gjson.JSON || len(at) >= MaxDepth {
					break
				}
				if !visit(append(at, Step{In: node, Key: key}), member) {
					return false
				}
			}
			return true
		}
		visit(nil, gjson.Parse(json))
	}
}

// SizeOf counts the members of an object or an array.
func SizeOf(node gjson.Result) (members int) {
	for range node.ForEach {
		members++
	}
	return members
}

const firstMembersCount = 120

// FirstMembers yields the first few members of the object or array that the step starts from.
func (s Step) FirstMembers(yield func(key, member gjson.Result) bool) {
	left := firstMembersCount
	s.In.ForEach(func(key, member gjson.Result) bool {
		left--
		return yield(key, member) && left > 0
	})
}
