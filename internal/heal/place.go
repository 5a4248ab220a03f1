package heal

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/document/locator"
)

// numberAttribute is where page/listed.js puts each element's number.
const numberAttribute = "glovebox-n"

// A place is what a target means whose index picks among items: whichever is there, and not the record that was.
type place struct {
	FromEnd bool `json:"from_end,omitempty"`

	// The rest is missing if the items were no list that can be found again. Then only a stand-in that is still at the place will do.
	List     *list    `json:"list,omitempty"`
	Part     column   `json:"part,omitzero"`   // the element, and its like in each row
	Others   []string `json:"slots,omitempty"` // the selectors of the rows' other parts
	IsRow    bool     `json:"is_row,omitempty"`
	Position int      `json:"position,omitempty"` // from 0
	// OfParts says that the index counted the parts, so that a row without one does not count.
	OfParts bool `json:"of_parts,omitempty"`
}

// Listing is what the page says, with a fingerprint, of the items that the target's indexes pick from. It is not stored.
type Listing struct {
	Counts []int `json:"counts"` // for each index
	// The page with a number on each element, and the numbers of the element and of each index's items. They are there if they were asked for.
	Markup  string  `json:"markup"`
	Element int     `json:"element"`
	Items   [][]int `json:"items"`
}

// placeOf works out which place the target means. It is nil if its indexes only lead the way to one particular element.
func placeOf(target locator.Target, f *Fingerprint, listing *Listing, inputs []string) *place {
	indexes := lastFrameOf(target).Indexes()
	if !slices.ContainsFunc(listing.Counts, func(count int) bool { return count > 1 }) {
		return nil
	}
	page, byNumber := parseUnwrapped(listing.Markup)
	element := byNumber[listing.Element]
	var lists []document.List
	if element != nil {
		lists = page.Lists()
	}
	var places []*place
	var unlisted *place
	for i, index := range indexes[:min(len(indexes), len(listing.Counts))] {
		if listing.Counts[i] < 2 || f.isField() && !f.HasDuplicates && !f.isInTable() {
			continue
		}
		p := &place{FromEnd: index.Position < 0}
		isListed := element != nil && p.learn(lists, element, itemsOf(index, element, numbered(byNumber, listing.Items[i])), inputs)
		if f.isNamedControl() && !p.isButtonOfRecord(f) { // a redesign may reorder a menu or a toolbar
			if !index.OfMatches {
				continue
			}
			p = &place{FromEnd: p.FromEnd}
		}
		if isListed {
			places = append(places, p)
		} else if element == nil || index.OfMatches && !asksForOwnText(target, f) {
			unlisted = p
		}
	}
	if len(places) == 0 {
		return unlisted
	}
	if len(places) > 1 {
		return &place{FromEnd: places[len(places)-1].FromEnd}
	}
	return places[0]
}

// isButtonOfRecord reports whether a button stands in rows that say more than it does. Two blocks with a button each are a layout.
func (p *place) isButtonOfRecord(f *Fingerprint) bool {
	return f.isButton() && p.List != nil && !p.IsRow && (p.List.Count > 2 || f.isInMarkedRow())
}

// lastFrameOf is the part of a target that applies in its element's own document.
func lastFrameOf(target locator.Target) locator.Target {
	for i, step := range slices.Backward(target.Steps) {
		if step.Kind == locator.EnterFrame || step.Kind == locator.Frame {
			target.Steps = target.Steps[i+1:]
			break
		}
	}
	return target
}

func parseNumbered(markup string) (*document.Document, map[int]*document.Document) {
	page, err := document.Parse(markup, "")
	if err != nil {
		return nil, nil
	}
	byNumber := map[int]*document.Document{}
	elements, _ := page.Select("["+numberAttribute+"]", 0) // a page too large to search has none
	for _, element := range elements {
		byNumber[numberOf(element)] = element
	}
	return page, byNumber
}

// parseUnwrapped is parseNumbered without bare wrappers, whose numbers lead to what they held.
func parseUnwrapped(markup string) (*document.Document, map[int]*document.Document) {
	page, byNumber := parseNumbered(markup)
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(byNumber))) { // the innermost first
		byNumber[number] = byNumber[number].Unwrap()
	}
	return page, byNumber
}

func numberOf(element *document.Document) int {
	number, _ := strconv.Atoi(element.Value(numberAttribute))
	return number
}

func numbered(byNumber map[int]*document.Document, numbers []int) (elements []*document.Document) {
	for _, number := range numbers {
		if element := byNumber[number]; element != nil {
			elements = append(elements, element)
		}
	}
	return elements
}

// itemsOf keeps those of an index's matches that it counts. :nth-child and its like start again in each parent.
func itemsOf(index locator.Index, element *document.Document, matches []*document.Document) []*document.Document {
	return filter(matches, func(item *document.Document) bool { return index.OfMatches || item.Parent().Holds(element) })
}

// learn reports whether the items are records of one of the page's lists, and remembers that if it can be found again.
func (p *place) learn(lists []document.List, element *document.Document, items []*document.Document, inputs []string) bool {
	own := slices.IndexFunc(items, func(item *document.Document) bool { return item.Holds(element) })
	if own < 0 || len(items) < 2 {
		return false
	}
	found, ok := listAround(lists, items, items[own])
	if !ok {
		return false
	}
	rows := p.inOrder(found)
	row := rows[slices.IndexFunc(rows, func(row *document.Document) bool { return row.Holds(element) })]
	selector := selectorOfPart(element, row)
	having := filter(rows, func(row *document.Document) bool { return partOf(row, selector) != nil })
	if row.Tag() == "td" || row.Tag() == "th" || 2*len(having) <= len(items) { // columns, or the blocks of a layout
		return false
	}
	p.OfParts = items[own].Is(element)
	if !p.OfParts {
		having = rows
	}
	if len(having) == len(items) { // otherwise the target chose among them by something more
		p.Position = slices.IndexFunc(having, row.Is)
		p.remember(found, selector, inputs)
	}
	return true
}

// listAround returns the list with the outermost rows that each hold at most one of the items, and of those the shortest.
func listAround(lists []document.List, items []*document.Document, own *document.Document) (found document.List, ok bool) {
	var outermost *document.Document
	for _, l := range lists {
		at := slices.IndexFunc(l.Rows, func(row *document.Document) bool { return len(l.Rows) >= len(items) && row.Holds(own) })
		if at >= 0 && (outermost == nil || l.Rows[at].Holds(outermost)) && hasOneInEachRow(l, items) {
			outermost = l.Rows[at]
			found = l // a list's blocks come after it
		}
	}
	return found, outermost != nil
}

// hasOneInEachRow reports whether each item is in a row of its own.
func hasOneInEachRow(l document.List, items []*document.Document) bool {
	for _, row := range l.Rows {
		if len(items) > 0 && row.Holds(items[0]) {
			items = items[1:]
		}
	}
	return len(items) == 0
}

func selectorOfPart(element, row *document.Document) string {
	if element.Is(row) {
		return ""
	}
	return element.SelectorIn(row)
}

// inOrder returns a list's rows from the end that the place is counted from.
func (p *place) inOrder(l document.List) []*document.Document {
	rows := slices.Clone(l.Rows)
	if p.FromEnd {
		slices.Reverse(rows)
	}
	return rows
}

func (p *place) remember(found document.List, selector string, inputs []string) {
	sample := sampleOf(p.inOrder(found))
	p.List = new(rememberList(found, sample, inputs))
	p.Part = columnOf(sample, selector, labelOf)
	p.Others = slices.DeleteFunc(selectorsIn(sample), func(other string) bool { return other == selector })
	p.IsRow = selector == "" || p.Part.equals(columnOf(sample, "", labelOf))
}

// labelOf is what a part of a row says, or else what names it or shows its icon.
func labelOf(part *document.Document) string {
	if text := part.Shown(); text != "" && part.Tag() != "select" {
		return text
	}
	for _, element := range append([]*document.Document{part}, part.Inner(4)...) {
		for _, name := range []string{"name", "aria-label", "title", "alt", "type", "href", "d"} {
			if value := element.Value(name); value != "" && value != "button" {
				return digitRun().ReplaceAllString(value, "")
			}
		}
	}
	return ""
}

// HasList reports whether the target means a place in a list that [Search.FindPlace] can look for.
func (s *Search) HasList() bool {
	return s.Old.Index != nil && s.Old.Index.List != nil && !s.Old.Chosen
}

// A Placed is the element that is now at a target's place.
type Placed struct {
	Number   int    // in the page's markup
	Selector string // of the place; empty if there is none
	Evidence []string

	place place
}

// FindPlace looks for the remembered list in a page whose elements are numbered, and takes the place in it. In doubt it returns nil.
func (s *Search) FindPlace(markup string) *Placed {
	old := s.Old.Index
	page, _ := parseUnwrapped(markup)
	if page == nil {
		return nil
	}
	match := (&listSearch{old: old.List, inputs: s.inputs}).find(page)
	if match == nil {
		return nil
	}
	rows := old.inOrder(match.List)
	part := (&columnSearch{old: &old.Part, read: labelOf, rows: rows, survivors: match.survivors, known: old.Others}).find()
	if old.IsRow && old.Part.isControl() && rows[0].Tag() == old.Part.Tag { // and not the label inside it
		part.selector = ""
	} else if part.selector == "" && (!old.IsRow || old.Part.isConstant()) {
		return nil
	}
	if old.OfParts {
		rows = filter(rows, func(row *document.Document) bool {
			element := partOf(row, part.selector)
			return element != nil && labelOf(element) != ""
		})
	}
	if old.Position >= len(rows) || partOf(rows[old.Position], part.selector) == nil || !s.allShowFilters(rows[:old.Position+1]) {
		return nil
	}
	placed := &Placed{
		Number:   numberOf(partOf(rows[old.Position], part.selector)),
		Selector: old.selector(markup, match.List, rows[old.Position], part.selector),
		Evidence: slices.DeleteFunc([]string{match.evidence, part.evidence, "the same place in the list"}, func(clue string) bool { return clue == "" }),
		place:    *old,
	}
	placed.place.remember(match.List, part.selector, s.inputs)
	placed.place.List.StandIn = match.Selector()
	placed.place.Part.StandIn = part.selector
	return placed
}

// allShowFilters reports whether rows surely have what the target asks for, and so are the first of those that it means.
func (s *Search) allShowFilters(rows []*document.Document) bool {
	return !slices.ContainsFunc(s.target.Steps, func(step locator.Step) bool {
		if step.Kind == "has" || strings.Contains(step.Value, ":has(") { // what it asks for may now be called otherwise
			return true
		}
		lacks := func(row *document.Document) bool { return !containsFold(row.Shown(), step.Pattern.Text) }
		isOwn := step.Pattern != nil && s.Old.Index.Part.isConstant() && containsFold(s.Old.Text, step.Pattern.Text)
		return step.Pattern != nil && step.Kind != "attribute" && !isOwn && (step.Pattern.Regexp || slices.ContainsFunc(rows, lacks))
	})
}

// selector names the place in the page as it is, with its wrappers. It is empty if the part's selector holds only without them.
func (p *place) selector(markup string, found document.List, row *document.Document, part string) string {
	_, byNumber := parseNumbered(markup)
	var wrapped document.List
	for _, each := range found.Rows {
		wrapped.Rows = append(wrapped.Rows, byNumber[numberOf(each)])
	}
	if slices.Contains(wrapped.Rows, nil) { // the parser has implied them
		return ""
	}
	rows := wrapped.Selector()
	element := partOf(byNumber[numberOf(row)], part)
	if rows == "" || element == nil || numberOf(element) != numberOf(partOf(row, part)) {
		return ""
	}
	nth := p.Position
	if p.FromEnd {
		nth = -1 - nth
	}
	steps := []string{rows, fmt.Sprint("nth=", nth), part}
	if p.OfParts {
		steps[1], steps[2] = steps[2], steps[1]
	}
	return strings.Join(slices.DeleteFunc(steps, func(step string) bool { return step == "" }), " >> ")
}

// JudgePlace applies to the element at the place the rules that hold whichever record it is.
func (s *Search) JudgePlace(placed *Placed, c *Candidate) Verdict {
	isReworded := s.Old.Index.Part.isConstant() && s.Old.HasDuplicates && !s.Old.isField() && !s.meansTheSame(c)
	if !s.isSameKind(c) || isReworded {
		return Verdict{}
	}
	return Verdict{Winner: c, Evidence: placed.Evidence, Selector: placed.Selector, place: &placed.place}
}

// keepsPlace reports whether an element that resembles the old one is also at the place that the target means, or may mean.
// Where the list itself cannot be found, the record and the place must agree.
func (s *Search) keepsPlace(c *Candidate) bool {
	old := s.Old
	switch {
	case old.Chosen:
		return true
	case s.HasList(): // it was not found, and an element's rank in some other list proves nothing
		return false
	case old.Index != nil && old.Index.FromEnd:
		return c.Of-c.Rank == old.Of-old.Rank
	case old.Index != nil:
		return c.Rank == old.Rank
	case s.mayMeanItsRow() && c.Place != old.Place && !s.isKnownByText(c):
		return false
	}
	position := s.unprovenPosition()
	return position == 0 || c.Of <= 1 || position == c.Rank || position == c.Rank-c.Of-1
}

// mayMeanItsRow reports whether the target says only where in a list to look, and not for what.
func (s *Search) mayMeanItsRow() bool {
	return (s.Old.InList || s.Old.Place > 0 && s.Old.isRepeatedInRows()) && !s.targetIdentifies()
}

// unprovenPosition is that of the target's index, if the fingerprint cannot tell whether that picks among records:
// the list had one item, or the fingerprint is from before places were learned. Otherwise it is 0.
func (s *Search) unprovenPosition() int {
	old := s.Old
	indexes := lastFrameOf(s.target).Indexes()
	isInRecord := old.Row != "" || old.Role == "link" && old.Place == 0
	if len(indexes) == 0 || old.Of > 1 || !isInRecord || s.namesRecord() || old.Of == 0 && old.isNamedControl() {
		return 0
	}
	last := indexes[len(indexes)-1]
	if len(indexes) > 1 && last.OfMatches && last.Position == 1 { // page.click and its like take the first match
		last = indexes[len(indexes)-2]
	}
	return last.Position
}
