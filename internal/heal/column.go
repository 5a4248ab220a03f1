package heal

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document"
	"glovebox/internal/heal/scorer"
)

const (
	maxParts    = 150 // of a row
	checkedRows = 1000
	sameValues  = "same values"
)

// A column is what one selector reads from a sample of rows. Samples are digests of its values.
type column struct {
	Tag     string   `json:"tag"`
	Classes []string `json:"classes,omitempty"`
	Shape   string   `json:"shape,omitempty"`  // of the first value
	Shapes  []string `json:"shapes,omitempty"` // of the others, where they differ
	Samples []string `json:"samples"`
	Rows    []int    `json:"rows,omitempty"`     // which of the sampled rows gave each; older entries do not say
	Unseen  bool     `json:"unseen,omitempty"`   // its first element showed no text
	Ticks   bool     `json:"ticks,omitempty"`    // it was a checkbox before the row's first text, which selects the row
	Twinned bool     `json:"twinned,omitempty"`  // in most rows another part showed the same value
	Cells   int      `json:"cells,omitempty"`    // how many children its first row had
	StandIn string   `json:"stand_in,omitempty"` // the selector that it had healed to

	selector string
	known    bool // the rows had it when the list was learned, beside the field
}

// A reader gives the value of a part of a row.
type reader func(*document.Document) string

// partOf is the part of a row that a selector finds, or nil. No selector means the row.
func partOf(row *document.Document, selector string) *document.Document {
	if selector == "" {
		return row
	}
	if found, _ := row.Select(selector, 1); len(found) > 0 { // one that fails finds nothing
		return found[0]
	}
	return nil
}

func columnOf(rows []*document.Document, selector string, read reader) column {
	c := column{selector: selector}
	for i, row := range rows {
		if part := partOf(row, selector); part != nil && read(part) != "" {
			c.Ticks = ticksRow(part, row) && (c.Ticks || c.Samples == nil)
			c.add(part, read(part))
			c.Rows = append(c.Rows, i)
		}
	}
	return c
}

func ticksRow(part, row *document.Document) bool {
	if part.Tag() != "input" || part.Value("type") != "checkbox" {
		return false
	}
	parts := row.Inner(maxParts)
	return !slices.ContainsFunc(parts[:max(slices.IndexFunc(parts, part.Is), 0)], func(before *document.Document) bool {
		return !before.Holds(part) && (before.Tag() == "input" || before.Shown() != "")
	})
}

// rememberColumn is columnOf, with what is worth the cost only for a column that is stored.
func rememberColumn(rows []*document.Document, selector string, read reader) column {
	c := columnOf(rows, selector, read)
	c.Twinned = hasTwin(rows, selector, read)
	c.Cells = cellsIn(rows[0])
	return c
}

func cellsIn(row *document.Document) int {
	return len(filter(row.Inner(maxParts), func(part *document.Document) bool { return part.Parent().Is(row) }))
}

// mayHaveShifted reports whether the old values in another part of such a row would show that the columns have moved.
// Numbers also move by themselves, from this week's column to last week's, so the row must have gained or lost a cell.
func (c *column) mayHaveShifted(row *document.Document) bool {
	return c.Cells > 0 && (!strings.Contains(c.Shape, "9") || c.Cells != cellsIn(row))
}

// hasTwin reports whether most of the rows that have a part show its value in another part with that tag too.
func hasTwin(rows []*document.Document, selector string, read reader) bool {
	var having, twinned int
	for _, row := range rows {
		part := partOf(row, selector)
		if part == nil || part.Shown() == "" {
			continue
		}
		having++
		value := read(part)
		isTwin := func(other *document.Document) bool {
			return other.Tag() == part.Tag() && !other.Holds(part) && !part.Holds(other) && read(other) == value && other.Shown() == part.Shown()
		}
		if slices.ContainsFunc(row.Inner(maxParts), isTwin) {
			twinned++
		}
	}
	return 2*twinned > having
}

func (c *column) add(element *document.Document, value string) {
	if value == "" {
		return
	}
	shape := patternOf(value)
	if c.Samples == nil {
		c.Tag = element.Tag()
		c.Classes = element.Classes()
		c.Shape = shape
		c.Unseen = element.Shown() == ""
	} else if shape != c.Shape && !slices.Contains(c.Shapes, shape) {
		c.Shapes = append(c.Shapes, shape)
	}
	c.Samples = append(c.Samples, valueDigest(value))
}

// survivorsIn yields the index of each sample whose row is still there, and that row.
func (c *column) survivorsIn(p pairing) iter.Seq2[int, *document.Document] {
	return func(yield func(int, *document.Document) bool) {
		for i, at := range c.Rows {
			if at < len(p.successors) && p.successors[at] != nil && !yield(i, p.successors[at]) {
				return
			}
		}
	}
}

func (c *column) equals(other column) bool { return slices.Equal(c.Samples, other.Samples) }

func (c *column) countShared(other column) int {
	return len(filter(other.Samples, func(sample string) bool { return slices.Contains(c.Samples, sample) }))
}

// isConstant reports whether each row had the same value, as with a Delete for each record.
func (c *column) isConstant() bool {
	return len(c.Samples) > 1 && len(slices.Compact(slices.Clone(c.Samples))) == 1
}

func (c *column) isControl() bool { return c.Tag == "a" || c.Tag == "button" }

func (c *column) sharedNames(classes []string) float64 {
	if len(c.Classes) == 0 {
		return 0
	}
	return scorer.WordOverlap(strings.Join(c.Classes, " "), strings.Join(classes, " "))
}

// hasTellingForm reports whether the form alone tells a value from others. Plain words and bare numbers could be anything.
func (c *column) hasTellingForm() bool {
	return !c.isProse() && strings.Trim(c.Shape, "9a ") != ""
}

// isProse reports whether the values were words, or too varied to have a form.
func (c *column) isProse() bool {
	hasNoNumber := func(shape string) bool { return !strings.Contains(shape, "9") }
	return len(c.Shapes) > 2 || hasNoNumber(c.Shape) || slices.ContainsFunc(c.Shapes, hasNoNumber)
}

// hasForm reports whether a value has the form of those that were learned.
func (c *column) hasForm(value string) bool {
	isLike := func(shape string) bool {
		return strings.ReplaceAll(shape, " ", "") == strings.ReplaceAll(patternOf(value), " ", "")
	}
	count := func(is func(rune) bool) int { return len(filter([]rune(value), is)) }
	return isLike(c.Shape) || slices.ContainsFunc(c.Shapes, isLike) || c.isProse() && count(unicode.IsLetter) > count(unicode.IsDigit)
}

var secondaryAmount = lazy.Regexp(`(?i)\b(s|del|strike|old|was|compare|original|previous|rrp|msrp|shipping|delivery|postage|fee|deposit|savings?|month(ly)?)\b`)

// isSecondaryAmount recognises an amount that is shown beside the main one, such as a former price or the shipping.
func isSecondaryAmount(tag string, classes []string) bool {
	return secondaryAmount().MatchString(joinWords(tag, classes))
}

// A columnSearch looks for a remembered column in the rows of a live list.
type columnSearch struct {
	old     *column
	read    reader
	rows    []*document.Document
	pairing          // of the old rows with those, if it is known
	known   []string // the selectors of the rows' other parts, when it was learned
	claimed []column // what the script's other fields read
}

// A columnVerdict has a selector and the evidence for it, or else why a column that resembled the old one will not do, if any did.
type columnVerdict struct{ selector, evidence, doubt string }

// find chooses the one new part of the rows that has the earlier values, or else values like them, and that holds in every row.
func (s *columnSearch) find() columnVerdict {
	candidates := s.candidates()
	fitting := filter(candidates, s.hasSameValues)
	evidence := sameValues
	if len(fitting) == 0 && (!s.old.isConstant() || s.old.Ticks) {
		fitting = filter(candidates, s.hasLikeValues)
		evidence = "values of the same form"
	}
	if len(fitting) == 0 {
		return columnVerdict{}
	}
	sound := filter(fitting, func(c column) bool { return s.holdsInEveryRow(c.selector) })
	if len(sound) == 0 {
		return columnVerdict{doubt: fitting[0].selector + " resembles it, but not in every row"}
	}
	// A wrapper reads as what it wraps, and the innermost comes last.
	if alike := filter(sound, func(c column) bool { return c.Unseen == s.old.Unseen }); len(alike) > 0 && !slices.ContainsFunc(sound, func(c column) bool { return !c.equals(alike[0]) }) {
		sound = alike // a title, and not the picture that is named after it
	}
	best := sound[len(sound)-1]
	if at := slices.IndexFunc(sound, func(c column) bool { return c.Tag == s.old.Tag && (len(c.Classes) > 0 || c.isControl()) }); at >= 0 {
		best = sound[at]
	}
	differs := func(other column) bool { return !best.equals(other) }
	isApart := func(other column) bool { return best.countShared(other) == 0 }
	if slices.ContainsFunc(sound, differs) || slices.ContainsFunc(fitting, isApart) {
		return columnVerdict{doubt: "several parts of the rows resemble it"}
	}
	if s.mayBeAnotherField(best, candidates) {
		return columnVerdict{doubt: best.selector + " resembles it, but may be another field"}
	}
	return columnVerdict{selector: best.selector, evidence: evidence}
}

// mayBeAnotherField reports whether the old values do not prove a column. The date of creation has those of the last change,
// until there is one. And during a sale the regular price has those of the price, beside a part that is named as well for it.
func (s *columnSearch) mayBeAnotherField(best column, candidates []column) bool {
	old := s.old
	names := old.sharedNames(best.Classes)
	isAsWellNamed := func(other column) bool {
		return old.sharedNames(other.Classes) >= max(names, 0.5) && s.hasLikeValues(other) && !best.equals(other)
	}
	hasLostTwin := old.Twinned && names < 0.5 && !hasTwin(s.sample(), best.selector, s.read)
	return hasLostTwin || old.hasTellingForm() && slices.ContainsFunc(candidates, isAsWellNamed)
}

// candidates lists the columns that no other field reads, and that are a secondary amount only if the old one was.
func (s *columnSearch) candidates() (columns []column) {
	sample := s.sample()
	isSecondary := isSecondaryAmount(s.old.Tag, s.old.Classes)
	for _, selector := range selectorsIn(sample, s.bestSelector) {
		c := columnOf(sample, selector, s.read)
		c.known = slices.Contains(s.known, selector)
		if len(c.Samples) > 0 && !slices.ContainsFunc(s.claimed, c.equals) && (isSecondaryAmount(c.Tag, c.Classes) == isSecondary || s.old.isControl()) {
			columns = append(columns, c)
		}
	}
	return columns
}

// sample has the old rows that are still there first, in their old order.
func (s *columnSearch) sample() []*document.Document {
	survivors := filter(s.successors, func(row *document.Document) bool { return row != nil })
	others := filter(s.rows[:min(len(s.rows), 2*sampledRows)], func(row *document.Document) bool { return !slices.Contains(survivors, row) })
	return sampleOf(append(survivors, others...))
}

// bestSelector is the first of a part's names under which the most rows have their old values. One class may be the value's own, as a status's is.
func (s *columnSearch) bestSelector(part, row *document.Document) string {
	best := part.SelectorIn(row)
	most, of := s.agreement(best)
	for name := range part.NamesIn(row) {
		if len(most) == of {
			break
		}
		if kept, _ := s.agreement(name); len(kept) > len(most) {
			best = name
			most = kept
		}
	}
	return best
}

// agreement returns the old values that a selector still gives in their own rows, and how many such rows there are.
func (s *columnSearch) agreement(selector string) (kept []string, of int) {
	for i, row := range s.old.survivorsIn(s.pairing) {
		of++
		if part := partOf(row, selector); part != nil && valueDigest(s.read(part)) == s.old.Samples[i] {
			kept = append(kept, s.old.Samples[i])
		}
	}
	return kept, of
}

// hasSameValues reports whether most of the old rows have their old values in a column. Half will do if one of those was
// a text that no other row had. Where the rows cannot be told, it is enough that the values are there, unless they are bare numbers.
func (s *columnSearch) hasSameValues(other column) bool {
	if other.known && len(other.Classes) > 0 { // one without a class is known by its place, which may now be the field's
		return false
	}
	kept, of := s.agreement(other.selector)
	if of < 2 {
		areCounts := s.old.Shape == "9" && len(s.old.Rows) > 1
		return !areCounts && 2*s.old.countShared(other) > min(len(s.old.Samples), len(other.Samples))
	}
	isTelling := func(value string) bool {
		return strings.Contains(s.old.Shape, "a") && len(filter(s.old.Samples, func(other string) bool { return other == value })) == 1
	}
	return 2*len(kept) > of || 2*len(kept) == of && slices.ContainsFunc(kept, isTelling)
}

func (s *columnSearch) hasLikeValues(other column) bool {
	old := s.old
	if old.Ticks {
		return other.Ticks && !other.known
	}
	hasLikeForm := other.Shape == old.Shape || old.isProse() && other.isProse()
	if other.known || !hasLikeForm {
		return false
	}
	return other.selector == old.StandIn || old.sharedNames(other.Classes) >= 0.5 || other.Tag == old.Tag && old.hasTellingForm()
}

// holdsInEveryRow reports whether a selector gives a value of the learned form in each row that shows one.
// Rows with a part more or fewer are where one that goes by position gives its neighbour, or nothing.
func (s *columnSearch) holdsInEveryRow(selector string) bool {
	var filled, empty []*document.Document
	layouts := map[string]bool{}
	byPosition := isPositional(selector)
	for _, row := range s.rows[:min(len(s.rows), checkedRows)] {
		found, _ := row.Select(selector, 2)
		byPosition = byPosition || len(found) > 1
		switch {
		case len(found) == 0 || s.read(found[0]) == "":
			empty = append(empty, row)
		case !s.old.hasForm(s.read(found[0])):
			return false
		default:
			filled = append(filled, row)
			layouts[found[0].Layout(row)] = true
		}
	}
	if len(filled) == 0 {
		return false
	}
	kind := partOf(filled[0], selector).Kind()
	countLike := func(row *document.Document) int {
		return len(filter(row.Inner(maxParts), func(part *document.Document) bool { return part.Kind() == kind && s.showsForm(part) }))
	}
	if byPosition {
		// Where the rows differ, only the value's form can vouch for a position.
		isOnly := s.old.hasTellingForm() && !slices.ContainsFunc(filled, func(row *document.Document) bool { return countLike(row) > 1 })
		if len(layouts) > 1 && !isOnly || slices.ContainsFunc(empty, func(row *document.Document) bool { return countLike(row) > 0 }) {
			return false
		}
	}
	return !s.isShownOtherwise(empty, filled, partOf(filled[0], selector).Tag())
}

func (s *columnSearch) showsForm(part *document.Document) bool {
	value := s.read(part)
	return value != "" && s.old.hasForm(value)
}

// isShownOtherwise reports whether an empty row has a value of the learned form, in a kind of part that the filled rows lack.
// One that wraps others counts only if it has the tag of the filled parts, or a form that tells.
func (s *columnSearch) isShownOtherwise(empty, filled []*document.Document, tag string) bool {
	usual := map[string]bool{}
	for _, row := range sampleOf(filled) {
		for _, part := range row.Inner(maxParts) {
			usual[part.Kind()] = true
		}
	}
	isValue := func(part *document.Document) bool {
		wraps := slices.ContainsFunc(part.Inner(3), func(inner *document.Document) bool { return s.read(inner) != "" })
		return !usual[part.Kind()] && s.showsForm(part) && (!wraps || part.Tag() == tag || s.old.hasTellingForm())
	}
	return slices.ContainsFunc(empty, func(row *document.Document) bool { return slices.ContainsFunc(row.Inner(maxParts), isValue) })
}

var positionInSelector = lazy.Regexp(`\[\d+\]|last\(\)|:(nth|first|last)-`)

func isPositional(selector string) bool { return positionInSelector().MatchString(selector) }

func sampleOf(rows []*document.Document) []*document.Document {
	return rows[:min(len(rows), sampledRows)]
}

// selectorsIn names each part of the first few rows.
func selectorsIn(rows []*document.Document, name func(part, row *document.Document) string) (selectors []string) {
	for _, row := range rows[:min(len(rows), 5)] {
		for _, part := range row.Inner(maxParts) {
			if selector := name(part, row); len(selectors) < maxParts && !slices.Contains(selectors, selector) {
				selectors = append(selectors, selector)
			}
		}
	}
	return selectors
}

// selectorsBeside names the parts of the first few rows, but for those that some selectors find.
func selectorsBeside(rows []*document.Document, own ...string) []string {
	return slices.DeleteFunc(selectorsIn(rows, func(part, row *document.Document) string {
		if slices.ContainsFunc(own, func(selector string) bool { return partOf(row, selector) != nil && partOf(row, selector).Is(part) }) {
			return ""
		}
		return part.SelectorIn(row)
	}), isEmpty)
}

// valueDigest ignores spacing and in a long text its order, which a new layout changes.
func valueDigest(value string) string {
	letters := []rune(strings.Join(scorer.Words(value), ""))
	if len(letters) > 40 {
		slices.Sort(letters)
	}
	return digest(string(letters))
}

// filter returns a new list of the items that pass.
func filter[S ~[]T, T any](items S, passes func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !passes(item) })
}
