package crawl

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"glovebox/internal/dev/must"
	"glovebox/internal/web/fetch"
)

// shop has a script in each page. Those under /search lack their product until they are rendered.
type shop struct{ web }

const product = "<p class=product>Lamp</p>"

func (s *shop) Get(ctx context.Context, url string, follow func(string) error, reservation *fetch.Reservation) (*fetch.Response, error) {
	response, err := s.web.Get(ctx, url, follow, reservation)
	response.Body = []byte("<script src=/a.js></script>")
	if !strings.Contains(url, "/search/") {
		response.Body = append(response.Body, product...)
	}
	return response, err
}

// crawlShop plays a guest whose tabs take a second over the page that they watch. It returns when each page was handled, and the most tasks at once.
func crawlShop(t rapid.TB, paths []string, concurrency, places int) (handled map[string]time.Duration, most int) {
	s := &shop{web{pages: map[string]string{}, requests: map[string]int{}}}
	var urls []string
	for _, path := range paths {
		s.pages[path] = ""
		urls = append(urls, home+path)
	}
	options := Options{Render: true, Auto: true, Ready: ".product", Concurrency: concurrency, Robots: new(false)}
	c := must.Get(Start(s, urls, options, Limits{Pages: places, Tabs: 8, Bytes: 1 << 20, Bodies: fetch.NewBudget(1 << 20)}))
	defer c.Close()
	began := time.Now()
	handled = map[string]time.Duration{}
	var open atomic.Int32
	for tasks := must.Get(c.Next(context.Background())); len(tasks) > 0; tasks = must.Get(c.Next(context.Background())) {
		for _, task := range tasks {
			most = max(most, int(open.Add(1)))
			if task.Doc != nil {
				handled[strings.TrimPrefix(task.URL, home)] = time.Since(began)
			}
			took := time.Millisecond
			if task.CheckReady {
				took = time.Second
			}
			time.AfterFunc(took, func() {
				open.Add(-1)
				must.Do(c.Answer(task.ID, Answer{URL: task.URL, Type: "text/html", Text: product, Ready: true, Differs: strings.Contains(task.URL, "/search/")}))
			})
		}
	}
	if got := c.Summary().Pages; got != len(paths) || len(handled) != len(paths) {
		t.Errorf("got %d pages, and %d handled, want %d", got, len(handled), len(paths))
	}
	return handled, most
}

func TestPagesThatWaitForSamplesHoldUpNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paths []string
		for i := range 100 {
			paths = append(paths, fmt.Sprint("/lamps/", i))
		}
		handled, _ := crawlShop(t, append(paths, "/search/a", "/search/b"), 8, 100)
		if other := min(handled["/search/a"], handled["/search/b"]); other >= time.Second || handled["/lamps/99"] < time.Second {
			t.Errorf("handled another kind after %v and a waiting page after %v, want them before and after the samples' second", other, handled["/lamps/99"])
		}
	})
}

func TestPagesThatReturnKeepWithinTheLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		concurrency := rapid.IntRange(1, 12).Draw(t, "concurrency")
		places := rapid.IntRange(1, 12).Draw(t, "places")
		var paths []string
		for i := range rapid.SampledFrom([]int{5, 5, 20, 20, 40, 400}).Draw(t, "pages") {
			paths = append(paths, fmt.Sprint(rapid.SampledFrom([]string{"/lamps/", "/lamps/", "/mugs/", "/search/"}).Draw(t, "folder"), i))
		}
		rapid.SyncTest(t, func(t *rapid.T) {
			if _, most := crawlShop(t, paths, concurrency, places); most > min(concurrency, places) {
				t.Errorf("got %d tasks at once", most)
			}
		})
	})
}
