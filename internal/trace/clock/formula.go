package clock

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"glovebox/internal/base/plainjson"
)

// A Formula makes a text from the time. Its fields apply in their order.
type Formula struct {
	zone   *time.Location
	local  bool          // it reckons by the zone's wall clock
	months int           // to add
	period int           // of months, to whose start it goes back
	before time.Duration // to add
	unit   time.Duration // to round down to
	after  time.Duration // to add
	notation
}

// wall is the time in UTC that reads as t does in a zone.
func wall(t time.Time, zone *time.Location) time.Time {
	_, ahead := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(ahead) * time.Second)
}

func fromWall(t time.Time, zone *time.Location) time.Time {
	guess := t.Add(-wall(t, zone).Sub(t))
	return t.Add(-wall(guess, zone).Sub(guess))
}

// rounded applies the fields up to unit.
func (f *Formula) rounded(now time.Time) time.Time {
	t := now.UTC().Truncate(time.Millisecond)
	if f.local {
		t = wall(t, f.zone)
	}
	if f.period > 0 {
		month := int(t.Month()) - 1
		return time.Date(t.Year(), time.Month(1+month-month%f.period+f.months), 1, 0, 0, 0, 0, time.UTC)
	}
	t = t.AddDate(0, f.months, 0).Add(f.before)
	if f.unit > 0 {
		t = t.Add(-time.Duration(t.UnixNano()) % f.unit)
	}
	return t
}

// rest is what must be added after rounding to give a sample.
func (f *Formula) rest(s Sample) (time.Duration, bool) {
	t, ok := f.parse(s.Text)
	if !ok {
		return 0, false
	}
	if f.local && f.isAbsolute() {
		t = wall(t, f.zone)
	}
	const farthest = 100 * 365 * day // well short of where a duration overflows
	rest := t.Sub(f.rounded(s.Now))
	return rest, rest.Abs() < farthest
}

// At is the text for a time.
func (f *Formula) At(now time.Time) string {
	t := f.rounded(now).Add(f.after)
	if f.local && f.isAbsolute() {
		t = fromWall(t, f.zone)
	}
	if f.suffix == offsetSuffix {
		t = t.In(f.zone)
	}
	return f.write(t)
}

// Code is JavaScript that gives what At does. It needs the [Declarations]. It binds as tightly as a product.
func (f *Formula) Code() string {
	t := "now"
	if f.local {
		t = "local(now)"
	}
	switch {
	case f.period > 0:
		t = fmt.Sprintf("startOfMonth(%s, %d, %d)", t, f.months, f.period)
	case f.months != 0:
		t = fmt.Sprintf("addMonths(%s, %d)", t, f.months)
	}
	t += plus(f.before)
	if f.unit > 0 && (f.unit != f.precision() || f.after%f.unit != 0) { // or else the notation rounds it
		t = "floor(" + t + ", " + amount(f.unit) + ")"
	}
	t += plus(f.after)
	if f.local && f.isAbsolute() {
		t = "utc(" + t + ")"
	}
	operand := t
	if f.after != 0 && !f.local || f.before != 0 {
		operand = "(" + t + ")"
	}
	switch {
	case f.fraction:
		return operand + " / 1000"
	case f.scale == time.Millisecond:
		return operand
	case f.scale > time.Millisecond:
		return "Math.floor(" + operand + " / " + amount(f.scale) + ")"
	case f.scale > 0:
		return "`${" + t + "}" + fmt.Sprint(int64(time.Millisecond / f.scale))[1:] + "`" // too large for a number
	case f.unpadded:
		return fmt.Sprintf("Number(format(%s, %q))", t, f.layout)
	case f.suffix == offsetSuffix:
		return fmt.Sprintf("formatInZone(%s, %q)", t, f.layout)
	}
	return fmt.Sprintf("format(%s, %q)", t, f.layout+f.suffix)
}

// IsText reports whether Code gives a string, and not a number.
func (f *Formula) IsText() bool { return f.scale < time.Millisecond && !f.unpadded }

func plus(d time.Duration) string {
	switch {
	case d < 0:
		return " - " + amount(-d)
	case d > 0:
		return " + " + amount(d)
	}
	return ""
}

// amount is a duration in ms.
func amount(d time.Duration) string {
	for i, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d%unit == 0 {
			return strings.TrimPrefix(fmt.Sprint(int64(d/unit), " * ", []string{"DAY", "HOUR", "MINUTE"}[i]), "1 * ")
		}
	}
	return fmt.Sprint(d.Milliseconds())
}

// declarations each use only those before them.
var declarations = [][2]string{
	{"now", `Date.now()`},
	{"MINUTE", `60_000`},
	{"HOUR", `3_600_000`},
	{"DAY", `86_400_000`},
	{"floor", `(time, unit) => time - (time % unit)`},
	{"addMonths", `(time, months) => new Date(time).setUTCMonth(new Date(time).getUTCMonth() + months)`},
	{"startOfMonth", `(time, months, period) => Date.UTC(new Date(time).getUTCFullYear(), floor(new Date(time).getUTCMonth(), period) + months)`},
	{"format", `(time, layout) =>` + "\n" + `  layout.replace(/Y+|M+|D+|h+|m+|s+|S+/g, (part) => new Date(time).toISOString().substr("` + allFields + `".indexOf(part), part.length))`},
	{"ahead", `(time) => Date.parse(new Date(time).toLocaleString("sv-SE", { timeZone: ZONE }).replace(" ", "T") + "Z") - floor(time, 1000)`},
	{"local", `(time) => time + ahead(time)`},
	{"utc", `(time) => time - ahead(time - ahead(time))`},
	{"formatInZone", `(time, layout) => format(local(time), layout) + (ahead(time) < 0 ? "-" : "+") + format(Math.abs(ahead(time)), "hh:mm")`},
}

// Declarations are the lines of JavaScript that the formulas' code needs.
func Declarations(formulas []*Formula) (lines []string) {
	needed := ""
	for _, f := range formulas {
		needed += " " + f.Code()
	}
	for _, d := range slices.Backward(declarations) {
		if regexp.MustCompile(`[ ({-]` + d[0] + `\b`).MatchString(needed) {
			needed += " " + d[1]
			lines = append(lines, "const "+d[0]+" = "+strings.Replace(d[1], "ZONE", plainjson.Literal(formulas[0].zone.String()), 1)+";")
		}
	}
	slices.Reverse(lines)
	return lines
}
