package heal

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal/scorer"
)

// voteWeights is what a locator of each kind adds to the log of the odds of a candidate that it finds.
// That is called its vote.
var voteWeights = map[string]float64{
	"test id": 5, "role": 5, "label": 5, "nearby text": 5, "id": 3, "name": 3, "text": 3, "link": 3, "class": 1.5, "structure": 0.5,
}

// ignoredTextBonus makes up for some of what matching text would add to the score, when text is ignored.
const ignoredTextBonus = 2

var counterSuffix = lazy.Regexp(`[-_]\d+$`)

// A Search decides which candidate, if any, is a remembered element. It belongs to
// one step of a run, and is not safe for concurrent use.
type Search struct {
	Old *Fingerprint // of the element as it was learned
	// Exact refuses an element whose text has changed: a wait is often for that text.
	Exact bool
	// ForText says that the step only reads the text, so that a link may have become plain text.
	ForText bool

	target       locator.Target
	inputs       []string // the values of the run's input
	inputChanged bool     // the input or the URL differs from when Old was learned
	isListThere  bool     // FindInList has found the list with all its records, though perhaps beside an old twin or without the part
}

// A Verdict is the result of a search. With neither Stands nor Winner, it is a refusal.
type Verdict struct {
	Stands  bool           // the script's own target has found the right element
	Winner  *Candidate     // the element to use, if one is clearly right
	Matches []scorer.Match // after a refusal, best first

	Evidence []string // for the winner
	Chance   float64  // that it is right; 0 if it was not chosen by its score
	Selector string   // of a place; empty for a winner that is best named by its own fingerprint

	place  *place // this or the record, as it is now
	record *record
}

// textMayVary reports whether the text may rightly differ from what was learned.
func (s *Search) textMayVary() bool {
	switch {
	case s.Old.UnstableRuns > 0:
		return true
	case !s.inputChanged:
		return false
	}
	return s.Old.ShowsInput || s.Old.isContent() && !s.Old.isFrame() && !s.targetIdentifies()
}

// targetIdentifies reports whether the target says which element it means, and not just where to look.
func (s *Search) targetIdentifies() bool {
	isInTarget := func(name string) bool { return name != "" && strings.Contains(s.target.Text, name) }
	return s.Old.Chosen || s.targetHasText() || isInTarget(s.Old.ID) || isInTarget(s.Old.TestID) || isInTarget(s.Old.Name)
}

// ExpectedLabel is the label with which the script's own element is accepted without a search. Empty accepts any.
func (s *Search) ExpectedLabel() string {
	if !s.hasShifted() && (s.textMayVary() || s.mayMeanItsRow() || s.takesAnyRecord()) {
		return ""
	}
	return s.Old.Label
}

// takesAnyRecord reports whether the target may rightly find another record. An index into the middle of a menu may not.
func (s *Search) takesAnyRecord() bool {
	return s.Old.Index != nil && !s.Old.Chosen && !s.Old.isInMidMenu()
}

// SelectorFor is the selector that should replace the script's target, given the element that replaces the old one.
func (s *Search) SelectorFor(now *Fingerprint, verdict Verdict) string {
	if verdict.Selector != "" {
		return verdict.Selector
	}
	if s.ExpectedLabel() == "" || s.Old.isNumeric() {
		return now.SelectorOfValue()
	}
	return now.Selector()
}

// Successor is the fingerprint to learn of a winner. The target still means the place that it meant.
func (s *Search) Successor(now Fingerprint, verdict Verdict) Fingerprint {
	now.Index = cmp.Or(verdict.place, s.Old.Index)
	now.Record = cmp.Or(verdict.record, s.Old.Record)
	return now
}

// GracePeriod is how long to wait for the script's own target before the winner is used.
func (s *Search) GracePeriod(winner *Candidate) time.Duration {
	if s.Old.Waited == 0 && (s.Old.Chosen || winner.Text == s.Old.Text && (!s.Old.HasDuplicates || s.Old.Row != "")) {
		return 0
	}
	return 2*time.Second + 3*s.Old.Waited
}

// Judge accepts the script's own element unless the locators contradict it. Otherwise it picks
// the one eligible candidate that is clearly the best, or refuses. The winner points into candidates.
func (s *Search) Judge(candidates []Candidate) Verdict {
	found := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Found })
	if found >= 0 && s.hasShifted() { // only the list can tell its columns apart
		return s.refuse(candidates)
	}
	if found >= 0 && !s.isContradicted(&candidates[found], candidates) {
		return Verdict{Stands: true}
	}
	for i := range candidates {
		candidates[i].isOnlyWithText = s.isOnlyWithItsText(&candidates[i], candidates)
	}
	lookalikes := s.lookalikesAmong(candidates)
	// If the text may vary, only the place tells the items of a list apart.
	matches := s.rank(candidates, func(c *Candidate) bool {
		return s.isEligible(c) && !lookalikes[c] && (!s.textMayVary() || s.keepsPlace(c))
	})
	isClear := len(matches) > 0 && (s.isClear(matches, candidates) || candidates[matches[0].Index].isOnlyWithText)
	if !isClear || !s.keepsPlace(&candidates[matches[0].Index]) {
		return s.refuse(candidates)
	}
	best := matches[0]
	winner := &candidates[best.Index]
	return Verdict{Stands: winner.Found, Winner: winner, Evidence: best.Evidence, Chance: best.Chance}
}

func (s *Search) refuse(candidates []Candidate) Verdict {
	return Verdict{Matches: s.rank(candidates, func(c *Candidate) bool { return !c.Hidden })}
}

// isOnlyWithItsText reports whether an element had a text to itself, and one candidate has it now. Its looks and its place
// then do not matter. A value in a list is not known by its text, unless the target asks for that: another record may have it.
func (s *Search) isOnlyWithItsText(winner *Candidate, all []Candidate) bool {
	old := s.Old
	hasText := func(c Candidate) bool { return !c.Hidden && strings.EqualFold(c.Text, old.Text) }
	isRival := func(c Candidate) bool {
		return hasText(c) && s.isSameKind(&c) && !c.Holds(&winner.Element) && !winner.Holds(&c.Element)
	}
	isSingle := old.Of == 1 && !old.isNumeric() && winner.Of == 1 && !winner.isInMarkedRow() && (winner.isContent() || old.Href != "")
	isNamedByText := (!old.isContent() || isSingle) && wordRun().MatchString(old.Text) || asksForOwnText(s.target, old)
	return isNamedByText && !old.HasDuplicates && !s.textMayVary() && !old.LeadsElsewhere(&winner.Element) && hasText(*winner) && !slices.ContainsFunc(all, isRival)
}

// isClear reports whether the best match may be used. It asks for near certainty if another
// element has or had the same text: a few pixels must not decide between them.
func (s *Search) isClear(matches []scorer.Match, candidates []Candidate) bool {
	const nearCertain = 0.95
	if !matches[0].IsClear() {
		return false
	}
	text := candidates[matches[0].Index].Text
	hadDuplicate := s.Old.HasDuplicates && !s.textMayVary()
	hasDuplicate := slices.ContainsFunc(matches[1:], func(m scorer.Match) bool { return candidates[m.Index].Text == text })
	return matches[0].Chance >= nearCertain || !hadDuplicate && !hasDuplicate
}

// rank scores the candidates that pass, by their similarity and their votes. The matches' indexes are into candidates.
func (s *Search) rank(candidates []Candidate, passes func(*Candidate) bool) []scorer.Match {
	old := s.Old.Element
	var elements []scorer.Element
	var priors []float64
	var indexes []int
	for i := range candidates {
		if c := &candidates[i]; passes(c) {
			element := c.Element
			weight := 0.0
			for _, kind := range s.votesFor(c) {
				weight += voteWeights[kind]
			}
			if s.Old.isRepeatedInRows() && s.Old.Row != "" && c.hasSameRow(&s.Old.Description) && !s.votedBy(c, "nearby text") {
				weight += voteWeights["nearby text"]
			}
			if s.Old.Icon != "" && c.Icon == s.Old.Icon {
				weight += voteWeights["text"] // an icon is what a control without text says
			}
			if s.textMayVary() {
				old.Text = ""
				old.Href = ""
				element.Text = ""
				element.Href = ""
				weight += ignoredTextBonus
			}
			elements = append(elements, element)
			priors = append(priors, weight)
			indexes = append(indexes, i)
		}
	}
	matches := scorer.Relocate(&old, elements, priors)
	for i := range matches {
		m := &matches[i]
		m.Index = indexes[m.Index]
		m.Evidence = slices.DeleteFunc(m.Evidence, func(clue string) bool { return s.textMayVary() && strings.HasPrefix(clue, "no text") })
		for _, kind := range slices.Backward(s.votesFor(&candidates[m.Index])) {
			m.Evidence = slices.Insert(m.Evidence, 0, "found by "+kind)
		}
	}
	return matches
}

// votesFor lists the kinds of locator that find a candidate. It leaves out those that depend on text which may vary.
// It also leaves out a numbered id on an element with other text: such ids move when an element is added or removed.
func (s *Search) votesFor(c *Candidate) (kinds []string) {
	for _, i := range c.Votes {
		l := s.Old.Locators[i]
		isReusedID := l.Kind == "id" && !c.isContent() && c.Text != s.Old.Text && counterSuffix().MatchString(c.ID)
		if !isReusedID && (!s.textMayVary() || !l.dependsOnContent()) {
			kinds = append(kinds, l.Kind)
		}
	}
	return kinds
}

func (s *Search) votedBy(c *Candidate, kinds ...string) bool {
	return slices.ContainsFunc(s.votesFor(c), func(kind string) bool { return slices.Contains(kinds, kind) })
}

// isIdentified reports whether a candidate has a name that the old element had, whatever it looks like.
func (s *Search) isIdentified(c *Candidate) bool {
	return s.votedBy(c, "test id", "id", "name", "link")
}

// isContradicted reports whether the locators plainly say that the script's own target has found another element.
func (s *Search) isContradicted(found *Candidate, all []Candidate) bool {
	anotherIsFoundBy := func(kinds ...string) bool {
		return slices.ContainsFunc(all, func(c Candidate) bool {
			return !c.Hidden && !c.Holds(&found.Element) && !found.Holds(&c.Element) && s.votedBy(&c, kinds...)
		})
	}
	switch {
	case found.Text == s.Old.Text || s.votedBy(found, "test id"):
		return false
	case s.unprovenPosition() != 0 && found.Of > 1 && found.structuralPath() == s.Old.structuralPath(): // another record is at its place
		return false
	case s.Old.isContent(): // a price or a headline is read because it changes
		return anotherIsFoundBy("test id", "id")
	case s.Old.Role == "link" && s.votedBy(found, "id", "class", "link"):
		return false
	case anotherIsFoundBy("test id", "id", "name", "role", "label", "nearby text"):
		return true
	case s.Old.Role == "link" && found.Path == s.Old.Path && s.inputChanged:
		return false
	}
	similarText := isReworded(s.Old.Text, found.Text) || differsByNumbers(s.Old.Text, found.Text)
	return !similarText && !s.isIdentified(found) && !s.targetHasText()
}

// targetHasText reports whether the target itself asks for a text, which the element then has.
func (s *Search) targetHasText() bool {
	return !s.Old.Chosen && slices.ContainsFunc(s.target.Steps, func(step locator.Step) bool { return step.Pattern != nil })
}
