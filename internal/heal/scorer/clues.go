package scorer

import "math"

// A Clue is one way in which a candidate can be like or unlike the element that is sought.
type Clue struct {
	Name string
	// Weight is what the clue adds, at full strength, to the log of the odds.
	// BenchmarkFit in bench/heal derives the weights.
	Weight   float64
	strength func(old, now *features) float64 // from 0 to 1
}

// Clues are the model: a few plain comparisons of each property. The first has no name, and is the constant term.
// Those named "other" count against a candidate, and the rest for it. The fit has left out those with no weight.
//
// A clue that is added to mend a case of the benchmark makes its figures worthless: they hold only while no site has shaped this list.
var Clues = []Clue{
	{"", -12.8, func(_, _ *features) float64 { return 1 }},

	{"same text", 2.7, func(old, now *features) float64 { return same(old.text, now.text) }},
	{"similar text", 0.8, func(old, now *features) float64 { return old.words.dice(now.words) }},
	{"shared words", 1.1, func(old, now *features) float64 { return old.words.containment(now.words) }},
	{"other text", -2.2, func(old, now *features) float64 {
		return differs(old.text, now.text) * (1 - old.words.containment(now.words))
	}},
	{"no text, as before", 0.6, func(old, now *features) float64 { return indicator(old.text == "" && now.text == "") }},
	{"the only one with its text", 1.5, func(_, now *features) float64 { return indicator(now.uniqueText) }},
	// A word moves between text, id, class and link, as when "Search" becomes an icon with the id search-submit.
	{"a rare word in common", 3.2, func(_, now *features) float64 { return now.rarity }},

	{"same id or name", 1.5, func(old, now *features) float64 {
		return max(same(old.ID, now.ID), same(old.Name, now.Name), same(old.TestID, now.TestID))
	}},
	{"similar id or name", 0.9, func(old, now *features) float64 { return old.names.dice(now.names) }},
	{"similar classes", 0, func(old, now *features) float64 { return old.classes.dice(now.classes) }},

	{"same link", 0.8, func(old, now *features) float64 { return same(old.link, now.link) }},
	{"similar link", 1.9, func(old, now *features) float64 { return old.linkWords.dice(now.linkWords) }},
	{"other link", -0.7, func(old, now *features) float64 { return differs(old.link, now.link) }},
	{"no link, as before", 1.4, func(old, now *features) float64 { return indicator(old.link == "" && now.link == "") }},

	{"same tag", 1.3, func(old, now *features) float64 { return same(old.Tag, now.Tag) }},
	{"same kind", 1.7, func(old, now *features) float64 { return same(old.kind, now.kind) }},

	{"similar nearby text", 0.8, func(old, now *features) float64 { return old.nearby.dice(now.nearby) }},
	{"similar structure", 0, func(old, now *features) float64 { return old.pathSteps.dice(now.pathSteps) }},
	{"same landmark", 1.0, func(old, now *features) float64 { return old.landmarks.dice(now.landmarks) }},
	{"other landmark", -2.7, func(old, now *features) float64 {
		return indicator(len(old.landmarks) > 0 && len(now.landmarks) > 0 && old.landmarks.countShared(now.landmarks) == 0)
	}},

	{"same place", 2.7, func(old, now *features) float64 { return ratio(near, near+old.Box.distance(now.Box)) }},
	// What is far down moves with the length of the page.
	{"same height on the page", 3.5, func(old, now *features) float64 { return ratio(near+old.Box.Y, near+now.Box.Y) }},
	{"similar size", 1.4, func(old, now *features) float64 {
		return ratio(old.Box.Width, now.Box.Width) * ratio(old.Box.Height, now.Box.Height)
	}},
}

// near is the distance, in CSS pixels, at which two places are half alike.
const near = 200

// distance is between top left corners or between centres, whichever a change of size has moved less.
func (b Box) distance(other Box) float64 {
	dx := b.X - other.X
	dy := b.Y - other.Y
	return min(math.Hypot(dx, dy), math.Hypot(dx+(b.Width-other.Width)/2, dy+(b.Height-other.Height)/2))
}

func ratio(a, b float64) float64 { return max(min(a, b), 1) / max(a, b, 1) }

func same(a, b string) float64 { return indicator(a != "" && a == b) }

func differs(a, b string) float64 { return indicator(a != "" && b != "" && a != b) }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
