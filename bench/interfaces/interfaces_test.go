// Package interfaces times every feature through each interface that reaches it,
// on a small input and on one ten times larger, and checks each result.
package interfaces

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/score"
	"glovebox/bench/internal/stats"
	"glovebox/internal/dev/must"
)

// mostGrowth is how much longer ten times the input may take: linear, with room for noise and for caches that no longer fit.
const mostGrowth = 15

var turns = stats.Turns{Rounds: 5, Turn: 15 * time.Millisecond, Budget: 450 * time.Millisecond}

func BenchmarkFeatures(b *testing.B) {
	requireEveryOperation(b)
	site := serve(b)
	doors := open(b, "automation")
	fullDoors := open(b, "full")
	table := score.Table{{"Feature", "Sizes"}}
	for _, d := range doors {
		table[0] = append(table[0], d.name)
	}
	for _, f := range features {
		b.Run(f.name, func(b *testing.B) {
			doors := doors
			if f.full {
				doors = fullDoors
			}
			for b.Loop() {
				table = append(table, f.row(b, site, doors))
			}
			b.ReportMetric(0, "ns/op")
		})
	}
	fmt.Printf("\n%s\n", table)
}

// untimed need a person, or a saved script that has failed.
var untimed = []string{"request_login", "request_demonstration", "await_call", "choose_candidate"}

// requireEveryOperation keeps the table in step with the reference.
func requireEveryOperation(b *testing.B) {
	reference := must.Get(os.ReadFile("../../docs/operations.md"))
	for _, heading := range regexp.MustCompile(`(?m)^### (\w+)$`).FindAllSubmatch(reference, -1) {
		name := string(heading[1])
		if !slices.Contains(untimed, name) && !slices.ContainsFunc(features, func(f feature) bool { return strings.Contains(f.tool, name+" {") }) {
			b.Errorf("no feature times %s", name)
		}
	}
}

func (f feature) row(b *testing.B, site string, doors []door) []string {
	small := f.measure(b, site, doors, f.size)
	large := f.measure(b, site, doors, 10*f.size)
	cells := []string{f.name, fmt.Sprintf("%s; %s %s", score.Count(f.size), score.Count(10*f.size), f.unit)}
	for _, d := range doors {
		if _, reaches := small[d.name]; !reaches {
			cells = append(cells, "")
			continue
		}
		growth := large[d.name] / small[d.name]
		if growth > mostGrowth {
			b.Errorf("%s: ten times the input took %.1f times as long, want at most %d", d.name, growth, mostGrowth)
		}
		cells = append(cells, fmt.Sprintf("%s; %s (%s)", score.Figure(small[d.name]), score.Figure(large[d.name]),
			score.Bold(fmt.Sprintf("%.1fx", growth), growth > mostGrowth)))
	}
	return cells
}

// measure gives the median milliseconds at one size, by the name of each door that reaches the feature.
func (f feature) measure(b *testing.B, site string, doors []door, n int) map[string]float64 {
	var names []string
	var samplers []func() float64
	for _, d := range doors {
		if way := d.way(f); way != nil {
			t := &trial{b: b, door: d.in(b), site: site, n: n}
			t.prepare(f)
			defer t.perform(t.expandSize(f.undo))
			names = append(names, d.name)
			samplers = append(samplers, func() float64 { return t.sample(f, way) })
		}
	}
	medians := map[string]float64{}
	for i, median := range turns.Medians(samplers...) {
		medians[names[i]] = median
	}
	return medians
}

// A trial is one feature through one door, at one size.
type trial struct {
	door
	b    *testing.B
	site string
	n    int
	run  string // the id of the last run that was made
}

func (t *trial) sample(f feature, way way) float64 {
	t.perform(t.expandSize(f.anew))
	if f.reset != "" {
		t.evaluate(f.reset)
	}
	var output string
	work := way(t)
	took := stats.Milliseconds(func() { output = work() })
	if f.effect != "" {
		output = t.evaluate(f.effect)
	}
	if f.proof != "" {
		output = t.perform(t.expandSize(f.proof))
	}
	check := f.check
	if check == nil {
		check = everyLamp
	}
	if err := check(t, output); err != nil {
		t.b.Fatalf("%s, at size %d: %v in:\n%.600s", t.name, t.n, err, output)
	}
	return took
}

func (t *trial) prepare(f feature) {
	if f.fresh {
		t.call("browser_close", "{}")
	}
	if f.page != "" {
		t.call("browser_navigate", t.expand(`{"url": "$site/`+f.page+`/$n", "wait_until": "load", "snapshot": false}`))
	}
	if f.saved != "" {
		t.call("save_script", rig.JSON(rig.Args{"name": "saved", "code": t.expand(f.saved)}))
	}
	if f.recorded != "" {
		t.run = runID(t.call("run_code", rig.JSON(rig.Args{"code": t.expand(f.recorded)})))
	}
	t.perform(t.expandSize(f.given))
}

// perform returns the outputs of operations, one after another.
func (t *trial) perform(operations string) string {
	var outputs []string
	for line := range strings.SplitSeq(operations, ";;") {
		operation, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		if operation == "" {
			continue
		}
		output := t.call(operation, strings.ReplaceAll(arguments, "$run", t.run))
		outputs = append(outputs, output)
		if operation == "start_run" || operation == "run_schedule" {
			t.run = runID(output)
		}
	}
	return strings.Join(outputs, "\n")
}

func runID(reply string) string {
	var run struct {
		ID string `json:"run_id"`
	}
	rig.Decode(reply, &run)
	return run.ID
}

func (t *trial) evaluate(code string) string {
	return t.call("browser_evaluate", rig.JSON(rig.Args{"code": code}))
}

func (t *trial) expand(text string) string {
	return strings.ReplaceAll(t.expandSize(text), "$run", t.run)
}

var repeated = regexp.MustCompile(`(?s)\$each\((.*?)\)\$`)

// expandSize leaves $run, which may change between operations.
func (t *trial) expandSize(text string) string {
	text = repeated.ReplaceAllStringFunc(text, func(whole string) string {
		return strings.TrimSuffix(each(t.n, repeated.FindStringSubmatch(whole)[1]), ",")
	})
	return strings.NewReplacer("$site", t.site, "$n", fmt.Sprint(t.n), "$last", fmt.Sprint(t.n-1)).Replace(text)
}
