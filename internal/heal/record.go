package heal

import (
	"fmt"
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document"
	"glovebox/internal/document/locator"
)

// A naming is the part of a target that picks a row by its name, where the rest picks a part of that row.
type naming struct {
	row    locator.Target
	name   string
	isText bool // or else it is an id or the value of an attribute
	scoped bool // the target also says where the row is
}

// keyedElement matches the end of a compound selector that has an id or an attribute's value, and the combinator after it.
var keyedElement = lazy.Regexp(`(?:#([\w-]+)|\[(?:id|data-[\w-]+|[\w-]*(?:id|key|name|href|value))[$^*~]?=["']?([^\]"']+)["']?\])[^\s>+~]*[\s>]`)

// namingOf prefers the target's last text filter, and then its last id or attribute.
func namingOf(target locator.Target) (n naming, ok bool) {
	steps := lastFrameOf(target).Steps
	if last := len(steps) - 1; steps[last].Kind == "nth" {
		steps = steps[:last]
	}
	isNested := func(before []locator.Step) bool {
		compounds := filter(before, func(step locator.Step) bool { return step.Kind != "has-text" })
		return len(compounds) != 1 || compounds[0].Kind != "role" && strings.ContainsAny(compounds[0].Value, " >+~/")
	}
	for i, step := range steps {
		hasMore := i < len(steps)-1
		switch {
		case step.Kind == "has-text" && hasMore && !step.Not && !step.Pattern.Regexp:
			n = naming{locator.Target{Text: target.Text, Steps: steps[:i+1]}, step.Pattern.Text, true, isNested(steps[:i])}
		case step.Kind == "css" && !n.isText:
			css := step.Value
			if hasMore {
				css += " "
			}
			for _, at := range keyedElement().FindAllStringSubmatchIndex(css, -1) {
				upTo := append(slices.Clone(steps[:i]), locator.Step{Kind: "css", Value: css[:at[1]-1]})
				name := string(keyedElement().ExpandString(nil, "$1$2", css, at))
				n = naming{locator.Target{Text: target.Text, Steps: upTo}, name, false, isNested(upTo)}
			}
		}
	}
	return n, n.name != ""
}

// RowOf returns the start of a target that picks a row by its name, or nil if it has none.
func RowOf(target locator.Target) *locator.Target {
	if n, ok := namingOf(target); ok {
		return &n.row
	}
	return nil
}

var (
	shortNumber  = lazy.Regexp(`^\d{1,3}$`)
	keyAttribute = lazy.Regexp(`^data-|(id|key|name|href|action|value)$`)
)

// isIn reports whether a row has the name. A short number counts only where ids are kept, since a count or a date may have it too.
func (n naming) isIn(row *document.Document) bool {
	if n.isText {
		return containsFold(row.Value(""), n.name)
	}
	isShort := shortNumber().MatchString(n.name)
	return row.Mentions(func(attribute, value string) bool {
		return attribute != numberAttribute && mentions(value, n.name) && (!isShort || keyAttribute().MatchString(attribute))
	})
}

// A record is what a target means that names a row: a part of the row whose key is the same, wherever that now stands.
type record struct {
	table
	Key column `json:"key"` // the part that tells the rows apart; the record's own is the first
	// Shifted says that the columns have moved, so that what the target finds by position is not to be trusted.
	Shifted bool `json:"shifted,omitempty"`
}

// recordOf works out which record the target names. It is nil if that is no row of a list, or has no text of its own.
func recordOf(target locator.Target, page *numberedPage, listing *Listing, inputs []string) *record {
	n, ok := namingOf(target)
	row := page.elements[listing.Row]
	element := page.elements[listing.Element]
	if !ok || row == nil || element == nil || !row.Holds(element) {
		return nil
	}
	lists := filter(page.lists, func(l document.List) bool { return slices.ContainsFunc(l.Rows, row.Is) })
	if len(lists) == 0 {
		return nil
	}
	found := lists[0]
	if n.scoped { // it may mean the row in this block only, and a list's blocks come after it
		found = lists[len(lists)-1]
	}
	found = recordsOf(found, []*document.Document{row})
	sample := sampleOf(append([]*document.Document{row}, slices.DeleteFunc(slices.Clone(found.Rows), row.Is)...))
	name := n.name
	if !n.isText {
		name = namesOf(sample)[0]
	}
	key := row
	for _, part := range row.Inner(maxParts) {
		if name != "" && key.Holds(part) && containsFold(part.Value(""), name) {
			key = part
		}
	}
	if len(sample) < 2 || key.Is(row) || element.Is(row) {
		return nil
	}
	r := new(record)
	r.remember(found, page.lists, sample, element.SelectorIn(row), key.SelectorIn(row), inputs)
	return r
}

func (r *record) remember(found document.List, all []document.List, sample []*document.Document, part, key string, inputs []string) {
	r.table = tableOf(found, all, sample, part, inputs)
	r.Key = columnOf(sample, key, labelOf)
}

// findRecord takes the one row that has the record's key, and the name that the target gives it.
func (s *Search) findRecord(page *numberedPage) *Placed {
	old := s.Old.Record
	match, part := s.findTable(&old.table, page, wantedColumn{column: &old.Key, read: labelOf})
	if part.selector == "" || len(old.Key.Samples) == 0 {
		return nil
	}
	key := (&columnSearch{old: &old.Key, read: labelOf, rows: match.Rows, pairing: match.pairing}).find()
	rows := filter(match.Rows, func(row *document.Document) bool {
		own := partOf(row, key.selector)
		return own != nil && valueDigest(labelOf(own)) == old.Key.Samples[0]
	})
	n, _ := namingOf(s.target)
	if key.selector == "" || len(rows) != 1 || !n.isIn(rows[0]) || !s.allShowFilters(rows, &old.Part) || partOf(rows[0], part.selector) == nil {
		return nil
	}
	row := rows[0]
	now := new(record)
	sample := sampleOf(append(rows, slices.DeleteFunc(slices.Clone(match.Rows), row.Is)...))
	now.remember(match.List, page.lists, sample, part.selector, key.selector, s.inputs)
	now.Part.StandIn = part.selector
	now.Shifted = old.Shifted || s.CountsCells() && part.evidence == sameValues && match.survivors >= 2 && old.Part.mayHaveShifted(row)
	placed := &Placed{
		Number: numberOf(partOf(row, part.selector)), Evidence: []string{match.evidence, part.evidence, "the row with the same name"},
		part: &old.Part, record: now,
	}
	name := partOf(row, key.selector).Value("")
	if list := page.selectorOf(match.List, row, part.selector); list != "" && len(filter(match.Rows, naming{name: name, isText: true}.isIn)) == 1 {
		placed.Selector = fmt.Sprintf("%s >> has-text=%q i >> %s", list, name, part.selector)
	}
	return placed
}
