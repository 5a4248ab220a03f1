// Package scrape measures crawling beside Crawlee, extraction, and how well the
// main content of real pages is found. Run it with
//
//	npm ci --prefix bench
//	go test ./bench/scrape -bench . -benchtime 3x
//
// A benchmark that has a target fails when it misses it.
package scrape

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
