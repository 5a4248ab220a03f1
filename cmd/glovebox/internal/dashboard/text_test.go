package dashboard

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glovebox/guests"
	"glovebox/internal/presence"
	"glovebox/runtime/fault"
)

func TestAdviceSpeaksToAPerson(t *testing.T) {
	for next, want := range map[string]string{
		"Take a snapshot to see what the page holds.":                                        runAdvice[fault.NotFound],
		presence.ErrEnded.Next:                                                               runAdvice[fault.NotFound],
		"Do not send it another way. Ask the person what they want.":                         runAdvice[fault.NotFound],
		"Tell the person. The operator can raise approvals.timeout.":                         "You can raise approvals.timeout.",
		"Fix it. The help topic `guest` has the types.":                                      "Fix it. `glovebox help guest` has the types.",
		"Answer it with browser_dialog.":                                                     runAdvice[fault.NotFound],
		"Fill it with browser_fill. The operator can add a secret that has `header`.":        "You can add a secret that has `header`.",
		`The operator can add "127.0.0.1:1" to network.allow_private.`:                       `You can add "127.0.0.1:1" to network.allow_private.`,
		"list_runs, or `glovebox runs`, lists those of this profile. Old runs are pruned.":   "`glovebox runs` lists those of this profile. Old runs are pruned.",
		"Wait 5s, until midnight UTC; the operator can raise limits.runs_per_day. Did that?": "Wait 5s, until midnight UTC; you can raise limits.runs_per_day. Did that?",
	} {
		if got := adviceForRun(fault.New(fault.NotFound, "").Try("%s", next)); got != want {
			t.Errorf("%q: got %q, want %q", next, got, want)
		}
	}
}

func TestTheFailingLineIsFoundOrNotGuessed(t *testing.T) {
	const bundle = "one()\ntwo()\ntwo()\n//# sourceMappingURL=data:application/json;base64,e30="
	long := strings.Repeat("step()\n", 5*linesShown)
	for _, c := range []struct {
		language, code, message string
		want                    int
	}{
		{"js", "a\nb\nc", "Error: see a.js:1:1\n  at a.js:1:1: forged\n  at a.js:2:1: b", 2},
		{"js", "a\nb\nc", "out of fuel", 0},
		{"js", "a", "x\n  at a.js:9:1: b", 0},
		{"js", long, "x\n  at a.js:4000:1: step()", 4000},
		{"js", bundle, "x\n  at lib/b.js:3:1: one()", 1},
		{"js", bundle, "x\n  at lib/b.js:1:1: two()", 0},
		{"js", bundle, "x\n  at lib/b.js:1:1: three()", 0},
		{"go", "a\nb\nc", "./a.go:3:15: undefined: x", 3},
		{"query", "a\nb\nc", "line 2, column 1: got FRUM", 2},
	} {
		source := guests.Source{Name: guests.FileName("a", c.language), Language: c.language, Code: []byte(c.code)}
		got := listingOf(source, fault.New(fault.ScriptError, "%s", c.message))
		if got.Failing != c.want || (got.Excerpt() != nil) != (c.want != 0) || len(got.Lines) > linesShown {
			t.Errorf("%q: got line %d, and %d lines around it; want line %d", c.message, got.Failing, len(got.Excerpt()), c.want)
		}
	}
}

func TestSigningInNeverLeadsToAnotherSite(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"/", `\`, "%2f", "%5c", "\t", ".", "..", "https:", "evil.test", "@", "?", "#", "token=secret", "&"}))
	rapid.Check(t, func(t *rapid.T) {
		got := localAddress(strings.Join(pieces.Draw(t, "pieces"), ""))
		parsed, err := url.Parse(got)
		if err != nil || !strings.HasPrefix(got, "/") || strings.HasPrefix(got, "//") || strings.ContainsAny(got, "\\\t") || parsed.Query().Has("token") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestTextBetweenBackticksStaysText(t *testing.T) {
	if got := withCode("<b> `<i>`"); got != "&lt;b&gt; <code>&lt;i&gt;</code>" {
		t.Errorf("got %s", got)
	}
}
