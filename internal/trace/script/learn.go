package script

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace"
	"glovebox/internal/trace/clock"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

// The bounds of learning what a request is made from.
const (
	maxLearningLoads = 30
	learningTimeout  = 15 * time.Second
	maxPriors        = 3   // requests that a script makes ahead of the source's
	maxGivens        = 200 // that are looked at in one response, and that are tried of all
	minCookie        = 8   // bytes; a shorter value is a setting, such as a language
)

// A needsChrome is why only the page can make a request.
type needsChrome string

func (why needsChrome) Error() string { return string(why) }

const (
	errCredential = needsChrome("the request carries a credential, which stays in the page")
	errCookie     = needsChrome("the request repeats a cookie, whose value stays in the page")
	errStored     = needsChrome("the request repeats a value from the page's storage, which may be another by then")
	errClock      = needsChrome("the request follows the clock in a way that only the page knows")
	errDerived    = needsChrome("the request is made from an earlier response in a way that only the page knows")
	errComputed   = needsChrome("the request is computed from the page's storage or from an earlier response")
)

// A learner finds out by experiment which values of a request follow the clock, an earlier response, storage or a cookie. It belongs to one goroutine.
type learner struct {
	capture  trace.Capture
	zone     *time.Location
	loader   repeat.Loader // nil if the page cannot be repeated
	control  repeat.Outcome
	loads    int
	deadline time.Time
	last     *recipe          // the source's
	atProbes []repeat.Outcome // the loads at other times, which go as far as that and so serve every request
	shifts   []time.Duration
	priors   []*recipe // each after those that it needs
	depth    int
}

// load goes as far as a recipe's request. It gives no requests once the bounds are reached.
func (l *learner) load(ctx context.Context, r *recipe, change repeat.Change) repeat.Outcome {
	change.Until = r.exchange.ID
	if l.loads++; l.loads > maxLearningLoads || time.Now().After(l.deadline) {
		return repeat.Outcome{}
	}
	outcome, _ := l.loader.Load(ctx, change) // what is not learned is noted in the script
	return outcome
}

// valuesIn is the recipe's, for a changed load. It also notes how much of the address has stayed.
func (l *learner) valuesIn(r *recipe, outcome repeat.Outcome) map[string]string {
	made, values := r.valuesIn(outcome)
	for values != nil && !strings.HasPrefix(made.URL, r.stable) {
		r.stable = r.stable[:strings.LastIndex(r.stable[:len(r.stable)-1], "/")+1]
	}
	if values != nil {
		parts := publicParts(made.URL)
		r.steady = slices.DeleteFunc(r.steady, func(part string) bool { return !slices.Contains(parts, part) })
	}
	return values
}

// requestOf leaves an address whole if a response from elsewhere gave it so, as one does with a link that is signed.
func (l *learner) requestOf(e *trace.Exchange, batch int) *request {
	r := requestOf(e, batch)
	_, query, _ := strings.Cut(e.URL, "?")
	if isPublic(e.URL) && !isOpaque(query) {
		return r
	}
	isWhole := func(value string) bool { return strings.Contains(value, "?") && strings.HasSuffix(e.URL, value) }
	for _, other := range l.capture.Exchanges {
		if !other.Own && requestOf(other, 0).Address != r.Address && len(givensIn(&trace.Part{Exchange: other, Text: other.Body}, isWhole)) > 0 {
			r.isWhole = true
		}
	}
	return r.like(e)
}

// study returns the recipe for a request, apart from what its paging sets. An error says why fetch cannot make it.
func (l *learner) study(ctx context.Context, request *request, paging *paging) (*recipe, error) {
	r := &recipe{request: request, slots: request.slots(), steady: publicParts(request.exchange.URL)}
	l.last = cmp.Or(l.last, r)
	r.stable, _, _ = strings.Cut(r.Address, "?")
	if paging != nil {
		r.paged = paging.Param
	}
	if r.paged == pageInPathVariable {
		at := pageInPath().FindStringSubmatchIndex(r.Address)
		r.slots[0].add(fresh{Span: likeness.Span{From: at[4], To: at[5]}, code: r.paged})
	}
	if why := r.whyNotFetch(); why != "" {
		return r, needsChrome(why)
	}
	if !r.exchange.Own {
		if err := l.follow(ctx, r); err != nil {
			return r, err
		}
	}
	if r.holdsCredential() {
		return r, errCredential
	}
	return r, nil
}

// follow finds what each of a recipe's slots follows.
func (l *learner) follow(ctx context.Context, r *recipe) error {
	slots := slices.DeleteFunc(slices.Clone(r.slots), func(s *slot) bool { return s.key == r.paged })
	var control map[string]string
	r.control, control = r.valuesIn(l.control)
	if control == nil {
		suspect(slots, suspects(slots, l.before(r)))
		return nil
	}
	for _, s := range slots {
		if s.isMasked = s.part == "headers" && strings.Contains(s.value, redact.Masked); s.isMasked {
			s.value = cmp.Or(control[s.key], s.value)
		}
	}
	if err := l.followClock(ctx, r, slots, control); err != nil {
		return err
	}
	if err := l.followResponses(ctx, r, slots, control); err != nil {
		return err
	}
	if l.followsCookie(ctx, r, slots, control) {
		return errCookie
	}
	l.followChance(r, slots, control)
	return l.followComputed(ctx, r, slots, control)
}

// before lists what the page had ahead of a recipe's request, oldest first: its storage, but for credentials, and the earlier responses.
func (l *learner) before(r *recipe) (parts []*trace.Part) {
	for _, name := range slices.Sorted(maps.Keys(l.control.Stored)) {
		if value := l.control.Stored[name]; !redact.IsCredential(name, value) {
			parts = append(parts, &trace.Part{Stored: name, Text: value})
		}
	}
	return append(parts, trace.PartsOf(l.capture.Exchanges[:slices.Index(l.capture.Exchanges, r.exchange)]...)...)
}

var (
	timeWord = lazy.Regexp(`(?i)\d|\b(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)`)
	// timeless is an address's origin, or an API's version.
	timeless = lazy.Regexp(`^https?://[^/]+|/v\d\b`)
)

// mayTellTime reports whether a value has a digit, or a word that may be a day's or a month's name in English.
func (s *slot) mayTellTime() bool {
	return !s.isFormat() && timeWord().MatchString(timeless().ReplaceAllString(s.value, ""))
}

func (s *slot) isFormat() bool {
	return s.part == "headers" && (s.name == "accept" || s.name == "content-type")
}

// followClock loads the page at other times.
func (l *learner) followClock(ctx context.Context, r *recipe, slots []*slot, control map[string]string) error {
	e := r.exchange
	if !slices.ContainsFunc(slots, func(s *slot) bool { return s.value != control[s.key] || s.mayTellTime() }) {
		r.studied = true
		return nil
	}
	since := max(0, e.Began.Sub(l.capture.Exchanges[0].Began))
	held := map[*slot][]clock.Sample{}
	explain := func(s *slot, samples []clock.Sample) ([]clock.Part, bool) {
		return clock.Explain(clock.Evidence{Real: clock.Sample{Now: e.Began, Text: s.value}, Held: samples, Since: since, Zone: l.zone})
	}
	withControl := func(s *slot) []clock.Sample { return append(held[s], clock.Sample{Now: e.Began, Text: control[s.key]}) }
	needsProbes := func(s *slot) bool {
		parts, ok := explain(s, withControl(s))
		return !ok || slices.ContainsFunc(parts, func(p clock.Part) bool { return !p.IsPlain() })
	}
	for i, probe := range clock.Probes(e.Began, since, l.zone) {
		if i == len(l.atProbes) {
			l.shifts = append(l.shifts, probe.Sub(e.Began))
			l.atProbes = append(l.atProbes, l.load(ctx, l.last, repeat.Change{Clock: l.shifts[i]}))
		}
		values := l.valuesIn(r, l.atProbes[i])
		if values == nil && i > 0 {
			return errClock
		}
		if i == 0 {
			r.studied = values != nil
			slots = slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return values == nil || values[s.key] == control[s.key] })
		}
		if len(slots) == 0 {
			return nil
		}
		for _, s := range slots {
			held[s] = append(held[s], clock.Sample{Now: e.Began.Add(l.shifts[i]), Text: values[s.key]})
		}
		if i == 0 && !slices.ContainsFunc(slots, needsProbes) {
			for _, s := range slots {
				held[s] = withControl(s)
			}
			break
		}
	}
	for _, s := range slots {
		parts, ok := explain(s, held[s])
		if !ok {
			return errClock
		}
		for _, part := range parts {
			s.add(fresh{Span: likeness.Span{From: part.From, To: part.To}, code: part.Code(), formula: part.Formula})
		}
	}
	return nil
}

// followResponses has the script fetch the values that the page takes from its earlier responses.
func (l *learner) followResponses(ctx context.Context, r *recipe, slots []*slot, control map[string]string) error {
	takings, err := l.findTakings(ctx, r, slots, control, l.before(r))
	for _, t := range takings {
		if t.given.Exchange == nil {
			t.slot.origin = kept
			t.slot.pick = t.given.value
			if r.suitsChrome() {
				err = errors.Join(err, errStored)
			}
			continue
		}
		inList := t.given.list() >= 0
		byPlace := inList && l.isByPlace(ctx, r, t)
		switch {
		case r.control.AfterStep && (t.given.code == "" || inList && !byPlace):
			t.slot.origin = chosen
		case t.given.code == "" || inList && (!byPlace || r.control.AfterStep): // a click on the first row looks like a rule to take that
			t.slot.origin = picked
			t.slot.pick = t.given.value
		case t.slot.add(fresh{Span: t.at, given: t.given}):
			err = errors.Join(err, l.addPrior(ctx, t.given.Exchange))
		}
	}
	if why := needsChrome(""); errors.As(err, &why) {
		return why
	}
	return nil
}

// addPrior makes a request one that the script sends first. It must be one that only reads.
func (l *learner) addPrior(ctx context.Context, e *trace.Exchange) error {
	if slices.ContainsFunc(l.priors, func(r *recipe) bool { return r.exchange == e }) {
		return nil
	}
	if l.depth++; l.depth > maxPriors || e.Method != http.MethodGet && len(trace.Operations(e.URL, e.PostData)) == 0 {
		return errDerived
	}
	prior, err := l.study(ctx, l.requestOf(e, 0), nil)
	l.priors = append(l.priors, prior)
	return err
}

// followsCookie changes the cookies that the request seems to repeat.
func (l *learner) followsCookie(ctx context.Context, r *recipe, slots []*slot, control map[string]string) bool {
	slots = slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool {
		words := strings.Split(s.fixed(), "/")
		if s.part == "address" {
			words = words[min(originSegments, len(words)):]
		}
		return s.value != control[s.key] || !slices.ContainsFunc(words, func(word string) bool { return len(word) >= minCookie && mayGoStale(s.name, word) })
	})
	if len(slots) == 0 {
		return false
	}
	values := l.valuesIn(r, l.load(ctx, r, repeat.Change{Cookie: func(value string) string {
		if len(value) < minCookie {
			return value
		}
		return otherValue(value, 0)
	}}))
	for _, s := range slots {
		if values != nil && values[s.key] != s.value {
			return true
		}
	}
	return false
}

var (
	uuid     = lazy.Regexp(`^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[\da-f]{4}-[\da-f]{12}$`)
	fraction = lazy.Regexp(`^0\.\d{10,}$`)
)

// followChance makes up anew a value that a load with other random numbers made up otherwise, unless another request has it too.
func (l *learner) followChance(r *recipe, slots []*slot, control map[string]string) {
	for _, s := range slots {
		if s.value == control[s.key] || slices.ContainsFunc(l.capture.Exchanges, func(e *trace.Exchange) bool {
			return e != r.exchange && strings.Contains(strings.Join(slices.Collect(maps.Values(e.RequestHeaders)), " ")+e.URL+e.PostData, s.value)
		}) {
			continue
		}
		for code, form := range map[string]func(string) bool{"crypto.randomUUID()": uuid().MatchString, "Math.random()": fraction().MatchString} {
			if form(s.value) && form(control[s.key]) {
				s.add(fresh{Span: likeness.Span{From: 0, To: len(s.value)}, code: code})
			}
		}
	}
}
