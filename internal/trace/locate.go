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
)

// maxDifferences bounds the places that one change may show in, as it does in a table whose values are shared.
const maxDifferences = 64

// locate names a finding's leaf: it decodes the part with and without the change, and looks where they differ.
// It returns nil for a credential, and for a value that is written in code.
func (x *experiment) locate(ctx context.Context, f finding) *Source {
	p := f.leaf.part
	texts := textsWith(f.change)
	changed := texts[p.id()]
	if masked(changed) == masked(p.text) {
		return nil
	}
	if p.header != "" {
		e := p.exchange
		return &Source{Kind: REST, URL: e.URL, Path: p.header, Header: true, Value: p.text, Request: e.ID, Method: e.Method, exchange: e}
	}
	before, markup := x.decodePart(p, x.global)
	var loaded bool
	after, _ := x.decodePart(&part{exchange: p.exchange, message: p.message, text: changed}, func(name string) string {
		if !slices.ContainsFunc(before, func(p *payload) bool {
			return p.state != nil && p.state.Variable == name && strings.Contains(p.json, f.leaf.text)
		}) {
			return x.global(name)
		}
		if !loaded { // state that is code is what the changed page makes of it
			_, err := x.loader.Load(ctx, repeat.Change{Texts: texts})
			loaded = err == nil
		}
		return x.loader.Global(ctx, name)
	})
	var best *candidate
	for i := range min(len(before), len(after)) {
		for _, at := range differences(nil, gjson.Parse(before[i].json), gjson.Parse(after[i].json)) {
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
	case !p.exchange.Own && !strings.HasPrefix(strings.TrimSpace(p.text), "<"):
		return nil
	}
	return x.markupSource(p, changed, markup)
}

// differences lists the paths at which two values differ: in a value, a key or a list's length.
func differences(at path, a, b gjson.Result) (found []path) {
	if a.Raw == b.Raw {
		return nil
	}
	if len(at) > 0 && holdsJSON(a) && len(at) < maxDepth {
		at[len(at)-1].quoted = true
		return differences(at, gjson.Parse(a.Str), gjson.Parse(b.Str))
	}
	var others [][2]gjson.Result
	for key, member := range b.ForEach {
		others = append(others, [2]gjson.Result{key, member})
	}
	if a.Type != gjson.JSON || len(at) >= maxDepth || sizeOf(a) != len(others) {
		return []path{at}
	}
	for key, member := range a.ForEach {
		if len(others) == 0 || len(found) >= maxDifferences {
			break
		}
		below := append(slices.Clone(at), step{in: a, key: key})
		if key.Str != others[0][0].Str {
			found = append(found, below)
		} else {
			found = append(found, differences(below, member, others[0][1])...)
		}
		others = others[1:]
	}
	return found
}

func sizeOf(node gjson.Result) (members int) {
	for range node.ForEach {
		members++
	}
	return members
}

// candidateAt returns nil unless the leaf is at the path. Other things may differ in state that is read from a running page.
func (s *subject) candidateAt(in *payload, at path, l *leaf) *candidate {
	c := &candidate{payload: in, path: at, match: l.alike}
	node := at.follow(gjson.Parse(in.json))
	switch {
	case l.isCount() && node.Type == gjson.JSON:
		c.value = valueOf(l.shownAs())
		c.format = "length"
	case l.kind == nameLeaf && c.name() == l.text:
		c.value = valueOf(l.text)
		c.format = "key"
	case node.Type == gjson.JSON || in.state != nil && in.state.Live && node.String() != l.text && node.Raw != l.text:
		return nil
	case node.Type == gjson.String:
		c.value = valueOf(node.Str)
	default:
		c.value = valueOf(node.Raw)
	}
	return c
}

var lastIndex = lazy.Regexp(`^(.*)\[\d+\]`)

// sourceAt also says what the page did to the value.
func (s *subject) sourceAt(c *candidate, f finding) *Source {
	source := sourceOf(c)
	switch {
	case f.leaf.isCount() && f.leaf.length > 0:
		// The script is to return the list, so its path goes on to a member.
		for node := c.path.follow(gjson.Parse(c.json)); node.Type == gjson.JSON && len(c.path) < maxDepth; {
			in := node
			node = gjson.Result{}
			in.ForEach(func(key, member gjson.Result) bool {
				c.path = append(c.path, step{in: in, key: key})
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
	case f.proof == follows && f.leaf.alike.quality == 0:
		source.Format = "capped"
	case f.proof == encodes || f.proof == chooses:
		source.Format = "code"
	case f.proof == varies:
		source.Format = "computed"
	}
	return source
}

// markupSource names the element whose text or attribute a change is in. asShown is the source if the HTML has the traced element itself.
func (s *subject) markupSource(p *part, changed string, asShown []*Source) *Source {
	var roots [2]*html.Node
	for i, text := range []string{p.text, changed} {
		root, err := html.Parse(strings.NewReader(tablePrefix(text) + text))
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
	source := s.sourceInMarkup(p.exchange)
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

var plainName = lazy.Regexp(`^[A-Za-z][\w-]*$`)

// selectorOf is a chain of places from the nearest id.
func selectorOf(node *html.Node) string {
	var steps []string
	for ; node != nil && node.Type == html.ElementNode && node.Data != "body" && node.Data != "html"; node = node.Parent {
		if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "id" && plainName().MatchString(a.Val) }); i >= 0 {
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
