// Package writes tells the requests that may change something from those that only read,
// and takes each through a session's [Gate], where the policy or a [Judge] decides what becomes of it.
package writes

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/lazy"
	"glovebox/safety"
)

// Source is what has made a request.
type Source string

// The sources. All but the first are in Chrome.
const (
	FromFetch  Source = "fetch"  // the host's fetch
	FromForm   Source = "form"   // a navigation
	FromScript Source = "script" // a page's or a worker's own request
	FromBeacon Source = "beacon" // one whose answer nobody reads: sendBeacon, a link's ping or a report
	FromSocket Source = "socket" // a WebSocket or a WebRTC connection, whose messages are not seen
)

// Request is a request as it is about to be sent. Nothing in it is masked.
type Request struct {
	Method  string // [safety.MethodSocket] for a socket
	URL     string
	Header  http.Header
	Body    []byte
	Partial bool // Body lacks what Chrome does not show: a file's content, or a stream
	Source  Source
	Page    string // the address of the page that it is made for, if any
	Frame   string // that of its frame, if the agent has acted there
	Tab     string // that page's tab, like t1

	// Picture returns that page as a JPEG, masked as a screenshot is. It is nil without a page, and may fail.
	Picture func(context.Context) ([]byte, error)
}

// ContentType may be empty.
func (r *Request) ContentType() string { return r.Header.Get("Content-Type") }

// IsWrite reports whether the request may change something.
func (r *Request) IsWrite() bool {
	_, isWrite := read(r)
	return isWrite
}

// Write is a request that may change something. It does not change once a [Judge] has it.
type Write struct {
	Request
	Decision  safety.WriteDecision
	Telemetry bool // it looks like a report to a third party, so nobody is asked about it
	DryRun    bool // it will not be sent, whatever the answer
	Owner     Owner

	seen safety.WriteRequest
}

// Owner is whose a write is.
type Owner struct {
	Client, Profile, Session string
	RunID                    string // empty unless a run holds the session
	Step                     string // the last action in the session, if any

	// Redact takes out the profile's secrets, and what the session's protected fields have held.
	Redact func(string) string
}

// Of returns the write that a request is, with the policy's decision, or nil if it only reads.
func Of(policy *safety.Policy, r Request) *Write {
	seen, isWrite := read(&r)
	if !isWrite {
		return nil
	}
	w := &Write{Request: r, Decision: policy.Write(seen), DryRun: policy.IsDryRun(), seen: seen}
	w.Telemetry = w.Decision.Rule != safety.RuleAskWrites && w.Decision.Rule != safety.RuleAllowWrites && r.isTelemetry()
	return w
}

// String is the method and the address, without the credentials and the query that it may have.
func (w *Write) String() string {
	address, _, _ := strings.Cut(w.URL, "?")
	scheme, rest, _ := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	address = scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
	return w.Method + " " + clip.Marked(w.redact(address), 200)
}

func (w *Write) redact(text string) string {
	if w.Owner.Redact == nil {
		return text
	}
	return w.Owner.Redact(text)
}

// dispatchFields are those by which applications that have one address for everything say what to do.
var dispatchFields = []string{graphQLField, "action", "cmd", "do", "method", "op", "rest_route", "route"}

var (
	identifier  = lazy.Regexp(`^(\d+|[\da-fA-F-]{16,}|[\w-]*\d[\w-]{23,})$`)
	plainMethod = lazy.Regexp(`^[A-Z]+$`)
	plainValue  = lazy.Regexp(`^[\w./:-]{1,100}$`)
)

// Kind is the narrowest entry of meta.writes that admits this write and its like, which differ in their data and in the
// identifiers in their path: "POST shop.example/orders/*/cancel$". Two writes are of one kind if it is the same for both.
func (w *Write) Kind() string {
	place := safety.WritePlace(w.URL, generalise)
	if w.Source == FromSocket {
		host, _, _ := strings.Cut(place, "/")
		return safety.MethodSocket + " " + host
	}
	words := []string{place}
	if !slices.ContainsFunc(w.seen.Methods, func(method string) bool { return !plainMethod().MatchString(method) }) {
		words = []string{strings.Join(w.seen.Methods, "|"), place}
	}
	for _, name := range dispatchFields {
		if values := w.patternsFor(name); values != nil {
			words = append(words, name+"="+strings.Join(values, "|"))
		}
	}
	if w.isMarkedByToken() { // one form often serves both to search a list and to change it
		if names := w.patternsFor(safety.FieldNames); names != nil && !slices.Contains(names, "*") {
			words = append(words, safety.FieldNames+"="+strings.Join(names, "|"))
		}
	}
	return strings.Join(words, " ")
}

// patternsFor returns nil unless a rule can name each value of a field.
func (w *Write) patternsFor(name string) (patterns []string) {
	if !w.seen.Shows(name) {
		return nil
	}
	for _, value := range w.seen.ValuesOf(name) {
		if !plainValue().MatchString(value) {
			return nil
		}
		parts := strings.Split(value, "/")
		for i := range parts {
			parts[i] = generalise(parts[i])
		}
		patterns = append(patterns, strings.Join(parts, "/"))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

func generalise(segment string) string {
	if identifier().MatchString(segment) {
		return "*"
	}
	return segment
}
