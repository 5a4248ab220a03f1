// Package browse times the browser operations over MCP beside three other
// servers, on the same browser, and checks the result of each piece of work.
package browse

import (
	"fmt"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

// trial is one contender's turn at a row.
type trial struct {
	contender
	b    *testing.B
	site *site
}

func (t trial) want(got string, parts ...string) {
	t.b.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.b.Fatalf("%T: want %q in %.500s", t.contender, part, got)
		}
	}
}

func milliseconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// medianOf leaves out the first run, which warms the path.
func medianOf(runs int, measure func(run int) float64) float64 {
	var figures []float64
	for run := range runs + 1 {
		figures = append(figures, measure(run))
	}
	figures = figures[1:]
	slices.Sort(figures)
	return figures[len(figures)/2]
}

// chromesRows is how many of the rows need no server.
const chromesRows = 6

// A row's target is a share of the best peer's figure.
var rows = []struct {
	name    string
	target  float64
	measure func(trial) float64
}{
	{"Navigate, ms", 0.5, func(t trial) float64 {
		defer func() { t.want(t.evaluate("location.search + document.links.length"), "?n=1552") }()
		return medianOf(15, func(run int) float64 {
			return milliseconds(func() { t.navigate(fmt.Sprint(t.site.URL, "/list?n=", run)) })
		})
	}},
	{"Click, ms", 0.25, func(t trial) float64 {
		t.navigate(t.site.URL + "/controls")
		button := t.aim("add", "Add")
		defer func() { t.want(t.evaluate(`"count " + document.querySelector("output").textContent`), "count 16") }()
		return medianOf(15, func(int) float64 { return milliseconds(func() { t.click(button) }) })
	}},
	{"Fill, ms", 0.33, func(t trial) float64 {
		t.navigate(t.site.URL + "/controls")
		field := t.aim("name", "Name")
		defer func() { t.want(t.evaluate(`document.querySelector("input").value`), "Value 15") }()
		return medianOf(15, func(run int) float64 { return milliseconds(func() { t.fill(field, fmt.Sprint("Value ", run)) }) })
	}},
	{"Evaluate, ms", 0.5, func(t trial) float64 {
		t.navigate(t.site.URL + "/controls")
		return medianOf(15, func(run int) float64 {
			return milliseconds(func() { t.want(t.evaluate(fmt.Sprint("document.title + ", run)), fmt.Sprint("Shop", run)) })
		})
	}},
	{"Ten-field form, ms", 0.33, func(t trial) float64 { return medianOf(3, t.form) }},
	{"20 rendered pages, ms", 0.5, func(t trial) float64 { return medianOf(3, t.rendered) }},
	{"Snapshot of 50 products, bytes", 0.5, func(t trial) float64 {
		t.navigate(t.site.URL + "/list")
		snapshot := t.snapshot()
		t.want(snapshot, "Lamp 49", price(49).(string), "Add to cart")
		return float64(len(snapshot))
	}},
	{"Snapshot of 2,000 rows, ms", 0.25, func(t trial) float64 {
		return medianOf(3, func(run int) float64 {
			t.navigate(fmt.Sprint(t.site.URL, "/table?n=", run))
			t.evaluate("document.body.offsetHeight") // laying it out is the navigation's cost
			return milliseconds(func() { t.want(t.snapshot(), "Customer 0", "Customer 1999") })
		})
	}},
	{"Server memory after that, MB", 0.5, func(t trial) float64 { return t.running().megabytes() }},
	{"Tool list, bytes", 0.5, func(t trial) float64 {
		listed, err := t.running().ListTools(t.b.Context(), mcp.ListToolsRequest{})
		must(t.b, err)
		return float64(len(asJSON(listed.Tools)))
	}},
}

func (t trial) form(run int) float64 {
	t.navigate(t.site.URL + "/form")
	value, want := fmt.Sprint("Answer ", run), url.Values{}
	var fields []string
	for i := range formFields {
		fields = append(fields, t.aim(fmt.Sprint("f", i), fmt.Sprint("Field ", i)))
		want.Set(fmt.Sprint("f", i), value)
	}
	button := t.aim("send", "Send")
	t.site.submitted.Store(nil)
	took := milliseconds(func() { t.submit(fields, value, button) })
	for wait := 0; t.site.submitted.Load() == nil && wait < 1000; wait++ { // a peer may answer before the form has left
		time.Sleep(time.Millisecond)
	}
	if got := t.site.submitted.Load(); got == nil || *got != want.Encode() {
		t.b.Fatalf("%T did not submit the form whole", t.contender)
	}
	return took
}

var item = regexp.MustCompile(`Item \d+`)

func (t trial) rendered(int) float64 {
	var urls []string
	for i := range renderedPages {
		urls = append(urls, fmt.Sprint(t.site.URL, "/rendered?n=", i))
	}
	var text string
	took := milliseconds(func() { text = t.extract(urls) })
	items := item.FindAllString(text, -1)
	if slices.Sort(items); len(slices.Compact(items)) != renderedPages*renderedRows {
		t.b.Fatalf("%T extracted %d rows, want %d: %.500s", t.contender, len(slices.Compact(items)), renderedPages*renderedRows, text)
	}
	return took
}

func BenchmarkBesidePeers(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "glovebox")
	build := exec.Command("go", "build", "-o", binary, "glovebox/cmd/glovebox")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	must(b, build.Run())
	home := b.TempDir()
	entrants := append([]entrant{{"Glovebox", gloveboxAt(binary, home, false)}, {"With snapshots", gloveboxAt(binary, home, true)}, {"Chrome alone", startBare}}, peers...)
	for _, browser := range []string{"chromium", "chromium-headless-shell"} {
		b.Run(browser, func(b *testing.B) {
			chrome, err := exec.LookPath(browser)
			must(b, err)
			for b.Loop() {
				race(b, entrants, chrome)
			}
		})
	}
}

func race(b *testing.B, entrants []entrant, chrome string) {
	site := serve(b)
	figures := make([][]float64, 1+len(rows))
	header := filepath.Base(chrome)
	for _, e := range entrants {
		var c contender
		figures[0] = append(figures[0], medianOf(3, func(int) float64 {
			if c != nil {
				c.close()
			}
			return milliseconds(func() {
				c = e.start(b, chrome)
				c.navigate(site.URL + "/list")
			})
		}))
		for i, row := range rows {
			figure := math.NaN()
			if c.running() != nil || i < chromesRows {
				figure = row.measure(trial{c, b, site})
			}
			figures[i+1] = append(figures[i+1], figure)
		}
		c.close()
		header += "\t" + e.name
	}
	results := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer results.Flush()
	fmt.Fprintf(results, "\n%s\tRatio\tTarget\n", header)
	for i, own := range figures {
		name, target := "Start to first page, ms", 0.5
		if i > 0 {
			name, target = rows[i-1].name, rows[i-1].target
		}
		line := name
		for _, figure := range own {
			line += fmt.Sprintf("\t%.1f", figure)
		}
		ratio := own[0] / slices.Min(own[len(own)-len(peers):])
		fmt.Fprintf(results, "%s\t%.2f\t%v\n", line, ratio, target)
		if ratio > target {
			b.Errorf("%s: got %.2f of the best peer, want at most %v", name, ratio, target)
		}
	}
}
