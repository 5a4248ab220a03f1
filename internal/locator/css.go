package locator

import "strings"

// parseCSS turns Playwright's additions to CSS (:has-text, :text, :text-is and
// :visible) into steps, and leaves the rest to the browser.
func parseCSS(css string) []Step {
	alternatives := split(css, ",")
	var steps []Step
	plain := true
	for i, alternative := range alternatives {
		chain := parseComplex(strings.TrimSpace(alternative))
		plain = plain && len(chain) == 1
		if i == 0 {
			steps = chain
		} else {
			steps = append(steps, Step{Kind: "or", Inner: chain})
		}
	}
	switch {
	case plain:
		return []Step{{Kind: "css", Value: css}}
	case len(alternatives) > 1:
		return []Step{{Kind: "group", Inner: steps}}
	}
	return steps
}

func parseComplex(css string) []Step {
	var steps []Step
	selector := ""
	flush := func() {
		if selector == "" && len(steps) > 0 {
			return
		}
		continues := len(steps) > 0 && !strings.ContainsAny(selector[:1], " >+~")
		if selector == "" || strings.ContainsAny(selector[len(selector)-1:], " >+~") {
			selector += "*"
		}
		step := Step{Kind: "css", Value: strings.TrimSpace(selector)}
		if continues { // more conditions on the same element, and perhaps descendants after them
			parts := split(selector, " ")
			steps = append(steps, Step{Kind: "and", Inner: []Step{{Kind: "css", Value: parts[0]}}})
			step.Value = strings.TrimSpace(strings.Join(parts[1:], " "))
		}
		if selector = ""; step.Value != "" {
			steps = append(steps, step)
		}
	}
	for i, piece := range split(css, ":") {
		filters, rest := parsePseudo(piece)
		if i == 0 {
			selector = piece
		} else if filters == nil {
			selector += ":" + piece
		} else {
			flush()
			steps, selector = append(steps, filters...), rest
		}
	}
	flush()
	return steps
}

// parsePseudo reads the text after a colon. It gives no steps for CSS's own pseudo-classes.
func parsePseudo(piece string) (steps []Step, rest string) {
	if rest, ok := strings.CutPrefix(piece, "visible"); ok {
		return []Step{{Kind: "visible"}}, rest
	}
	name, _, _ := strings.Cut(piece, "(")
	end := closer(piece[len(name):])
	if end < 0 {
		return nil, ""
	}
	pattern := parsePattern(strings.TrimSpace(piece[len(name)+1 : len(name)+end]))
	pattern.Exact = name == "text-is"
	rest = piece[len(name)+end+1:]
	switch name {
	case "has-text":
		return []Step{{Kind: "has-text", Pattern: pattern}}, rest
	case "text", "text-is":
		return []Step{{Kind: "and", Inner: []Step{{Kind: "text", Pattern: pattern}}}}, rest
	}
	return nil, ""
}
