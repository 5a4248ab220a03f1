package trace

import (
	"context"
	"math"
	"slices"
	"strings"

	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

// A number may change the element without being its source: as a key, as an index into a table in the page's code, or as a
// count of decimals. A source gives new values however far it goes. A selector gives only those that the page already has.

// tableBytes is how near to one another the numbers of one table in the code are taken to be.
const tableBytes = 1000

// tableLoads is how many more values a number is given that seems to pick from one.
const tableLoads = 4

// mayBeKey reports whether a change may only have picked another record: another column has both the old value and the new.
func (x *experiment) mayBeKey(c change) bool {
	type column struct {
		part *Part
		name string
	}
	holders := func(text string) map[column]bool {
		found := map[column]bool{}
		for _, l := range x.pick(func(l *leaf) bool { return l.text == text }) {
			found[column{l.part, l.name}] = true
		}
		return found
	}
	old := holders(c.leaf.text)
	for at := range holders(c.value) {
		if old[at] && at != (column{c.leaf.part, c.leaf.name}) {
			return true
		}
	}
	return false
}

// isQuantity reports whether a leaf is a count, or a number that is no time.
func (l *leaf) isQuantity() bool {
	_, isTime := likeness.InstantOf(likeness.ValueOf(l.text))
	return l.kind == listLeaf || l.kind == numberLeaf && !isTime
}

// onlyPicks reports whether a quantity that has given the element several values may have picked them all from a table.
func (x *experiment) onlyPicks(ctx context.Context, f finding) bool {
	if !f.leaf.isQuantity() {
		return false
	}
	shown := []string{x.control.Value}
	areKeys := f.leaf.kind == numberLeaf
	for _, t := range f.trials {
		shown = append(shown, t.outcome.Value)
		areKeys = areKeys && x.mayBeKey(t.change)
	}
	switch {
	case !x.isNumeric() && spells(x.tables(), strings.Join(shown, " ")):
		return true
	case !areKeys && (!x.isNumeric() || !x.tabulates(shown)):
		return false
	}
	outcome, did := x.load(ctx, f.leaf.changed(far, 0))
	if areKeys {
		return did != altered || slices.Contains(shown, outcome.Value)
	}
	if did == altered {
		shown = append(shown, outcome.Value)
	}
	// A few short numbers, such as percentages, are near one another somewhere in any large bundle.
	for mark := 1; mark <= tableLoads && f.leaf.kind == numberLeaf && x.tabulates(shown); mark++ {
		if outcome, did := x.load(ctx, f.leaf.changed(mark%2, mark)); did == altered {
			shown = append(shown, outcome.Value)
		}
	}
	return x.tabulates(shown)
}

// tables are the texts that a number may pick from, and that no load changes: the page's code, and its storage without credentials.
func (x *experiment) tables() []string {
	tables := slices.Clone(x.loader.Code())
	for name, value := range x.control.Stored {
		if !redact.IsCredential(name, value) {
			tables = append(tables, strings.ToLower(redact.MaskCredentials(value)))
		}
	}
	return tables
}

// rotates reports whether a number goes round a list, as a day does that picks a saying: each step gives other words, however far it has gone.
// A text that only grows, as a row of stars does, is from no list.
func (x *experiment) rotates(ctx context.Context, l *leaf) bool {
	if l.kind != numberLeaf || !l.isQuantity() {
		return false
	}
	first, did := x.load(ctx, l.changed(far, 0))
	if did == broken {
		return false
	}
	next, did := x.load(ctx, l.changed(far, 1))
	return did != broken && !strings.HasPrefix(next.Value, first.Value) && !strings.ContainsAny(next.Value, likeness.Digits)
}

// restyles reports whether a text is the element's own value in another style: in another case, to other decimals, or cut elsewhere.
func (x *experiment) restyles(text string, by *leaf) bool {
	const shortestCut = 3
	other := x.Read(text)
	if !x.isNumeric() {
		short := min(x.shown.Alphanumeric, other.Alphanumeric)
		long := max(x.shown.Alphanumeric, other.Alphanumeric)
		return short != "" && short == long || by.isQuantity() && len(short) >= shortestCut && strings.HasPrefix(long, short)
	}
	own := likeness.Numeral().FindAllString(x.shown.Text, -1)
	its := likeness.Numeral().FindAllString(other.Text, -1)
	return slices.EqualFunc(own, its, func(a, b string) bool {
		for _, one := range likeness.NumbersIn(a) {
			for _, two := range likeness.NumbersIn(b) {
				if one.Format+two.Format == "" && math.Abs(one.Value-two.Value) <= max(one.Unit, two.Unit)/2 && (one.Unit != two.Unit || one.Value == two.Value) {
					return true
				}
			}
		}
		return false
	})
}

// spells reports whether each word of a text is written in some of the page's code.
func spells(codes []string, text string) bool {
	// A bundle may escape other letters.
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r < 'a' || r > 'z' })
	for _, code := range codes {
		words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(code, word) })
	}
	return len(words) == 0
}

// tabulates reports whether each text has a number of its own that is written in the page's code or storage, all near one another.
func (x *experiment) tabulates(texts []string) bool {
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	holders := map[string][]int{}
	for i, text := range texts {
		for _, number := range likeness.Numeral().FindAllString(likeness.Normalise(text), -1) {
			holders[significant(number)] = append(holders[significant(number)], i)
		}
	}
	for _, code := range x.tables() {
		lastSeen := slices.Repeat([]int{-tableBytes}, len(texts))
		for at := 0; at < len(code); at++ {
			from := at
			for at < len(code) && (isWordByte(code[at]) || code[at] == '.') {
				at++
			}
			if at == from || code[from] > '9' {
				continue
			}
			if of := holders[significant(code[from:at])]; len(of) < len(texts) {
				for _, i := range of {
					lastSeen[i] = at
				}
			}
			if at-slices.Min(lastSeen) < tableBytes {
				return true
			}
		}
	}
	return false
}

// significant is a number's digits without its marks and its outer zeros, so $19.90 is like 1990.
func significant(number string) string { return strings.Trim(likeness.Alphanumeric(number), "0") }
