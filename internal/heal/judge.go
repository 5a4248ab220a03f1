package heal

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"glovebox/internal/locator"
)

// voteWeights is what a locator's vote adds to the log of a candidate's odds.
var voteWeights = map[string]float64{
	"test id": 5, "role": 5, "label": 5, "nearby text": 5, "id": 3, "name": 3, "text": 3, "link": 3, "class": 1.5, "structure": 0.5,
}

// unjudgedText makes up for a part of what the same text would add, where the text may differ.
const unjudgedText = 2

var identifiers = []string{"test id", "id", "name", "link"}

// Search is one step's search for a remembered element.
type Search struct {
	Old *Fingerprint
	// Exact refuses an element whose text has changed: a wait is often for that text.
	Exact bool

	target    locator.Target
	inputs    []string // the values of the run's input
	elsewhere bool     // the input or the URL is not the one that it was learned with
}

// Verdict is what a search comes to. With neither Stands nor Winner it is a refusal.
type Verdict struct {
	Stands  bool // the script's own target is right
	Winner  *Candidate
	Matches []locator.Match // best first, the winner's included
}

// varies reports whether the text may rightly differ from what was learned.
func (s *Search) varies() bool {
	return s.Old.Varies > 0 || s.elsewhere && (s.Old.Echoes || s.Old.isContent() && !s.Old.isFrame() && !s.names())
}

// names reports whether the target says which element it means, and not just where to look.
func (s *Search) names() bool {
	return s.Old.Chosen || s.namesText() ||
		slices.ContainsFunc([]string{s.Old.ID, s.Old.TestID, s.Old.Name}, func(name string) bool { return name != "" && strings.Contains(s.target.Text, name) })
}

// positional reports whether the target means whatever is at a place in a list, such as the first result.
func (s *Search) positional() bool {
	return (s.Old.Listed || s.Old.Place > 0 && s.Old.inRows()) && !s.names()
}

// keepsPlace reports whether a candidate is at the place that the target means, if it means one.
func (s *Search) keepsPlace(c *Candidate) bool { return !s.positional() || c.Place == s.Old.Place }

// Expected is the label that lets the script's own element pass without a search. Empty lets any pass.
func (s *Search) Expected() string {
	if s.varies() || s.positional() {
		return ""
	}
	return s.Old.Label
}

// SelectorFor is what the script should have in place of its target, given the stand-in.
func (s *Search) SelectorFor(now *Fingerprint) string {
	if s.Expected() == "" || s.Old.isFigure() {
		return now.SelectorOfValue()
	}
	return now.Selector()
}

// Patience is how long the script's own target gets to turn up before a winner takes its place.
func (s *Search) Patience(winner *Candidate) time.Duration {
	if s.Old.Waited == 0 && (s.Old.Chosen || winner.Text == s.Old.Text && (!s.Old.Twins || s.Old.Row != "")) {
		return 0
	}
	return 2*time.Second + 3*s.Old.Waited
}

// Judge decides among the candidates.
func (s *Search) Judge(candidates []Candidate) Verdict {
	found := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Found })
	if found >= 0 && !s.contradicted(&candidates[found], candidates) {
		return Verdict{Stands: true}
	}
	doubles := s.doublesAmong(candidates)
	matches := s.rank(candidates, func(c *Candidate) bool { return s.admits(c) && !doubles[c] })
	if !s.isClear(matches, candidates) || !s.keepsPlace(&candidates[matches[0].Index]) {
		return Verdict{Matches: s.rank(candidates, func(c *Candidate) bool { return !c.Hidden })}
	}
	winner := &candidates[matches[0].Index]
	return Verdict{Stands: winner.Found, Winner: winner, Matches: matches}
}

// isClear asks more of a winner that has or had a namesake: a few pixels must not decide between them.
func (s *Search) isClear(matches []locator.Match, candidates []Candidate) bool {
	const beyondDoubt = 0.95
	if len(matches) == 0 || !matches[0].Clear() {
		return false
	}
	return matches[0].Chance >= beyondDoubt || (!s.Old.Twins || s.varies()) &&
		!slices.ContainsFunc(matches[1:], func(m locator.Match) bool { return candidates[m.Index].Text == candidates[matches[0].Index].Text })
}

// rank scores the candidates that pass, by their likeness and their votes.
func (s *Search) rank(candidates []Candidate, passes func(*Candidate) bool) []locator.Match {
	old := s.Old.Element
	var elements []locator.Element
	var support []float64
	var indexes []int
	for i := range candidates {
		if c := &candidates[i]; passes(c) {
			element, weight := c.Element, 0.0
			for _, kind := range s.votesFor(c) {
				weight += voteWeights[kind]
			}
			if s.Old.inRows() && s.Old.Row != "" && c.Row == s.Old.Row && !s.votedBy(c, "nearby text") {
				weight += voteWeights["nearby text"]
			}
			if s.varies() {
				old.Text, old.Href, element.Text, element.Href = "", "", "", ""
				weight += unjudgedText
			}
			elements, support, indexes = append(elements, element), append(support, weight), append(indexes, i)
		}
	}
	matches := locator.Relocate(&old, elements, support)
	for i := range matches {
		m := &matches[i]
		m.Index = indexes[m.Index]
		m.Evidence = slices.DeleteFunc(m.Evidence, func(clue string) bool { return s.varies() && strings.HasPrefix(clue, "no text") })
		for _, kind := range slices.Backward(s.votesFor(&candidates[m.Index])) {
			m.Evidence = slices.Insert(m.Evidence, 0, "found by "+kind)
		}
	}
	return matches
}

// votesFor lists the kinds of locator that find a candidate. Those that go by a text that varies have no say.
func (s *Search) votesFor(c *Candidate) (kinds []string) {
	for _, i := range c.Votes {
		if l := s.Old.Locators[i]; !s.varies() || !l.goesByContent() {
			kinds = append(kinds, l.Kind)
		}
	}
	return kinds
}

func (s *Search) votedBy(c *Candidate, kinds ...string) bool {
	return slices.ContainsFunc(s.votesFor(c), func(kind string) bool { return slices.Contains(kinds, kind) })
}

// contradicted reports whether the locators plainly say that the script's own target has found another element.
func (s *Search) contradicted(found *Candidate, all []Candidate) bool {
	elsewhere := func(kinds ...string) bool {
		return slices.ContainsFunc(all, func(c Candidate) bool {
			return !c.Hidden && !c.Holds(&found.Element) && !found.Holds(&c.Element) && s.votedBy(&c, kinds...)
		})
	}
	switch {
	case found.Text == s.Old.Text || s.votedBy(found, "test id"):
		return false
	case s.Old.isContent(): // a price or a headline is read because it changes
		return elsewhere("test id", "id")
	case s.Old.Role == "link" && s.votedBy(found, "id", "class", "link"):
		return false
	case elsewhere("test id", "id", "name", "role", "label", "nearby text"):
		return true
	case s.Old.Role == "link" && found.Path == s.Old.Path && s.elsewhere:
		return false
	}
	return !s.votedBy(found, identifiers...) && !reworded(s.Old.Text, found.Text) && !renumbered(s.Old.Text, found.Text) && !s.namesText()
}

// namesText reports whether the target itself asks for a text, which the element then has.
func (s *Search) namesText() bool {
	return !s.Old.Chosen && slices.ContainsFunc(s.target.Steps, func(step locator.Step) bool { return step.Pattern != nil })
}

// admits applies what no likeness can outweigh.
func (s *Search) admits(c *Candidate) bool {
	old := s.Old
	switch {
	case c.Hidden || c.isField() != old.isField() || c.isFrame() != old.isFrame() || reordered(old.Text, c.Text):
		return false
	case s.varies() && !s.keepsPlace(c):
		return false
	case !old.isContent() && c.isContent() && !s.votedBy(c, identifiers...): // a heading does not stand for a link to it
		return false
	case !old.Chosen && (!s.holdsWhatIsAskedFor(c) || !s.saysWhatIsAskedFor(c)) || s.isAnotherRecord(c):
		return false
	case old.isFrame(): // its place says nothing of what it shows
		return s.votedBy(c, identifiers...) || old.Href != "" && c.Href == old.Href || old.Text != "" && c.Text == old.Text
	case s.varies():
		return s.votedBy(c, identifiers...) || !s.Exact && s.takesOver(c)
	case old.inRows() && old.Row != "" && locator.Likeness(old.Row, c.Row) < 1 && !s.votedBy(c, "link"):
		return false
	case old.Text == "" && old.LeadsElsewhere(&c.Element):
		return s.votedBy(c, identifiers...)
	case locator.Likeness(old.Text, c.Text) == 1:
		return !old.Listed || old.Href == "" || c.Href == old.Href || !old.Twins
	case s.Exact || slices.ContainsFunc(old.Others, func(other string) bool { return locator.Likeness(other, c.Text) == 1 }):
		return false
	case s.votedBy(c, "test id"):
		return true
	case old.isButton():
		return padded(old.Text, c.Text)
	case s.votedBy(c, identifiers...):
		return true
	case old.LeadsElsewhere(&c.Element):
		return false
	}
	return !old.Listed && (old.isFigure() && s.takesOver(c) || padded(old.Text, c.Text))
}

// takesOver reports whether a candidate with another text has more for it than standing where the element stood.
// That alone is also true of the shipping cost once the price has gone, and of a suggestion when there are no results.
func (s *Search) takesOver(c *Candidate) bool {
	old := s.Old
	switch {
	case s.votedBy(c, "class"):
		return true
	case slices.Contains(old.Beside, strings.Join(c.Classes, " ")) || isFormer(c.Tag, c.Classes) != isFormer(old.Tag, old.Classes):
		return false
	case old.Echoes:
		return slices.ContainsFunc(s.inputs, func(value string) bool { return mentions(c.Text, value) })
	}
	return old.isContent() && (!old.isFigure() || shape(old.Text) == shape(c.Text))
}

// holdsWhatIsAskedFor checks the parts of a target that pick a record: text filters, and values of the input.
func (s *Search) holdsWhatIsAskedFor(c *Candidate) bool {
	asked := slices.DeleteFunc(slices.Clone(s.inputs), func(value string) bool { return !mentions(s.target.Text, value) })
	for _, step := range s.target.Steps {
		if step.Kind == "has-text" && !step.Not && !step.Pattern.Regexp {
			asked = append(asked, step.Pattern.Text)
		}
	}
	// What the old element did not show either, such as an index, cannot be asked of the new one.
	return !slices.ContainsFunc(asked, func(value string) bool { return s.Old.shows(value) && !c.shows(value) })
}

// saysWhatIsAskedFor checks a target that goes by the element's own words, which often tell a state:
// Follow and Unfollow have one test id, and In stock and Sold out one id.
func (s *Search) saysWhatIsAskedFor(c *Candidate) bool {
	old := s.Old
	asks := slices.ContainsFunc(s.target.Steps, func(step locator.Step) bool {
		return step.Pattern != nil && !step.Not && slices.Contains([]string{"role", "text", "has-text"}, step.Kind) &&
			(step.Pattern.Regexp || strings.Contains(strings.ToLower(old.Text), strings.ToLower(step.Pattern.Text)))
	})
	return !asks || old.isField() || locator.Likeness(old.Text, c.Text) == 1 ||
		!s.Exact && (reworded(old.Text, c.Text) || old.Href != "" && c.Href == old.Href)
}

// isAnotherRecord tells a list's new row from the one that was there, also if the element had no twin to warn of that.
func (s *Search) isAnotherRecord(c *Candidate) bool {
	old := s.Old
	switch {
	case old.Href != "" && c.Href == old.Href || s.varies() && s.elsewhere:
		return false
	case old.Href != "" && !s.elsewhere && renumbered(old.Href, c.Href):
		return true
	case old.restOfRow() == "" && keyed.MatchString(testIDs.ReplaceAllString(s.target.Text, "")): // a lone card does not look like a row
		return locator.Likeness(old.Nearby, c.Nearby) < 1
	}
	inList := old.Listed || strings.Contains(old.Path, "/tr[") || strings.Contains(old.Path, "/li[")
	return inList && old.restOfRow() != "" && locator.Likeness(old.restOfRow(), c.restOfRow()) < 1
}

var (
	// keyed matches targets that name a record: [data-sku=a7] or #order-1001.
	keyed   = regexp.MustCompile(`(?i)\[data-[\w-]*(id|sku|key|slug)=|#[a-z][\w-]*[-_]\d+\b`)
	testIDs = regexp.MustCompile(`(?i)\[data-(test|qa|cy|automation)[\w-]*`)
)

// restOfRow is what an element's row says besides the element.
func (s *Seen) restOfRow() string {
	own := locator.Words(s.Text)
	return strings.Join(slices.DeleteFunc(locator.Words(s.Row), func(word string) bool { return slices.Contains(own, word) }), " ")
}

func (s *Seen) shows(value string) bool {
	return mentions(strings.Join([]string{s.Text, s.Row, s.Href, s.TestID}, " "), value)
}

// mentions reports whether a text holds a value as whole words.
func mentions(text, value string) bool {
	wanted := locator.Words(value)
	return len(wanted) > 0 && strings.Contains(" "+strings.Join(locator.Words(text), " ")+" ", " "+strings.Join(wanted, " ")+" ")
}

// reversals turn a label into another command: Save and Don't save, Delete and Delete all.
var reversals = []string{"no", "not", "don", "never", "without", "all", "everything", "cancel", "undo", "stop", "remove", "delete", "and"}

// fillers leave a command what it was. Any other word may not: Delete and Delete account.
var fillers = []string{"the", "this", "my", "your", "me", "it", "now", "here", "today", "please", "changes", "more"}

// addedWords returns what one label has beyond the other, if that is at most two words and it has all the other's in order.
func addedWords(a, b string) (added []string, ok bool) {
	short, long := locator.Words(a), locator.Words(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	ok = len(short) > 0 && len(long) <= len(short)+2 && isInOrder(short, long)
	return slices.DeleteFunc(long, func(word string) bool { return slices.Contains(short, word) }), ok
}

// isInOrder reports whether all holds each of some, one after another.
func isInOrder(some, all []string) bool {
	for _, word := range all {
		if len(some) > 0 && word == some[0] {
			some = some[1:]
		}
	}
	return len(some) == 0
}

// reordered reports whether two texts have the same words in another order: Low to high and High to low.
func reordered(a, b string) bool {
	first, second := locator.Words(a), locator.Words(b)
	return len(first) == len(second) && isSubset(first, second) && isSubset(second, first) && !slices.Equal(first, second)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

// reworded reports whether one label may be the other: enough to trust the script's own target.
func reworded(a, b string) bool {
	added, ok := addedWords(a, b)
	return ok && !slices.ContainsFunc(added, func(word string) bool { return slices.Contains(reversals, word) })
}

// padded reports whether one label surely is the other, as a stand-in's must be.
func padded(a, b string) bool {
	added, ok := addedWords(a, b)
	return ok && isSubset(added, fillers)
}

// renumbered reports whether two texts differ in nothing but their numbers: Pay $10 and Pay $25.50.
func renumbered(a, b string) bool {
	return numberRun.ReplaceAllString(a, "9") == numberRun.ReplaceAllString(b, "9")
}

// stateful matches targets that ask for a state or leave something out. No other element can stand in for that.
var stateful = regexp.MustCompile(`(?i):(not|checked|enabled|disabled|focus|empty|valid|invalid)\b|has-not|visible=false|\[[\w-]+=["']?(true|false)["']?\]|` +
	`\[(aria-(busy|checked|current|disabled|expanded|hidden|pressed|selected)|data-(state|status|ready|loaded)|checked|disabled|expanded|open|pressed|selected)\b|` +
	`(\.|--|\.is-)(active|available|checked|complete|completed|current|done|enabled|error|expanded|failed|finished|loaded|open|ready|selected|show|success|unread|visible)($|[^\w-])`)
