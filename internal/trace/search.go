package trace

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/safety/redact"
)

const (
	// maxScored bounds the matches that are weighed. A common value, such as 5, is in a large capture thousands of times.
	maxScored  = 96
	maxAnchors = 8
	maxDepth   = 64
	noAnchor   = math.MaxInt
)

// step goes from a JSON object or array to one of its members.
type step struct {
	in  gjson.Result
	key gjson.Result // a string or an index
	// quoted says that the member is a string, and that the path goes on in the JSON that it holds.
	quoted bool
}

// A path leads from the root of a payload to one value.
type path []step

var identifier = lazy.Regexp(`^[A-Za-z_$][\w$]*$`)

// format writes the path after start: as JSONPath if that is "$", and as JavaScript if it is a variable.
func (p path) format(start string) string {
	for _, s := range p {
		switch {
		case s.in.IsArray():
			start += "[" + strconv.Itoa(int(s.key.Num)) + "]"
		case identifier().MatchString(s.key.Str):
			start += "." + s.key.Str
		default:
			start += "[" + plainjson.Literal(s.key.Str) + "]"
		}
		if s.quoted && !strings.HasPrefix(start, "$") {
			start = "JSON.parse(" + start + ")"
		}
	}
	return start
}

// follow takes the same steps from elsewhere.
func (p path) follow(from gjson.Result) gjson.Result {
	for _, s := range p {
		from = from.Get(gjson.Escape(s.key.String()))
		if s.quoted {
			from = gjson.Parse(from.Str)
		}
	}
	return from
}

// rebase is the same path through other JSON.
func (p path) rebase(root gjson.Result) path {
	moved := slices.Clone(p)
	for i := range moved {
		moved[i].in = root
		root = p[i : i+1].follow(root)
	}
	return moved
}

// candidate is a value that matches the element's text.
type candidate struct {
	*payload
	match
	value    *value
	path     path
	distance int // bytes from the nearest text of a neighbour
}

// search returns the values that resemble the element: those nearest to its neighbours, and then the newest.
func (s *subject) search(payloads []*payload) []*candidate {
	var found []*candidate
	for _, p := range slices.Backward(payloads) {
		anchors := s.anchorsIn(p.json, readableIn(p.json))
		var visit func(at path, node gjson.Result)
		visit = func(at path, node gjson.Result) {
			if len(at) > 0 && holdsJSON(node) {
				at[len(at)-1].quoted = true
				node = gjson.Parse(node.Str)
			}
			if v := valueIn(node); v != nil {
				if m := s.shown.matchReadable(at.name(), v); m.quality > 0 {
					found = append(found, &candidate{p, m, v, slices.Clone(at), distanceTo(anchors, node.Index)})
				}
			} else if node.Type == gjson.JSON && len(at) < maxDepth {
				for key, member := range node.ForEach {
					visit(append(at, step{in: node, key: key}), member)
				}
			}
		}
		visit(nil, gjson.Parse(p.json))
	}
	slices.SortStableFunc(found, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(b.to-b.from, a.to-a.from), cmp.Compare(a.distance, b.distance))
	})
	return found[:min(len(found), maxScored)]
}

// leavesOf returns every leaf that the page received, in the same order, and notes which resemble the element.
func (s *subject) leavesOf(capture Capture) []*leaf {
	parts := partsOf(capture.Exchanges...)
	slices.Reverse(parts)
	found := make([][]*leaf, len(parts))
	var lexers errgroup.Group
	lexers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range parts {
		lexers.Go(func() error {
			readable := readableIn(p.text)
			anchors := s.anchorsIn(p.text, readable)
			found[i] = p.leaves()
			for _, l := range found[i] {
				if m := s.shown.match(valueOf(l.shownAs())); m.quality > 0 && l.mayResemble(readable) {
					l.alike = m
				}
				l.distance = distanceTo(anchors, l.offset(0))
			}
			return nil
		})
	}
	_ = lexers.Wait() // none fails
	leaves := slices.Concat(found...)
	slices.SortStableFunc(leaves, func(a, b *leaf) int { return cmp.Compare(a.distance, b.distance) })
	return leaves
}

func (l *leaf) mayResemble(readable func(string) bool) bool {
	return l.kind == listLeaf || l.kind != sizeLeaf && l.kind != nullLeaf && readable(l.written())
}

// anchorsIn returns where a body has the neighbours' texts that it has least often, in order. One that every record has marks none.
func (s *subject) anchorsIn(body string, readable func(string) bool) (offsets []int) {
	counts := map[string]int{}
	fewest := math.MaxInt
	for _, n := range s.Neighbours {
		if len(alphanumeric(n.Text)) < 4 || n.Text == s.Text || len(counts) == maxAnchors {
			continue
		}
		if count := strings.Count(body, n.Text); count > 0 && readable(n.Text) {
			counts[n.Text] = count
			fewest = min(fewest, count)
		}
	}
	for text, count := range counts {
		at := 0
		for before := range strings.SplitSeq(body, text) {
			if at += len(before); at < len(body) && count <= maxAnchors*fewest {
				offsets = append(offsets, at)
			}
			at += len(text)
		}
	}
	slices.Sort(offsets)
	return offsets
}

func distanceTo(anchors []int, offset int) int {
	distance := noAnchor
	at, _ := slices.BinarySearch(anchors, offset)
	for _, anchor := range anchors[max(0, at-1):min(len(anchors), at+1)] {
		distance = min(distance, max(anchor-offset, offset-anchor))
	}
	return distance
}

func holdsJSON(node gjson.Result) bool {
	return (strings.HasPrefix(node.Str, `{"`) || strings.HasPrefix(node.Str, `[{"`)) && gjson.Valid(node.Str)
}

// name is the key that the path ends in, if it does.
func (p path) name() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1].key.Str
}

func (c *candidate) name() string { return c.path.name() }

// isCredential reports whether the value is stored under a credential's name, or in a string that is.
func (c *candidate) isCredential() bool {
	return redact.IsCredential(c.name(), c.value.raw) || slices.ContainsFunc(c.path, func(s step) bool { return s.quoted && redact.IsCredentialName(s.key.Str) })
}
