package clock

import (
	"math"
	"strconv"
	"strings"
	"time"

	"glovebox/internal/base/lazy"
)

// A notation is a way to write a time: by a layout, or as a count since 1970.
type notation struct {
	layout   string        // in the letters of allFields
	suffix   string        // "Z", offsetSuffix or none
	scale    time.Duration // of a count
	fraction bool          // a count of seconds has one
	unpadded bool          // a lone field has no leading zero
}

const (
	allFields    = "YYYY-MM-DD hh:mm:ss.SSS"
	allFieldsGo  = "2006-01-02 15:04:05.000"
	offsetSuffix = "-07:00"
)

var (
	field      = lazy.Regexp(`Y+|M+|D+|h+|m+|s+|S+`)
	zoneSuffix = lazy.Regexp(`Z$|[+-]\d\d:\d\d$`)
)

func hasFraction(text string) bool { return strings.Count(text, ".") == 1 }

// notationsOf lists those that a token may be in.
func notationsOf(text string, fractional bool) (notations []notation) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		notations = append(notations, notation{scale: time.Second, fraction: fractional})
		for _, scale := range []time.Duration{time.Millisecond, time.Microsecond, time.Nanosecond, time.Minute, time.Hour, day} {
			notations = append(notations, notation{scale: scale})
		}
	}
	if len(text) <= 2 {
		for _, layout := range []string{"MM", "DD", "hh"} {
			notations = append(notations, notation{layout: layout}, notation{layout: layout, unpadded: true})
		}
		return notations
	}
	suffix := zoneSuffix().FindString(text)
	bare := strings.TrimSuffix(text, suffix)
	if len(suffix) > 1 {
		suffix = offsetSuffix
	}
	for _, order := range []string{"YYYYMMDDhhmmssSSS", "MMDDYYYY", "DDMMYYYY"} {
		layout := strings.Map(func(r rune) rune {
			if r < '0' || r > '9' {
				return r
			}
			if order == "" {
				return '0'
			}
			r = rune(order[0])
			order = order[1:]
			return r
		}, bare)
		if strings.Contains(layout, "YYYY") {
			notations = append(notations, notation{layout: layout, suffix: suffix})
		}
	}
	return notations
}

// isField reports whether it shows a month, a day or an hour alone, from which no time can be read.
func (n notation) isField() bool { return len(n.layout) == 2 }

// isAbsolute reports whether it means the same in every zone.
func (n notation) isAbsolute() bool { return n.scale != 0 || n.suffix != "" }

// precision is the least step that it shows, or a day if that is more.
func (n notation) precision() time.Duration {
	switch {
	case n.fraction || strings.Contains(n.layout, "S"):
		return time.Millisecond
	case n.scale != 0:
		return n.scale
	case strings.Contains(n.layout, "s"):
		return time.Second
	case strings.Contains(n.layout, "m"):
		return time.Minute
	case strings.Contains(n.layout, "h"):
		return time.Hour
	}
	return day
}

func (n notation) isWholeSecond(text string) bool {
	instant, _ := n.parse(text)
	return instant.Nanosecond() == 0
}

// parse takes a time without a zone as UTC.
func (n notation) parse(text string) (time.Time, bool) {
	if n.scale != 0 {
		const latest = 1e13 // ms
		count, err := strconv.ParseFloat(text, 64)
		milliseconds := math.Round(count * float64(n.scale) / float64(time.Millisecond))
		return time.UnixMilli(int64(min(milliseconds, latest))).UTC(), err == nil && milliseconds < latest
	}
	if len(text) < len(n.layout) || n.isField() {
		return time.Time{}, false
	}
	whole := []byte("0000-01-01 00:00:00.000")
	for _, at := range field().FindAllStringIndex(n.layout, -1) {
		copy(whole[strings.Index(allFields, n.layout[at[0]:at[1]]):], text[at[0]:at[1]])
	}
	zone := "Z"
	if n.suffix == offsetSuffix {
		zone = text[len(n.layout):]
	}
	instant, err := time.Parse(allFieldsGo+"Z07:00", string(whole)+zone)
	return instant.UTC(), err == nil
}

// write shows a time as it is in its own location.
func (n notation) write(t time.Time) string {
	switch {
	case n.fraction:
		return strconv.FormatFloat(float64(t.UnixMilli())/1000, 'f', -1, 64)
	case n.scale != 0:
		return strconv.FormatInt(t.UnixNano()/int64(n.scale), 10)
	}
	whole := t.Format(allFieldsGo)
	text := field().ReplaceAllStringFunc(n.layout, func(letters string) string {
		return whole[strings.Index(allFields, letters):][:len(letters)]
	})
	if n.unpadded {
		return strings.TrimPrefix(text, "0")
	}
	return text + t.Format(n.suffix)
}
