package script

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
	"glovebox/internal/trace"
)

const (
	// nextLink selects the links that call themselves the next page.
	nextLink = `a[rel~=next][href], link[rel~=next][href]`
	maxLinks = 5000 // of a page that are looked at
)

// numberedPath ends in a page's number, as /page/2/, /page-2.html and /p2 do.
var numberedPath = lazy.Regexp(`(?i)/(?:page[/_-]?|p)(\d{1,6})(?:/|\.\w+)?$`)

// A pageLink leads to the same list as the address that it is on, but for one parameter or the number in its path.
type pageLink struct {
	param    string // empty for the path
	value    string
	text     string
	from, to *url.URL
}

func pageLinkOf(from *url.URL, href, text string) (link pageLink, ok bool) {
	to, err := from.Parse(href)
	if err != nil || to.Host != from.Host {
		return link, false
	}
	link = pageLink{text: strings.TrimSpace(text), from: from, to: to}
	if to.Path != from.Path {
		number := numberedPath().FindStringSubmatch(to.Path)
		if number == nil || firstPath(to.Path) != firstPath(from.Path) {
			return link, false
		}
		link.value = number[1]
		return link, true
	}
	// A pager may spell out parameters that the address leaves at their defaults.
	own := from.Query()
	var added, changed []string
	for name, values := range to.Query() {
		if !own.Has(name) && values[0] != "" && (pageParam().MatchString(name) || values[0] == link.text) {
			added = append(added, name)
		} else if own.Has(name) && !slices.Equal(values, own[name]) {
			changed = append(changed, name)
		}
	}
	if changed = append(changed, added...); len(changed) != 1 {
		return link, false
	}
	link.param = changed[0]
	link.value = to.Query().Get(link.param)
	return link, true
}

func firstPath(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(numberedPath().ReplaceAllString(path, ""), "/index.html"), "/")
}

// firstNumber is 1 or 0 if the link is to a numbered page, and else -1. A vague name, such as p, may be a record's id, so its link must show the number.
func (link pageLink) firstNumber() int {
	number, err := strconv.Atoi(link.value)
	switch {
	case err != nil || number < 0:
		return -1
	case link.text == link.value:
		return 1
	case link.text == strconv.Itoa(number+1):
		return 0
	case link.param == "" || pageParam().MatchString(link.param) && link.param != "p":
		return 1
	}
	return -1
}

// isToPage tells a page's number from "2024" or "50" in a filter.
func (link pageLink) isToPage() bool {
	return link.firstNumber() >= 0 && (link.param == "" || pageParam().MatchString(link.param) || link.text == "2" && !link.from.Query().Has(link.param))
}

// pagingInHTML reads a page's pager. It is nil if there is none.
func pagingInHTML(page *document.Document, address string) *paging {
	from, err := url.Parse(address)
	if err != nil {
		return nil
	}
	anchors, _ := page.Select("a[href]", maxLinks)
	nexts, _ := page.Select(nextLink, 1)
	var best *pageLink
	for _, anchor := range append(anchors, nexts...) {
		link, ok := pageLinkOf(from, trace.AttributesOf(anchor)["href"], anchor.TextContent())
		// A number that is shown is surer than a name.
		if ok && link.isToPage() && (best == nil || trace.IsDecimal(link.text) && !trace.IsDecimal(best.text)) {
			best = &link
		}
	}
	if best != nil {
		return best.paging()
	}
	// The next article is a "next" too. It differs in a parameter that this address has, or in its path.
	if len(nexts) > 0 {
		to, err := from.Parse(trace.AttributesOf(nexts[0])["href"])
		isNew := func(pair string) bool {
			name, _, _ := strings.Cut(pair, "=")
			return name != "" && (!from.Query().Has(name) || cursorParam().MatchString(name) || offsetParam().MatchString(name))
		}
		if err == nil && to.Host == from.Host && to.Path == from.Path && slices.ContainsFunc(strings.Split(to.RawQuery, "&"), isNew) {
			return &paging{Kind: "html", Next: ".querySelector(" + plainjson.Literal(nextLink) + ")?.href"}
		}
	}
	return pagingInForms(page, from)
}

// paging follows the link that has the next number, from the first page on.
func (link pageLink) paging() *paging {
	first := *link.from
	first.Fragment = ""
	pattern := `[?&]` + regexp.QuoteMeta(url.QueryEscape(link.param)) + `=(\d+)(&|#|$)`
	if link.param == "" {
		pattern = `/(?:page[/_-]?|p)(\d+)[^/]*/?(\?|#|$)`
		if numberedPath().MatchString(first.Path) {
			first.Path = firstPath(first.Path) + "/"
		}
	} else {
		pairs := slices.DeleteFunc(strings.Split(first.RawQuery, "&"), func(pair string) bool { return strings.HasPrefix(pair, url.QueryEscape(link.param)+"=") })
		first.RawQuery = strings.Join(pairs, "&")
	}
	number := []string{"page", "page + 1"}[link.firstNumber()]
	same := first.Scheme + "://" + first.Host + firstPath(first.EscapedPath())
	return &paging{Kind: "html", FirstPage: first.String(), Next: `.extract("a[href], link[rel~=next]", { href: "@href" })` +
		"\n    .find(({ href }) => href?.startsWith(" + plainjson.Literal(same) + ") && href.match(/" + strings.ReplaceAll(pattern, "/", `\/`) + "/)?.[1] == " + number + ")?.href"}
}
