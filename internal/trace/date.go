package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
)

// A dateContext is what is needed to read a page's dates: the time now, and the zones that they may be in.
type dateContext struct {
	now   time.Time
	zones []*time.Location
}

// dateContextOf gives UTC and the browser's zone.
func dateContextOf(element *Element, capture Capture) dateContext {
	own, err := time.LoadLocation(element.Zone)
	if err != nil {
		own = time.Local
	}
	return dateContext{capture.Now, []*time.Location{time.UTC, own}}
}

// date is one reading of a date, a time of day or an age on the page. Parts that it lacks are zero.
type date struct {
	span
	year, month, day int
	clock            []int // the minutes of the day that it may mean
	age, ageUnit     time.Duration
	dateContext
}

var (
	numericDate  = lazy.Regexp(`\b(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})\b`)
	dayFirst     = lazy.Regexp(`\b(\d{1,2})(?:st|nd|rd|th|\.)?[ -](\pL{3,})\.?,?(?:[ -](\d{4}))?`)
	monthFirst   = lazy.Regexp(`(\pL{3,})\.? (\d{1,2})(?:st|nd|rd|th)?\b(?:,? (\d{4}))?`)
	clockTime    = lazy.Regexp(`\b(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])\.?m\b)?`)
	integer      = lazy.Regexp(`-?\d+`)
	isoSeparator = lazy.Regexp(`(-\d\d)t(\d\d:)`)
	ago          = lazy.Regexp(`\b(\d+) ?(minute|hour|day|week|month|year)s? ago`)

	ageUnits = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": oneDay, "week": 7 * oneDay, "month": 30 * oneDay, "year": 365 * oneDay}
)

const oneDay = 24 * time.Hour

// monthOf reads the first three letters of an English name, or returns 0.
func monthOf(name string) int {
	if month, err := time.Parse("Jan", name[:3]); err == nil {
		return int(month.Month())
	}
	return 0
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is absent is zero
	return n
}

func datesIn(text string, now dateContext) (dates []date) {
	text = isoSeparator().ReplaceAllString(text, "$1 $2")
	each := func(pattern *regexp.Regexp, use func(at span, parts []string)) {
		for _, at := range pattern.FindAllStringIndex(text, 4) {
			use(span{at[0], at[1]}, pattern.FindStringSubmatch(text[at[0]:at[1]]))
		}
	}
	add := func(at span, year, month, day int) {
		if year > 0 && year < 100 {
			year += 2000
		}
		if month >= 1 && month <= 12 && day >= 1 && day <= 31 {
			dates = append(dates, date{span: at, year: year, month: month, day: day, dateContext: now})
		}
	}
	each(numericDate(), func(at span, p []string) {
		if len(p[1]) == 4 {
			add(at, atoi(p[1]), atoi(p[2]), atoi(p[3]))
		} else if len(p[3])%2 == 0 {
			add(at, atoi(p[3]), atoi(p[1]), atoi(p[2]))
			add(at, atoi(p[3]), atoi(p[2]), atoi(p[1]))
		}
	})
	each(dayFirst(), func(at span, p []string) { add(at, atoi(p[3]), monthOf(p[2]), atoi(p[1])) })
	each(monthFirst(), func(at span, p []string) { add(at, atoi(p[3]), monthOf(p[1]), atoi(p[2])) })
	each(clockTime(), func(at span, p []string) {
		minutes := atoi(p[1])*60 + atoi(p[2])
		if p[3] != "" {
			minutes = minutes%720 + 720*strings.Count(p[3], "p")
		}
		if len(dates) == 0 {
			dates = append(dates, date{span: at, dateContext: now})
		}
		for i, d := range dates {
			dates[i].span = span{min(d.from, at.from), max(d.to, at.to)}
			dates[i].clock = append(d.clock, minutes)
		}
	})
	each(ago(), func(at span, p []string) {
		unit := ageUnits[p[2]]
		dates = append(dates, date{span: at, age: time.Duration(atoi(p[1])) * unit, ageUnit: unit, dateContext: now})
	})
	return dates
}

const compactDate = "20060102"

var storedLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, time.DateOnly, time.RFC1123, time.RFC1123Z}

// instantOf reads a date's text, or seconds or milliseconds since 1970.
func instantOf(v *value) (time.Time, bool) {
	switch {
	case strings.HasPrefix(v.raw, "/Date("): // as .NET and OData write it
		return time.UnixMilli(int64(atoi(integer().FindString(v.raw)))).UTC(), true
	case v.isNumber && len(v.raw) == len(compactDate):
		instant, err := time.Parse(compactDate, v.raw)
		return instant, err == nil
	case v.isNumber && v.number > 1e11 && v.number < 1e13:
		return time.UnixMilli(int64(v.number)).UTC(), true
	case v.isNumber:
		return time.Unix(int64(v.number), 0).UTC(), v.number > 1e8 && v.number < 1e10
	case len(v.raw) == len(time.TimeOnly):
		instant, err := time.Parse(time.TimeOnly, v.raw)
		return instant, err == nil
	case len(v.raw) >= 10 && len(v.raw) <= 35 && (v.raw[4] == '-' || v.raw[3] == ','):
		for _, layout := range storedLayouts {
			if instant, err := time.Parse(layout, v.raw); err == nil {
				return instant, true
			}
		}
	}
	return time.Time{}, false
}

func (d date) match(instant time.Time) match {
	if d.ageUnit != 0 {
		if off := d.now.Sub(instant) - d.age; off >= -d.ageUnit/2 && off <= d.ageUnit+time.Minute {
			return match{d.span, 0.7, "age"}
		}
		return match{}
	}
	for _, zone := range append([]*time.Location{instant.Location()}, d.zones...) {
		t := instant.In(zone)
		sameDay := d.month == 0 || d.day == t.Day() && int(t.Month()) == d.month && cmp.Or(d.year, t.Year()) == t.Year()
		if sameDay && (d.clock == nil || slices.Contains(d.clock, t.Hour()*60+t.Minute())) {
			return match{d.span, 0.9, "date"}
		}
	}
	return match{}
}
