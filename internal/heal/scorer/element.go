package scorer

import (
	"slices"
	"strings"
	"unicode"
)

// An Element describes a DOM element without a selector.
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

// Holds reports whether other is e, or is inside it.
func (e *Element) Holds(other *Element) bool {
	rest, inside := strings.CutPrefix(other.Path, e.Path)
	return inside && (rest == "" || rest[0] == '/')
}

// LeadsElsewhere reports whether both elements are links, to different pages.
func (e *Element) LeadsElsewhere(other *Element) bool {
	return differs(destination(e.Href), destination(other.Href)) > 0
}

// isSameControl reports whether two nested elements are one thing to a person, such as a link and the span in it.
func (e *Element) isSameControl(other *Element) bool {
	if !e.Holds(other) && !other.Holds(e) {
		return false
	}
	levels := strings.Count(e.Path, "/") - strings.Count(other.Path, "/")
	return max(levels, -levels) <= 1 || e.Text != "" && e.Text == other.Text
}

// Words returns a text's runs of letters and digits, in lower case.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// A set is a sorted list without duplicates.
type set []string

func setOf(items []string) set {
	slices.Sort(items)
	return slices.Compact(items)
}

func (s set) countShared(other set) (count float64) {
	for _, item := range s {
		count += indicator(other.has(item))
	}
	return count
}

func (s set) has(item string) bool {
	_, found := slices.BinarySearch(s, item)
	return found
}

// shareIn is the fraction of s that is in other.
func (s set) shareIn(other set) float64 { return s.countShared(other) / float64(max(len(s), 1)) }

// dice is Dice's coefficient: 1 for equal sets, and 0 if they share nothing or are empty.
func (s set) dice(other set) float64 {
	return 2 * s.countShared(other) / float64(max(len(s)+len(other), 1))
}

// containment is the fraction of the smaller set that is in the larger one.
func (s set) containment(other set) float64 {
	return max(s.shareIn(other), other.shareIn(s))
}

// WordOverlap is the share of words that two texts have in common, from 0 to 1.
func WordOverlap(a, b string) float64 {
	if a == b {
		return 1
	}
	return setOf(Words(a)).dice(setOf(Words(b)))
}
