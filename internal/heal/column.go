package heal

import (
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
)

// A column is what one selector reads from a sample of rows. Samples are digests of its values.
type column struct {
	Tag     string   `json:"tag"`
	Classes []string `json:"classes,omitempty"`
	Shape   string   `json:"shape,omitempty"`  // of the first value
	Shapes  []string `json:"shapes,omitempty"` // of the others, where they differ
	Samples []string `json:"samples"`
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
	for _, row := range rows {
		if part := partOf(row, selector); part != nil {
			c.add(part, read(part))
		}
	}
	return c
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
	} else if shape != c.Shape && !slices.Contains(c.Shapes, shape) {
		c.Shapes = append(c.Shapes, shape)
	}
	c.Samples = append(c.Samples, valueDigest(value))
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
	shape := patternOf(value)
	count := func(is func(rune) bool) int { return len(filter([]rune(value), is)) }
	return shape == c.Shape || slices.Contains(c.Shapes, shape) || c.isProse() && count(unicode.IsLetter) > count(unicode.IsDigit)
}

var secondaryAmount = lazy.Regexp(`(?i)\b(s|del|strike|old|was|compare|original|previous|rrp|msrp|shipping|delivery|postage|fee|deposit|savings?|month(ly)?)\b`)

// isSecondaryAmount recognises an amount that is shown beside the main one, such as a former price or the shipping.
func isSecondaryAmount(tag string, classes []string) bool {
	return secondaryAmount().MatchString(joinWords(tag, classes))
}

// A columnSearch looks for a remembered column in the rows of a live list.
type columnSearch struct {
	old       *column
	read      reader
	rows      []*document.Document // those that were sampled come first
	survivors int                  // how many of the old rows are among them, if that is known
	known     []string             // the selectors of the rows' other parts, when it was learned
	claimed   []column             // what the script's other fields read
}

// A columnVerdict has a selector and the evidence for it, or else why a column that resembled the old one will not do, if any did.
type columnVerdict struct{ selector, evidence, doubt string }

// find chooses the one new part of the rows that has the earlier values, or else values like them, and that holds in every row.
func (s *columnSearch) find() columnVerdict {
	candidates := s.candidates()
	fitting := filter(candidates, s.hasSameValues)
	evidence := "same values"
	if len(fitting) == 0 && !s.old.isConstant() {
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
	best := sound[len(sound)-1]
	if at := slices.IndexFunc(sound, func(c column) bool { return c.Tag == s.old.Tag && (len(c.Classes) > 0 || c.isControl()) }); at >= 0 {
		best = sound[at]
	}
	differs := func(other column) bool { return !best.equals(other) }
	isApart := func(other column) bool { return best.countShared(other) == 0 }
	if slices.ContainsFunc(sound, differs) || slices.ContainsFunc(fitting, isApart) {
		return columnVerdict{doubt: "several parts of the rows resemble it"}
	}
	return columnVerdict{selector: best.selector, evidence: evidence}
}

// candidates lists the columns that no other field reads, and that are a secondary amount only if the old one was.
func (s *columnSearch) candidates() (columns []column) {
	sample := sampleOf(s.rows)
	isSecondary := isSecondaryAmount(s.old.Tag, s.old.Classes)
	for _, selector := range selectorsIn(sample) {
		c := columnOf(sample, selector, s.read)
		c.known = slices.Contains(s.known, selector)
		if len(c.Samples) > 0 && !slices.ContainsFunc(s.claimed, c.equals) && isSecondaryAmount(c.Tag, c.Classes) == isSecondary {
			columns = append(columns, c)
		}
	}
	return columns
}

func (s *columnSearch) hasSameValues(other column) bool {
	expected := min(len(s.old.Samples), len(other.Samples))
	if s.survivors >= 2 {
		expected = min(expected, s.survivors)
	}
	// Known elements without a class are known by their place, which may now be the field's.
	return 2*s.old.countShared(other) > expected && (!other.known || len(other.Classes) == 0)
}

func (s *columnSearch) hasLikeValues(other column) bool {
	old := s.old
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
	return !s.isShownOtherwise(empty, filled)
}

func (s *columnSearch) showsForm(part *document.Document) bool {
	value := s.read(part)
	return value != "" && s.old.hasForm(value)
}

// isShownOtherwise reports whether an empty row has a value of the learned form, in a kind of part that the filled rows lack.
func (s *columnSearch) isShownOtherwise(empty, filled []*document.Document) bool {
	usual := map[string]bool{}
	for _, row := range sampleOf(filled) {
		for _, part := range row.Inner(maxParts) {
			usual[part.Kind()] = true
		}
	}
	isValue := func(part *document.Document) bool {
		wraps := slices.ContainsFunc(part.Inner(3), func(inner *document.Document) bool { return s.read(inner) != "" })
		return !usual[part.Kind()] && s.showsForm(part) && (!wraps || s.old.hasTellingForm())
	}
	return slices.ContainsFunc(empty, func(row *document.Document) bool { return slices.ContainsFunc(row.Inner(maxParts), isValue) })
}

var positionInSelector = lazy.Regexp(`\[\d+\]|last\(\)|:(nth|first|last)-`)

func isPositional(selector string) bool { return positionInSelector().MatchString(selector) }

func sampleOf(rows []*document.Document) []*document.Document {
	return rows[:min(len(rows), sampledRows)]
}

// selectorsIn names each part of the first few rows.
func selectorsIn(rows []*document.Document) (selectors []string) {
	for _, row := range rows[:min(len(rows), 5)] {
		for _, part := range row.Inner(maxParts) {
			if selector := part.SelectorIn(row); len(selectors) < maxParts && !slices.Contains(selectors, selector) {
				selectors = append(selectors, selector)
			}
		}
	}
	return selectors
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
