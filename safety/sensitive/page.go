package sensitive

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// PageSignals is what a page says of itself.
type PageSignals struct {
	Title    string
	SiteName string // og:site_name or application-name
	Headings []string
	Text     string // visible text
	SignIn   bool   // the page has a sign-in form
}

const (
	// A page with less text than this, in bytes, has room for little but its form.
	shortPage = 1500
	// A name has at most this many words of its own; more make a headline.
	longestName = 4
)

var (
	institutions = lazyPhrases("rules/page-institutions.txt")
	services     = lazyPhrases("rules/page-services.txt")
	notices      = lazyPhrases("rules/page-notices.txt")
	pageTopics   = lazyPhrases("rules/page-topics.txt")
	signInWords  = lazyPhrases("rules/page-sign-in.txt")
	fillers      = sync.OnceValue(func() set { return readSet("rules/page-fillers.txt") })

	titleSeparator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s-\s|[|｜:：–—·•»›/()]`) })
)

// MatchPage reports whether a page is a sign-in page that presents itself as a
// bank, and by which rule.
//
// Articles and shops have sign-in forms and mention banks too. So a bank's name
// in the title or a heading counts only on a page that is there for signing in,
// or that carries a bank's small print.
func MatchPage(page PageSignals) (rule string, ok bool) {
	if !page.SignIn || onlyMentionsBanks(toProse(page.Title+" "+page.SiteName)) {
		return "", false
	}
	text := toProse(page.Text)
	notice := notices().find(text)
	forSigningIn := len(page.Text) < shortPage || signInWords().find(toProse(page.Title)) != ""

	names := []string{page.SiteName}
	if forSigningIn || notice != "" {
		names = append(append(names, page.Title), page.Headings...)
	}
	for _, name := range names {
		for _, part := range titleSeparator().Split(name, -1) {
			if phrase := bankPhrase(part); phrase != "" {
				return "sign-in page named " + phrase, true
			}
		}
	}
	if forSigningIn && notice != "" && services().find(text) != "" {
		return "sign-in page that says " + notice, true
	}
	return "", false
}

func onlyMentionsBanks(title prose) bool {
	return pageTopics().find(title) != "" || title.asName()[topic] != ""
}

// bankPhrase returns the phrase that makes part of a title the name of a bank or
// of its online banking, or "".
func bankPhrase(part string) string {
	text := toProse(part)
	phrase := services().find(text)
	if name := text.asName(); phrase == "" && (name[lookalike] == "" || name[sure] != "") {
		phrase = institutions().find(text)
	}
	if phrase == "" || !isName(part, phrase) {
		return ""
	}
	return phrase
}

// isName tells "Welcome to First Harbor Bank" from "Thieves rob bank": apart
// from the phrase and fillers, a name has few words and none in lower case.
func isName(part, phrase string) bool {
	count := 0
	for _, word := range words(part) {
		lower := strings.ToLower(word)
		if fillers().has(lower) || strings.Contains(phrase, lower) || strings.Contains(lower, phrase) {
			continue
		}
		if initial, _ := utf8.DecodeRuneInString(word); unicode.IsLower(initial) {
			return false
		}
		count++
	}
	return count <= longestName
}
