package pagejs

import "testing"

func TestExpression(t *testing.T) {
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
		if got := Expression(code); got != want {
			t.Errorf("%q: got %q, want %q", code, got, want)
		}
	}
}
