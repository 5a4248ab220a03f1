package rig

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"glovebox/internal/dev/must"
)

// An Article is a real page and the text that people marked as its body.
type Article struct {
	URL      string `json:"url"`
	Body     string `json:"articleBody"`
	ID, HTML string
	Gzipped  []byte
}

// NoArticles says why a benchmark is skipped when [Articles] finds none.
const NoArticles = "set GLOVEBOX_ARTICLES to a folder of labelled pages; docs/performance.md describes it"

// Articles reads the folder that GLOVEBOX_ARTICLES names, if it is set: expected.json and
// an ID.html.gz for each of its keys, as in scrapinghub/article-extraction-benchmark.
func Articles() (all []Article) {
	dir := os.Getenv("GLOVEBOX_ARTICLES")
	if dir == "" {
		return nil
	}
	var byID map[string]Article
	must.Do(json.Unmarshal(must.Get(os.ReadFile(filepath.Join(dir, "expected.json"))), &byID))
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		a := byID[id]
		a.ID = id
		path := filepath.Join(dir, id+".html.gz")
		a.HTML = string(ReadGzip(path))
		a.Gzipped = must.Get(os.ReadFile(path))
		all = append(all, a)
	}
	return all
}
