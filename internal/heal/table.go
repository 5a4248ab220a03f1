package heal

import (
	"slices"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/document/locator"
)

// A table is a list, and the part of each row that a target takes from one of them.
type table struct {
	List   *list    `json:"list,omitempty"`
	Part   column   `json:"part,omitzero"`
	Others []string `json:"slots,omitempty"` // the selectors of the rows' other parts
	IsRow  bool     `json:"is_row,omitempty"`
}

func tableOf(found document.List, all []document.List, sample []*document.Document, part string, inputs []string) table {
	t := table{List: new(rememberList(found, all, sample, inputs)), Part: rememberColumn(sample, part, labelOf), Others: selectorsBeside(sample, part)}
	t.IsRow = part == "" || t.Part.equals(columnOf(sample, "", labelOf))
	return t
}

// findTable looks for the list, and then for the part in its rows. The match is nil if the list is not found.
func (s *Search) findTable(t *table, page *numberedPage, more ...wantedColumn) (*listMatch, columnVerdict) {
	var match *listMatch
	search := listSearch{matcher: newMatcher(t.List), inputs: s.inputs, wanted: append(more, wantedColumn{column: &t.Part, read: labelOf}), byName: !s.hasPlaceInList()}
	match, s.isListThere = search.find(page.lists)
	if match == nil {
		return nil, columnVerdict{}
	}
	return match, (&columnSearch{old: &t.Part, read: labelOf, rows: match.Rows, pairing: match.pairing, known: t.Others}).find()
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

// HasList reports whether the target means a place or a record in a list that [Search.FindInList] can look for.
func (s *Search) HasList() bool { return s.hasPlaceInList() || s.Old.Record != nil && !s.Old.Chosen }

// CountsCells reports whether the target takes a part of a named record by position, which may now be another column's.
func (s *Search) CountsCells() bool {
	isOfSiblings := func(index locator.Index) bool { return !index.OfMatches }
	return s.Old.Record != nil && !s.Old.Chosen && slices.ContainsFunc(s.target.Indexes(), isOfSiblings)
}

func (s *Search) hasPlaceInList() bool {
	return s.Old.Index != nil && s.Old.Index.List != nil && !s.Old.Chosen
}

// A Placed is the element of a list that a target now means.
type Placed struct {
	Number   int    // in the page's markup
	Selector string // empty if there is none
	Evidence []string

	part   *column // as it was
	place  *place  // this or the record, as it is now
	record *record
}

// HasShifted reports whether the old values prove its column, even against a target that still matches.
func (p *Placed) HasShifted() bool { return p.record != nil && p.record.Shifted }

func (s *Search) hasShifted() bool { return s.CountsCells() && s.Old.Record.Shifted }

// FindInList looks for the remembered list in a page whose elements are numbered, and takes the row that the target means. In doubt it returns nil.
func (s *Search) FindInList(markup string) *Placed {
	if s.hasPlaceInList() {
		return s.findPlace(parseNumbered(markup))
	}
	return s.findRecord(parseNumbered(markup))
}

// JudgePlaced applies to that element the rules that hold whichever record it is.
func (s *Search) JudgePlaced(placed *Placed, c *Candidate) Verdict {
	if c.Found {
		return Verdict{Stands: true}
	}
	isCommand := placed.part.isConstant() && s.Old.HasDuplicates && !s.Old.isField()
	if !s.isSameKind(c) || c.Outside || (isCommand || s.Exact && placed.record != nil) && !s.meansTheSame(c) {
		return Verdict{}
	}
	return Verdict{Winner: c, Evidence: placed.Evidence, Selector: placed.Selector, place: placed.place, record: placed.record}
}

// allShowFilters reports whether rows surely have what the target asks for, and so are among those that it means.
func (s *Search) allShowFilters(rows []*document.Document, part *column) bool {
	return !slices.ContainsFunc(s.target.Steps, func(step locator.Step) bool {
		if step.Kind == "has" || strings.Contains(step.Value, ":has(") { // what it asks for may now be called otherwise
			return true
		}
		lacks := func(row *document.Document) bool {
			return !containsFold(row.Shown(), step.Pattern.Text) && !containsFold(row.Value(""), step.Pattern.Text)
		}
		isOwn := step.Pattern != nil && part.isConstant() && containsFold(s.Old.Text, step.Pattern.Text)
		return step.Pattern != nil && step.Kind != "attribute" && !isOwn && (step.Pattern.Regexp || slices.ContainsFunc(rows, lacks))
	})
}
