package safety

import (
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
)

// maxCodes is how many one-time codes stay redacted; older ones have expired.
const maxCodes = 16

// Redact hides the profile's secrets; see [Redactor.Redact].
func (p *Policy) Redact(data []byte) []byte { return p.redactor.Redact(data) }

// RedactString is [Policy.Redact] for plain text.
func (p *Policy) RedactString(text string) string { return p.redactor.RedactString(text) }

// Succeed makes p redact the secrets of the policy that it replaces too:
// open pages may still hold a value that the profile has dropped.
func (p *Policy) Succeed(previous *Policy) {
	previous.redactor.mu.Lock()
	values, codes := slices.Clone(previous.redactor.values), slices.Clone(previous.redactor.codes)
	previous.redactor.mu.Unlock()
	for _, v := range values {
		p.redactor.Add(v.name, v.value)
	}
	for _, code := range codes {
		p.redactor.addCode(code.name, code.value)
	}
}

type namedValue struct{ name, value string }

// Redactor hides known values, plain or encoded. A nil or zero Redactor hides
// nothing. It is safe for concurrent use.
type Redactor struct {
	mu            sync.Mutex
	values, codes []namedValue
	finder        atomic.Pointer[finder]
}

// Add makes r hide value as [secret:name], unless it has fewer than four bytes.
func (r *Redactor) Add(name, value string) { r.learn(&r.values, namedValue{name, value}) }

// addCode is Add for a one-time code, which is forgotten in time.
func (r *Redactor) addCode(name, code string) { r.learn(&r.codes, namedValue{name, code}) }

func (r *Redactor) learn(list *[]namedValue, v namedValue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(v.value) < minSecretBytes || slices.Contains(*list, v) {
		return
	}
	*list = append(*list, v)
	r.codes = r.codes[max(0, len(r.codes)-maxCodes):]
	r.finder.Store(&finder{values: slices.Concat(r.values, r.codes)})
}

// HasValues reports whether r has anything to look for.
func (r *Redactor) HasValues() bool { return r != nil && r.finder.Load() != nil }

// Redact replaces each value in data with [secret:NAME]. Valid JSON stays
// valid. It returns data itself if there is nothing to replace.
func (r *Redactor) Redact(data []byte) []byte {
	finder := r.finderFor(data)
	switch {
	case finder == nil:
		return data
	case json.Valid(data):
		return finder.replaceInJSON(data)
	}
	return finder.replace(data)
}

// RedactString is [Redactor.Redact] for plain text.
func (r *Redactor) RedactString(text string) string {
	if finder := r.finderFor([]byte(text)); finder != nil {
		return string(finder.replace([]byte(text)))
	}
	return text
}

// finderFor returns nil if data holds none of the values.
func (r *Redactor) finderFor(data []byte) *finder {
	if r == nil {
		return nil
	}
	if finder := r.finder.Load(); finder != nil {
		if _, _, found := finder.find(data); found != nil {
			return finder
		}
	}
	return nil
}
