// Package repeat is the part of loading a page again from its capture that needs no Chrome: what may be
// changed for a load, what comes of one, and which captured response answers each of its requests.
package repeat

import (
	"context"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
)

// A Loader loads a page again and again, from its capture alone. Calls come one at a time.
type Loader interface {
	// Load fails only if the copy cannot be used any more. A change that breaks the page gives an element that is not found.
	Load(ctx context.Context, change Change) (Outcome, error)
	// Global reads a global of the last load as JSON, or returns "".
	Global(ctx context.Context, name string) string
	// Code is the page's scripts and documents in lower case, with credentials masked.
	Code() []string
	Close()
}

// A Part is a response's body, one of its messages or headers, or an item of the page's storage.
type Part struct {
	Request int    // its id in the tab's log
	Message int    // its place among all of the request's messages; 0 for a body
	Header  string // its name in lower case, if it is one
	Stored  string // the item's name, if it is one
}

// A Change is what a load does differently. The zero value changes nothing.
type Change struct {
	Texts map[Part]string // in place of the captured ones
	Clock time.Duration   // added to the page's time
	// Cookie gives each cookie's value in place of the one that it is given. It may be nil.
	Cookie func(value string) string
	// Until is a captured request's id. The load ends once the page has made that, and its outcome has only the requests.
	Until int
}

// An Outcome is what came of a load. Secrets are redacted in it, but credentials are not masked: it is not for an agent's eyes.
type Outcome struct {
	Found bool   // the element is there
	Value string // what it shows
	// Moved says that its row has lost the texts that told it from the others, so another record may have taken its place.
	Moved    bool
	Elements int       // how many its document has
	Texts    []string  // the first ones in it
	Requests []Request // that the page's scripts made, in order
	// Stored is the local and the session storage that the load began with, by name.
	Stored map[string]string
}

// A Request is one that a load made.
type Request struct {
	Method, URL, Body string
	Headers           map[string]string // as the page spelt them
	Answer            int               // the id of the captured request whose response it got; 0 for none
	AfterStep         bool              // a step had been repeated by then
}

var figure = lazy.Regexp(`\d+(?:[.,:]\d+)*`)

// Figures are a text's numbers and times of day.
func Figures(text string) []string { return figure().FindAllString(text, -1) }

// OddFigure returns the place of the one figure in which a copy's text differs from the tab's, as a load time does. The
// text must have another figure, or this one must be a time of day, for the rest to be worth tracing. Otherwise it returns -1.
func OddFigure(tab, repeated string) int {
	own := Figures(tab)
	its := Figures(repeated)
	if len(own) != len(its) || !slices.Equal(figure().Split(tab, -1), figure().Split(repeated, -1)) {
		return -1
	}
	for i := range own {
		if own[i] == its[i] {
			continue
		}
		if slices.Equal(own[i+1:], its[i+1:]) && (len(own) > 1 || strings.Contains(own[i], ":")) {
			return i
		}
		break
	}
	return -1
}
