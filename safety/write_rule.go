package safety

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// writeRule is one entry of a list of writes: [METHOD|METHOD] host[:port][/path[$]] [field=value|value]...
type writeRule struct {
	text    string
	methods []string // empty is any
	place   ruleList // of one entry
	depth   int      // the number of segments that a path must have, or -1 for any
	fields  map[string][]string
}

// parseWriteRules reads a list. One that restricts is read as network.deny is, and one that grants as network.allow.
func parseWriteRules(setting string, entries []string, restricts bool) ([]writeRule, error) {
	rules := make([]writeRule, len(entries))
	for i, entry := range entries {
		if err := rules[i].parse(entry, restricts); err != nil {
			return nil, badEntry(setting, i, entry, err).
				Try(`Write it like "example.com", "POST example.com/cart", "PUT|DELETE example.com/items/*$", "POST example.com/ajax action=ping" or "WS example.com".`)
		}
	}
	return rules, nil
}

func (r *writeRule) parse(entry string, restricts bool) error {
	words := strings.Fields(entry)
	*r = writeRule{text: strings.Join(words, " "), place: ruleList{byName: map[string][]rule{}}, depth: -1, fields: map[string][]string{}}
	if len(words) > 0 && strings.Trim(words[0], "ABCDEFGHIJKLMNOPQRSTUVWXYZ|") == "" {
		r.methods = strings.Split(words[0], "|")
		words = words[1:]
	}
	if len(words) == 0 || slices.Contains(r.methods, "") {
		return errors.New("want methods in capitals, if any, and then a host")
	}
	if err := r.parsePlace(words[0], restricts); err != nil {
		return err
	}
	for _, word := range words[1:] {
		name, values, ok := strings.Cut(word, "=")
		if !ok || name == "" || strings.ContainsAny(values, `\[?`) {
			return errors.New("want methods in capitals before the host, and only field=value after it")
		}
		r.fields[name] = append(r.fields[name], strings.Split(values, "|")...)
	}
	if slices.Contains(r.methods, MethodSocket) && (r.place.hasPaths || r.depth >= 0 || len(r.fields) > 0) {
		return errors.New("a socket is judged by its host and port alone")
	}
	return nil
}

func (r *writeRule) parsePlace(text string, restricts bool) error {
	text, exact := strings.CutSuffix(text, "$")
	if exact {
		_, _, _, urlPath, _ := splitRule(text) // add reports what is wrong
		r.depth = len(segments(urlPath))
	}
	if restricts {
		return r.place.add(RuleDeny, text)
	}
	return r.place.add(RuleAllow, text)
}

// admits reports whether the rule covers a write however a server reads it.
func (r *writeRule) admits(w WriteRequest, t target) bool {
	if w.isSocket() && (r.place.hasPaths || r.depth >= 0) {
		return false
	}
	otherMethod := func(method string) bool { return r.methods != nil && !slices.Contains(r.methods, method) }
	if slices.ContainsFunc(w.Methods, otherMethod) || !r.place.allows(t) {
		return false
	}
	if r.depth >= 0 {
		all, complete := interpretations(t.path)
		if !complete || slices.ContainsFunc(all, func(reading []string) bool { return len(reading) != r.depth }) {
			return false
		}
	}
	for name, patterns := range r.fields {
		values := w.ValuesOf(name)
		if !w.Shows(name) || slices.ContainsFunc(values, func(value string) bool { return !matchesAny(patterns, value) }) {
			return false
		}
	}
	return true
}

// catches reports whether the rule covers a write as some server may read it.
func (r *writeRule) catches(w WriteRequest, t target) bool {
	listed := func(method string) bool { return r.methods == nil || slices.Contains(r.methods, method) }
	if !slices.ContainsFunc(w.Methods, listed) {
		return false
	}
	if w.isSocket() { // its path is not known
		return r.place.allows(t)
	}
	if r.place.denyingRule(t) == nil {
		return false
	}
	if r.depth >= 0 {
		all, complete := interpretations(t.path)
		if complete && !slices.ContainsFunc(all, func(reading []string) bool { return len(reading) == r.depth }) {
			return false
		}
	}
	for name, patterns := range r.fields {
		matches := func(value string) bool {
			return value == UnknownValue || matchesAny(patterns, value) || matchesAny(patterns, strings.ToLower(strings.TrimSpace(value)))
		}
		if !w.Opaque && !slices.ContainsFunc(w.ValuesOf(name), matches) {
			return false
		}
	}
	return true
}

func matchesAny(patterns []string, value string) bool {
	return value != UnknownValue && slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, value) // parse has refused all that could be malformed.
		return matched
	})
}

// Shows reports whether the write has a field of just that name, and no part that could not be read.
func (w WriteRequest) Shows(name string) bool {
	return !w.Opaque && (name == FieldNames || len(w.Fields[name]) > 0)
}

// ValuesOf lists the values of each field that a server may take for the named one.
func (w WriteRequest) ValuesOf(name string) (values []string) {
	name = LooseFieldName(name)
	for _, other := range slices.Sorted(maps.Keys(w.Fields)) {
		switch {
		case len(w.Fields[other]) == 0:
		case name == FieldNames:
			values = append(values, withoutIndex(other))
		case LooseFieldName(other) == name:
			values = append(values, w.Fields[other]...)
		}
	}
	return values
}

func withoutIndex(name string) string {
	if strings.Contains(name, "]") {
		name, _, _ = strings.Cut(name, "[")
	}
	return name
}

// LooseFieldName drops what servers overlook in a name: its case, an index, and PHP's difference between a dot, a space and an underscore.
func LooseFieldName(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	return strings.Map(func(r rune) rune {
		if r == '.' || r == ' ' || r == '[' {
			return '_'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(withoutIndex(name))))
}
