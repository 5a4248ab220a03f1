package scrape

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/score"
	"glovebox/bench/internal/stats"
	"glovebox/internal/dev/must"
)

// A contender's figures have one value for each trial.
type contender struct {
	rates, peaks, seconds, cpu []float64
	rows                       []string
}

// crawl times from the first request to the last row, which leaves out Node's slow start.
func (c *contender) crawl(b *testing.B, s *site, command *exec.Cmd) {
	s.first.Store(nil)
	t := try(b, command)
	c.rates = append(c.rates, float64(len(s.urls))/t.lastRow.Sub(*s.first.Load()).Seconds())
	c.peaks = append(c.peaks, t.peakMB)
	c.seconds = append(c.seconds, t.whole.Seconds())
	c.cpu = append(c.cpu, (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
	c.rows = t.rows()
}

// report prints, since a benchmark that misses its target shows no metrics.
func (c *contender) report(b *testing.B, name string) {
	fmt.Printf("- %s, %s: %.1f pages a second in %.0f MiB; the process took %.2f s, and %.2f s of processor time\n",
		b.Name(), name, stats.Median(c.rates), stats.Median(c.peaks), stats.Median(c.seconds), stats.Median(c.cpu))
}

// A race is a script of ours beside the same work in Crawlee.
type race struct {
	script  string
	options rig.Args // of our crawl
	peer    []string // Node's arguments, before the input file
	chrome  string   // the program that both are to use, if they need one
	rows    int
}

// run has both crawl a site in turn. They must give the same rows, unless those are of articles, whose white space differs.
func (r race) run(b *testing.B, s *site) (ours, peer contender) {
	home := rig.NewHome(b, rig.Loopback)
	if r.chrome != "" {
		home.Env = append(home.Env, "GLOVEBOX_CHROME="+must.Get(exec.LookPath(r.chrome)))
	}
	input := s.inputIn(home, r.options)
	for b.Loop() {
		ours.crawl(b, s, glovebox(home, r.script, "@"+input))
		node := exec.Command("node", append(r.peer, input)...)
		node.Env = home.Env
		peer.crawl(b, s, node)
		if len(ours.rows) != r.rows || len(peer.rows) != r.rows || r.script != "article" && !slices.Equal(ours.rows, peer.rows) {
			b.Fatalf("the rows differ: got %d, and Crawlee %d, want %d of the same", len(ours.rows), len(peer.rows), r.rows)
		}
	}
	ours.report(b, "Glovebox")
	peer.report(b, "Crawlee")
	b.ReportMetric(stats.Median(ours.rates)/stats.Median(peer.rates), "x-rate")
	return ours, peer
}

// recordRate holds Glovebox to a multiple of the peer's rate.
func recordRate(b *testing.B, work string, s *site, ours, peer contender, multiple float64) {
	milliseconds := func(c contender) float64 { return float64(len(s.urls)) * 1000 / stats.Median(c.rates) }
	score.Record(b, score.Score{
		Group: "Crawling", Work: work, Unit: "ms", Ours: milliseconds(ours), Other: milliseconds(peer), Against: "Crawlee", Target: 1 / multiple,
	})
}

func recordMemory(b *testing.B, ours, peer contender) {
	score.Record(b, score.Score{
		Group: "Crawling", Work: "Peak memory", Unit: "MiB", Ours: stats.Median(ours.peaks), Other: stats.Median(peer.peaks), Against: "Crawlee", Target: 0.5,
	})
}

var cheerioOnLists = []string{"crawlee.js", "list"}

func BenchmarkBesideCrawlee(b *testing.B) {
	b.Run("extract", func(b *testing.B) {
		s := serve(b, listPages(200), 0)
		ours, peer := race{script: "list", peer: cheerioOnLists, rows: 200 * productsPerPage}.run(b, s)
		recordRate(b, "200 static pages", s, ours, peer, 10)
		recordMemory(b, ours, peer)
	})
	b.Run("cells", func(b *testing.B) {
		s := serve(b, listPages(200), 0)
		ours, peer := race{script: "elements", peer: cheerioOnLists, rows: 200 * productsPerPage}.run(b, s)
		recordRate(b, "The same, cell by cell", s, ours, peer, 4)
	})
	b.Run("rendered", func(b *testing.B) {
		s := serveShop(b, 100, 1)
		ours, peer := inChrome(s, rig.Args{"render": true, "ready": ".product"}, "always").run(b, s)
		recordRate(b, "100 rendered pages", s, ours, peer, 2)
	})
	b.Run("mixed", func(b *testing.B) {
		s := serveShop(b, 300, 10)
		ours, peer := inChrome(s, rig.Args{"render": "auto", "ready": ".product"}, "adaptive").run(b, s)
		recordRate(b, "300 mixed pages", s, ours, peer, 5)
	})
}

// BenchmarkUntold gives Glovebox no selector to wait for, so it waits for each rendered page to be quiet. Crawlee keeps its own.
func BenchmarkUntold(b *testing.B) {
	b.Run("rendered", func(b *testing.B) {
		s := serveShop(b, 100, 1)
		inChrome(s, rig.Args{"render": true}, "always").run(b, s)
	})
	b.Run("mixed", func(b *testing.B) {
		s := serveShop(b, 300, 10)
		inChrome(s, rig.Args{"render": "auto"}, "adaptive").run(b, s)
	})
}

func inChrome(s *site, options rig.Args, crawler string) race {
	return race{
		script: "list", options: options, peer: []string{"crawlee-browser.js", crawler},
		chrome: "chromium-headless-shell", rows: len(s.urls) * productsPerPage,
	}
}

// BenchmarkListPages is a crawl long enough for Node to have optimised its code.
func BenchmarkListPages(b *testing.B) {
	s := serve(b, listPages(2000), 0)
	ours, peer := race{script: "list", peer: cheerioOnLists, rows: 2000 * productsPerPage}.run(b, s)
	recordRate(b, "2,000 static pages", s, ours, peer, 10)
	recordMemory(b, ours, peer)
}

// BenchmarkArticlePages reads the title and paragraphs of each real page, five times over.
func BenchmarkArticlePages(b *testing.B) {
	var pages []string
	for _, article := range slices.Repeat(articles(b), 5) {
		pages = append(pages, article.HTML)
	}
	s := serve(b, pages, 0)
	ours, peer := race{script: "article", peer: []string{"crawlee.js", "article"}, rows: len(pages)}.run(b, s)
	recordRate(b, "Real articles", s, ours, peer, 3)
}

// BenchmarkSlowSite passes if 10,000 pages of half a second each meet no default limit.
func BenchmarkSlowSite(b *testing.B) {
	if os.Getenv("GLOVEBOX_SLOW") == "" {
		b.Skip("it takes eleven minutes: set GLOVEBOX_SLOW=1")
	}
	s := serve(b, listPages(10_000), 500*time.Millisecond)
	home := rig.NewHome(b, rig.Loopback)
	var ours contender
	for b.Loop() {
		ours.crawl(b, s, glovebox(home, "list", "@"+s.inputIn(home, nil)))
	}
	ours.report(b, "Glovebox")
	if len(ours.rows) != len(s.urls)*productsPerPage {
		b.Errorf("got %d rows, want %d", len(ours.rows), len(s.urls)*productsPerPage)
	}
}
