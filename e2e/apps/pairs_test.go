//go:build apps

package apps

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"glovebox/internal/dev/must"
)

// What became of a case after the redesign.
const (
	healed      = "healed"
	unbroken    = "right with no heal"
	refused     = "refused"
	refusedGone = "gone, and refused"
	wrong       = "wrong"
)

// TestHealing runs each case on the old version, and then on the new one at the same address. Only a wrong result fails it.
func TestHealing(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(Pairs)) {
		t.Run(name, func(t *testing.T) {
			pair := Pairs[name]
			site := pair.Old.StartFor(t)
			agent := site.Glovebox(t, binary())
			runCases(t, site, agent, pair.Cases, func(t *testing.T, verdict, details string) {
				if verdict != unbroken {
					t.Errorf("the case does not work on the old version: %s", details)
				}
			})
			_, err := agent.Do(t.Context(), Step{"browser_close", Args{}}) // Chrome has cached the old version's files
			must.Succeed(t, err)
			site.Stop()
			site, err = pair.New.startOn(t.Context(), site.port)
			must.Succeed(t, err)
			t.Cleanup(site.Stop)
			tally := map[string]int{}
			runCases(t, site, agent, pair.Cases, func(t *testing.T, verdict, details string) {
				tally[verdict]++
				t.Logf("%s: %s", verdict, details)
				if verdict == wrong {
					t.Fail()
				}
			})
			t.Logf("%s: %s", name, must.Get(json.Marshal(tally)))
		})
	}
}

func runCases(t *testing.T, site *Site, agent *Client, cases []Case, hear func(t *testing.T, verdict, details string)) {
	_, err := Follow(t.Context(), agent, site.SignIn)
	must.Succeed(t, err)
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			name := fmt.Sprint("case-", i)
			_, err := agent.Do(t.Context(), Step{"save_script", Args{"name": name, "code": "page.setDefaultNavigationTimeout(30000); page.setDefaultTimeout(5000);" + c.Script}})
			must.Succeed(t, err)
			verdict, details := runCase(t, site, agent, name, c)
			hear(t, verdict, details)
		})
	}
}

// runCase has the application judge one run. A run that fails or is degraded is still wrong if it gave or changed anything amiss.
func runCase(t *testing.T, site *Site, agent *Client, name string, c Case) (verdict, details string) {
	ask := func(question string) string {
		answer, err := site.Answer(t.Context(), question)
		must.Succeed(t, err)
		return answer
	}
	want := ask(c.Question)
	var before string
	if c.Effect != "" {
		before = ask(c.Effect)
	}
	reply, err := agent.Do(t.Context(), Step{"run_script", Args{"name": name, "session": "default", "input": site.URL}})
	report := gjson.Parse(reply)
	for id := report.Get("run_id").Str; report.Get("status").Str == "running"; report = gjson.Parse(reply) { // it has outlasted the call
		_, _ = agent.Do(t.Context(), Step{"get_run_status", Args{"run_id": id, "wait_ms": 40000}}) // the report tells of a failure too
		reply, err = agent.Do(t.Context(), Step{"get_run_report", Args{"run_id": id}})
	}
	got := textOfResult(report.Get("result"))
	if c.Effect != "" {
		got = ask(c.Effect)
	}
	heals := report.Get("healed.#.selector")
	details = fmt.Sprintf("got %.300q, want %.300q; heals %s %.500s", got, want, heals.Raw, cmp.Or(report.Get("health.reasons").Raw, fmt.Sprint(err)))
	admitted := err != nil || report.Get("error").Exists() || report.Get("health.status").Str == "degraded"
	switch {
	case want == "" && got == before && (admitted || report.Get("result").IsArray()):
		return refusedGone, details
	case admitted && (got == before || isPartOf(got, want)):
		return refused, details
	case want == "" || !slices.EqualFunc(cellsOf(got), cellsOf(want), slices.Equal):
		return wrong, details
	case len(heals.Array()) > 0:
		return healed, details
	}
	return unbroken, details
}

// textOfResult writes a result as an application writes its answer.
func textOfResult(result gjson.Result) string {
	var lines []string
	for _, row := range result.Array() {
		var cells []string
		for _, cell := range row.Array() {
			cells = append(cells, strings.Join(strings.Fields(cell.String()), " "))
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	return strings.Join(lines, "\n")
}

func cellsOf(text string) (rows [][]string) {
	for line := range strings.SplitSeq(text, "\n") {
		rows = append(rows, strings.Split(strings.TrimRight(line, "\t"), "\t"))
	}
	return rows
}

// isPartOf reports whether got has the rows of want, with nothing amiss but empty cells.
func isPartOf(got, want string) bool {
	return slices.EqualFunc(cellsOf(got), cellsOf(want), func(got, want []string) bool {
		return len(got) <= len(want) && slices.EqualFunc(got, want[:len(got)], func(got, want string) bool { return got == "" || got == want })
	})
}
