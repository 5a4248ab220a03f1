package approvals

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestAPreviewShowsEveryFieldOrSaysWhatItLeavesOut(t *testing.T) {
	const form = "application/x-www-form-urlencoded"
	const parts = "--b\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nAnn\r\n--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.png\"\r\n\r\n\x89PNG\r\n--b--\r\n"
	for _, c := range []struct{ contentType, body, want string }{
		{form, "to=a%40b.test&note=hi+there%0Ato+%3D+c", "to = a@b.test\n" + `note = hi there\nto = c`},
		{form, "pad=" + strings.Repeat("x", 5000) + "&amount=900", "pad = " + strings.Repeat("x", 200) + "… [4,800 more bytes]\namount = 900"},
		{form, strings.Repeat("a=1&", 41) + "b=2", strings.Repeat("a = 1\n", 40) + "[2 more fields]"},
		{"application/json", `{"to":"a","to":"b","items":[{"n":1},[]]}`, "to = \"a\"\nto = \"b\"\nitems.0.n = 1\nitems.1 = []"},
		{"application/json", `{}`, `{}`},
		{"application/json", `{"a":1} tail`, `{"a":1} tail`},
		{"multipart/form-data; boundary=b", parts, "to = Ann\n" + `f (file a.png) = \x89PNG`},
		{"multipart/form-data; boundary=b", parts + "after", Visible(parts) + "after"},
		{"", "pay \u202e009\u200b \x1b[2J\U000e0041\ufe0f é", `pay \u{202e}009\u{200b} \u{1b}[2J\u{e0041}\u{fe0f} é`},
	} {
		if got := strings.Join(Request{ContentType: c.contentType, Body: c.body}.Preview(), "\n"); got != c.want {
			t.Errorf("%.60q:\ngot  %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestNoTextOfAPageStartsALineOrControlsATerminal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + "\n"
		contentType := rapid.SampledFrom([]string{text, "application/x-www-form-urlencoded"}).Draw(t, "type")
		request := Request{Script: Script{Name: text}, Step: text, Page: text, Method: text, URL: text, ContentType: contentType, Body: text, BodySize: 1}
		for line := range strings.Lines(request.Describe()) {
			if !strings.HasPrefix(line, "    ") || strings.ContainsFunc(strings.TrimSuffix(line, "\n"), func(r rune) bool { return !unicode.IsPrint(r) }) {
				t.Fatalf("got the line %q", line)
			}
		}
	})
}
