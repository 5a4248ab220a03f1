package script

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

// maxTakingLoads bounds the search for the earlier values of one request.
const maxTakingLoads = 8

// A taking is a span of a slot that changed with a given, and became what that did.
type taking struct {
	slot  *slot
	at    likeness.Span
	given *given
}

// findTakings changes the values of some parts that a request seems to repeat, and sees which of them it does.
// It fails if the request changes in another way too, as a signature would.
func (l *learner) findTakings(ctx context.Context, r *recipe, slots []*slot, control map[string]string, earlier []*trace.Part) (takings []taking, err error) {
	groups := groupsOf(suspects(slots, earlier))
	for loads := 0; len(groups) > 0 && loads < maxTakingLoads; loads++ {
		group := slices.DeleteFunc(groups[0], func(g *given) bool {
			return slices.ContainsFunc(takings, func(t taking) bool { return t.given.value == g.value })
		})
		groups = groups[1:]
		if len(group) == 0 {
			continue
		}
		others, texts := withOtherValues(group)
		values := l.valuesIn(r, l.load(ctx, r, repeat.Change{Texts: texts}))
		found, explained := takingsOf(slots, control, values, group, others)
		switch {
		case values != nil && explained:
			takings = append(takings, found...)
		case len(group) > 1: // one of them broke the page, or hid what the others do
			groups = append([][]*given{group[:len(group)/2], group[len(group)/2:]}, groups...)
		case len(found) > 0:
			return nil, errDerived
		default:
			suspect(slots, group)
		}
	}
	suspect(slots, slices.Concat(groups...))
	return takings, nil
}

// suspects are the values that the slots hold, those of the same name first, and then the newest.
func suspects(slots []*slot, earlier []*trace.Part) (givens []*given) {
	byWord := map[string][]*slot{}
	named := map[[2]string]bool{}
	for _, s := range slots {
		named[[2]string{likeness.Alphanumeric(strings.ToLower(s.name)), s.value}] = true
		for word := range strings.FieldsFuncSeq(s.value, isOutsideWord) {
			byWord[word] = append(byWord[word], s)
		}
	}
	wanted := func(value string) bool {
		for first := range strings.FieldsFuncSeq(value, isOutsideWord) {
			return slices.ContainsFunc(byWord[first], func(s *slot) bool { return len(s.placesOf(value)) > 0 }) && otherValue(value, 0) != value
		}
		return false
	}
	var alike, inLists []*given
	for _, p := range slices.Backward(earlier) {
		for _, g := range givensIn(p, wanted) {
			switch {
			case p.Exchange == nil && (redact.IsCredential(g.name, g.value) || !mayGoStale(g.name, g.value)): // or a setting, such as a language
			case named[[2]string{likeness.Alphanumeric(strings.ToLower(g.name)), g.value}]:
				alike = append(alike, g)
			case g.list() >= 0:
				inLists = append(inLists, g)
			default:
				givens = append(givens, g)
			}
		}
	}
	givens = slices.Concat(alike, givens, inLists)
	return givens[:min(len(givens), maxGivens)]
}

// suspect marks the slots that hold values which no load has cleared. A short value is too often the same by chance.
func suspect(slots []*slot, givens []*given) {
	for _, g := range givens {
		for _, s := range slots {
			if len(g.value) >= shortValue && strings.ContainsAny(g.value, likeness.Digits) && s.origin == unknownOrigin && len(s.placesOf(g.value)) > 0 {
				s.origin = suspected
				s.pick = g.value
			}
		}
	}
}

// placesOf leaves out the origin of an address, unless the value is an address too.
func (s *slot) placesOf(value string) []likeness.Span {
	return slices.DeleteFunc(placesOf(value, s.value), func(at likeness.Span) bool {
		inOrigin := s.part == "address" && at.From > 0 && strings.Count(s.value[:at.From+1], "/") < originSegments
		return inOrigin || slices.ContainsFunc(s.fresh, func(f fresh) bool { return f.Overlaps(at) })
	})
}

// groupsOf makes groups that can each be tried in one load, since equal values in one all get different ones.
func groupsOf(givens []*given) (groups [][]*given) {
	seen := map[string]int{}
	for _, g := range givens {
		group := seen[g.value] / otherValues
		seen[g.value]++
		if group == len(groups) {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], g)
	}
	return groups
}

func withOtherValues(givens []*given) (others []string, texts map[repeat.Part]string) {
	seen := map[string]int{}
	edits := map[*trace.Part][]trace.Edit{}
	for _, g := range givens {
		other := otherValue(g.value, seen[g.value])
		seen[g.value]++
		others = append(others, other)
		edits[g.Part] = append(edits[g.Part], g.edit(other))
	}
	return others, trace.EditedTexts(edits)
}

// takingsOf reads a load in which the givens had other values, and reports whether those are all that differs in the request.
func takingsOf(slots []*slot, control, values map[string]string, givens []*given, others []string) (takings []taking, explained bool) {
	explained = true
	for _, s := range slots {
		before := control[s.key]
		now := values[s.key]
		if now == before || slices.ContainsFunc(s.fresh, func(f fresh) bool { return f.To-f.From == len(s.value) }) {
			continue
		}
		for i, g := range givens {
			for _, at := range s.placesOf(g.value) {
				if at.To <= min(len(now), len(before)) && before[at.From:at.To] == g.value && now[at.From:at.To] == others[i] {
					takings = append(takings, taking{s, at, g})
					now = now[:at.From] + g.value + now[at.To:]
				}
			}
		}
		explained = explained && now == before
	}
	return takings, explained
}

// isByPlace reports whether the page takes a value from a place in a list, such as the newest build, and not from one record wherever that is.
// It gives the list another record in that place. If the place is the last, the given is made to say so.
func (l *learner) isByPlace(ctx context.Context, r *recipe, t taking) bool {
	g := t.given
	list := g.path[g.list()]
	members := list.In.Array()
	index := int(list.Key.Num)
	if len(members) == 1 {
		return true
	}
	if index != 0 && index != len(members)-1 {
		return false
	}
	var raws []string
	for _, member := range slices.Backward(members) {
		raws = append(raws, member.Raw)
	}
	values := l.valuesIn(r, l.load(ctx, r, repeat.Change{Texts: map[repeat.Part]string{
		g.ID(): strings.Replace(g.Text, list.In.Raw, "["+strings.Join(raws, ",")+"]", 1),
	}}))
	other := g.path[g.list()+1:].Follow(gjson.Parse(raws[index])).String()
	if index > 0 {
		g.code = g.path.FormatLast("JSON.parse(\x00)", g.list())
	}
	return other != g.value && len(placesOf(other, values[t.slot.key])) > 0
}

// cursorOf finds how a list is paged where no name says so: of two requests to its address, the later repeats a value of the earlier's response.
func (l *learner) cursorOf(ctx context.Context, source *request) *paging {
	others := source.requestsToSameAddress(l.capture.Exchanges)
	at := slices.IndexFunc(others, func(other *request) bool { return other.exchange == source.exchange })
	at = max(at, 1)
	if at >= len(others) {
		return nil
	}
	first := valuesOf(others[0].slots())
	r := &recipe{request: others[at], slots: others[at].slots()}
	_, control := r.valuesIn(l.control)
	changed := r.slotsUnlike(first)
	if control == nil || len(changed) != 1 {
		return nil
	}
	takings, _ := l.findTakings(ctx, r, changed, control, trace.PartsOf(others[at-1].exchange))
	if len(takings) != 1 || takings[0].given.path == nil && takings[0].given.Header == "" || takings[0].given.value != changed[0].value {
		return nil
	}
	g := takings[0].given
	p := &paging{Kind: "cursor", Param: changed[0].key, Next: g.path.FormatSafely("data")}
	if g.Header != "" {
		p.Next = g.From("response")
	} else if list := g.list(); list >= 0 {
		if in := g.path[list]; int(in.Key.Num) != len(in.In.Array())-1 {
			return nil
		}
		p.Next = g.path.FormatLast("data", list)
	}
	if start, sent := first[p.Param]; sent {
		p.Start = changed[0].literal(start)
	}
	return p
}
