package script

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/base/lazy"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
	"glovebox/internal/trace"
	"glovebox/internal/trace/clock"
	"glovebox/internal/trace/jsonpath"
	"glovebox/internal/trace/likeness"
)

const (
	noteMore    = "The source seems to have more pages, which the script does not know how to reach."
	noteEarlier = "The script starts at the page that was traced, and does not know how to reach the pages before it."
	noteOnePage = "The source is paged, and the script reads only the page of it that the browser gets."
	noteByName  = "The script takes %s for a position in the list by its name alone, and asks for other values of it."
	noteByCount = "The script takes %s for a page's number because it went up by one. If it is an id, the script joins several lists."
	noteGroup   = "The script returns only the traced value's group, and the source has others."
)

// The controls of a page that can be used, and what they are called, for extract.
const (
	controls      = `:is(a[href], button, input[type=submit]):not([disabled], .disabled, .disabled > *, [aria-disabled=true])`
	controlLabels = `{ "text": {}, "title": "@title", "label": "@aria-label", "value": "@value" }`
)

var (
	previousField = lazy.Regexp(`(?i)^prev(ious)?(_?page)?(_?(url|link|cursor))?$`)
	totalField    = lazy.Regexp(`(?i)^(total(_?(count|items|results|records|elements|rows|hits))?|count|num_?found|@odata\.count)$`)
	totalHeader   = lazy.Regexp(`^x-(\w+-)?total(-count)?$`)
	pagerLabel    = lazy.Regexp(`:"((next|prev|previous|older)( page| posts)?|load more|[›»])[^"\w]*"`) // in JSON, in lower case
	secondPage    = lazy.Regexp(`rel=["']?next|href=[^ >]*[?&;\/](p|paged?)[=\/]2\b`)                   // JavaScript reads it alike
	longWord      = lazy.Regexp(`[A-Za-z\d+=]{10,}|[\da-f]{8}-[\da-f-]{27}`)
	letterToDigit = lazy.Regexp(`[A-Za-z-]\d`)
)

// isOpaque reports whether a text holds what looks like a token or a hash: a long word in which letters and digits take turns.
func isOpaque(text string) bool {
	return slices.ContainsFunc(longWord().FindAllString(text, -1), func(word string) bool { return len(letterToDigit().FindAllString(word, 2)) == 2 })
}

// unexplained notes the values that the script holds as they were, and that may expire. Those in the page's own address were the caller's choice.
func (r *recipe) unexplained(page string, now time.Time) (notes []string) {
	page, _ = url.QueryUnescape(page)
	isOwn := func(word string) bool {
		return len(placesOf(word, page)) > 0 || strings.Contains(page+"&", "="+word+"&")
	}
	for _, s := range r.slots {
		rest := strings.Join(slices.DeleteFunc(strings.Split(s.with(func(fresh) string { return " " }), "/"), isOwn), "/")
		why := "nothing that the page received explains it"
		switch {
		case s.key == r.paged || s.origin == chosen:
			continue
		case s.origin == picked && !isOwn(s.pick):
			why = "the page took it from among several in an earlier response, and may take another on a later day"
		case s.origin == suspected && len(s.placesOf(s.pick)) > 0 && !isOwn(s.pick):
			why = "storage or an earlier response has it too, and it could not be learned whether the page takes it from there"
		case s.origin == kept && !isOwn(s.pick):
			why = "the page takes it from its storage"
		case s.origin == computed:
			why = "the page computes it from its storage or from an earlier response"
		case s.origin == untried && !isOwn(s.value):
			why = "it could not be learned whether the page computes it from its storage"
		case !isOpaque(rest) && !clock.IsNear(rest, now):
			continue
		case !r.studied:
			why = "the page could not be repeated to learn where it comes from"
		}
		notes = append(notes, fmt.Sprintf("The script holds %s as the page sent it, and it may expire: %s.", s.key, why))
	}
	return notes
}

// signsOfMore returns conditions in JavaScript, any of which says that a response has only a part of its list. rows is the list's code.
// It also reports whether one holds for the captured response.
func signsOfMore(r *request, list jsonpath.Path, rows string, count int) (conditions []string, holds bool) {
	add := func(condition string, now bool) {
		conditions = append(conditions, condition)
		holds = holds || now
	}
	root := rootOf(r.exchange, list)
	isSet := func(v gjson.Result) bool { return v.Type == gjson.True || v.Str != "" || v.Num != 0 }
	for _, found := range []jsonpath.Path{findNear(list, moreField(), gjson.Result.IsBool), findNear(list, linkField(), isLeaf), findNear(list, cursorField(), isLeaf)} {
		if code := found.FormatSafely("data"); found != nil && !slices.Contains(conditions, code) {
			add(code, isSet(found.Follow(root)))
		}
	}
	if code, total := totalOf(r.exchange, list, count); code != "" {
		add(code+" > "+rows+".length", total > count)
	} else if _, size := r.param(sizeParam(), isCount); likeness.Atoi(size) > 1 && likeness.Atoi(size) >= count {
		add(rows+".length >= "+strconv.Itoa(likeness.Atoi(size)), count == likeness.Atoi(size))
	} else if r.mayBeFullPage(count) {
		add(rows+".length >= "+strconv.Itoa(count), true)
	}
	return conditions, holds
}

// mayBeFullPage reports whether a request may have asked for just so many rows, under any names: it has that number, or it has a 0 or a 1 and the number is round.
func (r *request) mayBeFullPage(count int) bool {
	return count > 2 && slices.ContainsFunc(r.slotsUnlike(nil), func(s *slot) bool {
		return s.value == strconv.Itoa(count) || (s.value == "0" || s.value == "1") && count >= 10 && count%5 == 0
	})
}

// rootOf is the JSON that a path in a response starts from.
func rootOf(e *trace.Exchange, p jsonpath.Path) gjson.Result {
	if len(p) > 0 {
		return p[0].In
	}
	return gjson.Parse(e.Body)
}

// totalOf returns JavaScript for where a response says how many rows its whole list has, and that number. The response itself has count of them.
func totalOf(e *trace.Exchange, list jsonpath.Path, count int) (code string, total int) {
	for _, name := range slices.Sorted(maps.Keys(e.ResponseHeaders)) {
		if totalHeader().MatchString(name) {
			return "response.headers.get(" + plainjson.Literal(name) + ")", likeness.Atoi(e.ResponseHeaders[name])
		}
	}
	found := findNear(list, totalField(), isCount)
	if total = int(found.Follow(rootOf(e, list)).Int()); found == nil || total < count {
		return "", 0
	}
	return found.FormatSafely("data"), total
}

// watchForMore has a script that follows no pages say when its source has some.
func (data *templateData) watchForMore(list jsonpath.Path, count int, page *document.Document) {
	e := data.exchange
	holds := hasRelation(e, "next")
	if page != nil {
		holds = holds || secondPage().MatchString(e.Body) || hasPagerControl(page) || hasPagerField(page, countIn(page, data.Rows))
		data.More = append(data.More, "/"+secondPage().String()+"/.test(text)")
	}
	if data.Rows == "" {
		conditions, now := signsOfMore(data.request, list, "found", count)
		data.More = append(data.More, conditions...)
		holds = holds || now
		data.More = append(data.More, hasNextHeader)
	} else {
		labels := fmt.Sprintf("data.extract(%q, %s)", controls, controlLabels)
		data.More = append(data.More, "\n  /"+pagerLabel().String()+"/i.test(JSON.stringify("+labels+"))")
	}
	if holds {
		data.Notes = append(data.Notes, noteMore)
		data.More = nil
	}
}

// hasPagerControl finds a pager that is made of forms or of scripts, and so has no address to follow.
func hasPagerControl(page *document.Document) bool {
	var fields document.Fields
	_ = fields.UnmarshalJSON([]byte(controlLabels)) // a constant
	labels, _ := page.Extract(controls, fields)     // a page that is too large for it shows none
	return pagerLabel().Match(bytes.ToLower(labels))
}

func hasRelation(e *trace.Exchange, relation string) bool {
	return strings.Contains(strings.ReplaceAll(e.ResponseHeaders["link"], `"`, ""), "rel="+relation)
}

// hasEarlierPage reports whether a response links to one. In HTML that is not paged, such a link is to another article.
func hasEarlierPage(e *trace.Exchange, list jsonpath.Path, page *document.Document, isPaged bool) bool {
	if page != nil && isPaged {
		if links, _ := page.Select("[rel~=prev][href]", 1); len(links) > 0 {
			return true
		}
	}
	return hasRelation(e, "prev") || findNear(list, previousField(), func(v gjson.Result) bool { return v.Str != "" }) != nil
}

// isOneOfGroups reports whether a list is inside one member of another.
func isOneOfGroups(list jsonpath.Path, isBatch bool) bool {
	toMember := append(slices.Clip(list), jsonpath.Step{})
	for i, s := range list {
		holdsUnlike := i == 0 && isBatch || i > 0 && list[i-1].Key.Str == "@graph"
		if s.In.IsArray() && len(s.In.Array()) > 1 && toMember.SelectsRecord(i) && !holdsUnlike {
			return true
		}
	}
	return false
}
