package heal

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/heal/scorer"
)

const (
	sampledRows = 20
	nearTexts   = 3  // are remembered on each side of a list
	leadTexts   = 30 // before a list are searched for a record that stands apart
)

// A list is what is remembered of some rows, and of what was around them. Its texts are kept only as digests.
type list struct {
	column            // of the rows' whole texts
	Sketches []sketch `json:"sketches,omitempty"` // of the same rows; older entries have only the column
	Names    []sketch `json:"names,omitempty"`    // of the same rows
	Count    int      `json:"count,omitempty"`

	Title string `json:"title,omitempty"` // the heading that it stood under
	Lead  string `json:"lead,omitempty"`  // the last text before it
	Intro sketch `json:"intro,omitempty"` // the heading, and the last few texts before it
	Aside sketch `json:"aside,omitempty"` // the texts between its rows, and the first few after them

	Rival    float64 `json:"rival,omitempty"`     // the fidelity with which another list of the page had these rows
	Preceded bool    `json:"preceded,omitempty"`  // something like a record stood before it
	InMargin bool    `json:"in_margin,omitempty"` // it stood in a sidebar or a footer
	Partial  bool    `json:"partial,omitempty"`   // the page had more rows like these in other blocks
	Grouped  bool    `json:"grouped,omitempty"`   // they fell into smaller lists
	Filtered bool    `json:"filtered,omitempty"`  // the script chose them from a list, by something that a redesign hides
}

func (l *list) sampled() int { return max(len(l.Sketches), len(l.Samples)) }

// rememberList describes one of a page's lists by a sample of its rows. inputs are the run's, which a heading may repeat.
func rememberList(found document.List, all []document.List, sample []*document.Document, inputs []string) list {
	l := list{Count: len(found.Rows), Partial: !found.Whole, Grouped: found.Grouped, InMargin: isInMargin(found)}
	for i, name := range namesOf(sample) {
		l.add(sample[i], sample[i].Value(""))
		l.Sketches = append(l.Sketches, sketchOf(labelOf(sample[i])))
		l.Names = append(l.Names, sketchOf(name))
	}
	title, lead := found.Introduction()
	l.Title = introductionDigest(title, inputs)
	l.Lead = introductionDigest(lead, inputs)
	around := found.Surroundings(nearTexts)
	l.Intro = sketchOf(title + " " + textOf(around.Before))
	l.Aside = sketchOf(textOf(slices.Concat(around.After, around.Between)))
	l.Preceded = isPreceded(found, func(string) bool { return false })

	m := newMatcher(&l)
	for _, other := range all {
		if 2*len(other.Rows) > len(sample) && !overlap(other, found) {
			if p := m.pair(other.Rows); 2*p.survivors > len(sample) && !l.isRetitled(other, true, inputs) {
				l.Rival = max(l.Rival, p.fidelity())
			}
		}
	}
	return l
}

func isInMargin(l document.List) bool {
	margins, _ := l.Rows[0].Parent().Closest("aside, footer, [role=complementary]") // the selector is valid
	return len(margins) > 0
}

// introductionDigest is that of a list's title or lead, without its numbers and the values of the input.
func introductionDigest(text string, inputs []string) string {
	echoes := scorer.Words(strings.Join(inputs, " "))
	words := filter(scorer.Words(digitRun().ReplaceAllString(text, " ")), func(word string) bool { return !slices.Contains(echoes, word) })
	if len(words) == 0 {
		return ""
	}
	return digest(strings.Join(words, " "))
}

// isRetitled reports whether a list stands under another heading than the old one did. One with most of the old rows
// may have a heading of words that stood before it, or gain a first heading if the last text before it is the same.
func (l *list) isRetitled(candidate document.List, hasMost bool, inputs []string) bool {
	title, lead := candidate.Introduction()
	isKept := slices.Contains([]string{"", l.Title}, introductionDigest(title, inputs))
	isGained := l.Title == "" && l.Lead != "" && introductionDigest(lead, inputs) == l.Lead
	return l.Count > 0 && !isKept && (!hasMost || !isGained && !sketchOf(title).isIn(l.Intro))
}

// overlap reports whether two lists are the same records, or parts of them.
func overlap(one, other document.List) bool {
	return touches(one.Rows[0], other.Rows) || touches(other.Rows[0], one.Rows)
}

// touches reports whether an element is one of the rows, is in one, or holds one.
func touches(element *document.Document, rows []*document.Document) bool {
	return slices.ContainsFunc(rows, func(row *document.Document) bool { return row.Holds(element) || element.Holds(row) })
}

// recordsOf leaves out of a list the rows that hold none of the items and are built unlike those that do, such as a header.
func recordsOf(l document.List, items []*document.Document) document.List {
	at := slices.IndexFunc(l.Rows, func(row *document.Document) bool { return row.Holds(items[0]) })
	var kinds []string
	for _, part := range l.Rows[at].Inner(maxParts) {
		kinds = append(kinds, part.Kind())
	}
	l.Rows = filter(l.Rows, func(row *document.Document) bool {
		parts := row.Inner(maxParts)
		known := filter(parts, func(part *document.Document) bool { return slices.Contains(kinds, part.Kind()) })
		return 3*len(known) >= len(parts) || slices.ContainsFunc(items, row.Holds)
	})
	return l
}

// isPreceded reports whether something like one more record stands before a list, as a lead story does: a link or a
// button such as each row has. It looks no further back than a text that isLead accepts.
func isPreceded(l document.List, isLead func(string) bool) bool {
	rows := sampleOf(l.Rows)
	having := map[string]int{}
	for _, row := range rows {
		var purposes []string
		for _, part := range append(row.Inner(maxParts), row) {
			purposes = append(purposes, purposeOf(part))
		}
		for _, purpose := range slices.Compact(slices.Sorted(slices.Values(purposes))) {
			having[purpose]++
		}
	}
	for _, text := range slices.Backward(l.Surroundings(leadTexts).Before) {
		if isLead(text.Shown()) {
			break
		}
		controls, _ := text.Parent().Closest("a, button") // the selectors are valid
		menus, _ := text.Parent().Closest("nav")
		if len(controls) > 0 && len(menus) == 0 && purposeOf(controls[0]) != "" && 2*having[purposeOf(controls[0])] > len(rows) {
			return true
		}
	}
	return false
}

// purposeOf is what the like controls of several records have in common: a button's label, or the form of a link's address.
func purposeOf(control *document.Document) string {
	if control.Tag() == "button" {
		return labelOf(control)
	}
	address, err := url.Parse(control.Value("href"))
	if control.Tag() != "a" || err != nil {
		return ""
	}
	parts := strings.FieldsFunc(address.Path+"/"+address.Fragment, func(r rune) bool { return r == '/' })
	query, _, _ := strings.Cut(address.RawQuery, "=")
	if len(parts) == 0 && query == "" {
		return ""
	}
	return address.Host + strings.Repeat("/", len(parts)) + "?" + query
}

// A listMatch is a list of the live page, and how much of the remembered one it has.
type listMatch struct {
	document.List
	pairing
	source   document.List // with the rows that are no records
	score    float64       // decides between the lists that hold the old rows at different depths
	evidence string
}

// A wantedColumn is one that the script reads.
type wantedColumn struct {
	*column
	read   reader
	isPart bool // its selector looks inside a row, so the row itself cannot give it
}

// isHeldBy reports whether a row has one of the sampled values.
func (c wantedColumn) isHeldBy(row *document.Document, sample int) bool {
	parts := row.Inner(maxParts)
	if !c.isPart {
		parts = append(parts, row)
	}
	return slices.ContainsFunc(parts, func(part *document.Document) bool { return valueDigest(c.read(part)) == c.Samples[sample] })
}

// A listSearch looks for a remembered list in one page.
type listSearch struct {
	*matcher
	inputs []string
	wanted []wantedColumn
	byName bool // one row is sought by its name, so others may have moved away
	// fit tells what share of the parts that the script reads a list has, under their old selectors. It may be nil.
	fit func(rows []*document.Document) float64
}

// find returns the one list that clearly is the remembered one, or nil. That is one with most of the old rows,
// or else one of a like kind that is introduced by the same words. It must have every record that is on show.
// isThere is also true if the only doubt is a twin, such as it had when it was learned.
func (s *listSearch) find(lists []document.List) (found *listMatch, isThere bool) {
	var matches []listMatch
	for _, candidate := range lists {
		if m := s.compare(candidate); m.evidence != "" {
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return nil, false
	}
	best := &matches[0]
	for i := range matches {
		if matches[i].score > best.score {
			best = &matches[i]
		}
	}
	if slices.ContainsFunc(lists, func(l document.List) bool { return overlap(l, best.List) && s.hasChangedState(l) }) {
		return nil, false
	}
	hasRival := slices.ContainsFunc(matches, func(other listMatch) bool {
		return 2*other.survivors >= best.survivors && !overlap(other.List, best.List) && !best.outdoes(other.fidelity())
	})
	isWhole := s.isWhole(best)
	_, lead := best.source.Introduction()
	isIntroduced := s.isLead(lead)
	switch {
	case !isWhole && (!s.byName || !isIntroduced), !isIntroduced && s.isDisplaced(best, lead, lists):
		return nil, false
	case hasRival || s.old.Rival > 0 && !best.outdoes(s.old.Rival):
		return nil, isWhole && s.old.Rival > 0
	}
	return best, isWhole
}

// hasChangedState reports whether a list is the old rows with a class fewer, which may be the one that the script asked for.
// Neither they nor their parts and wrappers can then stand in.
func (s *listSearch) hasChangedState(l document.List) bool {
	return s.lacksAClass(l.Rows[0]) && 2*s.pair(l.Rows).survivors > s.old.sampled()
}

func (s *listSearch) lacksAClass(row *document.Document) bool {
	return row.Tag() == s.old.Tag && len(row.Classes()) < len(s.old.Classes) && isSubset(row.Classes(), s.old.Classes)
}

// isLead reports whether a text is the one that stood last before the old list.
func (s *listSearch) isLead(text string) bool {
	return s.old.Lead != "" && introductionDigest(text, s.inputs) == s.old.Lead
}

// isDisplaced reports whether the old rows, after another lead, have moved to another section, as from To do to Done or into a box of related items.
// They then stand in the margin, after what followed them or before what introduced them, or that introduces other records.
func (s *listSearch) isDisplaced(m *listMatch, lead string, lists []document.List) bool {
	old := s.old
	if old.Count == 0 {
		return false
	}
	isLead := func(text *document.Document) bool { return s.isLead(text.Shown()) }
	isRecord := func(row *document.Document) bool {
		words := sketchOf(row.Shown())
		return len(row.Texts()) >= min(len(m.Rows[0].Texts()), 2) && !words.isIn(old.Intro) && s.pair([]*document.Document{row}).survivors == 0
	}
	hasItsPlace := func(other document.List) bool {
		if len(other.Rows) < 2 || overlap(other, m.List) || !isRecord(other.Rows[0]) || !isRecord(other.Rows[1]) {
			return false
		}
		_, lead := other.Introduction()
		return s.isLead(lead)
	}
	return isInMargin(m.List) && !old.InMargin || !old.Grouped && sketchOf(lead).isIn(old.Aside) ||
		slices.ContainsFunc(m.Surroundings(nearTexts).After, isLead) || slices.ContainsFunc(lists, hasItsPlace)
}

// outdoes reports whether the rows say clearly more of what the old ones said than those of another list do, such as a menu of their names.
func (m *listMatch) outdoes(fidelity float64) bool { return fidelity < 0.75*m.fidelity() }

// isWhole reports whether the page shows no record of the list outside it: a like element, an old row, or a new lead story.
func (s *listSearch) isWhole(m *listMatch) bool {
	if m.source.HasStrays() || !s.old.Preceded && isPreceded(m.source, s.isLead) {
		return false
	}
	for row, likeness := range s.matched {
		for i := range likeness {
			if likeness[i] >= 0.5 && m.successors[i] == nil && !touches(&row, m.Rows) {
				return false
			}
		}
	}
	return true
}

// compare leaves the evidence empty for a list that cannot be the old one.
func (s *listSearch) compare(candidate document.List) listMatch {
	old := s.old
	m := listMatch{List: candidate, source: candidate}
	first := candidate.Rows[0]
	classes := first.Classes()
	if s.lacksAClass(first) || !s.hasSameExtent(candidate) {
		return m
	}
	m.pairing = s.pair(candidate.Rows)
	hasMost := 2*m.survivors > old.sampled()
	if old.Filtered && (m.survivors < old.sampled() || len(candidate.Rows) != old.Count) || !hasMost && (len(candidate.Rows) < 2 || first.Shown() == "") {
		return m
	}
	_, lead := candidate.Introduction()
	isIntroduced := s.isLead(lead)
	if !hasMost && !isIntroduced && old.StandIn == "" || old.isRetitled(candidate, hasMost, s.inputs) || !s.keepRecords(&m) || s.leavesOutAValue(m) {
		return m
	}
	var fit float64
	if s.fit != nil {
		fit = s.fit(m.Rows)
	}
	names := old.sharedNames(classes)
	switch {
	case hasMost:
		m.evidence = "most of the same rows"
	case isIntroduced && (m.survivors >= 2 || names >= 0.5 || fit == 1):
		m.evidence = "like rows after the same words"
	case first.Tag() == old.Tag && names >= 0.5 && m.Selector() == old.StandIn:
		m.evidence = "the rows that stood in before"
	}
	m.score = m.likeness + s.shareOfValuesIn(m.pairing) + fit/2 + names/10
	if first.Tag() == old.Tag {
		m.score += 0.05
	}
	return m
}

// shareOfValuesIn is the share of the wanted values that their rows still hold, in any part.
func (s *listSearch) shareOfValuesIn(p pairing) float64 {
	var held, all float64
	for _, c := range s.wanted {
		for i, row := range c.survivorsIn(p) {
			all++
			if c.isHeldBy(row, i) {
				held++
			}
		}
	}
	return held / max(all, 1)
}

// leavesOutAValue reports whether the rows are only parts of the records: most old values of a wanted column stand just beside them.
// A record that lacks such a part would be missed.
func (s *listSearch) leavesOutAValue(m listMatch) bool {
	return len(m.Rows) > 1 && slices.ContainsFunc(s.wanted, func(c wantedColumn) bool {
		var beside, all int
		for i, row := range c.survivorsIn(m.pairing) {
			all++
			if !c.isHeldBy(row, i) && c.isHeldBy(m.Branch(row), i) {
				beside++
			}
		}
		return 2*beside > all
	})
}

// keepRecords drops the rows that say only what stood around the old list, such as a header or a group's title,
// and all with the same classes as those. It fails if that drops an old row, or all, or if classes do not tell the records from the rest.
func (s *listSearch) keepRecords(m *listMatch) bool {
	around := slices.Concat(s.old.Intro, s.old.Aside)
	kindOf := func(row *document.Document) string { return row.Value("class") }
	var kinds []string
	for _, row := range m.Rows {
		if !slices.Contains(m.successors, row) && sketchOf(row.Shown()).isIn(around) {
			kinds = append(kinds, kindOf(row))
		}
	}
	isDropped := func(row *document.Document) bool { return row != nil && slices.Contains(kinds, kindOf(row)) }
	looksOf := func(row *document.Document) string { return fmt.Sprint(row.Tag(), len(row.Inner(maxParts))) }
	isLikeRecord := func(dropped *document.Document) bool { // each record has a class of its own, and this is one that has a title's name
		like := filter(m.successors, func(row *document.Document) bool { return row != nil && looksOf(row) == looksOf(dropped) })
		return len(like) > 1 && kindOf(like[0]) != kindOf(like[1])
	}
	if slices.ContainsFunc(filter(m.Rows, isDropped), isLikeRecord) {
		return false
	}
	m.Rows = slices.DeleteFunc(slices.Clone(m.Rows), isDropped)
	return len(m.Rows) > 0 && !slices.ContainsFunc(m.successors, isDropped)
}

// hasSameExtent tells the items under one heading from those under all. Either may hold the old rows, and each begins with another.
func (s *listSearch) hasSameExtent(candidate document.List) bool {
	isOnly := candidate.Whole && !candidate.Grouped
	return isOnly || candidate.Whole != s.old.Partial && candidate.Grouped == s.old.Grouped
}
