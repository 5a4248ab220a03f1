package trace

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"glovebox/internal/base/lazy"
	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
)

// variants is how many changes each leaf has: a number grows, shrinks, and grows past any likely index.
const variants = 3

// More variants are tried only where those leave a doubt.
const (
	small    = variants + iota // a number or a list's length becomes 2 or 3
	reversed                   // a number shrinks, even to nothing or below, and a time goes forward
	far                        // a number or a list grows past any table and any key
)

// marks is how many leaves can get changes of different sizes in one load. It is a prime.
const marks = 23

// A change gives one leaf another value of the same form.
type change struct {
	leaf  *leaf
	value string // as [leaf.shownAs] would be
	edits []Edit
}

// An Edit replaces bytes of a part.
type Edit struct {
	likeness.Span
	Text string
}

var (
	isoTime = lazy.Regexp(`^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d)?`)
	// changeable are a text's words and numbers. An entity and a scheme are matched so that they stay as they are.
	changeable = lazy.Regexp(`&#?\w+;|\bhttps?:|\d+|\pL+`)
)

// IsDecimal reports whether a text is a number as JSON writes it, without an exponent.
func IsDecimal(text string) bool {
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	return whole != "" && strings.Trim(whole+fraction, likeness.Digits) == "" && !strings.Contains(fraction, ".") && (whole[0] != '0' || len(whole) == 1) && pointed == (fraction != "")
}

// changed returns one of the leaf's variants. Leaves with different marks get different values, so the element can tell which it shows.
func (l *leaf) changed(variant, mark int) change {
	mark %= marks
	switch {
	case variant == small && l.kind == listLeaf:
		members := strings.Repeat(","+l.part.Text[l.offset(l.lastComma+1):l.offset(len(l.text))], 2+mark%2)[1:]
		return change{l, strconv.Itoa(2 + mark%2), []Edit{l.edit(0, len(l.text), members)}}
	case variant == small:
		return l.replaced(strconv.Itoa(2 + mark%2))
	case variant == far && l.kind == numberLeaf:
		return l.replaced(strconv.FormatFloat(math.Trunc(likeness.ValueOf(l.text).Number)*1e3+1000003+float64(mark), 'f', 0, 64))
	case l.kind == listLeaf:
		return l.resized(variant)
	case l.kind == sizeLeaf:
		return l.grown(1 + variant)
	case l.kind == nullLeaf:
		return l.replaced(otherNumber("5", variant, mark))
	case l.kind == flagLeaf:
		return l.replaced(strconv.FormatBool(l.text != "true"))
	case IsDecimal(l.text):
		return l.replaced(otherNumber(l.text, variant, mark))
	}
	if stamp := isoTime().FindString(l.text); stamp != "" {
		layout := strings.Replace("2006-01-02T15:04"[:len(stamp)], "T", stamp[min(len(stamp), 10):min(len(stamp), 11)], 1)
		if instant, err := time.Parse(layout, stamp); err == nil {
			earlier := instant.Add(-timeShift(variant, mark)).Format(layout)
			return change{l, earlier + l.text[len(stamp):], []Edit{l.edit(0, len(stamp), earlier)}}
		}
	}
	return l.respelt(1+variant+variants*mark, variant > 0)
}

func (l *leaf) edit(from, to int, text string) Edit {
	return Edit{likeness.Span{From: l.offset(from), To: l.offset(to)}, text}
}

// replaced needs a value that no format would escape.
func (l *leaf) replaced(value string) change {
	return change{l, value, []Edit{l.edit(0, len(l.text), value)}}
}

// extended keeps the leaf's text, and adds to it.
func (l *leaf) extended() change {
	const more = "qzx"
	return change{l, l.text + more, []Edit{l.edit(len(l.text), len(l.text), more)}}
}

// timeShift changes the year, the month, the day, the hour and the minute, since a page may show any one alone. The second
// variant stays near, for a page that shows only what is recent. They go back, since a page may not expect the future.
func timeShift(variant, mark int) time.Duration {
	if variant == reversed {
		return -timeShift(0, mark)
	}
	days := []int{398, 2, 830}[variant] + mark
	if days%7 == 0 {
		days++ // and the day of the week
	}
	return time.Duration(days)*24*time.Hour + time.Duration(1+variant+mark)*67*time.Minute
}

func otherNumber(text string, variant, mark int) string {
	v := likeness.ValueOf(text)
	if instant, ok := likeness.InstantOf(v); ok {
		shift := timeShift(variant, mark)
		switch whole, _, _ := strings.Cut(text, "."); len(whole) {
		case len(likeness.CompactDate):
			return instant.Add(-shift).Format(likeness.CompactDate)
		case len("1700000000"):
			return strconv.FormatInt(instant.Add(-shift).Unix(), 10) + text[len(whole):]
		case len("1700000000000"):
			return strconv.FormatInt(instant.Add(-shift).UnixMilli(), 10) + text[len(whole):]
		}
	}
	_, fraction, _ := strings.Cut(text, ".")
	unit := math.Pow10(-len(fraction))
	size := math.Abs(v.Number)
	if size == 0 {
		unit = 1
	}
	if variant == reversed {
		if size < 2*unit {
			return strconv.FormatFloat(v.Number-math.Copysign(unit, v.Number), 'f', len(fraction), 64)
		}
		variant = 1
	}
	// Neighbours get factors that are far apart, and others in each variant, or their ratio would stay as it is.
	step := float64(mark * []int{9, 16, 5}[variant] % marks)
	other := []float64{size*(1.6+0.07*step) + unit*(1+step), size * (0.45 - 0.01*step), size*(7+step) + 13*unit}[variant]
	if variant == 1 && size < 2*unit {
		other = size + unit*(4+step)
	}
	return strconv.FormatFloat(math.Copysign(other, v.Number), 'f', len(fraction), 64)
}

// respelt changes each number in a text, and the first letter of each word. Short words beside numbers are units or marks, and stay.
// keepWords leaves all the words of a text that has numbers, since the page may find a number by them.
func (l *leaf) respelt(by int, keepWords bool) change {
	c := change{leaf: l}
	_, isTime := likeness.InstantOf(likeness.ValueOf(l.text))
	hasDigits := strings.ContainsAny(l.text, likeness.Digits)
	var value strings.Builder
	next := 0
	for _, at := range changeable().FindAllStringIndex(l.text, -1) {
		word := l.text[at[0]:at[1]]
		first, size := utf8.DecodeRuneInString(word)
		var other string
		switch {
		case unicode.IsDigit(first):
			size = len(word)
			other = otherDigits(word, by)
		case first == '&' || strings.HasSuffix(word, ":") || isTime || hasDigits && (keepWords || len(word) < 3):
			continue
		default:
			other = string(OtherLetter(first, by))
		}
		value.WriteString(l.text[next:at[0]] + other)
		next = at[0] + size
		c.edits = append(c.edits, l.edit(at[0], next, other))
	}
	c.value = value.String() + l.text[next:]
	return c
}

// otherDigits keeps their count. Two digits stay valid as any part of a date or a time, and a long number as a time since 1970.
func otherDigits(run string, by int) string {
	if len(run) == 2 {
		return strconv.Itoa(101 + (likeness.Atoi(run)+by%11)%12)[1:]
	}
	other := []byte(run)
	for i := min(len(run)/4, 2); i < len(run); i++ {
		other[i] = '1' + (run[i]-'0'+byte(by%8))%9
	}
	return string(other)
}

// OtherLetter keeps the case and, as far as it can, the script.
func OtherLetter(letter rune, by int) rune {
	if letter < utf8.RuneSelf {
		a := 'A' | letter&0x20
		return a + (letter-a+rune(1+by%25))%26
	}
	for _, other := range []rune{letter + rune(1+by%7), letter - rune(1+by%7)} {
		if unicode.IsLetter(other) && unicode.IsUpper(other) == unicode.IsUpper(letter) {
			return other
		}
	}
	return 'x'
}

// resized gives a list its members twice, without the last, or more often.
func (l *leaf) resized(variant int) change {
	end := len(l.text)
	if variant == 1 {
		return change{l, strconv.Itoa(l.length - 1), []Edit{l.edit(max(0, l.lastComma), end, "")}}
	}
	copies := 1 + variant/2
	if variant == far {
		copies = 3 + min(100/l.length, maxPlainTextBytes/len(l.text))
	}
	return change{l, strconv.Itoa(l.length * (1 + copies)), []Edit{l.edit(end, end, strings.Repeat(","+l.written(), copies))}}
}

// grown gives an empty list some empty records, and an object copies of its last member under other keys.
func (l *leaf) grown(by int) change {
	added := strings.Repeat(",{}", by)[1:]
	if l.length > 0 {
		last := l.lastMember()
		quote := l.part.Text[last.offset(0):last.offset(1)]
		rest := l.part.Text[last.offset(1):last.offset(len(last.text))]
		added = ""
		for n := range by {
			added += "," + quote + strings.Repeat("x", n+1) + rest
		}
	}
	return change{l, strconv.Itoa(l.length + by), []Edit{l.edit(len(l.text), len(l.text), added)}}
}

// swapped gives the leaf the value of another in its part, as that is written there.
func (l *leaf) swapped(other *leaf) change {
	return change{l, other.text, []Edit{l.edit(0, len(l.text), other.written())}}
}

// WithOtherNumbers returns those of the parts that have numbers or times, with all of these changed but a response's that stay.
// In storage, the digits of texts change too.
func WithOtherNumbers(parts []*Part, stays func(number string) bool) map[repeat.Part]string {
	var changes []change
	for _, p := range parts {
		for mark, l := range p.leaves() {
			switch {
			case l.kind == numberLeaf && (p.Exchange == nil || !stays(l.text)):
				changes = append(changes, l.changed(0, mark))
			case l.kind == textLeaf && p.Exchange == nil && strings.ContainsAny(l.text, likeness.Digits):
				changes = append(changes, l.respelt(1, true))
			}
		}
	}
	return textsWith(changes...)
}

// textsWith returns the parts that changes touch, as they then are.
func textsWith(changes ...change) map[repeat.Part]string {
	edits := map[*Part][]Edit{}
	for _, c := range changes {
		edits[c.leaf.part] = append(edits[c.leaf.part], c.edits...)
	}
	return EditedTexts(edits)
}

// EditedTexts returns the parts after their edits. An edit inside another is left out.
func EditedTexts(edits map[*Part][]Edit) map[repeat.Part]string {
	texts := map[repeat.Part]string{}
	for p, own := range edits {
		slices.SortStableFunc(own, func(a, b Edit) int { return cmp.Compare(a.From, b.From) })
		var text strings.Builder
		next := 0
		for _, e := range own {
			if e.From >= next {
				text.WriteString(p.Text[next:e.From])
				text.WriteString(e.Text)
				next = e.To
			}
		}
		texts[p.ID()] = text.String() + p.Text[next:]
	}
	return texts
}
