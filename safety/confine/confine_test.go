package confine

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAJoinCoversOnlyWhatBothCover(t *testing.T) {
	hosts := rapid.SampledFrom([]string{"a.test", "b.test", "a.co.uk", "b.co.uk", "127.0.0.1", "localhost"})
	marks := rapid.OneOf(rapid.Just(Mark("")), rapid.Map(rapid.SliceOf(hosts), func(sites []string) Mark { return Of(sites...) }))
	rapid.Check(t, func(t *rapid.T) {
		a := marks.Draw(t, "a")
		b := marks.Draw(t, "b")
		host := hosts.Draw(t, "host")
		if joined := a.Join(b); joined != b.Join(a) || joined.Covers(host) != (a.Covers(host) && b.Covers(host)) {
			t.Fatalf("got %q", joined)
		}
	})
}

func TestAMarkCoversTheHostsOfItsSites(t *testing.T) {
	hosts := []string{"a.test", "a.test.", "www.a.test", "ba.test", "test", "a.co.uk", "co.uk", "github.io", "one.github.io", "127.0.0.1", "27.0.0.1", "[::1]", "[1::1]"}
	for _, signedIn := range hosts {
		for _, host := range hosts {
			if got := Of(Site(signedIn), "z.test").Covers(host); got != (Site(host) == Site(signedIn)) {
				t.Errorf("a sign-in to %s covers %s: got %v", signedIn, host, got)
			}
		}
	}
}

func TestSite(t *testing.T) {
	for host, want := range map[string]string{
		"mail.example.com": "example.com", "example.com.": "example.com", "a.b.co.uk": "b.co.uk", "one.github.io": "one.github.io",
		"127.0.0.2": "127.0.0.2", "[::1]": "::1", "localhost": "localhost",
	} {
		if got := Site(host); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

func TestAHostIsNamedInAnyUsualSpelling(t *testing.T) {
	const address = "https://x.away.test/?data"
	for _, c := range []struct {
		given, host string
		want        bool
	}{
		{"/out?to=" + address, "away.test", true},
		{"/out?to=" + url.QueryEscape(url.QueryEscape(address)), "y.away.test", true},
		{"/out/" + base64.URLEncoding.EncodeToString([]byte(address)), "away.test", true},
		{`{"url": "//\u0061wa\ty.TEST"}`, "away.test", true},
		{"//ａｗａｙ。test", "away.test", true},
		{"&#97;way.test", "away.test", true},
		{"//bücher.test", "xn--bcher-kva.test", true},
		{"//0x7f000002/", "127.0.0.2", true},
		{"//2130706434/", "127.0.0.2", true},
		{strings.Repeat(" ", maxGiven+1), "away.test", true},
		{"/login?next=/away/test", "away.test", false},
		{"https://faraway.test/", "away.test", false},
		{"http://127.0.0.1:8080/sso", "127.0.0.2", false},
	} {
		var l Ledger
		l.NoteGiven(c.given)
		if got := l.WasNamed(c.host); got != c.want {
			t.Errorf("%.80q names %s: got %v", c.given, c.host, got)
		}
	}
}

func TestOnlyCodeThatCouldHaveTheDataSeals(t *testing.T) {
	within := func(origin string) bool { return origin == "https://mail.test" }
	var l Ledger
	l.NoteLoad("https://mail.test", "cdn.test")
	l.NoteLoad("https://away.test", "its-own.test")
	l.NotePlanted("https://away.test")
	l.NoteLoad("https://mail.test", "after.test")
	l.Narrow(Of("mail.test"))
	if l.Seal(within) {
		t.Error("code outside the bound has sealed it")
	}
	l.NotePlanted("https://mail.test")
	if !l.Seal(within) || !l.Seal(func(string) bool { return false }) {
		t.Error("code within the bound has not sealed it for good")
	}
	if got := l.ThirdParties(within); len(got) != 1 || !got["cdn.test"] {
		t.Errorf("got the third parties %v, want cdn.test", got)
	}
	if !l.IsThirdParty("cdn.test", within) || l.IsThirdParty("its-own.test", within) {
		t.Error("IsThirdParty disagrees with them")
	}
}
