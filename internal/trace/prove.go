package trace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"glovebox/internal/trace/likeness"
)

// The loads that each search may take.
const (
	alikeLoads = 24
	kindLoads  = 36
	moreLoads  = 14 // for a computed value's other inputs
)

const (
	maxParts = 4 // of a text that are each traced
	nearest  = 8 // leaves to the element's neighbours, which are tried before the rest
)

// run returns what the element is made from, the chief part first, and apart from that the leaves that only switch it.
func (x *experiment) run(ctx context.Context) (proven, switching []finding) {
	proven, computed, switching := x.findAlike(ctx)
	var parts []string
	for _, f := range proven {
		parts = append(parts, x.explains(f))
	}
	explained := strings.Join(parts, "")
	if len(proven) > 0 && (!x.isNumeric() || strings.ContainsAny(explained, likeness.Digits)) {
		return proven, nil
	}
	if len(computed) == 0 {
		var more []finding
		computed, more = x.findUnlike(ctx, len(proven) > 0)
		switching = append(switching, more...)
	}
	// A unit or a currency is not the source of the number beside it.
	const longestUnit = 3
	switch {
	case len(computed) > 0:
		first := x.decisive(ctx, computed[0])
		if first.proof == switches {
			return nil, []finding{first}
		}
		return append(x.withOtherInputs(ctx, first), proven...), nil
	case len(explained) > longestUnit && !slices.ContainsFunc(switching, func(f finding) bool { return f.proof == varies }):
		return proven, nil
	}
	switch code, ok := x.codeAmong(ctx, switching); {
	case ok && code.proof >= encodes:
		return append([]finding{code}, proven...), nil
	case ok:
		return nil, []finding{code}
	}
	for i := range switching {
		switching[i].proof = switches
	}
	return nil, switching
}

// explains is the part of the element's text that resembles a finding's leaf.
func (x *experiment) explains(f finding) string {
	return likeness.Alphanumeric(x.shown.Text[f.leaf.alike.From:f.leaf.alike.To])
}

// findAlike tries the leaves that resemble the text, and then those that resemble what is left of it.
func (x *experiment) findAlike(ctx context.Context) (shown, computed, switching []finding) {
	for searching := true; searching && len(shown) < maxParts; {
		searching = false
		alike := x.pick(func(l *leaf) bool {
			isCaption := l.kind == nameLeaf && len(shown) > 0
			return l.alike.Quality > 0 && !x.cleared[l] && !isCaption && !slices.ContainsFunc(shown, func(f finding) bool { return f.leaf.alike.Overlaps(l.alike.Span) })
		})
		slices.SortStableFunc(alike, func(a, b *leaf) int { return cmp.Compare(x.promise(b), x.promise(a)) })
		for f := range x.search(ctx, alike, 1, 0, alikeLoads) {
			if f.proof == follows {
				f.source = x.locate(ctx, f)
			}
			if searching = f.source != nil; searching {
				shown = append(shown, f)
				break
			}
			switch {
			case f.proof == follows:
				x.inCode = true // and data may have chosen these words
			case f.proof <= encodes:
				switching = append(switching, f)
			default:
				computed = append(computed, f)
			}
		}
	}
	weight := func(f finding) int {
		part := x.explains(f)
		return len(part) + 3*len(strings.Join(likeness.Integer().FindAllString(part, -1), ""))
	}
	slices.SortStableFunc(shown, func(a, b finding) int {
		return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.leaf.alike.From, b.leaf.alike.From))
	})
	return shown, computed, switching
}

// promise ranks a leaf that resembles more of the text, or does so more closely, higher, and a value above a list's length or a name.
func (x *experiment) promise(l *leaf) float64 {
	if l.kind == listLeaf || l.kind == nameLeaf && x.Attribute == "" {
		return 0
	}
	return float64(l.alike.To-l.alike.From) * l.alike.Quality
}

// findUnlike searches all the leaves, one kind after another, until it has proof of one.
func (x *experiment) findUnlike(ctx context.Context, briefly bool) (proven, switching []finding) {
	type pass struct {
		kind    leafKind
		variant int
	}
	// A number that grows may stay within the same word, or be past the most that is shown.
	passes := []pass{{textLeaf, 0}, {numberLeaf, 0}, {flagLeaf, 0}, {numberLeaf, 1}, {numberLeaf, 2}, {nullLeaf, 0}}
	if x.isNumeric() {
		passes = []pass{{numberLeaf, 0}, {listLeaf, 0}, {textLeaf, 0}, {numberLeaf, 1}, {listLeaf, 1}, {numberLeaf, small}, {listLeaf, small}, {sizeLeaf, 0}, {nullLeaf, 0}}
	}
	if briefly {
		passes = passes[:3]
	}
	for _, p := range passes {
		if p.kind == nullLeaf && !x.isNumeric() && len(switching) > 0 {
			break
		}
		leaves := x.pick(func(l *leaf) bool {
			return l.kind == p.kind && (p.variant == 0) != x.cleared[l] && (p.variant != small || likeness.ValueOf(l.shownAs()).Number > 3)
		})
		for f := range x.search(ctx, leaves, firstOf(leaves), p.variant, kindLoads) {
			if !f.mayChoose() && !x.choosesAny(ctx, f, switching) {
				return []finding{f}, nil
			}
			switching = append(switching, f)
		}
	}
	return nil, switching
}

// firstOf is how many leaves to try before the rest: a few, if those are near the element's neighbours.
func firstOf(leaves []*leaf) int {
	if len(leaves) > 2*nearest && leaves[0].distance < noAnchor {
		return nearest
	}
	return len(leaves)
}

// decisive looks past a number that moves the element one way only, as any point of a series moves its highest, for one
// that moves it both ways. There is none in a tie or at a limit, and the first then stands. If the loads run out, it is not proven.
func (x *experiment) decisive(ctx context.Context, first finding) finding {
	if !first.oneWay {
		return first
	}
	x.unfinished = false
	others := x.pick(func(l *leaf) bool { return l.kind == numberLeaf && !x.cleared[l] })
	for f := range x.search(ctx, others, len(others), reversed, kindLoads) {
		if f.proof >= varies && !f.oneWay {
			return f
		}
	}
	if column := x.columnOf(first.leaf); len(column) > 0 {
		_, did := x.load(ctx, changesOf(column, variants-1)...)
		first.column = did == altered
	}
	if x.unfinished || x.err != nil {
		first.proof = switches
	}
	return first
}

// withOtherInputs adds the other numbers that a value is computed from, as a sum or a product is. It leaves out one that only chooses among them.
func (x *experiment) withOtherInputs(ctx context.Context, first finding) []finding {
	inputs := []finding{first}
	if first.proof != varies || first.leaf.kind != numberLeaf || first.column {
		return inputs
	}
	for i, limit := 0, x.loads+moreLoads; i < len(inputs) && i < maxParts; i++ {
		inputs[i].column = x.sumsColumn(ctx, inputs[i])
		others := x.pick(func(l *leaf) bool { return l.kind == numberLeaf && !x.cleared[l] })
		for f := range x.search(ctx, others, len(others), 0, limit-x.loads) {
			if f.proof == varies && (!f.oneWay || first.oneWay) {
				inputs = append(inputs, f)
				break
			}
		}
	}
	if len(inputs) > 1 {
		kept := slices.DeleteFunc(slices.Clone(inputs), func(f finding) bool { return x.overrides(ctx, f, inputs) })
		if len(kept) > 0 {
			inputs = kept
		}
	}
	// An amount has more digits than a quantity or a count of decimals.
	slices.SortStableFunc(inputs, func(a, b finding) int { return cmp.Compare(min(len(b.leaf.text), 3), min(len(a.leaf.text), 3)) })
	return inputs
}

// sumsColumn reports whether the same field of the other records counts as well as the finding's, and not in its place.
func (x *experiment) sumsColumn(ctx context.Context, f finding) bool {
	column := slices.DeleteFunc(x.columnOf(f.leaf), func(l *leaf) bool { return x.cleared[l] })
	if len(column) == 0 {
		return false
	}
	for _, l := range column {
		x.examined[l] = true
	}
	changes := changesOf(column, 0)
	without, did := x.load(ctx, changes...)
	if did != altered {
		return false
	}
	with, did := x.load(ctx, append(changes, f.change)...)
	return did == altered && with.Value != without.Value && with.Value != f.shown()
}

// overrides reports whether the other inputs cease to count once one is changed, which has then chosen other data.
func (x *experiment) overrides(ctx context.Context, f finding, inputs []finding) bool {
	var changes []change
	for _, input := range inputs {
		changes = append(changes, input.change)
	}
	outcome, did := x.load(ctx, changes...)
	return did == altered && outcome.Value == f.shown()
}
