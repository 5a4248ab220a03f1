package script

import (
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace"
	"glovebox/internal/trace/likeness"
)

// A recipe is how to make a request afresh.
type recipe struct {
	*request
	slots   []*slot
	paged   string   // the key of the slot that paging sets
	stable  string   // the start of the address that no load changed
	steady  []string // the public parts of the address that no load changed
	studied bool     // by experiment
	control repeat.Request
}

// suitsChrome reports whether a script that loads the page would get all of the data. It reads one page, and takes no step.
func (r *recipe) suitsChrome() bool { return r.paged == "" && !r.control.AfterStep }

// freshSpans yields those of all its slots.
func (r *recipe) freshSpans(yield func(fresh) bool) {
	for _, s := range r.slots {
		for _, f := range s.fresh {
			if !yield(f) {
				return
			}
		}
	}
}

// valuesIn finds the recipe's request in a load, and returns it with its slots' values. Those are nil if the page did not make it.
func (r *recipe) valuesIn(outcome repeat.Outcome) (found repeat.Request, values map[string]string) {
	own := valuesOf(r.slots)
	least := 0
	for _, made := range outcome.Requests {
		e := &trace.Exchange{Method: made.Method, URL: made.URL, PostData: made.Body, RequestHeaders: map[string]string{}}
		for name, value := range made.Headers {
			e.RequestHeaders[strings.ToLower(name)] = value
		}
		other := r.like(e)
		if made.Method != r.exchange.Method || made.Answer != r.exchange.ID && !isSameRoute(r.Address, other.Address) {
			continue
		}
		its := valuesOf(other.slots())
		distance := 0
		for key, value := range own {
			if _, has := its[key]; !has && !strings.HasPrefix(key, "headers") {
				distance += len(own)
			} else if its[key] != value {
				distance += 2
			}
		}
		if made.Answer != r.exchange.ID {
			distance++
		}
		if values == nil || distance < least {
			found = made
			values = its
			least = distance
		}
	}
	return found, values
}

// isSameRoute reports whether two addresses differ in no more than one segment of their paths.
func isSameRoute(a, b string) bool {
	own := strings.Split(a, "/")
	others := strings.Split(b, "/")
	differences := 0
	for i := range min(len(own), len(others)) {
		if own[i] != others[i] {
			differences++
		}
	}
	return len(own) == len(others) && differences <= 1
}

// neededParts are the parameters that say what a request is for, such as `table=products`. A position in a list is none, nor is a
// longer value with a digit, which may be a time or a token whether or not a load showed that.
func (r *recipe) neededParts() []string {
	return slices.DeleteFunc(slices.Clone(r.steady), func(part string) bool {
		part, _ = url.QueryUnescape(part)
		name, value, isParam := strings.Cut(part, "=")
		isPosition := pageParam().MatchString(name) || offsetParam().MatchString(name) || cursorParam().MatchString(name)
		return !isParam || r.exchange.Streams || isPosition || len(value) >= shortValue && strings.ContainsAny(value, likeness.Digits)
	})
}
