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

func TestScriptExpression(t *testing.T) {
	for code, want := range map[string]string{
		"document.title;":                   "document.title\n",
		"{a: 1} // note":                    "{a: 1} // note\n",
		"async () => await x":               "async () => await x\n",
		"await x":                           "async () => (await x\n)",
		"return 1":                          "() => {return 1\n}",
		"x; // x":                           "() => {;return x; // x\n}",
		"const a = await b; a.c;":           "async () => {const a = await b; ;return a.c;\n}",
		"let a = 1\n// a\na\n  .b / 2\n":    "() => {let a = 1\n// a\n;return a\n  .b / 2\n\n}",
		"f(); g(() => { h(); return `;` })": "() => {f(); ;return g(() => { h(); return `;` })\n}",
		"if (a) { b } /* c */ a // a":       "() => {if (a) { b } /* c */ ;return a // a\n}",
		"for (const a of b) c(a)":           "() => {for (const a of b) c(a)\n}",
		"":                                  "() => {\n}",
	} {
		if got := ScriptExpression(code); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}
