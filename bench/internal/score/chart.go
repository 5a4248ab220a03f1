package score

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// The chart's measures, in pixels.
const (
	chartWidth = 760
	barLeft    = 230
	barRoom    = 400 // for the highest ratio or target
	lineHeight = 17
	legendRoom = 30
)

// highestTarget leaves out the rows beside Node, whose bars would dwarf the rest.
const highestTarget = 2

// Chart draws each ratio as a bar, with a tick at its target, as SVG.
func Chart(scores []Score) string {
	scores = slices.DeleteFunc(slices.Clone(scores), func(s Score) bool { return s.Target > highestTarget })
	highest := 1.0
	for _, s := range scores {
		highest = max(highest, s.Ratio(), s.Target)
	}
	x := func(ratio float64) float64 { return barLeft + ratio/highest*barRoom }
	var body strings.Builder
	y := legendRoom
	group := ""
	for _, s := range scores {
		if s.Group != group {
			group = s.Group
			y = y + lineHeight + 6
			fmt.Fprintf(&body, `<text x="10" y="%d" font-weight="bold">%s</text>`+"\n", y, html.EscapeString(group))
		}
		y += lineHeight
		colour := "#2f7bbf"
		verdict := ""
		if s.Missed() {
			colour = "#d9730d"
			verdict = fmt.Sprintf(", misses %v", s.Target)
		}
		fmt.Fprintf(&body, `<text x="20" y="%d">%s</text>`, y, html.EscapeString(s.Work))
		fmt.Fprintf(&body, `<path d="M%d %dH%.0f" stroke="#e8eaed" stroke-width="11"/>`, barLeft, y-4, x(1))
		fmt.Fprintf(&body, `<path d="M%d %dH%.0f" stroke="%s" stroke-width="11"/>`, barLeft, y-4, x(s.Ratio()), colour)
		fmt.Fprintf(&body, `<path d="M%.0f %dv15" stroke="#111" stroke-width="2"/>`, x(s.Target), y-12)
		fmt.Fprintf(&body, `<text x="%.0f" y="%d">%.2f%s</text>`+"\n", x(max(s.Ratio(), s.Target))+6, y, s.Ratio(), verdict)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#111">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="10" y="22">Time or size as a share of the grey bar: the best peer, no meter, or 1 ms. Shorter is better. The tick is the target.</text>
%s</svg>
`, chartWidth, y+14, &body)
}
