package likeness

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
)

// A DateContext is what is needed to read a page's dates: the time now, and the zones that they may be in.
type DateContext struct {
	Now   time.Time
	Zones []*time.Location
}

// date is one reading of a date, a time of day or an age on the page. Parts that it lacks are zero.
type date struct {
	Span
	year, month, day int
	clock            []int // the minutes of the day that it may mean
	age, ageUnit     time.Duration
	DateContext
}

var (
	numericDate  = lazy.Regexp(`\b(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})\b`)
	dayFirst     = lazy.Regexp(`\b(\d{1,2})(?:st|nd|rd|th|\.)?[ -](\pL{3,})\.?,?(?:[ -](\d{4}))?`)
	monthFirst   = lazy.Regexp(`(\pL{3,})\.? (\d{1,2})(?:st|nd|rd|th)?\b(?:,? (\d{4}))?`)
	monthAlone   = lazy.Regexp(`(\pL{3,})\.? (\d{4})\b`)
	clockTime    = lazy.Regexp(`\b(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])\.?m\b)?`)
	Integer      = lazy.Regexp(`-?\d+`)
	isoSeparator = lazy.Regexp(`(-\d\d)t(\d\d:)`)
	ago          = lazy.Regexp(`\b(\d+) ?(mo|[smhdwy])[a-z]*\.? ago`)

	ageUnits = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": oneDay, "w": 7 * oneDay, "mo": 30 * oneDay, "y": 365 * oneDay}
)

const oneDay = 24 * time.Hour

// monthOf reads the first three letters of an English name, or returns 0.
func monthOf(name string) int {
	if month, err := time.Parse("Jan", name[:3]); err == nil {
		return int(month.Month())
	}
	return 0
}

func Atoi(digits string) int {
	n, _ := strconv.Atoi(digits) // a part that is absent is zero
	return n
}

func datesIn(text string, now DateContext) (dates []date) {
	text = isoSeparator().ReplaceAllString(text, "$1 $2")
	each := func(pattern *regexp.Regexp, use func(at Span, parts []string)) {
		for _, at := range pattern.FindAllStringIndex(text, 4) {
			use(Span{at[0], at[1]}, pattern.FindStringSubmatch(text[at[0]:at[1]]))
		}
	}
	add := func(at Span, year, month, day int) {
		if year > 0 && year < 100 {
			year += 2000
		}
		if month >= 1 && month <= 12 && day >= 1 && day <= 31 {
			dates = append(dates, date{Span: at, year: year, month: month, day: day, DateContext: now})
		}
	}
	each(numericDate(), func(at Span, p []string) {
		if len(p[1]) == 4 {
			add(at, Atoi(p[1]), Atoi(p[2]), Atoi(p[3]))
		} else if len(p[3])%2 == 0 {
			add(at, Atoi(p[3]), Atoi(p[1]), Atoi(p[2]))
			add(at, Atoi(p[3]), Atoi(p[2]), Atoi(p[1]))
		}
	})
	each(dayFirst(), func(at Span, p []string) { add(at, Atoi(p[3]), monthOf(p[2]), Atoi(p[1])) })
	each(monthFirst(), func(at Span, p []string) { add(at, Atoi(p[3]), monthOf(p[1]), Atoi(p[2])) })
	each(monthAlone(), func(at Span, p []string) {
		if month := monthOf(p[1]); month > 0 && len(dates) == 0 {
			dates = append(dates, date{Span: at, year: Atoi(p[2]), month: month, DateContext: now})
		}
	})
	each(clockTime(), func(at Span, p []string) {
		minutes := Atoi(p[1])*60 + Atoi(p[2])
		if p[3] != "" {
			minutes = minutes%720 + 720*strings.Count(p[3], "p")
		}
		if len(dates) == 0 {
			dates = append(dates, date{Span: at, DateContext: now})
		}
		for i, d := range dates {
			dates[i].Span = Span{min(d.From, at.From), max(d.To, at.To)}
			dates[i].clock = append(d.clock, minutes)
		}
	})
	each(ago(), func(at Span, p []string) {
		unit := ageUnits[p[2]]
		dates = append(dates, date{Span: at, age: time.Duration(Atoi(p[1])) * unit, ageUnit: unit, DateContext: now})
	})
	return dates
}

const CompactDate = "20060102"

var storedLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, time.DateOnly, time.RFC1123, time.RFC1123Z}

// InstantOf reads a date's text, or seconds or milliseconds since 1970.
func InstantOf(v *Value) (time.Time, bool) {
	switch {
	case strings.HasPrefix(v.Raw, "/Date("): // as .NET and OData write it
		return time.UnixMilli(int64(Atoi(Integer().FindString(v.Raw)))).UTC(), true
	case v.IsNumber && len(v.Raw) == len(CompactDate):
		instant, err := time.Parse(CompactDate, v.Raw)
		return instant, err == nil
	case v.IsNumber && v.Number > 1e11 && v.Number < 1e13:
		return time.UnixMilli(int64(v.Number)).UTC(), true
	case v.IsNumber:
		return time.Unix(int64(v.Number), 0).UTC(), v.Number > 1e8 && v.Number < 1e10
	case len(v.Raw) == len(time.TimeOnly):
		instant, err := time.Parse(time.TimeOnly, v.Raw)
		return instant, err == nil
	case len(v.Raw) >= 10 && len(v.Raw) <= 35 && (v.Raw[4] == '-' || v.Raw[3] == ','):
		for _, layout := range storedLayouts {
			if instant, err := time.Parse(layout, v.Raw); err == nil {
				return instant, true
			}
		}
	}
	return time.Time{}, false
}

func (d date) match(instant time.Time) Match {
	if d.ageUnit != 0 {
		if off := d.Now.Sub(instant) - d.age; off >= -d.ageUnit/2 && off <= d.ageUnit+time.Minute {
			return Match{d.Span, 0.7, "age"}
		}
		return Match{}
	}
	for _, zone := range append([]*time.Location{instant.Location()}, d.Zones...) {
		t := instant.In(zone)
		sameDay := d.month == 0 || cmp.Or(d.day, t.Day()) == t.Day() && int(t.Month()) == d.month && cmp.Or(d.year, t.Year()) == t.Year()
		if sameDay && (d.clock == nil || slices.Contains(d.clock, t.Hour()*60+t.Minute())) {
			return Match{d.Span, 0.9, "date"}
		}
	}
	return Match{}
}
