package script

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/trace"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

// paging is how a request asks for the next part of a list, as JavaScript.
type paging struct {
	Kind  string // page, offset, guess, cursor, link, header or html
	Param string // the variable of the request that it changes, as in `body.variables.after`
	First string // its value for the first page
	Next  string // where the response has the next cursor or link
	More  string // where it says whether there is more

	Start     string // a cursor's value for the first page, if that sends one
	FirstPage string // the address of that, in HTML

	mayBeID bool // Param went up by one and gave other rows, as a category's number would too
}

const (
	pageInPathVariable = "pageNumber"
	hasNextHeader      = `/rel="?next/.test(response.headers.get("link"))`
)

var (
	pageParam      = lazy.Regexp(`(?i)^_?(p|pg|page|paged|page_?(number|num|no|index)|current_?page|page\[number\])$`)
	offsetParam    = lazy.Regexp(`(?i)^[_$]?(offset|skip|start|start_?index|from|page\[offset\])$`)
	cursorParam    = lazy.Regexp(`(?i)^(cursor|after|(next_?)?page_?token|next_?(token|cursor)|continuation(_?token)?|page\[(cursor|after)\])$`)
	cursorField    = lazy.Regexp(`(?i)^((end|next)_?cursor|next_?(page_?)?token|continuation(_?token)?|cursor|after|next)$`)
	linkField      = lazy.Regexp(`(?i)^(next(_?page)?(_?(url|link))?|@odata\.nextLink)$`)
	pageInPath     = lazy.Regexp(`^(.*/page[/-])(\d{1,6})(/|\.\w+)?$`)
	ambiguousParam = lazy.Regexp(`(?i)\.(p|from|start)$`)
	sizeParam      = lazy.Regexp(`(?i)^[_$]?(limit|size|count|rows|length|num|(page_?size|per_?page))$`)
	endParam       = lazy.Regexp(`(?i)^(to|end|until)$`)
	moreField      = lazy.Regexp(`(?i)^(has_?next(_?page)?|(has_?)?more(_?(pages|results|items))?)$`)
)

// findNear finds a member by its name in or just below the objects that a path passes, innermost first.
func findNear(p jsonpath.Path, name *regexp.Regexp, accept func(gjson.Result) bool) jsonpath.Path {
	for i, s := range slices.Backward(p) {
		if below := findBelow(s.In, name, accept, 2); below != nil {
			return append(p[:i:i], below...)
		}
	}
	return nil
}

func findBelow(object gjson.Result, name *regexp.Regexp, accept func(gjson.Result) bool, depth int) jsonpath.Path {
	if !object.IsObject() || depth < 0 {
		return nil
	}
	for key, member := range object.ForEach {
		if name.MatchString(key.Str) && accept(member) {
			return jsonpath.Path{{In: object, Key: key}}
		}
		if below := findBelow(member, name, accept, depth-1); below != nil {
			return append(jsonpath.Path{{In: object, Key: key}}, below...)
		}
	}
	return nil
}

func isCount(v gjson.Result) bool {
	return v.String() != "" && len(v.String()) < 7 && strings.Trim(v.String(), likeness.Digits) == ""
}
func isLeaf(v gjson.Result) bool { return v.Type != gjson.JSON }
func isLink(v gjson.Result) bool {
	return strings.HasPrefix(v.Str, "http") || strings.HasPrefix(v.Str, "/") || strings.HasPrefix(v.Str, "?")
}

// paging is nil unless the request or its response shows how to go on. list is the path to the list in the response.
func (r *request) paging(list jsonpath.Path, exchanges []*trace.Exchange) *paging {
	p := new(paging)
	others := r.requestsToSameAddress(exchanges)
	if more := findNear(list, moreField(), gjson.Result.IsBool); more != nil {
		p.More = more.FormatSafely("data")
	}
	if p.More == "" && (hasRelation(r.exchange, "next") || hasRelation(r.exchange, "prev")) {
		p.More = hasNextHeader
	}
	param := func(name *regexp.Regexp, accept func(gjson.Result) bool) (found bool) {
		variable, value := r.param(name, accept)
		if found = variable != "" && (!ambiguousParam().MatchString(variable) || r.isListPosition(name, value, others)); found {
			p.Param = variable
		}
		return found
	}
	cursor := cursorNear(list, others)
	link := findNear(list, linkField(), isLink)
	lastLink := findNear(list, linkField(), isLeaf) // null on the last page
	implied := r.impliedCursor(cursor, others)
	switch {
	case param(pageParam(), isCount):
		p.Kind = "page"
		p.First = firstNumberIn(others, list)
	case param(offsetParam(), isCount):
		p.Kind = "offset"
		p.First = "0"
	case link != nil:
		p.Kind = "link"
		p.Next = link.FormatSafely("data")
	case cursor != nil && param(cursorParam(), isLeaf):
		p.Kind = "cursor"
		p.Next = cursor.FormatSafely("data")
	case implied != "":
		p.Kind = "cursor"
		p.Next = cursor.FormatSafely("data")
		p.Param = implied
	case hasRelation(r.exchange, "next"):
		p.Kind = "header"
		p.More = ""
	case pageInPath().MatchString(r.Address):
		parts := pageInPath().FindStringSubmatch(r.Address)
		p.Kind = "page"
		p.Param = pageInPathVariable
		p.First = min("1", parts[2])
	case findNear(list, previousField(), isLink) != nil && lastLink != nil:
		p.Kind = "link"
		p.Next = lastLink.FormatSafely("data")
	default:
		return r.impliedPaging(p, cursor != nil, others, list)
	}
	return p
}

// firstNumberIn is "0" if one of the requests is for page 0, or if page 1 has other rows than the same request gave with no number. Else it is "1".
func firstNumberIn(requests []*request, list jsonpath.Path) string {
	rowsOf := func(r *request) string { return list.Follow(gjson.Parse(r.exchange.Body)).Raw }
	for i, r := range requests {
		variable, value := r.param(pageParam(), isCount)
		rest := valuesOf(r.slots())
		delete(rest, variable)
		isPageBefore := func(other *request) bool {
			return maps.Equal(valuesOf(other.slots()), rest) && rowsOf(other) != rowsOf(r)
		}
		if value == "0" || value == "1" && slices.ContainsFunc(requests[:i], isPageBefore) {
			return "0"
		}
	}
	return "1"
}

// impliedPaging is for a first page that sends no position. It takes that of a later request. Without one, a response that
// says whether there is more is asked for `page`, and the script says if that does nothing.
func (r *request) impliedPaging(p *paging, hasCursor bool, others []*request, list jsonpath.Path) *paging {
	first := firstNumberIn(others, list)
	for _, later := range others {
		if variable, value := later.param(pageParam(), isCount); likeness.Atoi(value) == likeness.Atoi(first)+1 && r.canHold(variable) {
			return &paging{Kind: "page", Param: variable, First: first, More: p.More}
		}
		if variable, _ := later.param(offsetParam(), isCount); r.canHold(variable) {
			return &paging{Kind: "offset", Param: variable, First: "0", More: p.More}
		}
	}
	if p.More == "" || p.More == hasNextHeader || hasCursor || len(others) > 1 || r.exchange.Method != http.MethodGet || strings.Contains(r.Address, "?") {
		return nil
	}
	p.Kind = "guess"
	p.Param = "query.page"
	return p
}

// canHold reports whether a later request's position is surely one, and can be added to this request's query.
func (r *request) canHold(variable string) bool {
	return strings.HasPrefix(variable, "query") && strings.Count(variable, ".") <= 1 && !ambiguousParam().MatchString(variable) && !strings.Contains(r.Address, "?")
}

// firstLinked goes back from a request that followed a next link to the one that began the list, if the page made that.
func (r *request) firstLinked(list jsonpath.Path, exchanges []*trace.Exchange) *request {
	others := r.requestsToSameAddress(exchanges[:slices.Index(exchanges, r.exchange)])
	for _, other := range slices.Backward(others) {
		_, query, _ := strings.Cut(r.exchange.URL, "?")
		body := gjson.Parse(other.exchange.Body)
		links := findNear(list.Rebase(body), linkField(), isLink).Follow(body).Str + ">" + other.exchange.ResponseHeaders["link"]
		if strings.Contains(links, "?"+query+">") {
			r = other
		}
	}
	return r
}

// cursorNear finds the cursor beside a list. The last page may have none, so it looks in the first too.
func cursorNear(list jsonpath.Path, others []*request) jsonpath.Path {
	isCursor := func(v gjson.Result) bool { return isLeaf(v) && !isLink(v) }
	cursor := findNear(list, cursorField(), isCursor)
	if cursor == nil && len(others) > 1 {
		return findNear(list.Rebase(gjson.Parse(others[0].exchange.Body)), cursorField(), isCursor)
	}
	return cursor
}

func (r *request) requestsToSameAddress(exchanges []*trace.Exchange) (others []*request) {
	for _, e := range exchanges {
		if other := requestOf(e, 0); other.Address == r.Address {
			others = append(others, other)
		}
	}
	return others
}

// isListPosition tells a position in a list from an id, a year or a price under the same vague name, as in from=2024.
func (r *request) isListPosition(name *regexp.Regexp, value string, others []*request) bool {
	isFirst := func(value string) bool { return value == "0" || value == "1" }
	if end, _ := r.param(endParam(), isLeaf); end != "" {
		return false
	}
	size, _ := r.param(sizeParam(), isCount)
	return isFirst(value) || size != "" || slices.ContainsFunc(others, func(other *request) bool {
		_, position := other.param(name, isCount)
		return isFirst(position)
	})
}

var (
	afterVariable = lazy.Regexp(`\bafter\s*:\s*\$(\w+)`)
	// usualParams are those that take a response's cursor, by its field.
	usualParams = map[string]string{"nextPageToken": "pageToken", "next_page_token": "page_token", "next_cursor": "cursor", "nextCursor": "cursor"}
)

// impliedCursor names the variable for a response's cursor, which a request for the first page does not send. It may be empty.
func (r *request) impliedCursor(cursor jsonpath.Path, others []*request) string {
	if cursor == nil {
		return ""
	}
	if declared := afterVariable().FindStringSubmatch(r.exchange.PostData); declared != nil && gjson.Get(r.Body, "variables").IsObject() {
		return "body.variables." + declared[1]
	}
	for _, later := range others {
		if variable, _ := later.param(cursorParam(), isLeaf); variable != "" {
			return variable
		}
	}
	if usual := usualParams[cursor[len(cursor)-1].Key.Str]; usual != "" && r.exchange.Method == http.MethodGet {
		return "query." + usual
	}
	return ""
}

// countedPaging finds a position under any name: the page made two requests that differ in one number alone, which went up by the
// rows of the first, or by one. Since an id may go up by one too, the list that is shown must then have more rows than the first, or
// that must seem to be a part of one.
func (r *request) countedPaging(list jsonpath.Path, exchanges []*trace.Exchange, shown *trace.List) *paging {
	others := r.requestsToSameAddress(exchanges)
	rowsOf := func(r *request) gjson.Result { return list.Follow(gjson.Parse(r.exchange.Body)) }
	own := valuesOf(r.slots())
	for i := 1; i < len(others); i++ {
		first := others[i-1]
		second := others[i]
		before := valuesOf(first.slots())
		changed := second.slotsUnlike(before)
		if len(changed) != 1 || rowsOf(first).Raw == rowsOf(second).Raw {
			continue
		}
		s := changed[0]
		_, isSent := own[s.key]
		if !isSent && !r.canHold(s.key) || slices.ContainsFunc(second.slotsUnlike(own), func(other *slot) bool { return other.key != s.key }) {
			continue
		}
		rows := len(rowsOf(first).Array())
		switch start := before[s.key]; {
		case rows < 2 || len(rowsOf(second).Array()) > rows:
		case (start == "" || start == "0") && s.value == strconv.Itoa(rows) && (rows > 2 || start == "0"):
			return &paging{Kind: "offset", Param: s.key, First: "0"}
		case start == "0" && s.value == "1" || (start == "" || start == "1") && s.value == "2":
			isJoined := shown != nil && shown.Count > rows
			if _, hasMore := signsOfMore(first, list.Rebase(gjson.Parse(first.exchange.Body)), "", rows); hasMore || isJoined {
				return &paging{Kind: "page", Param: s.key, First: cmp.Or(start, "1"), mayBeID: !isJoined}
			}
		}
	}
	return nil
}

// slotsUnlike lists the parameters that have other values than those given.
func (r *request) slotsUnlike(values map[string]string) []*slot {
	return slices.DeleteFunc(r.slots(), func(s *slot) bool { return s.value == values[s.key] || s.name == "" || s.part == "headers" })
}

// isByNameAlone reports whether nothing but its name says that a parameter is a position, and the script would ask for other values of it.
func (r *request) isByNameAlone(p *paging, list jsonpath.Path, exchanges []*trace.Exchange) bool {
	value, isSent := valuesOf(r.slots())[p.Param]
	signs, _ := signsOfMore(r, list, "", 0)
	return isSent && p.First != "" && value != p.First && p.More == "" && len(signs) == 0 && len(r.requestsToSameAddress(exchanges)) <= 1
}
