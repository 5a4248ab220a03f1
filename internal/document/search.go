package document

import (
	"iter"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/html"

	"glovebox/runtime/fault"
)

const (
	maxSelectorBytes = 4096
	// Selectors run on the host, where fuel does not reach, so a search has a
	// budget of its own. It grows with the page, and honest work uses a few percent.
	baseSteps    = 20_000_000
	stepsPerNode = 200
)

// A selector is compiled CSS or XPath.
type selector interface {
	// find yields the matches below scope in document order.
	find(s *search, scope *html.Node) iter.Seq[*html.Node]
}

var compiledCSS = sync.OnceValue(func() *lru.Cache[string, cssList] {
	cache, _ := lru.New[string, cssList](256) // fails only for a size below one
	return cache
})

func isXPath(text string) bool {
	return strings.HasPrefix(text, "xpath=") || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "..") ||
		strings.HasPrefix(text, "/") || strings.HasPrefix(text, "(")
}

func compile(text string) (selector, error) {
	if len(text) > maxSelectorBytes {
		return nil, fault.New(fault.TooLarge, "a selector has %d bytes, and the limit is %d", len(text), maxSelectorBytes).Try("Use a shorter selector.")
	}
	if text = strings.TrimSpace(text); isXPath(text) {
		return compileXPath(strings.TrimPrefix(text, "xpath="))
	}
	if list, ok := compiledCSS().Get(text); ok {
		return list, nil
	}
	list, err := parseCSS(strings.TrimPrefix(text, "css="))
	if err != nil {
		return nil, fault.New(fault.Invalid, "%q is not a CSS selector: %v", text, err).
			Try(`Write CSS such as ".price", or XPath starting with "//" or "./".`)
	}
	compiledCSS().Add(text, list)
	return list, nil
}

// A search is one use of a document: its budget, and what it has worked out so far.
type search struct {
	page      *page
	steps     int
	positions map[*html.Node]position
	preceded  map[precedence]bool
	tables    map[*html.Node]*table
	scratch   []byte
}

// abandoned carries an error out of the depths of a match.
type abandoned struct{ err error }

func (d *Document) search(work func(*search)) (err error) {
	budget := baseSteps + stepsPerNode*d.page.nodes
	s := &search{page: d.page, steps: budget}
	defer func() {
		d.page.work.Add(int64(budget - s.steps))
		switch stop := recover().(type) {
		case nil:
		case abandoned:
			err = stop.err
		default:
			panic(stop)
		}
	}()
	work(s)
	return nil
}

func (s *search) abandon(err error) { panic(abandoned{err}) }

func (s *search) spend(steps int) {
	if s.steps -= steps; s.steps < 0 {
		s.abandon(fault.New(fault.TooLarge, "the selectors take too many steps on this document").
			Try("Use simpler selectors, or CSS in place of XPath's unions and axes, and keep each field's inside its own row."))
	}
}

// Select returns the elements below d that match CSS or XPath, at most limit if that is above zero.
func (d *Document) Select(text string, limit int) ([]*Document, error) {
	compiled, err := compile(text)
	if err != nil {
		return nil, err
	}
	var found []*Document
	err = d.search(func(s *search) {
		for n := range compiled.find(s, d.node) {
			if n.Parent == nil {
				s.abandon(fault.New(fault.Invalid, "%q gives a value, not an element", text).Try("Read values with extract."))
			}
			if n.Type == html.TextNode {
				n = n.Parent
			}
			if found = append(found, &Document{d.page, n}); len(found) == limit {
				return
			}
		}
	})
	return found, err
}

// Closest returns d or its nearest ancestor that matches CSS, as a list of at most one.
func (d *Document) Closest(css string) ([]*Document, error) {
	compiled, err := compile(css)
	if err != nil {
		return nil, err
	}
	list, ok := compiled.(cssList)
	if !ok {
		return nil, fault.New(fault.Invalid, "%q is XPath, and only CSS can be matched against an element", css).Try("Use CSS here.")
	}
	var found []*Document
	err = d.search(func(s *search) {
		for n := d.node; n != nil && n.Type == html.ElementNode && found == nil; n = n.Parent {
			if list.matches(s, n, d.node) {
				found = []*Document{{d.page, n}}
			}
		}
	})
	return found, err
}
