// Package trace finds where a page got the value that an element shows.
//
// [Trace] loads the page again from its capture with some values changed, and sees which of them the element follows.
// The steps are in leaves.go, change.go, prove.go and locate.go. Where that proves nothing, score.go gives what
// resembles the element. It sends no request and changes no argument, so calls may run at once. Credentials are masked
// in a source. Package script turns one into code.
package trace

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
)

// An Element is what a page shows, and what is around it. The browser's page/surroundings.js fills it in.
type Element struct {
	Tag        string
	Text       string
	Attribute  string // that Text was read from, if it was
	Selector   string
	Step       string // the last step of Selector
	Stateless  string // a selector that needs only one class of each step
	Neighbours []struct {
		Text     string
		Distance int
	}
	List *List  // nil unless it is one of many
	Bare *List  // its siblings, if nothing tells them from it and they are no record's parts
	Zone string // the browser's time zone
	URL  string
}

// A List describes the rows that an element is among, by CSS selectors.
type List struct {
	Rows, Row string // in the page, and wherever they are
	Field     string // the element in its row; empty if it is the row
	Fields    []struct{ Name, Selector string }
	Peers     []string // what other rows show in its place
	Count     int      // of the rows that have the field
	Likes     []string // the start of what each element like it shows, in this list and in others beside it
}

// An Exchange is a request with its response or its messages.
type Exchange struct {
	ID                              int
	Method, URL, Type               string
	RequestHeaders, ResponseHeaders map[string]string
	PostData, Body                  string
	Began                           time.Time
	Streams                         bool // it has Messages in place of a Body
	Messages                        []Message
	Own                             bool // its response is the element's document
	Redacted                        bool // the request held a secret
	IsError                         bool // a script's request got a status of 400 or more
}

// A Message is one of a WebSocket or of an event stream.
type Message struct {
	Sent  bool   `json:"sent,omitempty"`
	Data  string `json:"data"`
	Index int    `json:"-"` // among all of the connection's, as a [repeat.Part] counts
}

// A Capture is a page's requests, oldest first.
type Capture struct {
	Exchanges []*Exchange
	// Global reads a global of the page as JSON, for state that only running a script can give.
	Global func(name string) string
	Now    time.Time
	// Repeat loads the page again from the capture, unchanged, and returns the means to do so with changes, which
	// the caller closes. Its error says why the page cannot be repeated. It may be nil.
	Repeat func(context.Context) (repeat.Loader, repeat.Outcome, error)
}

// Options choose which sources are given.
type Options struct {
	MinConfidence  float64 // from 0 to 1
	Limit          int     // how many at most; 0 gives none
	Sent, Received bool    // search what the page sent, and what it received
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
	Path       string   `json:"path"` // JSONPath, CSS in HTML, or a header's name
	Confidence float64  `json:"confidence"`
	Confirmed  bool     `json:"confirmed"` // by experiment
	Value      string   `json:"value"`
	Request    int      `json:"request"`
	Method     string   `json:"method,omitempty"`
	Operation  string   `json:"operation,omitempty"`
	State      string   `json:"state,omitempty"`
	Header     bool     `json:"header,omitempty"`
	Sent       bool     `json:"sent,omitempty"`
	Format     string   `json:"format,omitempty"` // what the page did to the value
	JoinedWith []string `json:"joined_with,omitempty"`
	Evidence   []string `json:"evidence,omitempty"`

	// These are for the script.
	Exchange *Exchange  `json:"-"`
	Found    *Candidate `json:"-"` // nil in HTML and in a header
	InPieces bool       `json:"-"` // several messages each hold a part of the text
	Rows     string     `json:"-"` // in HTML: what selects the element's list, if it was there
}

// Trace returns the sources of an element's value, best first. None means that it is unknown. Unless one is confirmed, it also says why not.
func Trace(ctx context.Context, element *Element, capture Capture, options Options) (sources []*Source, unconfirmed string) {
	s := NewSubject(element, capture)
	if !strings.ContainsFunc(s.shown.Text, likeness.IsSymbolic) {
		return nil, "the element shows no value"
	}
	found := verdict{unconfirmed: "what a page sends is not traced by experiment"}
	if options.Received {
		found = s.confirm(ctx, capture)
	}
	if found.unconfirmed == "" {
		// The state in served HTML may be what the server made that from, which no experiment here can show.
		options.Received = found.sources[0].Kind == HTML
	}
	sources = found.sources
	for _, alike := range s.resemblances(capture, options) {
		switch {
		case found.unconfirmed == "" && !alike.Sent && alike.Kind != State:
			continue
		case found.unconfirmed != "" && found.refutes(alike):
			alike.Confidence /= 3
			alike.Evidence = []string{"it looks like the value, but the element did not change with it"}
		}
		if !slices.ContainsFunc(found.sources, alike.isAt) {
			sources = append(sources, alike)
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
	return sources, found.unconfirmed
}

func (s *Source) isAt(other *Source) bool {
	return s.Exchange == other.Exchange && s.Path == other.Path && s.Sent == other.Sent && s.State == other.State
}

// A Subject is an element with its own text, its neighbours' and its peers' parsed. It does not change after NewSubject.
type Subject struct {
	*Element
	shown      *likeness.PageText
	Neighbours []Neighbour
	Peers      []*likeness.PageText
	Now        likeness.DateContext
}

// A Neighbour is a text near the element. closeness is 1 at best, and falls with the distance in the DOM.
type Neighbour struct {
	*likeness.PageText
	closeness float64
}

func NewSubject(element *Element, capture Capture) *Subject {
	now := dateContextOf(element, capture)
	s := &Subject{Element: element, shown: likeness.ReadPageText(element.Text, now), Now: now}
	for _, n := range element.Neighbours {
		// A copy of the value says nothing about which record it is from.
		if text := likeness.ReadPageText(n.Text, now); text.Letters > 0 && text.Text != s.shown.Text {
			s.Neighbours = append(s.Neighbours, Neighbour{text, math.Pow(0.7, float64(n.Distance))})
		}
	}
	if element.List != nil {
		for _, peer := range element.List.Peers {
			text := likeness.ReadPageText(peer, now)
			if text.Letters > 0 && text.Text != s.shown.Text && !slices.ContainsFunc(s.Peers, func(p *likeness.PageText) bool { return p.Text == text.Text }) {
				s.Peers = append(s.Peers, text)
			}
		}
	}
	return s
}

// Read parses a text that the element shows in another load.
func (s *Subject) Read(text string) *likeness.PageText { return likeness.ReadPageText(text, s.Now) }

// dateContextOf gives UTC and the browser's zone.
func dateContextOf(element *Element, capture Capture) likeness.DateContext {
	own, err := time.LoadLocation(element.Zone)
	if err != nil {
		own = time.Local
	}
	return likeness.DateContext{Now: capture.Now, Zones: []*time.Location{time.UTC, own}}
}
