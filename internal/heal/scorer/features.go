package scorer

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
)

// features are what the clues compare, computed once for each element.
type features struct {
	*Element
	text, link, kind                 string
	words, names, classes, linkWords set
	allWords                         set // those four together
	nearby, pathSteps, landmarks     set

	// How a candidate stands among the others.
	uniqueText bool    // no other has the text that is sought
	rarity     float64 // of the rarest word that it shares with what is sought, from 0 to 1
}

var kinds = map[string]string{
	"a": "control", "button": "control", "summary": "control", "input": "field", "select": "field", "textarea": "field",
	"h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "h5": "heading", "h6": "heading",
}

var landmarks = set{"aside", "footer", "form", "header", "main", "nav"}

func featuresOf(e *Element) *features {
	t := &features{Element: e, kind: cmp.Or(kinds[e.Tag], "content"), link: destination(e.Href)}
	if e.Role == "button" || e.Role == "link" {
		t.kind = "control"
	}
	t.text = cmp.Or(strings.Join(Words(e.Text), ""), e.Text) // a lone symbol is text too
	t.words = stemsOf(e.Text)
	t.names = stemsOf(e.ID + " " + e.Name + " " + e.TestID)
	t.classes = stemsOf(strings.Join(e.Classes, " "))
	// Nearly all of a page's links have one host, which is therefore no likeness unless it is the whole link.
	host, page, _ := strings.Cut(t.link, "/")
	t.linkWords = stemsOf(cmp.Or(page, host))
	t.allWords = setOf(slices.Concat(t.words, t.names, t.classes, t.linkWords))
	t.nearby = setOf(Words(e.Nearby))
	// Each step with its parent's tag says where it hangs, wherever wrappers have been added.
	var parent string
	for step := range strings.SplitSeq(e.Path, "/") {
		t.pathSteps = append(t.pathSteps, parent+"/"+step)
		if landmarks.has(parent) {
			t.landmarks = append(t.landmarks, parent)
		}
		parent, _, _ = strings.Cut(step, "[")
	}
	t.pathSteps = setOf(t.pathSteps)
	t.landmarks = setOf(t.landmarks)
	return t
}

// candidateFeatures returns the features of every candidate, with those that depend on the other candidates.
func candidateFeatures(sought *features, candidates []Element) (all []*features) {
	var sameText []*features
	stemCounts := map[string]float64{}
	for i := range candidates {
		t := featuresOf(&candidates[i])
		all = append(all, t)
		if same(sought.text, t.text) > 0 {
			sameText = append(sameText, t)
		}
		for _, stem := range sought.allWords {
			stemCounts[stem] += indicator(t.allWords.has(stem))
		}
	}
	for _, t := range sameText {
		t.uniqueText = !slices.ContainsFunc(sameText, func(other *features) bool { return !t.isSameControl(other.Element) })
	}
	for _, t := range all {
		for _, stem := range sought.allWords {
			if t.allWords.has(stem) {
				t.rarity = max(t.rarity, 1/math.Sqrt(stemCounts[stem]))
			}
		}
	}
	return all
}

var camelBoundary = lazy.Regexp(`([a-z])([A-Z0-9])`)

// stemsOf gives the starts of a text's words, so that "Salaries" meets salaryLink.
func stemsOf(text string) set {
	words := Words(camelBoundary().ReplaceAllString(text, "$1 $2"))
	for i, word := range words {
		letters := []rune(word)
		words[i] = strings.TrimSuffix(string(letters[:min(len(letters), 5)]), "s")
	}
	return setOf(words)
}

// destination is a link without the parts that change while it leads to the same page.
func destination(href string) string {
	_, link, found := strings.Cut(strings.ToLower(href), "://")
	if !found || strings.HasSuffix(link, "#") {
		return ""
	}
	link, _, _ = strings.Cut(strings.TrimPrefix(link, "www."), "?")
	if strings.Contains(link, "/") {
		link = strings.TrimSuffix(link, path.Ext(link))
	}
	return strings.TrimSuffix(link, "/")
}
