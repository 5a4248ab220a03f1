package sensitive

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"glovebox/internal/base/lazy"
)

// PageSignals is what a page says of itself.
type PageSignals struct {
	Host     string `json:"-"` // where it came from
	Title    string
	SiteName string // og:site_name or application-name
	Headings []string
	Text     string   // visible text
	JSONLD   []string // its structured data
	SignIn   bool     // the page has a sign-in form
}

const (
	// A page with less text than this, in bytes, has room for little but its form.
	shortPageBytes = 1500
	// A name has at most this many words of its own; more make a headline.
	maxNameWords = 4
)

var (
	institutions = lazyPhrases("rules/page-institutions.txt")
	services     = lazyPhrases("rules/page-services.txt")
	notices      = lazyPhrases("rules/page-notices.txt")
	pageTopics   = lazyPhrases("rules/page-topics.txt")
	signInWords  = lazyPhrases("rules/page-sign-in.txt")
	fillers      = lazySet("rules/page-fillers.txt")

	titleSeparator = lazy.Regexp(`\s-\s|[|｜:：–—·•»›/()]`)
)

// MatchPage reports whether a page presents itself as a financial institution's, and by which rule.
func MatchPage(page PageSignals) (rule string, ok bool) {
	if rule, ok = matchSignIn(page); ok {
		return rule, ok
	}
	return matchOwner(page)
}

// matchSignIn judges a sign-in page by its names.
//
// Articles and shops have sign-in forms and mention banks too. So a bank's name
// in the title or a heading counts only on a page that is there for signing in,
// or that carries a bank's small print.
func matchSignIn(page PageSignals) (rule string, ok bool) {
	if !page.SignIn || onlyMentionsBanks(page.SiteName) {
		return "", false
	}
	if rule, ok = matchNames(page.SiteName); ok || onlyMentionsBanks(page.Title) {
		return rule, ok
	}
	text := normalise(page.Text)
	notice := notices().find(text)
	forSigningIn := len(page.Text) < shortPageBytes || signInWords().find(normalise(page.Title)) != ""
	if forSigningIn && notice != "" && services().find(text) != "" {
		return "sign-in page that says " + notice, true
	}
	if forSigningIn || notice != "" {
		return matchNames(append([]string{page.Title}, page.Headings...)...)
	}
	return "", false
}

func onlyMentionsBanks(title string) bool {
	text := normalise(title)
	return pageTopics().find(text) != "" || text.asName()[topic] != ""
}

func matchNames(titles ...string) (rule string, ok bool) {
	for _, title := range titles {
		for _, part := range titleSeparator().Split(title, -1) {
			if phrase := bankPhrase(normalise(part)); phrase != "" && isName(part, phrase) {
				return "sign-in page named " + phrase, true
			}
		}
	}
	return "", false
}

// bankPhrase returns the phrase in text that means a bank or its online banking, or "".
func bankPhrase(text normalText) string {
	if phrase := services().find(text); phrase != "" {
		return phrase
	}
	if text.asName().hasOtherSense() {
		return ""
	}
	return institutions().find(text)
}

// isName tells "Welcome to First Harbor Bank" from "Thieves rob bank": apart
// from the phrase and fillers, a name has few words, capitalised if any is.
func isName(part, phrase string) bool {
	count := 0
	hasCapitals := part != strings.ToLower(part)
	for _, word := range words(part) {
		lower := strings.ToLower(word)
		if fillers().has(lower) || strings.Contains(phrase, lower) || strings.Contains(lower, phrase) {
			continue
		}
		if initial, _ := utf8.DecodeRuneInString(word); hasCapitals && unicode.IsLower(initial) {
			return false
		}
		count++
	}
	return count <= maxNameWords
}
