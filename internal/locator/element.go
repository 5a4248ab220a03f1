package locator

import (
	"slices"
	"strings"
	"unicode"
)

// Element is what can be told of an element without a selector.
type Element struct {
	Tag     string   `json:"tag"`
	Role    string   `json:"role,omitempty"`
	Text    string   `json:"text,omitempty"` // its accessible name, or else what it shows
	ID      string   `json:"id,omitempty"`
	TestID  string   `json:"test_id,omitempty"`
	Name    string   `json:"name,omitempty"`
	Href    string   `json:"href,omitempty"`
	Classes []string `json:"classes,omitempty"`
	Nearby  string   `json:"nearby,omitempty"`
	Path    string   `json:"path"` // as in /html[1]/body[1]/a[2]
	Box     Box      `json:"box"`
}

// Box is a place on the page, in CSS pixels.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Holds reports whether other is the element or lies inside it.
func (e *Element) Holds(other *Element) bool {
	rest, inside := strings.CutPrefix(other.Path, e.Path)
	return inside && (rest == "" || rest[0] == '/')
}

// LeadsElsewhere reports whether both elements are links, to different pages.
func (e *Element) LeadsElsewhere(other *Element) bool {
	return differs(destination(e.Href), destination(other.Href)) > 0
}

// nests reports whether two elements are one thing to a person: a link and the span in it.
func (e *Element) nests(other *Element) bool {
	levels := strings.Count(e.Path, "/") - strings.Count(other.Path, "/")
	return (e.Holds(other) || other.Holds(e)) && (max(levels, -levels) <= 1 || e.Text != "" && e.Text == other.Text)
}

// Words are a text's runs of letters and digits, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// set is sorted, with no repeats.
type set []string

func setOf(items []string) set {
	slices.Sort(items)
	return slices.Compact(items)
}

func (s set) shared(other set) (count float64) {
	for _, item := range s {
		count += is(other.has(item))
	}
	return count
}

func (s set) has(item string) bool {
	_, found := slices.BinarySearch(s, item)
	return found
}

// partIn is the part of the set that the other holds.
func (s set) partIn(other set) float64 { return s.shared(other) / float64(max(len(s), 1)) }

// like is Dice's coefficient: 1 for equal sets, and 0 if they share nothing or are empty.
func (s set) like(other set) float64 {
	return 2 * s.shared(other) / float64(max(len(s)+len(other), 1))
}

// within is the part of the smaller set that the larger one holds.
func (s set) within(other set) float64 {
	return max(s.partIn(other), other.partIn(s))
}

// Likeness is the share of words that two texts have in common, from 0 to 1.
func Likeness(a, b string) float64 {
	if a == b {
		return 1
	}
	return setOf(Words(a)).like(setOf(Words(b)))
}
