package sensitive

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchNamesItsRule(t *testing.T) {
	for _, c := range []struct{ host, want string }{
		{"chase.com", "listed site chase.com"},
		{"secure.chase.com", "listed site chase.com"},
		{"purchase.com", ""},
		{"chase.com.example.org", ""},
		{"pay.google.com", "listed site pay.google.com"},
		{"www.google.com", ""},
		{"treasurydirect.gov", "listed site treasurydirect.gov"},

		{"dashboard.stripe.com", "listed site stripe.com"},
		{"docs.stripe.com", ""},
		{"login.docs.stripe.com", "listed site stripe.com"},
		{"docs.bank", "suffix .bank"},

		{"harbor.bank", "suffix .bank"},
		{"www.harbor.bank.in", "suffix .bank.in"},
		{"onlinebanking.harbor.test", "sub-domain onlinebanking"},
		{"banking.senate.gov", ""},
		{"harborbank.nsw.edu.au", ""},
		{"harborbank.github.io", ""},

		{"harborbank.test", "name *bank*"},
		{"harborbank.example.com", ""},
		{"harbor-credit-union.org", "name *creditunion*"},
		{"harbor-food-bank.org", ""},
		{"riverbank.test", ""},
		{"foxriverbank.test", "name *bank*"},
		{"burbankfcu.org", "name *fcu"},
		{"creditunionnews.org", ""},
		{"spk-musterstadt.de", "name spk*"},
		{"spk-musterstadt.fr", ""},
		{"xn--80ab2al.xn--p1ai", "name *банк*"},

		{"", ""},
		{"bank", ""},
		{"127.0.0.1", ""},
		{"[::1]", ""},
	} {
		if got, ok := Match(c.host); got != c.want || ok != (c.want != "") {
			t.Errorf("Match(%q): got %q, %v, want %q", c.host, got, ok, c.want)
		}
	}
}

func TestSampleHosts(t *testing.T) {
	for file, want := range map[string]bool{"testdata/financial.txt": true, "testdata/ordinary.txt": false} {
		for _, host := range sampleHosts(t, file) {
			if rule, got := Match(host); got != want {
				t.Errorf("Match(%q): got %v %q, want %v", host, got, rule, want)
			}
		}
	}
}

func TestSubdomainsOfAFinancialHostAreFinancial(t *testing.T) {
	hosts := sampleHosts(t, "testdata/financial.txt")
	rapid.Check(t, func(t *rapid.T) {
		host := rapid.StringMatching(`www(\.[a-z0-9-]{1,12}){0,3}\.`).Draw(t, "prefix") + rapid.SampledFrom(hosts).Draw(t, "host")
		if _, ok := Match(host); !ok {
			t.Fatalf("Match(%q): got readable, want financial", host)
		}
	})
}

func TestAnyHostGetsARuleExactlyWhenItMatches(t *testing.T) {
	piece := rapid.SampledFrom([]string{".", ".", "-", "bank", "xn--", "com", "co.uk", "docs", "cu", "1", "\xff", "*"})
	rapid.Check(t, func(t *rapid.T) {
		host := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		if rule, ok := Match(host); ok != (rule != "") {
			t.Fatalf("Match(%q): got %q with %v", host, rule, ok)
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	for _, kind := range []string{"financial", "ordinary"} {
		hosts := sampleHosts(b, "testdata/"+kind+".txt")
		b.Run(kind, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Match(hosts[i%len(hosts)])
			}
		})
	}
}

func sampleHosts(t testing.TB, file string) []string {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return entries(string(content))
}
