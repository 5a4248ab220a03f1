package heal

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/heal/scorer"
)

const (
	sampledRows = 20
	sketchWords = 40
)

// A list is what is remembered of some rows. Its texts are kept only as digests.
type list struct {
	column            // of the rows' whole texts
	Sketches []sketch `json:"sketches,omitempty"` // of the same rows; older entries have only the column
	Count    int      `json:"count,omitempty"`
	Title    string   `json:"title,omitempty"` // the heading that it stood under
	Lead     string   `json:"lead,omitempty"`  // the last text before it

	Partial  bool `json:"partial,omitempty"`  // the page had more rows like these in other blocks
	Grouped  bool `json:"grouped,omitempty"`  // they fell into smaller lists
	Filtered bool `json:"filtered,omitempty"` // the script chose them from a list, by something that a redesign hides
}

// A sketch is a short digest of each of the first words of a row, in any order.
type sketch []string

func sketchOf(row *document.Document) (words sketch) {
	for _, word := range scorer.Words(labelOf(row)) {
		short := fmt.Sprintf("%05x", crc32.ChecksumIEEE([]byte(word))>>12)
		if len(words) < sketchWords && !slices.Contains(words, short) {
			words = append(words, short)
		}
	}
	return words
}

func (s sketch) countIn(other sketch) (count int) {
	for _, word := range s {
		if slices.Contains(other, word) {
			count++
		}
	}
	return count
}

// rememberList describes a list by a sample of its rows. inputs are the run's, which a heading may repeat.
func rememberList(found document.List, sample []*document.Document, inputs []string) list {
	l := list{Count: len(found.Rows), Partial: !found.Whole, Grouped: found.Grouped}
	l.Title, l.Lead = introductionOf(found, inputs)
	for _, row := range sample {
		l.add(row, row.Value(""))
		l.Sketches = append(l.Sketches, sketchOf(row))
	}
	return l
}

// introductionOf gives digests of a list's title and lead, without their numbers and the values of the input.
func introductionOf(l document.List, inputs []string) (title, lead string) {
	echoes := scorer.Words(strings.Join(inputs, " "))
	digestOf := func(text string) string {
		words := filter(scorer.Words(digitRun().ReplaceAllString(text, " ")), func(word string) bool { return !slices.Contains(echoes, word) })
		if len(words) == 0 {
			return ""
		}
		return digest(strings.Join(words, " "))
	}
	title, lead = l.Introduction()
	return digestOf(title), digestOf(lead)
}

// A listMatch is a list of the live page, and how much of the remembered one it has.
type listMatch struct {
	document.List
	found     []float64 // how like each sampled row its successor is; 0 if it has none
	survivors int       // how many of the sampled rows it still has
	likeness  float64   // decides between the lists that hold those rows at different depths
	evidence  string
}

// A listSearch looks for a remembered list in one page.
type listSearch struct {
	old    *list
	inputs []string
	// fit tells what share of the parts that the script reads a list has, under their old selectors. It may be nil.
	fit func(rows []*document.Document) float64

	peculiar []sketch // of each sampled row, the words that tell it from most others
	matched  map[document.Document][]float64
}

// find returns the one list that clearly is the remembered one, or nil. That is one with most of the old rows,
// or else one of a like kind that is introduced by the same words. It is never one under another title,
// and one that had no title may gain one only if it has both the rows and the words.
func (s *listSearch) find(page *document.Document) *listMatch {
	s.matched = map[document.Document][]float64{}
	for _, row := range s.old.Sketches {
		s.peculiar = append(s.peculiar, filter(row, func(word string) bool {
			having := filter(s.old.Sketches, func(other sketch) bool { return slices.Contains(other, word) })
			return len(having) == 1 || 2*len(having) <= len(s.old.Sketches)
		}))
	}
	var matches []listMatch
	for _, candidate := range page.Lists() {
		if m := s.compare(candidate); m.evidence != "" {
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	best := &matches[0]
	for i := range matches {
		if matches[i].likeness > best.likeness {
			best = &matches[i]
		}
	}
	hasRival := slices.ContainsFunc(matches, func(other listMatch) bool {
		return 2*other.survivors >= best.survivors && !other.overlaps(best.List)
	})
	if hasRival || best.HasStrays() || s.leavesOutOldRow(best) {
		return nil
	}
	return best
}

// leavesOutOldRow reports whether the page shows a record of the old list only outside the new one, as it may a lead story.
func (s *listSearch) leavesOutOldRow(m *listMatch) bool {
	for row, likeness := range s.matched {
		touches := func(own *document.Document) bool { return own.Holds(&row) || row.Holds(own) }
		for i := range likeness {
			if likeness[i] > 0 && m.found[i] == 0 && !slices.ContainsFunc(m.Rows, touches) {
				return true
			}
		}
	}
	return false
}

// overlaps reports whether two lists are the same records, or parts of them.
func (m listMatch) overlaps(other document.List) bool {
	isIn := func(row *document.Document, rows []*document.Document) bool {
		return slices.ContainsFunc(rows, func(outer *document.Document) bool { return outer.Holds(row) })
	}
	return isIn(m.Rows[0], other.Rows) || isIn(other.Rows[0], m.Rows)
}

// compare leaves the evidence empty for a list that cannot be the old one.
func (s *listSearch) compare(candidate document.List) listMatch {
	old := s.old
	m := listMatch{List: candidate}
	first := candidate.Rows[0]
	classes := first.Classes()
	changedState := first.Tag() == old.Tag && len(classes) < len(old.Classes) && isSubset(classes, old.Classes)
	if changedState || !s.hasSameExtent(candidate) {
		return m
	}
	s.countSurvivors(&m)
	sampled := max(len(old.Sketches), len(old.Samples))
	hasMost := 2*m.survivors > sampled
	if old.Filtered && (m.survivors < sampled || len(candidate.Rows) != old.Count) || !hasMost && (len(candidate.Rows) < 2 || first.Shown() == "") {
		return m
	}
	title, lead := introductionOf(candidate, s.inputs)
	isIntroduced := lead != "" && lead == old.Lead
	hasGainedTitle := old.Title == "" && hasMost && isIntroduced
	if old.Count > 0 && title != "" && title != old.Title && !hasGainedTitle {
		return m
	}
	if !hasMost && !isIntroduced && old.StandIn == "" {
		return m
	}
	var fit float64
	if s.fit != nil {
		fit = s.fit(candidate.Rows)
	}
	names := old.sharedNames(classes)
	switch {
	case hasMost:
		m.evidence = "most of the same rows"
	case isIntroduced && (m.survivors >= 2 || names >= 0.5 || fit == 1):
		m.evidence = "like rows after the same words"
	case first.Tag() == old.Tag && names >= 0.5 && candidate.Selector() == old.StandIn:
		m.evidence = "the rows that stood in before"
	}
	m.likeness += fit/2 + names/10
	if first.Tag() == old.Tag {
		m.likeness += 0.05
	}
	return m
}

// hasSameExtent tells the items under one heading from those under all. Either may hold the old rows, and each begins with another.
func (s *listSearch) hasSameExtent(candidate document.List) bool {
	isOnly := candidate.Whole && !candidate.Grouped
	return isOnly || candidate.Whole != s.old.Partial && candidate.Grouped == s.old.Grouped
}

// countSurvivors pairs each old row with at most one of the list's.
func (s *listSearch) countSurvivors(m *listMatch) {
	best := make([]float64, max(len(s.old.Sketches), len(s.old.Samples)))
	for _, row := range m.Rows {
		likeness := s.likenessOf(row)
		at := -1
		for i := range likeness {
			if likeness[i] > best[i] && (at < 0 || likeness[i] > likeness[at]) {
				at = i
			}
		}
		if at >= 0 {
			best[at] = likeness[at]
		}
	}
	m.found = best
	for _, likeness := range best {
		if likeness > 0 {
			m.survivors++
			m.likeness += likeness
		}
	}
}

// likenessOf says how like each old row an element is. That is 0 unless it has half of its words, and of those that set it apart.
func (s *listSearch) likenessOf(row *document.Document) []float64 {
	likeness, known := s.matched[*row]
	if known {
		return likeness
	}
	words := sketchOf(row)
	for i, old := range s.old.Sketches {
		shared := 2 * float64(old.countIn(words)) / float64(max(len(old)+len(words), 1))
		if shared < 0.5 || 2*s.peculiar[i].countIn(words) <= len(s.peculiar[i]) && shared < 1 {
			shared = 0
		}
		likeness = append(likeness, shared)
	}
	if len(s.old.Sketches) == 0 && row.Tag() == s.old.Tag {
		likeness = make([]float64, len(s.old.Samples))
		if at := slices.Index(s.old.Samples, valueDigest(row.Value(""))); at >= 0 {
			likeness[at] = 1
		}
	}
	s.matched[*row] = likeness
	return likeness
}
