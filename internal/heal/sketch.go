package heal

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"glovebox/internal/document"
	"glovebox/internal/heal/scorer"
)

const sketchWords = 40

// A sketch is a short digest of each of the first words of a text, in any order.
type sketch []string

func sketchOf(text string) (words sketch) {
	for _, word := range scorer.Words(text) {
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

// isIn reports whether there are words, and other has them all.
func (s sketch) isIn(other sketch) bool { return len(s) > 0 && s.countIn(other) == len(s) }

func textOf(texts []*document.Document) string {
	var all []string
	for _, text := range texts {
		all = append(all, text.Shown())
	}
	return strings.Join(all, " ")
}

// namesOf gives each row's name: its first text with a word in it that no other row has as a text. It is empty if there is none.
func namesOf(rows []*document.Document) []string {
	owners := map[string]int{}
	for _, row := range rows {
		for _, text := range slices.Compact(slices.Sorted(slices.Values(row.Texts()))) {
			owners[strings.TrimSpace(text)]++
		}
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		texts := row.Texts()
		if at := slices.IndexFunc(texts, func(text string) bool { return owners[strings.TrimSpace(text)] == 1 && wordRun().MatchString(text) }); at >= 0 {
			names[i] = strings.TrimSpace(texts[at])
		}
	}
	return names
}

// A pairing says which of a page's rows are the remembered ones.
type pairing struct {
	successors []*document.Document // of each sampled row; nil if it has none
	survivors  int                  // how many have one
	likeness   float64              // the sum over those of the share of words in common
}

// fidelity is how like its successor a surviving row is, on average.
func (p pairing) fidelity() float64 { return p.likeness / float64(max(p.survivors, 1)) }

// A matcher recognises the remembered rows of a list in one page, by their words alone.
type matcher struct {
	old      *list
	peculiar []sketch // of each sampled row, the words that tell it from most others
	matched  map[document.Document][]float64
}

func newMatcher(old *list) *matcher {
	m := &matcher{old: old, matched: map[document.Document][]float64{}}
	for _, row := range old.Sketches {
		m.peculiar = append(m.peculiar, filter(row, func(word string) bool {
			having := filter(old.Sketches, func(other sketch) bool { return slices.Contains(other, word) })
			return len(having) == 1 || 2*len(having) <= len(old.Sketches)
		}))
	}
	return m
}

// pair gives each old row at most one of the rows.
func (m *matcher) pair(rows []*document.Document) pairing {
	best := make([]float64, m.old.sampled())
	p := pairing{successors: make([]*document.Document, len(best))}
	for _, row := range rows {
		likeness := m.likenessOf(row)
		at := -1
		for i := range likeness {
			if likeness[i] > best[i] && (at < 0 || likeness[i] > likeness[at]) {
				at = i
			}
		}
		if at >= 0 {
			best[at] = likeness[at]
			p.successors[at] = row
		}
	}
	for _, likeness := range best {
		if likeness > 0 {
			p.survivors++
			p.likeness += likeness
		}
	}
	return p
}

// likenessOf says what share of its words an element has in common with each old row. That is 0 unless it has
// the row's name and a third of the words, or else half of them and most of those that set the row apart.
func (m *matcher) likenessOf(row *document.Document) []float64 {
	likeness, known := m.matched[*row]
	if known {
		return likeness
	}
	words := sketchOf(labelOf(row))
	for i, old := range m.old.Sketches {
		shared := 2 * float64(old.countIn(words)) / float64(max(len(old)+len(words), 1))
		hasName := 3*shared >= 1 && i < len(m.old.Names) && m.old.Names[i].isIn(words)
		if !hasName && (shared < 0.5 || 2*m.peculiar[i].countIn(words) <= len(m.peculiar[i]) && shared < 1) {
			shared = 0
		}
		likeness = append(likeness, shared)
	}
	if len(m.old.Sketches) == 0 && row.Tag() == m.old.Tag {
		likeness = make([]float64, len(m.old.Samples))
		if at := slices.Index(m.old.Samples, valueDigest(row.Value(""))); at >= 0 {
			likeness[at] = 1
		}
	}
	m.matched[*row] = likeness
	return likeness
}
