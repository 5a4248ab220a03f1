package script

import (
	"slices"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/trace"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

var topicField = lazy.Regexp(`(?i)^(type|event|channel|topic|stream|op|kind|action)$`)

// messageFilters returns JavaScript conditions that tell messages like the source's from the others on its connection.
func (script *Script) messageFilters(anyRecord bool) []string {
	c := script.source.Found
	var conditions []string
	for i, s := range c.Path {
		if anyRecord && c.Path.SelectsRecord(i) {
			return append(conditions, c.Path[:i].Format("data")+" != null")
		}
		for key, member := range s.FirstMembers {
			v := likeness.ValueIn(member)
			if v == nil || v.IsNumber || key.String() == s.Key.String() || len(v.Raw) > 40 {
				continue
			}
			field := append(c.Path[:i:i], jsonpath.Step{In: s.In, Key: key})
			names := !anyRecord && slices.ContainsFunc(script.subject.Neighbours, func(n trace.Neighbour) bool { return n.Text == v.Text })
			topicOf := func(p *trace.Payload) string { return field.Follow(gjson.Parse(p.JSON)).Str }
			topic := topicField().MatchString(key.Str) && (!anyRecord || !script.spansTopics(topicOf))
			event := i == 0 && s.In.IsArray() && (len(c.Path) > 1 || c.Wrapped && key.Num == 0)
			if names || topic || event {
				conditions = append(conditions, field.Format("data")+" === "+plainjson.Literal(v.Raw))
			}
		}
	}
	return append(conditions, c.Path.Format("data")+" != null")
}

// spansTopics reports whether the page's rows come under other topics than the source's own.
func (script *Script) spansTopics(topicOf func(*trace.Payload) string) bool {
	c := script.source.Found
	own := topicOf(c.Payload)
	return isNamedIn(c, likeness.Normalise(own)) || slices.ContainsFunc(c.Nearby(), func(other *trace.Payload) bool {
		v := likeness.ValueIn(c.Path.Follow(gjson.Parse(other.JSON)))
		return v != nil && topicOf(other) != own && slices.ContainsFunc(script.subject.Peers, func(peer *likeness.PageText) bool { return peer.Match(v).Quality == 1 })
	})
}

// isNamedIn reports whether a topic is for the candidate's record alone, as "ethusd@ticker" is.
func isNamedIn(c *trace.Candidate, topic string) bool {
	return slices.ContainsFunc(c.Relatives(), func(r trace.Relative) bool {
		return r.Sibling && r.Text != topic && likeness.IndexWord(topic, r.Text) >= 0
	})
}
