// Command bench is `make bench`. It runs the benchmarks that have a peer and the table
// of interfaces, or the parts that are named, and prints their tables as Markdown.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"glovebox/bench/internal/score"
	"glovebox/internal/dev/must"
)

const chartFile = "docs/performance.svg"

// loopbackOnly starts a command in a network namespace with no way out, so that no peer calls home.
const loopbackOnly = `unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' sh`

type part struct{ name, folder, benchmarks, times string }

var parts = []part{
	{"shell", "browse", "BesidePeers/^chromium-headless-shell$", "1x"},
	{"chromium", "browse", "BesidePeers/^chromium$", "1x"},
	{"floor", "browse", "Floor", "1x"},
	{"crawl", "scrape", "BesideCrawlee", "3x"},
	{"fuel", "sandbox", "FuelOverhead", "10x"},
	{"node", "sandbox", "BesideNode", "5x"},
	{"fresh", "sandbox", "FreshGuest", "1000x"},
	{"interfaces", "interfaces", ".", "1x"},
}

func main() {
	chosen := parts
	if names := os.Args[1:]; len(names) > 0 {
		chosen = nil
		for _, name := range names {
			chosen = append(chosen, partNamed(name))
		}
	}
	scores, failed := run(chosen)
	if len(scores) > 0 {
		fmt.Printf("\n## Ratios and targets\n\n%s\n", score.Summary(scores))
	}
	if len(os.Args) == 1 {
		must.Do(os.WriteFile(chartFile, []byte(score.Chart(scores)), 0o644))
		fmt.Println("The chart is in", chartFile)
	}
	if len(failed) > 0 {
		fmt.Fprintln(os.Stderr, "These parts missed a target or failed a check:", failed)
		os.Exit(1)
	}
}

func partNamed(name string) part {
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	if !slices.Contains(names, name) {
		fmt.Fprintf(os.Stderr, "no such part: got %q, want one of %v\n", name, names)
		os.Exit(2)
	}
	return parts[slices.Index(names, name)]
}

// run goes on after a part that fails.
func run(chosen []part) (scores []score.Score, failed []string) {
	file := must.Get(os.CreateTemp("", "glovebox-scores-"))
	defer os.Remove(file.Name())
	defer file.Close()
	for _, p := range chosen {
		fmt.Printf("\n## %s\n\n", p.name)
		began := time.Now()
		test := exec.Command("go", "test", "-exec", loopbackOnly, "-run", "^$", "-bench", p.benchmarks, "-benchtime", p.times, "-timeout", "20m")
		test.Dir = "bench/" + p.folder
		test.Stdout = os.Stdout
		test.Stderr = os.Stderr
		test.Env = append(os.Environ(), score.FileVariable+"="+file.Name())
		if test.Run() != nil {
			failed = append(failed, p.name)
		}
		fmt.Printf("%s took %v\n", p.name, time.Since(began).Round(time.Second))
	}
	for line := range bytes.Lines(must.Get(os.ReadFile(file.Name()))) {
		var s score.Score
		must.Do(json.Unmarshal(line, &s))
		scores = append(scores, s)
	}
	return scores, failed
}
