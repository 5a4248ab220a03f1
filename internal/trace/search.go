package trace

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

const (
	// maxScored bounds the matches that are weighed. A common value, such as 5, is in a large capture thousands of times.
	maxScored  = 96
	maxAnchors = 8
	noAnchor   = math.MaxInt
)

// Candidate is a value that matches the element's text.
type Candidate struct {
	*Payload
	likeness.Match
	value    *likeness.Value
	Path     jsonpath.Path
	distance int // bytes from the nearest text of a neighbour
}

// search returns the values that resemble the element: those nearest to its neighbours, and then the newest.
func (s *Subject) search(payloads []*Payload) []*Candidate {
	var found []*Candidate
	for _, p := range slices.Backward(payloads) {
		anchors := s.anchorsIn(p.JSON, readableIn(p.JSON))
		var visit func(at jsonpath.Path, node gjson.Result)
		visit = func(at jsonpath.Path, node gjson.Result) {
			if len(at) > 0 && holdsJSON(node) {
				at[len(at)-1].Quoted = true
				node = gjson.Parse(node.Str)
			}
			if v := likeness.ValueIn(node); v != nil {
				if m := s.shown.MatchReadable(at.Name(), v); m.Quality > 0 {
					found = append(found, &Candidate{p, m, v, slices.Clone(at), distanceTo(anchors, node.Index)})
				}
			} else if node.Type == gjson.JSON && len(at) < jsonpath.MaxDepth {
				for key, member := range node.ForEach {
					visit(append(at, jsonpath.Step{In: node, Key: key}), member)
				}
			}
		}
		visit(nil, gjson.Parse(p.JSON))
	}
	slices.SortStableFunc(found, func(a, b *Candidate) int {
		return cmp.Or(cmp.Compare(b.To-b.From, a.To-a.From), cmp.Compare(a.distance, b.distance))
	})
	return found[:min(len(found), maxScored)]
}

// leavesOf returns every leaf that the page received, in the same order, and notes which resemble the element.
func (s *Subject) leavesOf(capture Capture) []*leaf {
	parts := PartsOf(capture.Exchanges...)
	slices.Reverse(parts)
	found := make([][]*leaf, len(parts))
	var lexers errgroup.Group
	lexers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range parts {
		lexers.Go(func() error {
			readable := readableIn(p.Text)
			anchors := s.anchorsIn(p.Text, readable)
			found[i] = p.leaves()
			for _, l := range found[i] {
				if m := s.shown.Match(likeness.ValueOf(l.shownAs())); m.Quality > 0 && l.mayResemble(readable) {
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
func (s *Subject) anchorsIn(body string, readable func(string) bool) (offsets []int) {
	counts := map[string]int{}
	fewest := math.MaxInt
	for _, n := range s.Neighbours {
		if len(likeness.Alphanumeric(n.Text)) < 4 || n.Text == s.Text || len(counts) == maxAnchors {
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

func (c *Candidate) name() string { return c.Path.Name() }

// isCredential reports whether the value is stored under a credential's name, or in a string that is.
func (c *Candidate) isCredential() bool {
	return redact.IsCredential(c.name(), c.value.Raw) || slices.ContainsFunc(c.Path, func(s jsonpath.Step) bool { return s.Quoted && redact.IsCredentialName(s.Key.Str) })
}
