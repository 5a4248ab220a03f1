package sensitive

import (
	"strings"
	"testing"
)

func TestSmallPrint(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"© 2026 Ascend. All rights reserved. Federally insured by NCUA.",
			"Copyright © 2001-2026 Ascend Member FDIC",
			"Ascend © 2026 | Member FDIC",
			"Member FDIC | Equal Housing Lender | Privacy\n© 2026 First Harbor Bank, N.A.",
			"Routing number: 123456780 | Your savings are insured by NCUA | Privacy\n© 2026 Ascend",
			"Securities are offered by Quay Markets LLC, member FINRA/SIPC.\n© 2026 Quay Markets",
			"© Quay Ltd 2026. Quay Ltd is authorised by the Financial Conduct Authority under the Electronic Money Regulations 2011.",
			"BLZ 100 000 00 | Impressum\n© 2026 Sparkasse Musterstadt",
			"Quay SAS est un établissement de paiement agréé.\n© 2026 Quay",
			"Entidad adherida al Fondo de Garantía de Depósitos\n© 2026 Banco del Puerto",
			"金融機関コード：0000\n© みなと銀行",
			"© 2026 ПАО «Гавань». Генеральная лицензия № 1",
		},
		false: {
			"© 2026 Harbor Shoes Inc. Harbor Bank, Member FDIC, issues our card.",
			"The Quay card is issued by Harbor Bank, Member FDIC.\n© 2026 Quay",
			"© 2026 Harbor Bank. Member FDIC.\nAdvertiser disclosure\n© 2026 Rate Finder",
			"Harbor Bank, BLZ 100 000 00, IBAN DE00 1000 0000 0000 0000 00\n© 2026 Schuhhaus GmbH",
			"Give by wire: routing number 123456780\n© 2026 Harbor Food Bank",
			"Pay by wire: routing number 123456780\n© 2026 Harbor Shoes",
			"Routing number 123456789 of a member FDIC bank\n© 2026 Quay",
			"Harbor Bank is a member FDIC bank.\n© 2026 Bank News",
			"Quay is not an electronic money institution.\n© 2026 Quay",
			"Quay Ltd is authorised by the Financial Conduct Authority as a credit broker.\n© 2026 Quay Ltd",
			"© 2026 Harbor Bank. Member FDIC. " + longText + "© 2026 Encyclopaedia",
			"Photo © Harbor Bank",
			"Member FDIC ©",
		},
	} {
		for _, text := range texts {
			if rule, got := MatchPage(PageSignals{Title: "Welcome", Text: longText + "\n" + text}); got != want {
				t.Errorf("%.100q: got %v %q, want %v", text, got, rule, want)
			}
			if want && !HasCue([]byte("<p>"+longText+"<footer>"+text)) {
				t.Errorf("%q has no cue, so a fetch would not judge it", text)
			}
		}
	}
}

func TestACueHasAnySpellingOfTheCopyrightSign(t *testing.T) {
	for _, sign := range []string{"©", "&copy;", "&#169;", "&#xA9;", "&#xa9;"} {
		if !HasCue([]byte("<footer>" + sign + " 2026 Ascend. Member FDIC</footer>")) {
			t.Errorf("%s is no cue, so a fetch would not judge its page", sign)
		}
	}
}

func TestStructuredData(t *testing.T) {
	for data, want := range map[string]bool{
		`{"@type": "BankOrCreditUnion", "url": "https://www.ascend.test"}`:                                    true,
		`{"@graph": [{"@type": ["Organization", "BankOrCreditUnion"], "@id": "https://ascend.test/#org"}]}`:   true,
		`[{"@type": "WebPage", "publisher": {"@type": "BankOrCreditUnion", "url": "https://ascend.test/"}}]`:  true,
		`{"@type": "BankOrCreditUnion", "url": "https://harbor.test/"}`:                                       false,
		`{"@type": "BankOrCreditUnion", "url": "https://ascend.test/places/harbor-bank", "@id": "#business"}`: false,
		`{"@type": "BankOrCreditUnion", "url": "https://ascend.test/?place=7"}`:                               false,
		`{"@type": "Review", "itemReviewed": {"@type": "BankOrCreditUnion", "url": "https://ascend.test/"}}`:  false,
		`{"@type": {"name": "BankOrCreditUnion"}, "url": "https://ascend.test/"}`:                             false,
		`{"@type": "BankOrCreditUnion", "url": `:                                                              false,
	} {
		if rule, got := MatchPage(PageSignals{Host: "ascend.test", JSONLD: []string{data}}); got != want {
			t.Errorf("%s: got %v %q, want %v", data, got, rule, want)
		}
	}
}

func BenchmarkHasCue(b *testing.B) {
	page := []byte(strings.Repeat("<p>"+longText, 32) + "<footer>&copy; 2026 Harbor Shoes</footer>")
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		HasCue(page)
	}
}
