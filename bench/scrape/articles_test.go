package scrape

import (
	"regexp"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/internal/dev/must"
	"glovebox/internal/document"
)

const f1Target = 0.96

func articles(b *testing.B) []rig.Article {
	b.Helper()
	all := rig.Articles()
	if len(all) == 0 {
		b.Skip(rig.NoArticles)
	}
	return all
}

// BenchmarkMainContent scores text({main: true}) by the F1 of the mean precision
// and the mean recall of each page's four-word shingles. With -v it lists the weak pages.
func BenchmarkMainContent(b *testing.B) {
	pages := articles(b)
	found := make([]string, len(pages))
	for b.Loop() {
		for i, page := range pages {
			found[i] = must.Get(document.Parse(page.HTML, page.URL)).Text(true)
		}
	}
	var precision, recall float64
	for i, page := range pages {
		p, r := overlap(shingles(found[i]), shingles(page.Body))
		if min(p, r) < 0.95 && testing.Verbose() {
			b.Logf("%s: precision %.2f, recall %.2f", page.ID, p, r)
		}
		precision = precision + p/float64(len(pages))
		recall = recall + r/float64(len(pages))
	}
	f1 := 2 * precision * recall / (precision + recall)
	b.ReportMetric(precision, "precision")
	b.ReportMetric(recall, "recall")
	b.ReportMetric(f1, "F1")
	if f1 < f1Target {
		b.Errorf("F1: got %.3f, want at least %v", f1, f1Target)
	}
}

var word = regexp.MustCompile(`[\pL\pN_]+`)

func shingles(text string) map[[4]string]int {
	words := word.FindAllString(text, -1)
	counts := map[[4]string]int{}
	for i := range max(1, len(words)-3) {
		var shingle [4]string
		copy(shingle[:], words[i:])
		counts[shingle]++
	}
	return counts
}

func overlap(found, wanted map[[4]string]int) (precision, recall float64) {
	var both, allFound, allWanted float64
	for shingle, count := range found {
		both = both + float64(min(count, wanted[shingle]))
		allFound = allFound + float64(count)
	}
	for _, count := range wanted {
		allWanted += float64(count)
	}
	return both / allFound, both / allWanted
}
