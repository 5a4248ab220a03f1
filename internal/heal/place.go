package heal

import (
	"fmt"
	"slices"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/document/locator"
)

// A place is what a target means whose index picks among items: whichever is there, and not the record that was.
type place struct {
	FromEnd bool `json:"from_end,omitempty"`
	// OfSiblings says that the index counts an element's siblings, which may be a menu's items or the links of a text.
	OfSiblings bool `json:"of_siblings,omitempty"`
	Nested     bool `json:"nested,omitempty"` // another index picks the list

	// The rest is missing if the items were no list of records that can be found again. Then the index may mean the
	// element or its place, and only a stand-in that is both will do.
	table
	Position int `json:"position,omitempty"` // from 0
	// OfParts says that the index counted the parts, so that a row without one does not count.
	OfParts bool `json:"of_parts,omitempty"`
}

// placeOf works out which place the target means. It is nil if its indexes only lead the way to one particular element.
func placeOf(target locator.Target, f *Fingerprint, page *numberedPage, listing *Listing, inputs []string) *place {
	indexes := lastFrameOf(target).Indexes()
	element := page.elements[listing.Element]
	var places []*place
	var unlisted *place
	for i, index := range indexes[:min(len(indexes), len(listing.Counts))] {
		if listing.Counts[i] < 2 || f.isField() && !f.HasDuplicates && !f.isInTable() {
			continue
		}
		unsure := &place{FromEnd: index.Position < 0, OfSiblings: !index.OfMatches}
		if element == nil {
			unlisted = unsure
			continue
		}
		p := &place{FromEnd: unsure.FromEnd}
		isListed := p.learn(page, element, itemsOf(index, element, page.numbered(listing.Items[i])), index, inputs)
		isCommand := f.isCommand() && !p.isButtonOfRecord(f)
		switch {
		case isCommand && !index.OfMatches: // a redesign may reorder a toolbar
		case isListed && (isCommand || f.isMenuLink() || p.List == nil):
			places = append(places, unsure)
		case isListed:
			places = append(places, p)
		case index.OfMatches && !asksForOwnText(target, f):
			unlisted = unsure
		}
	}
	switch len(places) {
	case 0:
		return unlisted
	case 1:
		return places[0]
	}
	last := places[len(places)-1]
	return &place{FromEnd: last.FromEnd, OfSiblings: last.OfSiblings, Nested: true}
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

// itemsOf keeps those of an index's matches that it counts. :nth-child and its like start again in each parent.
func itemsOf(index locator.Index, element *document.Document, matches []*document.Document) []*document.Document {
	return filter(matches, func(item *document.Document) bool { return index.OfMatches || item.Parent().Holds(element) })
}

// learn reports whether the items are records of one of the page's lists, and remembers that if it can be found again.
func (p *place) learn(page *numberedPage, element *document.Document, items []*document.Document, index locator.Index, inputs []string) bool {
	own := slices.IndexFunc(items, func(item *document.Document) bool { return item.Holds(element) })
	if own < 0 || len(items) < 2 {
		return false
	}
	found, ok := listAround(page.lists, items, items[own])
	if !ok {
		return false
	}
	found = recordsOf(found, items)
	rows := p.inOrder(found)
	row := rows[slices.IndexFunc(rows, func(row *document.Document) bool { return row.Holds(element) })]
	selector := selectorOfPart(element, row)
	having := filter(rows, func(row *document.Document) bool { return partOf(row, selector) != nil })
	if row.Tag() == "td" || row.Tag() == "th" || 2*len(having) <= len(items) { // columns, or the blocks of a layout
		return row.Tag() == "li" && !index.OfMatches
	}
	p.OfParts = items[own].Is(element)
	if !p.OfParts {
		having = rows
	}
	// Siblings with words between them are the links of a text, and a target may choose among rows by something more.
	isProse := !index.OfMatches && wordRun().MatchString(textOf(found.Surroundings(1).Between))
	if len(having) == len(items) && !isProse {
		p.Position = slices.IndexFunc(having, row.Is)
		p.table = tableOf(found, page.lists, sampleOf(rows), selector, inputs)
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

// findPlace takes the place in the list, whichever record is there now.
func (s *Search) findPlace(page *numberedPage) *Placed {
	old := s.Old.Index
	match, part := s.findTable(&old.table, page)
	if match == nil {
		return nil
	}
	all := old.inOrder(match.List)
	if old.IsRow && old.Part.isControl() && all[0].Tag() == old.Part.Tag { // and not the label inside it
		part.selector = ""
	} else if part.selector == "" && (!old.IsRow || old.Part.isConstant()) {
		return nil
	}
	rows := filter(all, func(row *document.Document) bool {
		element := partOf(row, part.selector)
		return !old.OfParts || element != nil && labelOf(element) != ""
	})
	if old.Position >= len(rows) || partOf(rows[old.Position], part.selector) == nil || !s.allShowFilters(rows[:old.Position+1], &old.Part) {
		return nil
	}
	row := rows[old.Position]
	now := *old
	now.table = tableOf(match.List, page.lists, sampleOf(all), part.selector, s.inputs)
	now.List.StandIn = match.Selector()
	now.Part.StandIn = part.selector
	return &Placed{
		Number:   numberOf(partOf(row, part.selector)),
		Selector: old.selector(page.selectorOf(match.List, row, part.selector), part.selector),
		Evidence: slices.DeleteFunc([]string{match.evidence, part.evidence, "the same place in the list"}, isEmpty),
		part:     &old.Part,
		place:    &now,
	}
}

func isEmpty(text string) bool { return text == "" }

// selector names the place, given the selectors of the rows and of their part. It is empty if the rows have none.
func (p *place) selector(rows, part string) string {
	if rows == "" {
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
	return strings.Join(slices.DeleteFunc(steps, isEmpty), " >> ")
}

// keepsPlace reports whether an element that resembles the old one is also at the place that the target means, or may mean.
// Where the list itself cannot be found, the record and the place must agree.
func (s *Search) keepsPlace(c *Candidate) bool {
	old := s.Old
	isUnchanged := old.isSameLinkAmongSame(&c.Description)
	switch {
	case old.Chosen:
		return true
	case s.hasPlaceInList(): // it gave no row, and an element's rank in some other list proves nothing
		return s.isListThere && isUnchanged && c.Rank == old.Rank && c.structuralPath() == old.structuralPath()
	case isUnchanged && (c.Rank == old.Rank || old.isInMidMenu()):
		return true
	case old.Index != nil && old.Index.FromEnd:
		return c.Of-c.Rank == old.Of-old.Rank
	case old.Index != nil && old.Index.OfSiblings && !old.Index.Nested && old.Place > 0:
		return c.Place == old.Place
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
	if len(indexes) == 0 || old.Of > 1 || !isInRecord || s.namesRecord() || old.Of == 0 && (old.isCommand() || old.isMenuLink()) {
		return 0
	}
	last := indexes[len(indexes)-1]
	if len(indexes) > 1 && last.OfMatches && last.Position == 1 { // page.click and its like take the first match
		last = indexes[len(indexes)-2]
	}
	return last.Position
}
