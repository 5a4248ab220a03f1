package sensitive

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/base/lazy"
)

const (
	// bankType is schema.org's type for a bank.
	bankType = "BankOrCreditUnion"
	// smallPrintBytes is how much of the end of a page's text counts as its small print.
	smallPrintBytes = 2000
)

var (
	licences     = lazyPhrases("rules/page-licences.txt")
	legalFillers = lazySet("rules/page-legal-fillers.txt")

	// The owner's name follows the mark and the years, or else stands before them.
	copyrightLine = lazy.Regexp(`(?i)([^\n.|·•©]{0,60}?)(?:(?:©|copyright\b)[ \d,–-]*)+([^\n.,|·•©]{0,80})`)
	routingNumber = lazy.Regexp(` (?:routing|aba|rtn)(?: [a-z]+){0,3} (\d{9}) `)
)

// Cues are cheap signs that a page with no sign-in form is worth giving to [MatchPage].
type Cues struct {
	Type            string   `json:"type"`            // in its JSON-LD
	Phrases         []string `json:"phrases"`         // in its small print, in lower case and without punctuation
	SmallPrintBytes int      `json:"smallPrintBytes"` // how much of the end of its text that is
}

// PageCues returns the cues for a script in the page. [HasCue] is the same test on HTML source.
func PageCues() Cues {
	return Cues{Type: bankType, Phrases: slices.Concat(licences(), notices()), SmallPrintBytes: smallPrintBytes}
}

// HasCue reports, without parsing it, whether HTML may say that its site is a financial institution's.
func HasCue(source []byte) bool {
	if bytes.Contains(source, []byte(bankType)) {
		return true
	}
	read := -smallPrintBytes // where the last line that was read is: "Copyright ©" has two marks
	for _, mark := range []string{"©", "&copy", "&#169", "&#xA9", "&#xa9", "Copyright"} {
		at := lastIndex(source, mark)
		if at < 0 || at > read-smallPrintBytes/10 && at < read+smallPrintBytes/10 {
			continue
		}
		read = at
		around := normalise(string(source[max(at-smallPrintBytes, 0):min(at+smallPrintBytes, len(source))]))
		if licences().find(around) != "" || notices().find(around) != "" {
			return true
		}
	}
	return false
}

// lastIndex searches forwards, which is many times quicker than [bytes.LastIndex].
func lastIndex(source []byte, mark string) int {
	for last := -1; ; {
		next := bytes.Index(source[last+1:], []byte(mark))
		if next < 0 {
			return last
		}
		last += 1 + next
	}
}

// matchOwner judges who a page says that its site belongs to. What it says of others,
// as a directory or an advertiser's disclosure does, counts for nothing.
func matchOwner(page PageSignals) (rule string, ok bool) {
	if onlyMentionsBanks(page.SiteName) {
		return "", false
	}
	for _, script := range page.JSONLD {
		var data any
		if json.Unmarshal([]byte(script), &data) == nil && describesOwnBank(data, page.Host) {
			return "structured data that says " + bankType, true
		}
	}
	smallPrint := page.Text[max(len(page.Text)-smallPrintBytes, 0):]
	owner := copyrightOwner(smallPrint)
	if owner == "" {
		return "", false
	}
	text := normalise(smallPrint)
	if licence := licenceOf(owner, text); licence != "" {
		return "small print that says " + licence, true
	}
	notice := notices().find(text)
	if notice == "" || onlyMentionsBanks(owner) {
		return "", false
	}
	if phrase := bankPhrase(normalise(owner)); phrase != "" && isName(owner, phrase) {
		return "small print of a " + phrase + " that says " + notice, true
	}
	// Firms give their account's routing number too, but no deposit insurance with it.
	if licence := licences().find(text); licence != "" && hasRoutingNumber(text) && !onlyMentionsBanks(page.Title) {
		return "small print with a routing number that says " + licence, true
	}
	return "", false
}

// describesOwnBank reports whether JSON-LD holds a bank whose address is the home page of host's site.
func describesOwnBank(data any, host string) bool {
	isOwn := func(inner any) bool { return describesOwnBank(inner, host) }
	switch data := data.(type) {
	case []any:
		return slices.ContainsFunc(data, isOwn)
	case map[string]any:
		types, _ := data["@type"].([]any)
		if (data["@type"] == bankType || slices.Contains(types, any(bankType))) && (isHomePage(data["url"], host) || isHomePage(data["@id"], host)) {
			return true
		}
		return isOwn(data["@graph"]) || isOwn(data["publisher"]) || isOwn(data["provider"]) || isOwn(data["parentOrganization"])
	}
	return false
}

func isHomePage(address any, host string) bool {
	text, _ := address.(string)
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && strings.Trim(u.Path, "/") == "" && u.RawQuery == "" && SiteOf(strings.ToLower(u.Hostname())) == SiteOf(host)
}

// copyrightOwner returns the name in the last copyright line that has one, or "".
func copyrightOwner(text string) string {
	for _, line := range slices.Backward(copyrightLine().FindAllStringSubmatch(text, -1)) {
		for _, name := range []string{line[2], line[1]} {
			if withoutLegalFillers(name) != "" {
				return strings.TrimSpace(name)
			}
		}
	}
	return ""
}

// licenceOf returns the licence that text gives directly after the owner's name, or "".
func licenceOf(owner string, text normalText) string {
	name := withoutLegalFillers(owner)
	bare := " " + withoutLegalFillers(string(text)) + " "
	for _, phrase := range licences() {
		licence := withoutLegalFillers(phrase)
		// With no punctuation after the name, the licence was read as part of it.
		if strings.Contains(bare, " "+name+" "+licence) || strings.HasSuffix(name, " "+licence) {
			return strings.TrimSpace(phrase)
		}
	}
	return ""
}

// withoutLegalFillers leaves the lower-case words of text that are neither such fillers nor numbers.
func withoutLegalFillers(text string) string {
	return strings.Join(slices.DeleteFunc(words(strings.ToLower(text)), func(word string) bool {
		return legalFillers().has(word) || strings.Trim(word, "0123456789") == ""
	}), " ")
}

// hasRoutingNumber looks for a labelled American bank code whose check digit is right.
func hasRoutingNumber(text normalText) bool {
	found := routingNumber().FindStringSubmatch(string(text))
	if found == nil {
		return false
	}
	sum := 0
	for i, digit := range found[1] {
		sum += int(digit-'0') * [...]int{3, 7, 1}[i%3]
	}
	return sum%10 == 0
}
