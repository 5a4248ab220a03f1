package trace

import (
	"cmp"
	"context"
	"iter"
	"slices"
)

// A group is leaves that are changed in one load.
type group struct {
	leaves []*leaf
	rank   int    // 0 if it is part of one that altered the element. It rises with each load above it that broke the page
	rest   *group // the other half, until this one is tried
	guilty bool   // the effect of the whole is known to be this half's, so it is halved without a load
	did    effect // that effect
}

// search finds the leaves that bear on the element by halving, in at most so many loads. It tries the
// first few leaves before the rest, and what only broke the page after what altered the element.
func (x *experiment) search(ctx context.Context, leaves []*leaf, first, variant, loads int) iter.Seq[finding] {
	return func(yield func(finding) bool) {
		first = min(first, len(leaves))
		queue := []*group{{leaves: leaves[:first]}, {leaves: leaves[first:]}}
		for limit := x.loads + loads; len(queue) > 0; {
			if x.err != nil || x.loads >= limit {
				x.unfinished = true
				return
			}
			slices.SortStableFunc(queue, func(a, b *group) int { return cmp.Compare(a.rank, b.rank) })
			g := queue[0]
			queue = queue[1:]
			g.leaves = slices.DeleteFunc(slices.Clone(g.leaves), func(l *leaf) bool { return x.examined[l] && !x.cleared[l] })
			switch len(g.leaves) {
			case 0:
			case 1:
				found := x.examine(ctx, g.leaves[0], variant)
				if x.cleared[found.leaf] && g.rest != nil {
					g.rest.guilty = true
				}
				if found.proof != unproven && !yield(found) {
					return
				}
			default:
				queue = append(x.try(ctx, g, variant), queue...)
			}
		}
	}
}

// try changes a group, and returns its halves if that did anything.
func (x *experiment) try(ctx context.Context, g *group, variant int) []*group {
	var named []*leaf
	if !g.guilty {
		changes := changesOf(g.leaves, variant)
		outcome, did := x.load(ctx, changes...)
		g.did = did
		if did == unchanged {
			for _, l := range g.leaves {
				x.cleared[l] = true
			}
			if g.rest != nil {
				g.rest.guilty = true
			}
			return nil
		}
		text := x.Read(outcome.Value)
		for _, c := range changes {
			if (c.leaf.alike.Quality > 0 || c.leaf.kind == textLeaf) && x.shows(text, c) != "" {
				named = append(named, c.leaf)
			}
		}
	}
	rank := 0
	if g.did == broken && len(named) == 0 {
		rank = min(g.rank+1, 2)
	}
	near, far := halve(g.leaves, named)
	rest := &group{leaves: far, rank: rank, did: g.did}
	return []*group{{leaves: near, rank: rank, rest: rest}, rest}
}

// halve parts the leaves whose marks the element showed from the others. Failing that it halves the responses, and then the leaves of one.
func halve(leaves, named []*leaf) (near, far []*leaf) {
	isNear := map[*leaf]bool{}
	for _, l := range named {
		isNear[l] = true
	}
	if len(named) == 0 || len(named) == len(leaves) {
		order := map[*Exchange]int{}
		for _, l := range leaves {
			if _, seen := order[l.part.Exchange]; !seen {
				order[l.part.Exchange] = len(order)
			}
		}
		for i, l := range leaves {
			isNear[l] = len(order) > 1 && order[l.part.Exchange] < len(order)/2 || len(order) == 1 && i < len(leaves)/2
		}
	}
	for _, l := range leaves {
		if isNear[l] {
			near = append(near, l)
		} else {
			far = append(far, l)
		}
	}
	return near, far
}
