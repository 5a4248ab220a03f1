package sensitive

import (
	"strings"
	"testing"
)

var longText = strings.Repeat("Some more words fill the page. ", 100)

func TestBankSignInPages(t *testing.T) {
	pages := []PageSignals{
		{SiteName: "First Harbor Bank", Title: "Home", Text: longText},
		{SiteName: "Summit Bank", Title: "The best way to save", Text: longText},
		{Title: "Welcome", Headings: []string{"Sign in to online banking"}},
		{Title: "Sign in | Harbor Credit Union", Text: longText},
		{Title: "Harbor Bank", Text: longText + "Member FDIC."},
		{Title: "Harbor Financial", Text: "Online banking ID. Password. Federally insured by NCUA."},
	}
	for _, title := range []string{
		"First Harbor Bank - Log in", "Welcome to the Bank of Harbor County", "harbor bank", "HARBOR BANK LOGIN", "Harbor online banking",
		"Burbank Savings Bank", "Harbor School Credit Union", "Log in | Harbor Building Society", "Online-Banking: Anmeldung", "Sparkasse Musterstadt", "Volksbank Musterstadt eG",
		"Connexion – Banque du Port", "Banco del Puerto | Iniciar sesión", "Acesse o Internet Banking", "Banca di Porto - Accedi", "Inloggen bij Havenbank",
		"Logowanie - Bank Spółdzielczy w Porcie", "Logg inn i nettbanken", "Liman Bankası İnternet Şubesi", "Вход в интернет-банк", "Bank Pelabuhan - Masuk",
		"Ngân hàng Cảng", "بنك الميناء", "みなと信用金庫｜ログイン", "インターネットバンキングにログイン", "港口银行 - 登录", "항구은행 로그인",
	} {
		pages = append(pages, PageSignals{Title: title})
	}
	for _, page := range pages {
		if rule, ok := MatchPage(page); ok {
			t.Errorf("%q without a sign-in form: got %q, want no match", page.Title, rule)
		}
		page.SignIn = true
		if rule, ok := MatchPage(page); !ok || rule == "" {
			t.Errorf("%q: got %q, %v, want a rule", page.Title, rule, ok)
		}
	}
}

func TestOtherSignInPages(t *testing.T) {
	pages := []PageSignals{
		{Title: "Sign in", Text: "Pay by card, net banking or bank transfer."},
		{Title: "Sign in", Text: "Our card is issued by Harbor Bank, Member FDIC."},
		{Title: "Checkout", Headings: []string{"Sign in", "Net Banking"}},
		{Title: "Sign in", Headings: []string{"Bank transfer", "Bank Holiday Delivery", "Bank Details"}},
		{Title: "Harbor Bank", SiteName: "Harbor Herald"},
		{Title: "Harbor Bank", Text: longText},
		{Title: "Markets", Headings: []string{"Harbor Bank", "Online Banking"}, Text: longText},
		{Title: "Deposits are safe, says regulator", Text: longText + "Online banking at a member FDIC bank."},
	}
	for _, title := range []string{
		"Sign in", "Volunteer sign-in | Harbor Bank of Hope", "Harbor Food Bank - Log in", "Harbor Blood Bank", "Banco de Alimentos - Acceso", "Banque Alimentaire",
		"Burbank Library", "Datenbank Login", "Anker Power Bank", "Question Bank", "104人力銀行", "Thieves rob bank", "Bank raises rates", "How Online Banking Works",
		"Harbor Bank Names New Chief After Record Year", "Harbor Bank | Daily News", "銀行が金利を引き上げ",
	} {
		pages = append(pages, PageSignals{Title: title})
	}
	for _, page := range pages {
		page.SignIn = true
		if rule, ok := MatchPage(page); ok {
			t.Errorf("%q %q: got %q, want no match", page.Title, page.Headings, rule)
		}
	}
}
