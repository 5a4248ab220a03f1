package sensitive

import "testing"

func TestMatch(t *testing.T) {
	for host, want := range map[string]string{
		"www.chase.com": "listed site chase.com", "a.bank": "suffix .bank", "firstbank.test": "name *bank*",
		"docs.stripe.com": "", "food-bank.org": "", "example.com": "",
	} {
		if got, _ := Match(host); got != want {
			t.Errorf("Match(%q): got %q, want %q", host, got, want)
		}
	}
}
