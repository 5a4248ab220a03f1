package safety

import (
	"errors"
	"slices"
	"strings"
)

// The rules that a [WriteDecision] can name, in the order in which they apply.
const (
	RuleDenyWrites     = "network.deny_writes"
	RuleNarrowedWrites = "meta.writes"
	RuleAskWrites      = "network.ask_writes"
	RuleAllowWrites    = "network.allow_writes"
	RuleWrites         = "network.writes"
)

const (
	// MethodSocket stands for a method in a connection that carries a page's own messages, such as a WebSocket.
	MethodSocket = "WS"
	// FieldNames is the field whose values are the names of all fields, without their indexes.
	FieldNames = "*"
	// UnknownValue is a field's value that cannot be read as text. No rule grants it, and every rule restricts it.
	UnknownValue = "\x00"
)

// WriteMode is what becomes of a write. The empty one is [AllowWrite].
type WriteMode string

// The modes, from the widest.
const (
	AllowWrite WriteMode = "allow"
	AskWrite   WriteMode = "ask"
	DenyWrite  WriteMode = "deny"
)

// UnmarshalText refuses any word but the three.
func (m *WriteMode) UnmarshalText(text []byte) error {
	*m = WriteMode(text)
	if *m != AllowWrite && *m != AskWrite && *m != DenyWrite {
		return errors.New("want allow, ask or deny")
	}
	return nil
}

// WriteRules say what becomes of the requests that may change something. docs/writes.md gives the syntax of the lists.
type WriteRules struct {
	Default          WriteMode
	Allow, Ask, Deny []string
}

// WriteLimit is what one run adds to the rules. The zero value adds nothing.
type WriteLimit struct {
	Only   []string // meta.writes: unless it is nil, no other write is sent
	DryRun bool     // none is sent
}

// IsZero reports whether the limit adds nothing.
func (l WriteLimit) IsZero() bool { return l.Only == nil && !l.DryRun }

// writePolicy is the part of a [Policy] that judges writes.
type writePolicy struct {
	mode             WriteMode
	allow, ask, deny []writeRule
	narrowed         [][]writeRule // each must admit a write too
	dryRun           bool
}

func (p *Policy) loadWrites(rules Rules) (err error) {
	w := &p.writes
	w.mode = AllowWrite
	if mode := rules.Writes.Default; mode != "" {
		if err := w.mode.UnmarshalText([]byte(mode)); err != nil {
			return badEntry(RuleWrites, 0, string(mode), err).Try("Name one of them.")
		}
	}
	if w.allow, err = parseWriteRules(RuleAllowWrites, rules.Writes.Allow, false); err != nil {
		return err
	}
	if w.ask, err = parseWriteRules(RuleAskWrites, rules.Writes.Ask, true); err != nil {
		return err
	}
	w.deny, err = parseWriteRules(RuleDenyWrites, rules.Writes.Deny, true)
	return err
}

// LimitWrites returns a policy that sends only the writes that both p and limit permit.
func (p *Policy) LimitWrites(limit WriteLimit) (*Policy, error) {
	if limit.IsZero() {
		return p, nil
	}
	narrower := *p
	narrower.writes.dryRun = p.writes.dryRun || limit.DryRun
	if limit.Only != nil {
		only, err := parseWriteRules(RuleNarrowedWrites, limit.Only, false)
		if err != nil {
			return nil, err
		}
		narrower.writes.narrowed = append(slices.Clip(p.writes.narrowed), only)
	}
	return &narrower, nil
}

// SendingWrites returns p with every write allowed that network.deny_writes does not list. It is for what the operator does by hand.
func (p *Policy) SendingWrites() *Policy {
	wider := *p
	wider.writes = writePolicy{mode: AllowWrite, deny: p.writes.deny}
	return &wider
}

// GuardsWrites reports whether some write may be held or refused. If none may, requests need not be looked at.
func (p *Policy) GuardsWrites() bool {
	w := &p.writes
	return w.mode != AllowWrite || w.dryRun || len(w.ask)+len(w.deny)+len(w.narrowed) > 0
}

// IsDryRun reports whether no write is sent, whatever [Policy.Write] says of it.
func (p *Policy) IsDryRun() bool { return p.writes.dryRun }

// WriteRequest is a write as rules see it. Package writes makes one of a request.
type WriteRequest struct {
	Methods []string // its own, and any that it asks the server to take in its place
	URL     string
	Fields  map[string][]string // of its query and its body
	Opaque  bool                // its body may hold fields that could not be read
}

func (w WriteRequest) isSocket() bool { return slices.Equal(w.Methods, []string{MethodSocket}) }

// WriteDecision is what becomes of a write, by which rule, and by which entry if that is a list.
type WriteDecision struct {
	Mode  WriteMode `json:"mode"`
	Rule  string    `json:"rule"`
	Entry string    `json:"entry,omitempty"`
}

// Write judges a write by the strictest list that covers it. Whether its host may be reached is for [Policy.Visit] to say.
func (p *Policy) Write(w WriteRequest) WriteDecision {
	t, err := parseTarget(w.URL)
	if err != nil || t.host == "" || len(w.Methods) == 0 {
		return WriteDecision{Mode: DenyWrite, Rule: RuleURL}
	}
	if w.isSocket() {
		t.path = ""
	}
	catches := func(r writeRule) bool { return r.catches(w, t) }
	admits := func(r writeRule) bool { return r.admits(w, t) }
	rules := &p.writes
	if i := slices.IndexFunc(rules.deny, catches); i >= 0 {
		return WriteDecision{DenyWrite, RuleDenyWrites, rules.deny[i].text}
	}
	for _, only := range rules.narrowed {
		if !slices.ContainsFunc(only, admits) {
			return WriteDecision{Mode: DenyWrite, Rule: RuleNarrowedWrites}
		}
	}
	if i := slices.IndexFunc(rules.ask, catches); i >= 0 {
		return WriteDecision{AskWrite, RuleAskWrites, rules.ask[i].text}
	}
	if i := slices.IndexFunc(rules.allow, admits); i >= 0 {
		return WriteDecision{AllowWrite, RuleAllowWrites, rules.allow[i].text}
	}
	return WriteDecision{Mode: rules.mode, Rule: RuleWrites}
}

// WritePlace spells where a URL leads as the narrowest entry of a list of writes that admits it, whatever
// segments general replaces by a wildcard. It ends before a segment that servers read in several ways.
func WritePlace(url string, general func(segment string) string) string {
	t, err := parseTarget(url)
	if err != nil || t.host == "" {
		return ""
	}
	place := []string{strings.TrimPrefix(t.origin(), t.scheme+"://")}
	for _, segment := range segments(t.path) {
		if readings, _ := interpretations("/" + segment); strings.ContainsAny(percentDecode(segment), `/\;%`) || len(readings[len(readings)-1]) != 1 {
			return strings.Join(place, "/")
		}
		if strings.ContainsAny(segment, "%*$ ") {
			segment = "*"
		}
		place = append(place, general(segment))
	}
	return place[0] + "/" + strings.Join(place[1:], "/") + "$"
}
