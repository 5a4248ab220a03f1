package scrape

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"glovebox/bench/internal/rig"
)

const productsPerPage = 50

// pageAround puts a list between the site's navigation and its footer.
func pageAround(number int, list string) string {
	var page strings.Builder
	fmt.Fprintf(&page, `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Lamps, page %d</title></head><body><nav>`, number)
	for i := range 20 {
		fmt.Fprintf(&page, `<a href="/category/%d">Category %[1]d</a> `, i)
	}
	return page.String() + "</nav><main><ul>\n" + list + "</ul></main><footer>Prices include tax.</footer></body></html>"
}

// productMarkup takes a product's id and the last digits of its price.
const productMarkup = `<li class="product card" data-id="%[1]v"><a href="/product/%[1]v"><img src="/image/%[1]v.jpg" alt=""><h2>Lamp %[1]v</h2></a>` +
	`<p class="about">A lamp of brass &amp; glass, for a desk or a bedside.</p><span class="price">$1,%[2]v.50</span></li>` + "\n"

func priceDigits(id int) string { return fmt.Sprintf("%03d", id%1000) }

func listPage(number, products int) string {
	var list strings.Builder
	for id := number * products; id < (number+1)*products; id++ {
		fmt.Fprintf(&list, productMarkup, id, priceDigits(id))
	}
	return pageAround(number, list.String())
}

func listPages(count int) (pages []string) {
	for number := range count {
		pages = append(pages, listPage(number, productsPerPage))
	}
	return pages
}

// site serves files, and notes when it was first asked for anything.
type site struct {
	origin string
	files  map[string]file // by path
	urls   []string        // of the pages to crawl
	first  atomic.Pointer[time.Time]
}

type file struct{ mediaType, body string }

func newSite(b *testing.B, latency time.Duration) *site {
	s := &site{files: map[string]file{}}
	s.origin = rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.first.CompareAndSwap(nil, new(time.Now()))
		time.Sleep(latency)
		found, ok := s.files[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		if found.mediaType == "text/javascript" {
			w.Header().Set("Cache-Control", "max-age=3600")
		}
		w.Header().Set("Content-Type", found.mediaType+"; charset=utf-8")
		w.Header().Set("Content-Length", strconv.Itoa(len(found.body)))
		_, _ = io.WriteString(w, found.body)
	})).URL
	return s
}

func (s *site) addPage(path, markup string) {
	s.files[path] = file{"text/html", markup}
	s.urls = append(s.urls, s.origin+path)
}

// serve has pages at /0, /1 and so on.
func serve(b *testing.B, pages []string, latency time.Duration) *site {
	s := newSite(b, latency)
	for number, page := range pages {
		s.addPage(fmt.Sprint("/", number), page)
	}
	return s
}

// serveShop has lists of which one in every period is drawn by a script, from data that it fetches. Those are under /search.
// The others come whole, under /lamps, with a script that changes nothing. No page has pictures, which would cost both the same.
func serveShop(b *testing.B, pages, period int) *site {
	s := newSite(b, 0)
	picture := regexp.MustCompile(`<img[^>]*>`)
	template := picture.ReplaceAllString(fmt.Sprintf(productMarkup, "${id}", "${digits}"), "")
	s.files["/menu.js"] = file{"text/javascript", `document.querySelector("nav").addEventListener("click", (event) => event.target.classList.toggle("open"));`}
	s.files["/search.js"] = file{"text/javascript", `fetch("/data" + location.pathname).then((response) => response.json()).then((products) => {
		document.querySelector("ul").innerHTML = products.map(({id, digits}) => ` + "`" + template + "`" + `).join("");
	});`}
	withScript := func(page, path string) string {
		return strings.Replace(page, "</body>", `<script src="`+path+`"></script></body>`, 1)
	}
	for number := range pages {
		if number%period != period-1 {
			s.addPage(fmt.Sprint("/lamps/", number), withScript(picture.ReplaceAllString(listPage(number, productsPerPage), ""), "/menu.js"))
			continue
		}
		var products []rig.Args
		for id := number * productsPerPage; id < (number+1)*productsPerPage; id++ {
			products = append(products, rig.Args{"id": id, "digits": priceDigits(id)})
		}
		s.files[fmt.Sprint("/data/search/", number)] = file{"application/json", rig.JSON(products)}
		s.addPage(fmt.Sprint("/search/", number), withScript(pageAround(number, ""), "/search.js"))
	}
	return s
}

// inputIn writes the file that tells a crawler where the pages are.
func (s *site) inputIn(home *rig.Home, options rig.Args) string {
	return home.Write("input.json", rig.JSON(rig.Args{"urls": s.urls, "options": options}))
}
