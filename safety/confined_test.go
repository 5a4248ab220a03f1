package safety_test

import (
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/safety"
	"glovebox/safety/confine"
)

func TestConfinement(t *testing.T) {
	mail := confine.Of("mail.test")
	for name, c := range map[string]struct {
		rules                  safety.Rules
		mark                   confine.Mark
		url                    string
		visit, embed, ifSealed bool
	}{
		"no mark":        {url: "https://away.test", visit: true, embed: true, ifSealed: true},
		"its own site":   {mark: mail, url: "http://www.MAIL.test.:81", visit: true, embed: true, ifSealed: true},
		"another":        {mark: mail, url: "https://mail.test@away.test", embed: true},
		"a third party":  {mark: mail, url: "wss://cdn.test", embed: true, ifSealed: true},
		"its neighbour":  {mark: mail, url: "https://x.cdn.test", embed: true},
		"two sign-ins":   {mark: mail.Join(confine.Of("shop.test")), url: "https://mail.test", embed: true},
		"listed":         {rules: safety.Rules{SignedInAllow: []string{"away.test"}}, mark: mail, url: "https://away.test", visit: true, embed: true, ifSealed: true},
		"another port":   {rules: safety.Rules{SignedInAllow: []string{"*:443"}}, mark: mail, url: "http://away.test", embed: true},
		"turned off":     {rules: safety.Rules{SignedInAllow: []string{"*"}}, mark: mail, url: "https://away.test", visit: true, embed: true, ifSealed: true},
		"an allow list":  {rules: safety.Rules{Allow: []string{"away.test"}}, mark: mail, url: "https://away.test", visit: true, embed: true, ifSealed: true},
		"listed, denied": {rules: safety.Rules{SignedInAllow: []string{"away.test"}, Deny: []string{"away.test"}}, mark: mail, url: "https://away.test"},
	} {
		policy := must.Get(safety.NewPolicy(c.rules)).Confine(c.mark)
		got := [3]bool{policy.Visit(c.url).Allowed, policy.Embed(c.url).Allowed, policy.Seal(map[string]bool{"cdn.test": true}).Embed(c.url).Allowed}
		if want := [3]bool{c.visit, c.embed, c.ifSealed}; got != want {
			t.Errorf("%s: visit, embed and embed when sealed are %v, want %v", name, got, want)
		}
	}
}
