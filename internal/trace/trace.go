// Package trace finds where a page got the value that an element shows, and
// writes a guest that gets it from there. It works on captured traffic alone.
package trace

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Element is what is traced. The browser's page/portrait.js fills it in.
type Element struct {
	Text       string
	Attribute  string // that Text was read from, if it was
	Selector   string
	Step       string // the last step of Selector
	Label      string // the page's own words for the value
	Neighbours []struct {
		Text     string
		Distance int
	}
	Keys []string // what the ids and data attributes at and around it hold
	List *List    // nil unless it is one of many
	Zone string
	URL  string
}

// List is the rows that an element is among, as CSS.
type List struct {
	Rows, Row string // in the page, and wherever they are
	Field     string // the element in its row; empty if it is the row
	Fields    []struct{ Name, Selector string }
	Peers     []string // what other rows show in its place
}

// Exchange is a request and what came of it.
type Exchange struct {
	ID                              int
	Method, URL, Type               string
	RequestHeaders, ResponseHeaders map[string]string
	PostData, Body                  string
	Streams                         bool
	Messages                        []Message
	Own                             bool // it brought the element's document
	Redacted                        bool // the request held a secret
}

// Message is one of a WebSocket's or a stream's.
type Message struct {
	Sent bool   `json:"sent,omitempty"`
	Data string `json:"data"`
}

// Capture is what a page has asked for, oldest first.
type Capture struct {
	Exchanges []*Exchange
	// Global reads a global of the page as JSON, for state that only running a script can give.
	Global func(name string) string
	Now    time.Time
}

// Options choose which sources are given.
type Options struct {
	MinConfidence  float64
	Limit          int
	Sent, Received bool
}

// The kinds of source.
const (
	REST      = "rest"
	GraphQL   = "graphql"
	WebSocket = "websocket"
	Stream    = "stream"
	State     = "state"
	HTML      = "html"
)

// Source is a place that holds the element's value.
type Source struct {
	Kind       string   `json:"kind"`
	URL        string   `json:"url"`
	Path       string   `json:"path"` // JSONPath, or CSS in HTML
	Confidence float64  `json:"confidence"`
	Value      string   `json:"value"`
	Request    int      `json:"request"`
	Method     string   `json:"method,omitempty"`
	Operation  string   `json:"operation,omitempty"`
	State      string   `json:"state,omitempty"`
	Sent       bool     `json:"sent,omitempty"`
	Format     string   `json:"format,omitempty"` // what the page did to the value
	JoinedWith []string `json:"joined_with,omitempty"`
	Evidence   []string `json:"evidence,omitempty"`

	exchange *Exchange
	found    *candidate // nil in HTML
	inPieces bool       // several messages each hold a part of the text
	rows     string     // in HTML: what selects the element's list, if it was there
}

const likely = 0.5

// Trace returns the likely sources of an element's value, best first. None means that it is unknown.
func Trace(element *Element, capture Capture, options Options) []*Source {
	subject := newSubject(element, capture)
	if subject.shown.letters == 0 {
		return nil
	}
	payloads, markup := subject.open(capture, options)
	sources := subject.rank(subject.search(payloads, subject.shown.needles(), subject.shown.match), markup)
	if len(subject.peers) >= fewestRowsToGuess && !slices.ContainsFunc(sources, func(s *Source) bool { return s.Confidence >= likely }) {
		for _, guessed := range subject.guessed(payloads) {
			sources = slices.DeleteFunc(sources, func(s *Source) bool { return s.exchange == guessed.exchange && s.Path == guessed.Path })
			sources = append(sources, guessed)
		}
	}
	for _, source := range sources {
		source.Confidence = math.Round(source.Confidence*100) / 100
	}
	sources = slices.DeleteFunc(sources, func(s *Source) bool { return s.Confidence < options.MinConfidence })
	slices.SortStableFunc(sources, func(a, b *Source) int { return cmp.Compare(b.Confidence, a.Confidence) })
	sources = sources[:min(len(sources), options.Limit)]
	for _, source := range sources {
		source.mask()
	}
	return sources
}

// subject is an element with its texts read.
type subject struct {
	*Element
	shown      *shown
	neighbours []neighbour
	peers      []*shown
	label      []string
}

type neighbour struct {
	*shown
	closeness float64
}

func newSubject(element *Element, capture Capture) *subject {
	now := calendarOf(element, capture)
	s := &subject{Element: element, shown: read(element.Text, now), label: wordsOfName(element.Label)}
	for _, n := range element.Neighbours {
		// A copy of the value says nothing about which record it is from.
		if text := read(n.Text, now); text.letters > 0 && text.text != s.shown.text {
			s.neighbours = append(s.neighbours, neighbour{text, math.Pow(0.7, float64(n.Distance))})
		}
	}
	if element.List != nil {
		for _, peer := range element.List.Peers {
			text := read(peer, now)
			if text.letters > 0 && text.text != s.shown.text && !slices.ContainsFunc(s.peers, func(p *shown) bool { return p.text == text.text }) {
				s.peers = append(s.peers, text)
			}
		}
	}
	return s
}
