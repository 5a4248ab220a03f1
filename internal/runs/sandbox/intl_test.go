package sandbox_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/runs/sandbox"
)

// Node makes the templates, so this checks how they are chosen, joined and filled in. A refusal is no difference.
func TestIntlAgreesWithNode(t *testing.T) {
	const icu = "78" // that made the templates
	version, err := exec.Command("node", "-p", "process.versions.icu").Output()
	if err != nil || !strings.HasPrefix(string(version), icu+".") {
		t.Skipf("needs a Node with ICU %s: got %q, %v", icu, version, err)
	}
	code := string(must.Get(os.ReadFile("testdata/intl.js")))
	var got, want [][2]string
	must.Succeed(t, json.Unmarshal(must.Get(exec.Command("node", "-p", "JSON.stringify((() => {"+code+"})())").Output()), &want))
	report := run(t.Context(), code, sandbox.Request{})
	if json.Unmarshal(report.Result, &got) != nil || len(got) != len(want) {
		t.Fatalf("got %d answers and %v, want %d", len(got), report.Error, len(want))
	}
	refused := 0
	for i, answer := range got {
		if answer[1] == "invalid" {
			refused++
		} else if answer != want[i] {
			t.Errorf("%s: got %q, want %q", answer[0], answer[1], want[i][1])
		}
	}
	t.Logf("%d of %d were refused", refused, len(got))
	if refused > len(got)/10 {
		t.Errorf("%d of %d were refused", refused, len(got))
	}
}

func TestIntl(t *testing.T) {
	wantResults(t, map[string]string{
		`return new Intl.NumberFormat("de-DE", {style: "currency", currency: "EUR"}).format(-1234.505)`:                                               "\"-1.234,51\u00a0€\"",
		`return new Date("2024-03-10T07:30Z").toLocaleString("en-US", {timeZone: "America/New_York", timeZoneName: "short"})`:                         `"3/10/2024, 3:30:00 AM EDT"`,
		`return [1, 2, 11, 23].map((n) => new Intl.PluralRules("en", {type: "ordinal"}).select(n))`:                                                   `["one","two","other","few"]`,
		`return ["a10", "a9"].sort(Intl.Collator("en", {numeric: true}).compare)`:                                                                     `["a9","a10"]`,
		`return ["sv", "de"].map((tag) => Intl.Collator(tag).compare).flatMap((by) => [by("ä", "z"), "ä".localeCompare("z"), by("ä", "z")])`:          `[1,-1,1,-1,-1,-1]`,
		`return ["en", "en-IN", "es"].flatMap((tag) => [1234, 12345678.5].map(Intl.NumberFormat(tag).format)).join(" ")`:                              `"1,234 12,345,678.5 1,234 1,23,45,678.5 1234 12.345.678,5"`,
		`return ["Local", "localtime", "Mars/Base"].map((timeZone) => { try { Intl.DateTimeFormat("en", {timeZone}) } catch (e) { return e.name } })`: `["RangeError","RangeError","RangeError"]`,
	})
}
