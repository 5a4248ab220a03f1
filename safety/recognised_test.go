package safety

import "testing"

func TestASessionRemembersTheSitesOfRefusedPages(t *testing.T) {
	profile := mustPolicy(t, Rules{AllowSensitive: []string{"help.a.test"}, AllowPrivate: []string{"127.0.0.1"}})
	session := profile.Remembering(new(Recognised))
	for _, url := range []string{
		"https://login.a.test/", "https://union.college.test/", "https://www.co.uk/", "http://127.0.0.1/", "https://archive.test/2020/https://b.test/",
		"https://s3.amazonaws.com/harbor/", "https://uk.linkedin.com/company/harbor", "https://harbor.github.io/",
	} {
		if session.Page(url, PageSignals{Title: "Harbor Bank - Sign in", SignIn: true}).Allowed {
			t.Errorf("%s: the page is allowed", url)
		}
	}
	verdicts{
		RuleSensitive: "https://a.test/rates https://www.a.test:8443 https://union.college.test/loans",
		"allow":       "https://help.a.test https://aa.test https://college.test https://shop.co.uk http://127.0.0.1/ https://archive.test/",
	}.check(t, session.Visit)
	verdicts{
		RuleSensitive: "https://harbor.github.io/rates",
		"allow":       "https://s3.amazonaws.com/lamps/ https://lamps.s3.amazonaws.com https://uk.linkedin.com/company/lamps https://lamps.github.io",
	}.check(t, session.Visit)
	verdicts{"allow": "https://a.test"}.check(t, session.Embed)
	verdicts{"allow": "https://a.test"}.check(t, profile.Remembering(new(Recognised)).Visit)
}
