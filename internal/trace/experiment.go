package trace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
)

// An experiment ends when it has used either of these.
const (
	maxLoads          = 120
	experimentTimeout = 20 * time.Second
)

var (
	errSpent    = errors.New("the experiment reached its limit of loads or of time")
	errAstray   = errors.New("the element shows another number when nothing is changed, and that follows what the page received")
	errUnsteady = errors.New("the element differs between two loads in which nothing was changed")
)

// An experiment loads the page with changed leaves, and sees what becomes of the element. It belongs to one goroutine.
type experiment struct {
	*Subject
	global   func(name string) string // of the capture
	loader   repeat.Loader
	control  repeat.Outcome
	odd      int     // the figure in which that differs from the tab, or -1
	leaves   []*leaf // the likeliest first
	loads    int
	deadline time.Time
	err      error // why it can load no more
	steady   bool  // a changed load has left the element as it was

	cleared    map[*leaf]bool // a change to them did nothing
	examined   map[*leaf]bool
	unfinished bool // a search has left groups untried
	inCode     bool // the element follows a literal of a script
}

// An effect is what a load did to the element.
type effect int

const (
	unchanged effect = iota
	altered          // it is in its place, and shows another value
	broken           // it has gone, shows no value, or may be another record's
)

// A proof is how a leaf bears on the element, weakest first.
type proof int

const (
	unproven proof = iota // it does nothing, or breaks the page
	switches              // the element shows something else, as it may for an id, a flag or a code
	chooses               // nothing else bears on the element's words, but they are a sentence, or it rewords a few other texts too
	encodes               // the element shows the words that stand for another code, and nothing else stirs
	varies                // each value gives another text
	follows               // the element shows the very value that it is given
)

// A finding is a leaf that bears on the element, with a change that showed it.
type finding struct {
	change
	proof    proof
	trials   []trial // that gave the element another text in its place, the last being of the change
	source   *Source // of one that the element follows
	column   bool    // the same field of the list's other records counts too
	restyles bool    // no trial gave the element another value, only another style
	oneWay   bool    // a number that does nothing when it is reversed
}

// A trial is a load with one change.
type trial struct {
	change  change
	outcome repeat.Outcome
}

// shown is what the element showed with the finding's change.
func (f finding) shown() string { return f.trials[len(f.trials)-1].outcome.Value }

// with returns the finding after another trial.
func (x *experiment) with(f finding, c change, outcome repeat.Outcome, p proof) finding {
	restyles := (f.restyles || len(f.trials) == 0) && x.restyles(outcome.Value, c.leaf)
	return finding{change: c, proof: p, trials: append(f.trials, trial{c, outcome}), restyles: restyles}
}

var noValue = lazy.Regexp(`NaN|undefined|\bnull\b|Invalid [Dd]ate|\[object `)

func (x *experiment) load(ctx context.Context, changes ...change) (repeat.Outcome, effect) {
	if x.err == nil && (x.loads >= maxLoads || time.Now().After(x.deadline)) {
		x.err = errSpent
	}
	if x.err != nil {
		return repeat.Outcome{}, broken
	}
	x.loads++
	var outcome repeat.Outcome
	outcome, x.err = x.loader.Load(ctx, repeat.Change{Texts: textsWith(changes...)})
	switch {
	case x.err != nil || !outcome.Found:
		return outcome, broken
	case outcome.Value == x.control.Value:
		x.steady = true
		return outcome, unchanged
	case x.movesOddFigure(outcome):
		x.err = errAstray
		return outcome, broken
	case outcome.Moved || !strings.ContainsFunc(outcome.Value, likeness.IsSymbolic) || noValue().MatchString(outcome.Value) && !noValue().MatchString(x.control.Value):
		return outcome, broken
	}
	return outcome, altered
}

// movesOddFigure reports whether a change has reached the figure in which the copy differs. The copy then has other data than the tab.
func (x *experiment) movesOddFigure(outcome repeat.Outcome) bool {
	own := repeat.Figures(x.control.Value)
	its := repeat.Figures(outcome.Value)
	return x.odd >= 0 && len(own) == len(its) && own[x.odd] != its[x.odd]
}

// tryOddFigure changes the numbers that the search had no need of, since that figure may be computed from one. If it is, x.err says so.
func (x *experiment) tryOddFigure(ctx context.Context) {
	untried := x.pick(func(l *leaf) bool { return l.kind == numberLeaf && !x.cleared[l] })
	for range x.search(ctx, untried, len(untried), 0, moreLoads) {
	}
}

// isSteady makes sure that a difference is a change's doing. The element must once have come through a load as it was.
func (x *experiment) isSteady(ctx context.Context) bool {
	if !x.steady {
		if _, did := x.load(ctx); did != unchanged && x.err == nil {
			x.err = errUnsteady
		}
	}
	return x.steady
}

// essence is what a source must be able to change: the digits of a text that has any. A currency or a unit changes only the rest.
func (x *experiment) essence(text string) string {
	if !x.isNumeric() {
		return text
	}
	return strings.Join(likeness.Integer().FindAllString(likeness.Normalise(text), -1), " ")
}

func (x *experiment) isNumeric() bool { return strings.ContainsAny(x.shown.Text, likeness.Digits) }

// shows returns the part of a text that is a change's value, where the element did not show that before.
func (x *experiment) shows(text *likeness.PageText, c change) string {
	v := likeness.ValueOf(c.value)
	m := text.Match(v)
	if m.Quality == 0 || x.shown.Match(v).Quality > 0 && likeness.IndexWord(x.shown.Text, text.Text[m.From:m.To]) >= 0 {
		return ""
	}
	return likeness.Alphanumeric(text.Text[m.From:m.To])
}

// examine changes one leaf in several ways, until it is plain how the element depends on it.
func (x *experiment) examine(ctx context.Context, l *leaf, first int) finding {
	x.examined[l] = true
	best := finding{change: change{leaf: l}}
	switch {
	case first == small:
		return x.examineCapped(ctx, l)
	case first == reversed && !x.movesBack(ctx, best):
		x.cleared[l] = true
		return best
	case first == reversed:
		first = 0
	}
	saturates := false
	essences := map[string]bool{}
	chance := 1.0  // that the element has shown the new values by accident
	isNew := false // one of them is not a key that another column has
	for try := range variants {
		variant := (first + try) % variants
		c := l.changed(variant, 0)
		outcome, did := x.load(ctx, c)
		if did == unchanged && try == 0 {
			x.cleared[l] = true
			return best
		}
		saturates = saturates || did == unchanged
		if shown := x.shows(x.Read(outcome.Value), c); shown != "" && l.alike.Quality > 0 {
			isNew = isNew || !x.mayBeKey(c)
			if chance *= 1 - likeness.Distinctiveness(shown); chance < 0.5 && isNew {
				return finding{change: c, proof: follows}
			}
		}
		if did != unchanged && outcome.Found && !outcome.Moved && x.isIntact(outcome) {
			best = x.with(best, c, outcome, switches)
		}
		if essence := x.essence(outcome.Value); did == altered && essence != "" && essence != x.essence(x.control.Value) && !x.restyles(outcome.Value, l) {
			essences[essence] = true
			// An index or an id gives other data for a near value, and none for a far one.
			if len(essences) > 1 && (variant == variants-1 || l.kind != numberLeaf) && l.kind != nameLeaf && x.isSteady(ctx) {
				best = x.with(best, c, outcome, switches)
				if x.onlyPicks(ctx, best) {
					break
				}
				if chance < 0.5 {
					return finding{change: c, proof: follows}
				}
				best.proof = varies
				best.oneWay = l.kind == numberLeaf && !x.movesBack(ctx, best)
				return best
			}
		}
		if l.kind == flagLeaf {
			break
		}
	}
	if saturates && x.isNumeric() && (l.kind == numberLeaf || l.kind == listLeaf) {
		if capped := x.examineCapped(ctx, l); capped.proof == follows {
			return capped
		}
	}
	// A page that has searched for the text drops a record that no longer holds it.
	if l.kind == textLeaf && l.alike.Quality > 0 {
		c := l.extended()
		if outcome, did := x.load(ctx, c); did == altered && x.shows(x.Read(outcome.Value), c) != "" {
			return finding{change: c, proof: follows}
		}
	}
	if other := x.peerOf(l); other != nil && !x.isNumeric() {
		c := l.swapped(other)
		if outcome, did := x.load(ctx, c); did == altered && x.isIntact(outcome) && x.isSteady(ctx) {
			best = x.with(best, c, outcome, switches)
			if x.List != nil && slices.Contains(x.List.Peers, outcome.Value) {
				best.proof = encodes
			}
		}
	}
	return best
}

// movesBack reports whether the element changes when a finding's number is reversed.
func (x *experiment) movesBack(ctx context.Context, f finding) bool {
	c := f.leaf.changed(reversed, 0)
	if slices.ContainsFunc(f.trials, func(t trial) bool { return t.change.value == c.value }) {
		return true
	}
	_, did := x.load(ctx, c)
	return did != unchanged && x.err == nil
}

// examineCapped gives a count two small values, which a page shows even if it cuts larger ones to "99+".
func (x *experiment) examineCapped(ctx context.Context, l *leaf) finding {
	var c change
	for mark := range 2 {
		c = l.changed(small, mark)
		if outcome, did := x.load(ctx, c); did != altered || x.essence(outcome.Value) != c.value {
			return finding{change: c}
		}
	}
	return finding{change: c, proof: follows}
}

// isIntact reports whether the page has about as many elements as before: it has lost no row, and shows no page of error.
func (x *experiment) isIntact(outcome repeat.Outcome) bool {
	const slack = 1
	return max(outcome.Elements-x.control.Elements, x.control.Elements-outcome.Elements) <= slack
}

// columnOf lists the other leaves in a leaf's place in the records of a list, or of an object that has them by key.
// Two members that only share a name, such as open.count and closed.count, are no column.
func (x *experiment) columnOf(l *leaf) []*leaf {
	named := x.pick(func(other *leaf) bool {
		return other != l && other.part == l.part && other.name == l.name && other.kind == l.kind && l.name != "" && !l.isCount()
	})
	listed := slices.DeleteFunc(slices.Clone(named), func(other *leaf) bool { return other.route != l.route })
	if len(listed) == 0 && len(named) > 1 {
		return named
	}
	return listed
}

// peerOf returns one of those with another value, which is then likely to be a code that the page knows.
func (x *experiment) peerOf(l *leaf) *leaf {
	for _, other := range x.columnOf(l) {
		if other.text != l.text {
			return other
		}
	}
	return nil
}

func (x *experiment) pick(wanted func(*leaf) bool) (leaves []*leaf) {
	for _, l := range x.leaves {
		if wanted(l) {
			leaves = append(leaves, l)
		}
	}
	return leaves
}

func changesOf(leaves []*leaf, variant int) []change {
	changes := make([]change, len(leaves))
	for mark, l := range leaves {
		changes[mark] = l.changed(variant, mark)
	}
	return changes
}
