package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

// maxDifferences bounds the places that one change may show in, as it does in a table whose values are shared.
const maxDifferences = 64

// locate names a finding's leaf: it decodes the part with and without the change, and looks where they differ.
// It returns nil for a credential, and for a value that is written in code.
func (x *experiment) locate(ctx context.Context, f finding) *Source {
	p := f.leaf.part
	texts := textsWith(f.change)
	changed := texts[p.ID()]
	if likeness.Masked(changed) == likeness.Masked(p.Text) {
		return nil
	}
	if p.Header != "" {
		e := p.Exchange
		return &Source{Kind: REST, URL: e.URL, Path: p.Header, Header: true, Value: p.Text, Request: e.ID, Method: e.Method, Exchange: e}
	}
	before, markup := x.decodePart(p, x.global)
	var loaded bool
	after, _ := x.decodePart(&Part{Exchange: p.Exchange, message: p.message, Text: changed}, func(name string) string {
		if !slices.ContainsFunc(before, func(p *Payload) bool {
			return p.State != nil && p.State.Variable == name && strings.Contains(p.JSON, f.leaf.text)
		}) {
			return x.global(name)
		}
		if !loaded { // state that is code is what the changed page makes of it
			_, err := x.loader.Load(ctx, repeat.Change{Texts: texts})
			loaded = err == nil
		}
		return x.loader.Global(ctx, name)
	})
	var best *Candidate
	for i := range min(len(before), len(after)) {
		for _, at := range differences(nil, gjson.Parse(before[i].JSON), gjson.Parse(after[i].JSON)) {
			c := x.candidateAt(before[i], at, f.leaf)
			if c != nil && (best == nil || x.support(c) > x.support(best)) {
				best = c
			}
		}
	}
	switch {
	case best != nil && best.isCredential():
		return nil
	case best != nil:
		return x.sourceAt(best, f)
	case !p.Exchange.Own && !strings.HasPrefix(strings.TrimSpace(p.Text), "<"):
		return nil
	}
	return x.markupSource(p, changed, markup)
}

// differences lists the paths at which two values differ: in a value, a key or a list's length.
func differences(at jsonpath.Path, a, b gjson.Result) (found []jsonpath.Path) {
	if a.Raw == b.Raw {
		return nil
	}
	if len(at) > 0 && holdsJSON(a) && len(at) < jsonpath.MaxDepth {
		at[len(at)-1].Quoted = true
		return differences(at, gjson.Parse(a.Str), gjson.Parse(b.Str))
	}
	var others [][2]gjson.Result
	for key, member := range b.ForEach {
		others = append(others, [2]gjson.Result{key, member})
	}
	if a.Type != gjson.JSON || len(at) >= jsonpath.MaxDepth || jsonpath.SizeOf(a) != len(others) {
		return []jsonpath.Path{at}
	}
	for key, member := range a.ForEach {
		if len(others) == 0 || len(found) >= maxDifferences {
			break
		}
		below := append(slices.Clone(at), jsonpath.Step{In: a, Key: key})
		if key.Str != others[0][0].Str {
			found = append(found, below)
		} else {
			found = append(found, differences(below, member, others[0][1])...)
		}
		others = others[1:]
	}
	return found
}

// candidateAt returns nil unless the leaf is at the path. Other things may differ in state that is read from a running page.
func (s *Subject) candidateAt(in *Payload, at jsonpath.Path, l *leaf) *Candidate {
	c := &Candidate{Payload: in, Path: at, Match: l.alike}
	node := at.Follow(gjson.Parse(in.JSON))
	switch {
	case l.isCount() && node.Type == gjson.JSON:
		c.value = likeness.ValueOf(l.shownAs())
		c.Format = "length"
	case l.kind == nameLeaf && c.name() == l.text:
		c.value = likeness.ValueOf(l.text)
		c.Format = "key"
	case node.Type == gjson.JSON || in.State != nil && in.State.Live && node.String() != l.text && node.Raw != l.text:
		return nil
	case node.Type == gjson.String:
		c.value = likeness.ValueOf(node.Str)
	default:
		c.value = likeness.ValueOf(node.Raw)
	}
	return c
}

var lastIndex = lazy.Regexp(`^(.*)\[\d+\]`)

// sourceAt also says what the page did to the value.
func (s *Subject) sourceAt(c *Candidate, f finding) *Source {
	source := sourceOf(c)
	switch {
	case f.leaf.isCount() && f.leaf.length > 0:
		// The script is to return the list, so its path goes on to a member.
		for node := c.Path.Follow(gjson.Parse(c.JSON)); node.Type == gjson.JSON && len(c.Path) < jsonpath.MaxDepth; {
			in := node
			node = gjson.Result{}
			in.ForEach(func(key, member gjson.Result) bool {
				c.Path = append(c.Path, jsonpath.Step{In: in, Key: key})
				if in.IsArray() {
					node = member
				}
				return false
			})
		}
	case f.column:
		source.Format = "computed from the list"
		all := lastIndex().ReplaceAllString(source.Path, "${1}[*]")
		if s.List == nil || f.oneWay {
			source.Path = all
		} else {
			source.JoinedWith = []string{all}
		}
	case f.proof == follows && f.leaf.alike.Quality == 0:
		source.Format = "capped"
	case f.proof == encodes || f.proof == chooses:
		source.Format = "code"
	case f.proof == varies:
		source.Format = "computed"
	}
	return source
}

// markupSource names the element whose text or attribute a change is in. asShown is the source if the HTML has the traced element itself.
func (s *Subject) markupSource(p *Part, changed string, asShown []*Source) *Source {
	var roots [2]*html.Node
	for i, text := range []string{p.Text, changed} {
		root, err := html.Parse(strings.NewReader(TablePrefix(text) + text))
		if err != nil {
			return nil
		}
		roots[i] = root
	}
	node := firstDifference(roots[0], roots[1])
	if node != nil && node.Type == html.TextNode {
		node = node.Parent
	}
	if node == nil || node.Data == "script" {
		return nil
	}
	if len(asShown) > 0 {
		return asShown[0]
	}
	source := s.sourceInMarkup(p.Exchange)
	source.Path = selectorOf(node)
	return source
}

func firstDifference(a, b *html.Node) *html.Node {
	if b == nil || a.Data != b.Data || !slices.Equal(a.Attr, b.Attr) {
		return a
	}
	other := b.FirstChild
	for child := range a.ChildNodes() {
		if found := firstDifference(child, other); found != nil {
			return found
		}
		other = other.NextSibling
	}
	return nil
}

var PlainName = lazy.Regexp(`^[A-Za-z][\w-]*$`)

// selectorOf is a chain of places from the nearest id.
func selectorOf(node *html.Node) string {
	var steps []string
	for ; node != nil && node.Type == html.ElementNode && node.Data != "body" && node.Data != "html"; node = node.Parent {
		if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "id" && PlainName().MatchString(a.Val) }); i >= 0 {
			steps = append(steps, "#"+node.Attr[i].Val)
			break
		}
		place := 1
		for other := node.PrevSibling; other != nil; other = other.PrevSibling {
			if other.Type == html.ElementNode && other.Data == node.Data {
				place++
			}
		}
		steps = append(steps, fmt.Sprintf("%s:nth-of-type(%d)", node.Data, place))
	}
	slices.Reverse(steps)
	return strings.Join(steps, " > ")
}
