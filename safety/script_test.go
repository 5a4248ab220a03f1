package safety

import (
	"os"
	"slices"
	"strings"
	"testing"

	"glovebox/runtime/fault"
)

func TestScriptCases(t *testing.T) {
	cases, err := os.ReadFile("testdata/page_js.txt")
	if err != nil {
		t.Fatal(err)
	}
	p := mustPolicy(t, Rules{Permission: Automation, DenyPatterns: []string{`\blocalStorage\b`}})
	for line := range strings.Lines(string(cases)) {
		want, code, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want == "" || want == "#" {
			continue
		}
		got := "ok"
		if _, err = p.Script(code); err != nil {
			got = string(fault.From(err).Code)
		}
		if got != want {
			t.Errorf("%s: got %s (%v), want %s", code, got, err, want)
		}
	}
}

func TestScriptGlobals(t *testing.T) {
	for code, want := range map[string][]string{
		"window.__NEXT_DATA__.props":                        {"__NEXT_DATA__", "window"},
		`(a) => { const b = a.c; return d[b] + self["e"] }`: {"d", "e", "self"},
		"const {state} = globalThis; return {state, x}":     {"globalThis", "state", "x"},
		"const w = window; w?.data":                         {"data", "window"},
		"(window) => window.mine":                           nil,
	} {
		if got, err := mustPolicy(t, Rules{}).Script(code); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v, want %q", code, got, err, want)
		}
	}
}

func TestScriptLimitsAndLevels(t *testing.T) {
	full := mustPolicy(t, Rules{Permission: Full})
	for _, c := range []struct{ code, want string }{
		{"document.cookie", ""},
		{"eval('1')", "denied"},
		{"1" + strings.Repeat(" ", MaxScriptBytes-1), ""},
		{"1" + strings.Repeat(" ", MaxScriptBytes), "too_large"},
		{strings.Repeat("(", 5000), "script_error"},
		{"window" + strings.Repeat(".top", 900), ""},
		{"const a = 1;\nconst b = ;", "line 2, column 11"},
	} {
		if _, err := full.Script(c.code); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.code, err, c.want)
		}
	}
}
