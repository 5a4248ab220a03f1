package clock

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
)

var captured = time.Date(2027, time.January, 4, 10, 55, 59, 226e6, time.UTC)

// explain sees a page that reads the clock some time before it asks.
func explain(page func(time.Time) string, zone *time.Location, lag time.Duration) ([]Part, bool) {
	sample := func(now time.Time) Sample { return Sample{now, page(now.Add(-lag).In(zone))} }
	e := Evidence{Real: sample(captured), Since: lag + 400*time.Millisecond, Zone: zone}
	for _, probe := range Probes(captured, e.Since, zone) {
		e.Held = append(e.Held, sample(probe))
	}
	return Explain(e)
}

func TestAFormulaHoldsAtAnyLaterTime(t *testing.T) {
	midnight := func(t time.Time, days int) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day()+days, 0, 0, 0, 0, t.Location())
	}
	pages := map[string]func(time.Time) string{
		"seconds":               func(t time.Time) string { return fmt.Sprint(t.Unix()) },
		"an hour ago, in ms":    func(t time.Time) string { return fmt.Sprint(t.UnixMilli() - 3600_000) },
		"the next five minutes": func(t time.Time) string { return fmt.Sprint(t.Unix()/300*300 + 300) },
		"the nearest hour":      func(t time.Time) string { return t.UTC().Round(time.Hour).Format(time.RFC3339) },
		"a count of days":       func(t time.Time) string { return fmt.Sprint(t.Unix() / 86400) },
		"with its offset":       func(t time.Time) string { return t.Format("2006-01-02T15:04:05.000-07:00") },
		"a local date":          func(t time.Time) string { return t.AddDate(0, 0, -30).Format("01/02/2006") },
		"a date in UTC":         func(t time.Time) string { return t.UTC().Format("20060102") },
		"the end of the day":    func(t time.Time) string { return fmt.Sprint(midnight(t, 1).UnixMilli() - 1) },
		"Monday":                func(t time.Time) string { return midnight(t, -(int(t.Weekday())+6)%7).Format(time.DateOnly) },
		"Sunday":                func(t time.Time) string { return fmt.Sprint(midnight(t, -int(t.Weekday())).Unix()) },
		"a year ago":            func(t time.Time) string { return t.AddDate(-1, 0, 0).Format(time.DateOnly) },
		"this month":            func(t time.Time) string { return t.Format("2006-01") },
		"the end of the month":  func(t time.Time) string { return midnight(t, 1-t.Day()).AddDate(0, 1, -1).Format(time.DateOnly) },
		"a lone month":          func(t time.Time) string { return t.Format("1") },
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Los_Angeles", "Asia/Kolkata"} {
		zone := must.Get(time.LoadLocation(name))
		for what, page := range pages {
			for _, lag := range []time.Duration{0, 200 * time.Millisecond, 7 * time.Minute} {
				if what == "the next five minutes" && lag > 5*time.Minute {
					continue // then the same as an earlier five minutes, read at the request
				}
				parts, ok := explain(page, zone, lag)
				if !ok || len(parts) != 1 {
					t.Errorf("%s in %s, read %v before: got %d parts", what, name, lag, len(parts))
					continue
				}
				for range 100 {
					later := captured.Add(time.Duration(random.Int64N(int64(2000 * day)))).Truncate(time.Millisecond)
					if got, want := parts[0].At(later), page(later.In(zone)); got != want {
						t.Errorf("%s in %s, read %v before: at %v %s gives %s, want %s", what, name, lag, later, parts[0].Code(), got, want)
						break
					}
				}
			}
		}
	}
}

func TestWhatNoFormulaGivesIsNotExplained(t *testing.T) {
	for what, page := range map[string]func(time.Time) string{
		"a remainder":            func(t time.Time) string { return fmt.Sprint(t.UnixMilli() % 99991) },
		"a weekday":              func(t time.Time) string { return t.Format("Monday 2006-01-02") },
		"a day from six o'clock": func(t time.Time) string { return t.Add(-6 * time.Hour).Format(time.DateOnly) },
	} {
		if parts, ok := explain(page, time.UTC, 0); ok {
			t.Errorf("%s: got %s", what, parts[0].Code())
		}
	}
}

func TestTwoSamplesSettleOnlyAPlainTime(t *testing.T) {
	for what, page := range map[string]func(time.Time) int64{
		"plain now":      time.Time.UnixMilli,
		"plain hour ago": func(t time.Time) int64 { return t.Add(-time.Hour).UnixMilli() },
		"seconds":        time.Time.Unix,
		"five seconds":   func(t time.Time) int64 { return t.Truncate(5 * time.Second).UnixMilli() },
		"a month ago":    func(t time.Time) int64 { return t.AddDate(0, -1, 0).UnixMilli() },
		"the day's end":  func(t time.Time) int64 { return t.Truncate(day).Add(day).UnixMilli() - 1 },
	} {
		sample := func(now time.Time) Sample { return Sample{now, fmt.Sprint(page(now))} }
		held := []Sample{sample(Probes(captured, 0, time.UTC)[0]), sample(captured)}
		parts, ok := Explain(Evidence{Real: sample(captured), Held: held, Zone: time.UTC})
		if got := ok && parts[0].IsPlain(); got != strings.HasPrefix(what, "plain") {
			t.Errorf("%s: plain is %v", what, got)
		}
	}
}
