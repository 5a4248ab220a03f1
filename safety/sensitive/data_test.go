package sensitive

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/publicsuffix"
)

// entries keeps the duplicates that a set would hide.
func entries(text string) []string {
	return strings.Split(strings.Join(slices.Collect(lines(text)), " "), " ")
}

func TestDomainsAreWellFormedAndListedOnce(t *testing.T) {
	wellFormed := regexp.MustCompile(`^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}$`)
	seen := map[string]bool{}
	for _, domain := range entries(read("sites/*.txt") + read("rules/readable.txt")) {
		suffix, icann := publicsuffix.PublicSuffix(domain)
		switch {
		case !wellFormed.MatchString(domain):
			t.Errorf("%q is not a lower-case domain", domain)
		case seen[domain]:
			t.Errorf("%s is listed twice", domain)
		case suffix == domain:
			t.Errorf("%s is a public suffix", domain)
		case !icann:
			t.Errorf("%s is under %s, which is shared hosting or no top-level domain", domain, suffix)
		}
		seen[domain] = true
	}
}

func TestNoListedSiteHidesAnother(t *testing.T) {
	for _, domain := range entries(read("sites/*.txt")) {
		if rule, _ := Match(domain); rule != "listed site "+domain {
			t.Errorf("Match(%q): got %q, want its own entry", domain, rule)
		}
		if _, parent, _ := strings.Cut(domain, "."); listed().has(parent) {
			t.Errorf("%s is already covered by %s", domain, parent)
		}
	}
}

// Some sites have one financial host among many, and only that host may be listed.
func TestGeneralPurposeSitesAreNotListed(t *testing.T) {
	for site := range strings.FieldsSeq(`google.com amazon.com amazon.de amazon.co.uk apple.com line.me naver.com qq.com rakuten.co.jp
		docomo.ne.jp auone.jp japanpost.jp yandex.ru ozon.ru uol.com.br poste.it boursorama.com marksandspencer.com xe.com bitcoin.com z.com`) {
		if rule, ok := Match("www." + site); ok {
			t.Errorf("www.%s is refused by %s", site, rule)
		}
	}
}

func TestNamePatternsAreWellFormedAndListedOnce(t *testing.T) {
	wellFormed := regexp.MustCompile(`^\*?[\p{Ll}\p{Lo}0-9]+\*?$`)
	for _, bucket := range patterns() {
		for i, p := range bucket {
			if !wellFormed.MatchString(p.source) {
				t.Errorf("%s: %q is not a word with optional stars", roleFiles[p.role], p.source)
			}
			if slices.ContainsFunc(bucket[:i], func(q *pattern) bool { return q.text == p.text && slices.Equal(q.tlds, p.tlds) }) {
				t.Errorf("%s: %s is listed twice", roleFiles[p.role], p.source)
			}
		}
	}
}

// A phrase with a capital or punctuation would never be found.
func TestPhrasesAreWrittenAsProse(t *testing.T) {
	for _, phrase := range slices.Concat(institutions(), services(), notices(), licences(), pageTopics(), signInWords()) {
		if got, want := strings.TrimSpace(phrase), strings.TrimSpace(string(normalise(phrase))); got != want {
			t.Errorf("phrase: got %q, want %q", got, want)
		}
	}
}

func BenchmarkLoadSites(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		lazySet("sites/*.txt")()
	}
}
