package browse

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/stats"
	"glovebox/internal/dev/must"
)

const newsPages = 10

var newsRow = row{work: "Load and snapshot 10 news pages", unit: "ms", target: 0.33, sample: (*trial).news}

// newsArticles picks evenly from the articles. They name hundreds of real hosts, so
// there are none on a machine that could reach those.
func newsArticles(b *testing.B) (picked []rig.Article) {
	all := rig.Articles()
	if len(all) == 0 {
		b.Log("No news pages:", rig.NoArticles)
		return nil
	}
	leadsOut := func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }
	if slices.ContainsFunc(must.Get(net.Interfaces()), leadsOut) {
		b.Log("No news pages: they need a network with only loopback, which `make bench` makes")
		return nil
	}
	for i := range newsPages {
		picked = append(picked, all[i*len(all)/newsPages])
	}
	return picked
}

var longWord = regexp.MustCompile(`[\pL\pN]{5,}`)

// news loads each article and reads its whole snapshot. The snapshots must have nine in ten of the long words of the articles' bodies.
func (t *trial) news() (took float64) {
	var words, shown int
	for i, article := range t.site.articles {
		var snapshot string
		took += stats.Milliseconds(func() { snapshot = t.readArticle(i) })
		for _, word := range longWord.FindAllString(article.Body, -1) {
			words++
			if strings.Contains(snapshot, word) {
				shown++
			}
		}
	}
	if shown*10 < words*9 {
		t.b.Fatalf("%T showed %d of the articles' %d long words", t.contender, shown, words)
	}
	return took
}

func (t *trial) readArticle(number int) (snapshot string) {
	t.navigate(fmt.Sprint(t.site.URL, "/news?n=", number))
	return t.snapshot()
}
