// Package clock finds how a text follows the time, from what it was at a few chosen times, and writes that as JavaScript.
package clock

import (
	"math"
	"slices"
	"time"

	"glovebox/internal/base/lazy"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// jitter is how far a page's reading of the clock may be from its request.
	jitter    = 3 * time.Second
	maxMonths = 24 // that a formula may go back or on
)

// A Sample is a text that a page sent, and when.
type Sample struct {
	Now  time.Time
	Text string
}

// Evidence is all that is known of one text.
type Evidence struct {
	Real  Sample
	Held  []Sample      // at the times of [Probes]
	Since time.Duration // from the page's load to the request; the page may have read the clock at any time in that
	Zone  *time.Location
}

// A Part is a span of the real text that follows the clock.
type Part struct {
	From, To int
	*Formula
}

// Probes are the times at which to see a text. The first differs from now in every field, so it shows whether the text follows the clock at
// all. The rest lie on both sides of the edges of an hour, a day, a week and a month, and after a leap day. All are past, since a page may
// take its sign-in for expired in the future, and none is after a 28th, where libraries add months in different ways.
// A page that read the clock up to `since` before is on the same side of each edge.
func Probes(now time.Time, since time.Duration, zone *time.Location) []time.Time {
	return []time.Time{
		now.Add(-500*day - 7*time.Hour - 31*time.Minute - 17300*time.Millisecond).Truncate(time.Millisecond),
		time.Date(2024, time.January, 1, 0, 1, 22, 610e6, zone).Add(since.Truncate(time.Minute)), // a Monday
		time.Date(2021, time.February, 28, 23, 58, 37, 420e6, zone),                              // a Sunday
		time.Date(2024, time.August, 17, 11, 27, 52, 330e6, zone),                                // a Saturday
		time.Date(2022, time.May, 18, 12, 32, 7, 740e6, zone).Add(since.Truncate(time.Minute)),
	}
}

var token = lazy.Regexp(`\d{4}-\d\d-\d\d(?:[T ]\d\d(?::\d\d(?::\d\d(?:\.\d+)?)?)?(?:Z|[+-]\d\d:\d\d)?)?|\d{8}T\d{4,6}Z?|` +
	`\d{4}[/.]\d\d[/.]\d\d\b|\d\d[/.-]\d\d[/.-]\d{4}|\d{4}-\d\d\b|\d+(?:\.\d+)?`)

// Explain returns the parts of the real text that follow the clock. It reports false unless they account for every sample.
func Explain(e Evidence) (parts []Part, ok bool) {
	spans := token().FindAllStringIndex(e.Real.Text, -1)
	columns := make([][]Sample, len(spans))
	for _, sample := range e.Held {
		if !slices.Equal(token().Split(sample.Text, -1), token().Split(e.Real.Text, -1)) {
			return nil, false
		}
		for i, text := range token().FindAllString(sample.Text, len(spans)) {
			columns[i] = append(columns[i], Sample{sample.Now, text})
		}
	}
	for i, span := range spans {
		one := Evidence{Sample{e.Real.Now, e.Real.Text[span[0]:span[1]]}, columns[i], e.Since, e.Zone}
		if !slices.ContainsFunc(one.Held, func(s Sample) bool { return s.Text != one.Held[0].Text }) {
			continue
		}
		formula := one.fit()
		if formula == nil {
			return nil, false
		}
		parts = append(parts, Part{span[0], span[1], formula})
	}
	return parts, len(parts) > 0
}

// IsPlain reports whether the part is the time to the millisecond, moved by less than a month. Nothing was rounded then, so
// two samples tell as much as all the probes.
func (p Part) IsPlain() bool {
	return p.unit == 0 && p.period == 0 && p.months == 0 && p.isAbsolute() && p.precision() < time.Second && p.after.Abs() < 27*day
}

// IsNear reports whether a text holds a date or a time that is within a month of now.
func IsNear(text string, now time.Time) bool {
	for _, one := range token().FindAllString(text, -1) {
		for _, n := range notationsOf(one, false) {
			if instant, ok := n.parse(one); ok && len(one) >= len("20060102") && instant.Sub(now).Abs() < 32*day {
				return true
			}
		}
	}
	return false
}

// fit returns the simplest formula that gives the samples of one token, or nil.
func (e Evidence) fit() *Formula {
	fractional := slices.ContainsFunc(e.Held, func(s Sample) bool { return hasFraction(s.Text) })
	for formula := range formulas(e.Zone) {
		for _, formula.notation = range notationsOf(e.Real.Text, fractional) {
			if e.calibrate(&formula) {
				return &formula
			}
		}
	}
	return nil
}

var units = []time.Duration{
	day, 12 * time.Hour, 6 * time.Hour, 3 * time.Hour, time.Hour, 30 * time.Minute, 15 * time.Minute, 10 * time.Minute,
	5 * time.Minute, 2 * time.Minute, time.Minute, 30 * time.Second, 15 * time.Second, 10 * time.Second, 5 * time.Second,
}

// formulas yields every way to round the time, the simplest first.
func formulas(zone *time.Location) func(func(Formula) bool) {
	ways := []Formula{{}, {period: 1}, {period: 3}, {period: 12}}
	for _, unit := range units {
		ways = append(ways, Formula{unit: unit}, Formula{unit: unit, before: unit / 2})
	}
	// A week may start on a Monday, a Sunday or a Saturday, or as 1970 did, on a Thursday.
	ways = append(ways, Formula{unit: week, before: 3 * day}, Formula{unit: week, before: 4 * day}, Formula{unit: week, before: 5 * day}, Formula{unit: week})
	return func(yield func(Formula) bool) {
		for n := range 2*maxMonths + 1 {
			for _, f := range ways {
				// Where both fit, a date is more likely the zone's, and a time is the same either way.
				isDate := zone != time.UTC && (f.period > 0 || f.unit >= day)
				for _, f.local = range []bool{isDate, !isDate} {
					f.zone = zone
					f.months = (n + 1) / 2 * (1 - n%2*2) // 0, -1, 1, -2 and so on
					if !yield(f) {
						return
					}
				}
			}
		}
	}
}

// calibrate sets what a formula adds last, and reports whether it then gives every sample.
func (e Evidence) calibrate(f *Formula) bool {
	isExact := f.unit == 0 && f.period == 0
	if f.isField() && !isExact {
		return false
	}
	// Enough days would undo any months, and fit a few samples by chance.
	farthest := time.Duration(math.MaxInt64)
	if f.months != 0 || f.period != 0 {
		farthest = week
	}
	if isExact && !f.isField() {
		return e.calibrateExact(f) && f.after.Abs() <= farthest
	}
	for _, lag := range []time.Duration{0, e.Since / 2, e.Since} {
		f.after, _ = f.rest(Sample{e.Held[0].Now.Add(-lag), e.Held[0].Text})
		differs := func(s Sample) bool { return f.At(s.Now.Add(-lag)) != s.Text }
		if f.after.Abs() <= farthest && !slices.ContainsFunc(e.Held, differs) {
			return true
		}
	}
	return false
}

// calibrateExact is for a time that is not rounded. When the page read the clock is not known, so it takes the roundest distance that may be.
func (e Evidence) calibrateExact(f *Formula) bool {
	first, _ := f.rest(e.Held[0])
	for _, sample := range e.Held {
		if rest, ok := f.rest(sample); !ok || (rest-first).Abs() > jitter/2 {
			return false
		}
	}
	rest, ok := f.rest(e.Real)
	if !ok || (rest-first).Abs() > e.Since+jitter {
		return false
	}
	if !slices.ContainsFunc(e.Held, func(s Sample) bool { return !f.isWholeSecond(s.Text) }) && f.precision() < time.Second {
		f.unit = time.Second
	}
	for _, unit := range []time.Duration{time.Hour, time.Minute} {
		for _, lag := range []time.Duration{0, e.Since} {
			if f.after = (rest + lag).Round(unit); (f.after - rest - lag).Abs() <= jitter {
				return true
			}
		}
	}
	for _, unit := range []time.Duration{day, time.Hour, time.Minute, 5 * time.Second, time.Second} {
		if f.after = (rest + e.Since/2).Round(unit); (f.after - rest - e.Since/2).Abs() <= e.Since/2+time.Second {
			break
		}
	}
	return true
}
