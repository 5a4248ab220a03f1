//go:build linux

package sandbox

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/score"
	"glovebox/internal/dev/must"
)

const timesNode = 5

// inNode runs a script's default export as Glovebox does.
const inNode = `const [script, input] = process.argv.slice(1);
	import(script).then((module) => console.log(JSON.stringify(module.default(JSON.parse(fs.readFileSync(input, "utf8"))))))`

// timedResult is what testdata/phases.js returns.
type timedResult struct {
	Phases []struct {
		Name string
		MS   float64
	}
	Result any

	processor float64 // ms that the whole process took, which other load moves little
}

func (r timedResult) total() (ms float64) {
	for _, phase := range r.Phases {
		ms += phase.MS
	}
	return ms
}

// timedRun runs a command that prints a timedResult.
func timedRun(b *testing.B, command *exec.Cmd) (r timedResult) {
	command.Stderr = os.Stderr
	output, err := command.Output()
	must.Succeed(b, err)
	rig.Decode(string(output), &r)
	r.processor = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds() * 1000
	return r
}

// besideNode runs a script in turn in a new process of each, under the default limits.
// It checks that the results agree, and shows the phases of each one's best run.
func besideNode(b *testing.B, work, script string, input any) {
	home := rig.NewHome(b, "{}")
	script = must.Get(filepath.Abs(script))
	inputFile := home.Write("input.json", rig.JSON(input))
	var best [2]timedResult
	least := [2]float64{math.Inf(1), math.Inf(1)}
	processor := least
	for b.Loop() {
		runs := [2]timedResult{
			timedRun(b, home.Command("run", script, "--input", "@"+inputFile)),
			timedRun(b, exec.Command("node", "-e", inNode, script, inputFile)),
		}
		if runs[0].Result == nil || !reflect.DeepEqual(runs[0].Result, runs[1].Result) {
			b.Fatalf("got %.300s, want Node's %.300s", rig.JSON(runs[0].Result), rig.JSON(runs[1].Result))
		}
		for i, run := range runs {
			processor[i] = min(processor[i], run.processor)
			if run.total() < least[i] {
				best[i] = run
				least[i] = run.total()
			}
		}
	}
	table := score.Table{{work, "Glovebox, ms", "Node, ms", "Ratio"}}
	addRow := func(name string, ours, theirs float64) {
		table = append(table, []string{name, score.Figure(ours), score.Figure(theirs), fmt.Sprintf("%.1f", ours/theirs)})
	}
	for i, ours := range best[0].Phases {
		addRow(ours.Name, ours.MS, best[1].Phases[i].MS)
	}
	addRow("all phases", least[0], least[1])
	addRow("processor time, from start to exit", processor[0], processor[1])
	fmt.Printf("\n%s\n", table)
	score.Record(b, score.Score{Group: "Sandbox", Work: work, Unit: "ms", Ours: least[0], Other: least[1], Against: "Node", Target: timesNode})
}

func BenchmarkBesideNodeRows(b *testing.B) { besideNode(b, "100,000 rows", "testdata/rows.js", nil) }

func BenchmarkBesideNodeCheerio(b *testing.B) {
	const count = 10
	files := must.Get(filepath.Glob(filepath.Join(os.Getenv("GLOVEBOX_ARTICLES"), "*.html.gz")))
	if len(files) < count {
		b.Skip("set GLOVEBOX_ARTICLES to a folder of real pages; docs/performance.md describes it")
	}
	var pages []string
	for _, file := range files[:count] {
		pages = append(pages, string(rig.ReadGzip(file)))
	}
	besideNode(b, "cheerio on ten real pages", "testdata/cheerio.js", pages)
}
