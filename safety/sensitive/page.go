package sensitive

import "strings"

// PageSignals is what a page says of itself.
type PageSignals struct {
	Title    string
	SiteName string // og:site_name or application-name
	Headings []string
	Text     string // visible text
	SignIn   bool   // the page has a sign-in form
}

// MatchPage reports whether a page is a sign-in page that presents itself as a
// bank, and by which rule.
func MatchPage(page PageSignals) (rule string, ok bool) {
	if !page.SignIn {
		return "", false
	}
	names := strings.ToLower(page.Title + "\n" + page.SiteName + "\n" + strings.Join(page.Headings, "\n"))
	for _, phrase := range []string{"online banking", "internet banking", "credit union", "savings bank", "national bank"} {
		if strings.Contains(names, phrase) {
			return "sign-in page says " + phrase, true
		}
	}
	return "", false
}
