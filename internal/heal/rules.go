package heal

import (
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/document/locator"
	"glovebox/internal/heal/scorer"
)

// isEligible applies the rules that no score can outweigh. Search.keepsPlace is the last, which only the winner must pass.
func (s *Search) isEligible(c *Candidate) bool {
	return s.isSameKind(c) && s.isInSameBlock(c) && s.isInSameRecord(c) && s.meansTheSame(c) && s.isNew(c)
}

// Blocks are the starts of the target that say which list its row is in. One that the page still has must hold the stand-in.
func (s *Search) Blocks() []locator.Target {
	old := s.Old
	if old.Chosen || !old.InList && !old.isRepeatedInRows() && !old.isInMarkedRow() && !s.HasList() {
		return nil
	}
	return lastFrameOf(s.target).Blocks()
}

// isInSameBlock refuses a record that has moved to another list, or may have, if the target says where it is.
func (s *Search) isInSameBlock(c *Candidate) bool {
	if s.Old.Record == nil || s.Old.Chosen || s.isListThere {
		return !c.Outside
	}
	n, _ := namingOf(s.target)
	return !c.Outside && !n.scoped
}

// isSameKind keeps fields, frames, controls and notices of failure apart. A heading does not stand for a link to it.
func (s *Search) isSameKind(c *Candidate) bool {
	old := s.Old
	return !c.Hidden && c.isField() == old.isField() && c.isFrame() == old.isFrame() &&
		(old.isContent() || !c.isContent() || s.isIdentified(c) || s.ForText && old.Role == "link") && (old.isErrorNotice() || !c.isErrorNotice())
}

// isInSameRecord reports whether the candidate is about what the old element was about: what the target names, and the same dialog, group, link and row.
func (s *Search) isInSameRecord(c *Candidate) bool {
	old := s.Old
	names := s.namingTexts()
	switch {
	case !old.Chosen && slices.ContainsFunc(names, func(name string) bool { return !c.shows(name) && (old.shows(name) || !c.isNear(name)) }):
		return false
	case s.textMayVary() && s.inputChanged:
		return true
	case old.Subject != "" && c.Subject != "" && !s.textMayVary() && !isSameLabel(old.Subject, c.Subject):
		return false
	case old.Href != "" && c.Href == old.Href && !old.isRepeatedInRows() || s.votedBy(c, "link"):
		return true
	case old.isInMidMenu() && old.isSameLinkAmongSame(&c.Description) && c.Rank == old.Rank && !s.namesRecord(): // its place tells it from its twins
		return true
	case old.Href != "" && c.Href != old.Href && (!s.inputChanged && differsByNumbers(old.Href, c.Href) || old.InList && old.HasDuplicates):
		return false
	case old.hasTwinInLikeRow() || old.restOfRow() == "" && recordSelector().MatchString(testIDs().ReplaceAllString(s.target.Text, "")):
		return scorer.WordOverlap(old.Nearby, c.Nearby) == 1 // its row does not tell, and a lone card does not look like one
	case old.isRepeatedInRows() && old.Row != "" && old.restOfRow() == "":
		return scorer.WordOverlap(old.Row, c.Row) == 1
	}
	isInRow := (old.InList || old.isRepeatedInRows() || old.isInMarkedRow()) && !s.isKnownByText(c)
	return !isInRow || old.restOfRow() == "" || scorer.WordOverlap(old.restOfRow(), c.restOfRow()) == 1
}

// meansTheSame reports whether the candidate says what the old element said, or is called what it was called.
func (s *Search) meansTheSame(c *Candidate) bool {
	old := s.Old
	switch {
	case changesMeaning(old.Text, c.Text):
		return false
	case old.Text != "" && scorer.WordOverlap(old.Text, c.Text) == 1:
		return true
	case old.isFrame(): // its place says nothing of what it shows
		return s.isIdentified(c) || old.Href != "" && c.Href == old.Href
	case !old.Chosen && !old.isField() && asksForOwnText(s.target, old): // Follow and Unfollow have one test id
		return !s.Exact && (old.Href != "" && c.Href == old.Href || isSameLabel(old.Text, c.Text) || isReworded(old.Text, c.Text) && s.votedBy(c, "test id"))
	case s.textMayVary():
		return s.isIdentified(c) || !s.Exact && s.isLikeValue(c)
	case old.Text == "" && c.Text == "":
		hasSameIcon := c.Icon == old.Icon && (old.Icon != "" || s.votedBy(c, "class"))
		return s.isIdentified(c) || !old.LeadsElsewhere(&c.Element) && (!old.isButton() || hasSameIcon)
	case s.Exact:
		return false
	case old.Text != "" && (old.isButton() || old.isToggle()):
		return s.votedBy(c, "test id") || isSameLabel(old.Text, c.Text)
	}
	return s.isIdentified(c) || !old.InList && !old.LeadsElsewhere(&c.Element) && (isSameLabel(old.Text, c.Text) || old.isNumeric() && s.isLikeValue(c))
}

// isLikeValue reports whether a candidate with other text has more in its favour than being where the element was.
// That alone is also true of the shipping cost once the price has gone, and of a suggestion when there are no results.
func (s *Search) isLikeValue(c *Candidate) bool {
	old := s.Old
	switch {
	case s.votedBy(c, "class"):
		return true
	case isSecondaryAmount(c.Tag, c.Classes) != isSecondaryAmount(old.Tag, old.Classes):
		return false
	case old.ShowsInput:
		return slices.ContainsFunc(s.inputs, func(value string) bool { return mentions(c.Text, value) })
	}
	return old.isContent() && (!old.isNumeric() || patternOf(old.Text) == patternOf(c.Text))
}

// isNew reports whether a candidate with other text was not on the page before, as another element.
// For those with the same text, Search.lookalikesAmong decides.
func (s *Search) isNew(c *Candidate) bool {
	old := s.Old
	if scorer.WordOverlap(old.Text, c.Text) == 1 && !s.textMayVary() {
		return true
	}
	hadItsName := !s.textMayVary() && slices.ContainsFunc(old.SimilarNames, func(other string) bool { return scorer.WordOverlap(other, c.Text) == 1 })
	wasBeside := old.isContent() && slices.Contains(old.SiblingClasses, strings.Join(c.Classes, " "))
	return !hadItsName && (!wasBeside || s.isIdentified(c) || s.votedBy(c, "class"))
}

// namingTexts are those by which the target picks a record: its text filters, and the values of the input that the old element showed.
func (s *Search) namingTexts() []string {
	names := filter(s.inputs, func(value string) bool { return mentions(s.target.Text, value) && s.Old.shows(value) })
	for _, step := range s.target.Steps {
		if step.Kind == "has-text" && !step.Not && !step.Pattern.Regexp {
			names = append(names, step.Pattern.Text)
		}
	}
	return names
}

// namesRecord reports whether the target says which record it means. A button's label does not, nor one that others have.
func (s *Search) namesRecord() bool {
	old := s.Old
	isElsewhere := func(name string) bool { return !containsFold(old.Text, name) }
	return slices.ContainsFunc(s.namingTexts(), isElsewhere) || recordSelector().MatchString(testIDs().ReplaceAllString(s.target.Text, "")) ||
		s.targetIdentifies() && !old.isButton() && !old.HasDuplicates
}

// isKnownByText reports whether the only candidate with the old text needs no row to vouch for it. That is so if the target
// asks for nothing else, if it was a value of its own that is only read, or if it has no row and the old one only seemed to: the blocks of a header can look like rows.
func (s *Search) isKnownByText(c *Candidate) bool {
	return c.isOnlyWithText && (s.asksOnlyForText() || s.ForText && s.Old.isContent() || c.Row == "" && !s.Old.isInMarkedRow())
}

// asksOnlyForText reports whether the target would take any element with the old one's text, wherever it is.
func (s *Search) asksOnlyForText() bool {
	steps := filter(lastFrameOf(s.target).Steps, func(step locator.Step) bool { return step.Kind != "nth" })
	return len(steps) == 1 && asksForOwnText(locator.Target{Steps: steps}, s.Old)
}

// asksForOwnText reports whether a target selects by its element's text, which often tells a state.
func asksForOwnText(target locator.Target, f *Fingerprint) bool {
	return slices.ContainsFunc(target.Steps, func(step locator.Step) bool {
		return step.Pattern != nil && !step.Not && slices.Contains([]string{"role", "text", "has-text", "is-text"}, step.Kind) &&
			(step.Pattern.Regexp || containsFold(f.Text, step.Pattern.Text))
	})
}

var (
	// recordSelector matches targets that name a record: [data-sku=a7] or #order-1001.
	recordSelector = lazy.Regexp(`(?i)\[data-[\w-]*(id|sku|key|slug)=|#[a-z][\w-]*[-_]\d+\b`)
	testIDs        = lazy.Regexp(`(?i)\[data-(test|qa|cy|automation)[\w-]*`)
)

// asksForState reports whether a selector asks for a state or excludes something. It never heals: finding nothing is its answer.
func asksForState(selector string) bool { return stateSelector().MatchString(selector) }

var stateSelector = lazy.Regexp(`(?i):(not|checked|enabled|disabled|focus|empty|valid|invalid)\b|has-not|visible=false|\[[\w-]+=["']?(true|false)["']?\]|` +
	`\[(aria-(busy|checked|current|disabled|expanded|hidden|pressed|selected)|data-(state|status|ready|loaded)|checked|disabled|expanded|open|pressed|selected)\b|` +
	`(\.|--|\.is-)(active|available|checked|complete|completed|current|done|enabled|error|expanded|failed|finished|loaded|open|ready|selected|show|success|unread|visible|` +
	`in[-_]?stock|out[-_]?of[-_]?stock|sold[-_]?out|on[-_]?sale|online|offline|paid|unpaid|unavailable)($|[^\w-])`)
