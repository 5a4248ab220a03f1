package document

import (
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// The main content is found in three steps: weigh the text under every element,
// choose the element that holds most prose and least else, then drop what is
// not part of the story from inside it.

// A weight counts the letters under an element.
type weight struct {
	all    int
	linked int
	prose  int     // in blocks long enough to be sentences, outside links and furniture
	score  float64 // prose, counted less the deeper it lies, less what is not prose
	images int
}

type scale struct {
	weights map[*html.Node]*weight
	dropped map[*html.Node]bool
}

const proseLetters = 60 // a shorter block is a label unless it ends a sentence

func mainContent(page *html.Node) (*html.Node, func(*html.Node) bool) {
	s := scale{weights: map[*html.Node]*weight{}, dropped: map[*html.Node]bool{}}
	s.weigh(page, false)
	best := s.choose(page)
	if best == nil {
		return page, func(n *html.Node) bool { return hidden(n) || n.DataAtom == atom.Nav || n.DataAtom == atom.Footer }
	}
	s.prune(best)
	return best, func(n *html.Node) bool { return s.dropped[n] || s.weights[n] == nil }
}

func letters(text string) (count int) {
	for _, r := range text {
		switch {
		case r >= 0x2E80 && unicode.IsLetter(r):
			count += 3 // an ideograph or a syllable says as much as several letters
		case !unicode.IsSpace(r):
			count++
		}
	}
	return count
}

// loose is text that no block has claimed yet.
type loose struct{ all, linked int }

func (s *scale) weigh(n *html.Node, inLink bool) (own loose) {
	w := &weight{}
	s.weights[n] = w
	inLink = inLink || n.DataAtom == atom.A && has(n, "href")
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode:
			count := letters(child.Data)
			own.all, w.all = own.all+count, w.all+count
			if inLink {
				own.linked, w.linked = own.linked+count, w.linked+count
			}
		case child.Type == html.ElementNode && !hidden(child):
			inner := s.weigh(child, inLink)
			below := s.weights[child]
			own.all, own.linked = own.all+inner.all, own.linked+inner.linked
			w.all, w.linked, w.prose = w.all+below.all, w.linked+below.linked, w.prose+below.prose
		}
	}
	if gapAround(n) < cellGap {
		return own
	}
	if own.all >= proseLetters && own.linked*2 < own.all {
		w.prose += own.all - own.linked
	}
	return loose{}
}

func (s *scale) choose(page *html.Node) (best *html.Node) {
	most := 0
	for n := page; n != nil; n = next(n, page) {
		if w := s.weights[n]; w != nil && 2*w.prose-w.all > most {
			best, most = n, 2*w.prose-w.all
		}
	}
	return best
}

func (s *scale) prune(top *html.Node) {
	for n := top; n != nil; n = next(n, top) {
		switch n.DataAtom {
		case atom.Nav, atom.Aside, atom.Footer, atom.H1, atom.Figcaption, atom.Button:
			s.dropped[n] = true
		}
	}
}

// headline returns the page's first visible h1.
func headline(page, _ *html.Node) *html.Node {
	for n := page; n != nil; n = next(n, page) {
		if n.DataAtom == atom.H1 && strings.TrimSpace(textContent(n)) != "" {
			return n
		}
	}
	return nil
}
