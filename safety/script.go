package safety

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"glovebox/runtime/fault"
)

// The limits on page JS.
const (
	MaxScriptBytes       = 10 << 10
	MaxScriptResultBytes = 100 << 10
	DefaultScriptTimeout = 5 * time.Second
	MaxScriptTimeout     = 30 * time.Second
)

// Script checks page JS: an expression, a function, or statements. It returns,
// sorted, the free names and the names read off the global object.
//
// The check gives a clear refusal early. It cannot follow a computed name, so
// nothing else relies on it.
func (p *Policy) Script(code string) (globals []string, err error) {
	if len(code) > MaxScriptBytes {
		return nil, fault.New(fault.TooLarge, "page JS is too long: got %d bytes, want at most %d", len(code), MaxScriptBytes).
			Try("Read the data with less code, and do the rest in run_code.")
	}
	for _, pattern := range p.denyPatterns {
		if pattern.MatchString(code) {
			return nil, fault.New(fault.Denied, "page JS matches the pattern `%s` (rule: page_js.deny_patterns)", pattern).
				Try("Do without it. The operator can remove the pattern from page_js.deny_patterns.")
		}
	}
	tree, err := parseScript(code)
	if err != nil {
		return nil, err
	}
	check := &scriptCheck{cookies: p.permission >= Full, globals: map[string]bool{}, aliases: map[*js.Var]string{}}
	js.Walk(check, tree)
	if check.refusal != nil {
		return nil, check.refusal
	}
	return slices.Sorted(maps.Keys(check.globals)), nil
}

// parseScript reads code as an expression if it can, as [ScriptExpression] does.
func parseScript(code string) (*js.AST, error) {
	if tree, err := parseJS("(" + trimSemicolon(code) + "\n)"); err == nil {
		return tree, nil
	}
	tree, err := parseJS(code)
	if err == nil {
		return tree, nil
	}
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		err = fmt.Errorf("%s at line %d, column %d", syntax.Message, syntax.Line, syntax.Column)
	}
	return nil, fault.New(fault.ScriptError, "SyntaxError in page JS: %v", err).
		Try("Give an expression, a function or statements, in plain JavaScript.")
}

func (p *Policy) loadDenyPatterns(rules Rules) error {
	for i, text := range rules.DenyPatterns {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return badEntry("page_js.deny_patterns", i, text, err).Try("Write a regular expression in RE2 syntax.")
		}
		p.denyPatterns = append(p.denyPatterns, pattern)
	}
	return nil
}
