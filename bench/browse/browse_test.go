// Package browse times the browser operations over MCP beside three other
// servers, on the same browser, and checks the result of each piece of work.
package browse

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/score"
	"glovebox/bench/internal/stats"
	"glovebox/internal/dev/must"
)

var turns = stats.Turns{Rounds: 7, Turn: 120 * time.Millisecond, Budget: 5 * time.Second, Lull: 40 * time.Millisecond}

var browsers = []struct{ executable, name string }{{"chromium-headless-shell", "Headless shell"}, {"chromium", "Full Chromium"}}

func BenchmarkBesidePeers(b *testing.B) {
	for _, browser := range browsers {
		b.Run(browser.executable, func(b *testing.B) {
			home := rig.NewHome(b, "{extends: local}")
			ours := []entrant{
				{"Glovebox", gloveboxIn(home, false)}, {"With snapshots", gloveboxIn(home, true)},
				{"Chrome alone", startBare}, {"Chrome, watched", startWatched},
			}
			for b.Loop() {
				r := race{b: b, group: browser.name, chrome: must.Get(exec.LookPath(browser.executable)), entrants: append(ours, peers...), site: serve(b, newsArticles(b))}
				r.run()
			}
		})
	}
}

// race is every row on one browser. The entrants are Glovebox first, and the peers last.
type race struct {
	b             *testing.B
	group, chrome string
	entrants      []entrant
	site          *site
	table         score.Table
}

func (r *race) run() {
	headings := []string{"Work"}
	for _, e := range r.entrants {
		headings = append(headings, e.name)
	}
	r.table = score.Table{append(headings, "Ratio", "Target")}
	defer func() { fmt.Printf("\n%s\n", r.table) }()

	r.record(row{work: "Start to first page", unit: "ms", target: 0.5}, r.starts())
	var contenders []contender
	for _, e := range r.entrants {
		contenders = append(contenders, e.start(r.b, r.chrome))
		defer contenders[len(contenders)-1].close()
	}
	for _, row := range rows {
		r.record(row, r.measure(row, contenders))
	}
	if len(r.site.articles) > 0 { // last, so that the servers' memory is measured alike with and without it
		r.record(newsRow, r.measure(newsRow, contenders))
	}
}

func (r *race) starts() []float64 {
	var samplers []func() float64
	for _, e := range r.entrants {
		samplers = append(samplers, func() float64 {
			t := &trial{b: r.b}
			took := stats.Milliseconds(func() {
				t.contender = e.start(r.b, r.chrome)
				t.navigate(r.site.URL + "/list")
			})
			defer t.close()
			t.want(t.evaluate(`document.links.length + " links"`), "52 links")
			return took
		})
	}
	return turns.Medians(samplers...)
}

// measure returns each contender's figure, or zero where it has none.
func (r *race) measure(row row, contenders []contender) []float64 {
	var samplers []func() float64
	for _, c := range contenders {
		if row.ofServer && c.running() == nil {
			samplers = append(samplers, func() float64 { return 0 })
			continue
		}
		t := &trial{contender: c, b: r.b, site: r.site}
		if row.before != nil {
			row.before(t)
		}
		if row.check != nil {
			defer row.check(t)
		}
		samplers = append(samplers, func() float64 { return row.sample(t) })
	}
	if row.unit == "ms" {
		return turns.Medians(samplers...)
	}
	var sizes []float64
	for _, sample := range samplers {
		sizes = append(sizes, sample())
	}
	return sizes
}

func (r *race) record(row row, figures []float64) {
	ofPeers := figures[len(figures)-len(peers):]
	best := slices.Min(ofPeers)
	s := score.Score{Group: r.group, Work: row.work, Unit: row.unit, Ours: figures[0], Other: best, Against: peers[slices.Index(ofPeers, best)].name, Target: row.target}
	score.Record(r.b, s)
	cells := []string{row.work + ", " + row.unit}
	for _, figure := range figures {
		cells = append(cells, score.Figure(figure))
	}
	r.table = append(r.table, append(cells, s.RatioCell(), fmt.Sprint(row.target)))
}
