// Package heal remembers the elements that a saved script uses, and decides
// which element, if any, replaces one whose selector has stopped working.
//
// A [Memory] holds one run's fingerprints. For a target that fails it gives a [Search], which
// rules out candidates that may mean something else, and has package scorer rank the rest.
// In doubt it refuses. The package drives no browser: its caller describes the page.
package heal

import (
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
	"glovebox/internal/heal/scorer"
	"glovebox/safety/confine"
)

// A Description is an element, with the row and the group that it is in.
type Description struct {
	scorer.Element
	Row   string `json:"row,omitempty"`   // the text of its list item, table row or card
	Place int    `json:"place,omitempty"` // in its list, from 1
	Rank  int    `json:"rank,omitempty"`  // from 1, among the elements that are like it and that the same tags lead to
	Of    int    `json:"of,omitempty"`    // how many those are; 0 in a fingerprint from before they were counted
	Peers int    `json:"peers,omitempty"` // if those are links, a checksum of their addresses in any order

	Subject string `json:"subject,omitempty"` // the title of its dialog or group, or the question that it answers
	Icon    string `json:"icon,omitempty"`    // what it shows, if it has no text
}

// A Fingerprint is what is remembered of an element: what page/fingerprint.js says of it,
// and what runs have shown. It is stored as JSON, so the keys must not change.
type Fingerprint struct {
	Description
	Label          string        `json:"label"`             // as in button "Save"
	Locators       []Locator     `json:"locators"`          // the most stable first
	HasDuplicates  bool          `json:"twins,omitempty"`   // other elements had its name or its link
	Lookalikes     []Description `json:"doubles,omitempty"` // the nearest other elements with its name or its link
	InList         bool          `json:"listed,omitempty"`  // it is data in a list, which may hold other data next time
	SimilarNames   []string      `json:"others,omitempty"`  // similar names that other elements had
	SiblingClasses []string      `json:"beside,omitempty"`  // the classes of the other elements around it

	Index   *place   `json:"index,omitempty"`   // set if the target means a place among items
	Record  *record  `json:"record,omitempty"`  // set if it means a part of a row that it names
	Listing *Listing `json:"listing,omitempty"` // what those are worked out from

	Learned      time.Time     `json:"learned"`
	InputDigest  string        `json:"setting,omitempty"` // a digest of the input and the URL
	ShowsInput   bool          `json:"echoes,omitempty"`  // it showed a value of the input
	UnstableRuns int           `json:"varies,omitempty"`  // its text has changed, and is ignored until it has stayed the same for this many runs
	Waited       time.Duration `json:"waited,omitempty"`  // how long it took to appear
	Chosen       bool          `json:"chosen,omitempty"`  // by the caller, after a refusal
	Mark         confine.Mark  `json:"mark,omitempty"`    // of the run, when it learned this
}

// A Locator is a target that found the element and no other.
type Locator struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

// dependsOnContent reports whether the locator depends on what the element says or leads to.
func (l Locator) dependsOnContent() bool {
	return slices.Contains([]string{"role", "label", "text", "link", "nearby text"}, l.Kind)
}

// Selector is the most stable of the locators. There is always one: the element's place in the tree.
func (f *Fingerprint) Selector() string { return f.Locators[0].Target }

// SelectorOfValue is the most stable of the locators that do not depend on the element's content.
func (f *Fingerprint) SelectorOfValue() string {
	return f.Locators[max(slices.IndexFunc(f.Locators, func(l Locator) bool { return !l.dependsOnContent() }), 0)].Target
}

// Candidate is an element of the live page that may be the one sought.
type Candidate struct {
	Description
	Ref     string
	Found   bool // by the script's own target
	Hidden  bool
	Outside bool  // of one of [Search.Blocks] that the page still has
	Votes   []int // the fingerprint's locators that find it

	isOnlyWithText bool // see Search.isOnlyWithItsText
}

// A Heal tells the run's caller that a selector was replaced. It is an entry of a report's "healed".
type Heal struct {
	Target   string   `json:"target"`
	Field    string   `json:"field,omitempty"`
	Reason   string   `json:"reason"`
	Element  string   `json:"element,omitempty"`
	Selector string   `json:"selector"`
	Chance   float64  `json:"confidence,omitempty"`
	Evidence []string `json:"evidence"`
}

func (s *Description) isButton() bool {
	return s.Role == "button" || s.Role == "menuitem" || s.Role == "tab"
}

func (s *Description) isToggle() bool {
	return s.Role == "checkbox" || s.Role == "radio" || s.Role == "switch"
}

func (s *Description) isField() bool {
	return !s.isButton() && (s.Tag == "input" || s.Tag == "select" || s.Tag == "textarea")
}

func (s *Description) isNumeric() bool {
	return s.isContent() && strings.Contains(patternOf(s.Text), "9")
}

func (s *Description) isFrame() bool { return s.Tag == "iframe" || s.Tag == "frame" }

func (s *Description) isContent() bool { return !s.isButton() && !s.isField() && s.Role != "link" }

var errorWords = lazy.Regexp(`(?i)\b(error|fail(ed|ure)?|danger|warning|invalid|declined|denied|rejected|sorry|unable|problem|wrong)\b`)

// isErrorNotice reports whether the element looks like an error, which a page may show in place of a confirmation.
func (s *Description) isErrorNotice() bool {
	return s.isContent() && errorWords().MatchString(joinWords(s.Text, s.Classes))
}

// restOfRow is what an element's row says besides the element.
func (s *Description) restOfRow() string {
	own := scorer.Words(s.Text)
	return strings.Join(slices.DeleteFunc(scorer.Words(s.Row), func(word string) bool { return slices.Contains(own, word) }), " ")
}

// hasSameRow reports whether two rows say the same, wherever in them the elements stand.
func (s *Description) hasSameRow(other *Description) bool {
	return s.Row == other.Row || s.restOfRow() != "" && s.restOfRow() == other.restOfRow()
}

// shows reports whether the element or its row mentions value.
func (s *Description) shows(value string) bool {
	return mentions(strings.Join([]string{s.Text, s.Row, s.Href, s.TestID}, " "), value)
}

func (s *Description) isNear(text string) bool {
	return containsFold(strings.Join([]string{s.Text, s.Row, s.Subject, s.Nearby}, " "), text)
}

func (s *Description) isInTable() bool { return strings.Contains(s.Path, "/tr[") }

func (s *Description) isInMarkedRow() bool { return s.isInTable() || strings.Contains(s.Path, "/li[") }

// isCommand reports whether the element is a button of a toolbar or a menu, and no part of a record.
// One of many with a number in its name may be a record all the same: a time, a size or a page.
func (f *Fingerprint) isCommand() bool {
	return f.isButton() && !f.isRepeatedInRows() && !f.isInTable() && (f.Of < 3 || !digitRun().MatchString(f.Text))
}

// isMenuLink reports whether the element is a link in a menu. Nothing tells whether it is a command or a record, such as a recent file.
func (f *Fingerprint) isMenuLink() bool {
	return f.Role == "link" && f.Place > 0 && !f.InList && !f.isInTable()
}

// isInMidMenu reports whether the target counts its way to a menu's link. The first or the last may rather mean the newest record.
func (f *Fingerprint) isInMidMenu() bool {
	return f.Index != nil && f.Index.OfSiblings && f.isMenuLink() && f.Place > 1 && !f.Index.FromEnd
}

// isSameLinkAmongSame reports whether two links have the same text and address, and stand among the same links in any order.
// Then no record has come or gone.
func (s *Description) isSameLinkAmongSame(other *Description) bool {
	return s.Peers != 0 && s.Peers == other.Peers && s.Text == other.Text && s.Href == other.Href
}
