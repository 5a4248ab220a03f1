package runs

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/protected"
	"glovebox/safety/redact"
)

// redact hides the secrets of the profile in force.
func (r *Run) redact(data []byte) []byte {
	return r.parts.Profile().Policy.Redact(data)
}

// redactOutput is for a row or a log line.
func (r *Run) redactOutput(data []byte) []byte {
	data = r.redact(data)
	r.markers.noteOutput(data)
	return data
}

// redactReport covers a secret that reached the guest by a way of its own, such as its input. What the report
// says about the run is masked as a record is: it names addresses that a site chose, and ends up in logs.
func redactReport(policy *safety.Policy, report *Report) {
	mask := func(text string) string { return redact.MaskForLog(policy.RedactString(text)) }
	report.Result = policy.Redact(report.Result)
	report.Error = report.Error.Map(policy.RedactString)
	report.Health = report.Health.Map(mask)
	for i, row := range report.Rows {
		report.Rows[i] = policy.Redact(row)
	}
	for i, line := range report.Logs {
		report.Logs[i] = policy.RedactString(line)
	}
	for i, note := range report.Incomplete {
		report.Incomplete[i] = mask(note)
	}
	for i, heal := range report.Healed {
		report.Healed[i] = redact.MaskJSONForLog(heal)
	}
}

// NoteTyped keeps the values that a call tried to type out of the run's messages. If
// the call's error says that a protected field refused them, they stay out of the whole record.
func (r *Run) NoteTyped(values []string, err error) {
	if len(values) == 0 {
		return
	}
	r.typed.add(values)
	if fault.Is(err, fault.Denied) && strings.Contains(err.Error(), "(rule: protected_field)") {
		r.passwords.add(values)
		r.recording.DropJournal("it tried to type into a protected field, and that value is not stored")
	}
}

// maskPasswordsInRequest stores the run's code and input again, without the values that a protected field refused.
func (r *Run) maskPasswordsInRequest() {
	for _, part := range r.job.stored().Describe(new(store.Run)) {
		if masked := r.passwords.mask(string(part.Data)); masked != string(part.Data) {
			part.Data = r.redact([]byte(masked))
			r.recording.Add(part)
		}
	}
}

// MaxTyped is how many of a run's latest typed values are kept out of its record.
const MaxTyped = 401

// typedValues masks what was typed. It is safe for concurrent use.
type typedValues struct {
	mu     sync.Mutex
	values []string
}

func (t *typedValues) add(values []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, value := range values {
		if !slices.Contains(t.values, value) && !protected.IsFlag(strings.Trim(value, `"`)) {
			t.values = append(t.values, value)
		}
	}
	t.values = t.values[max(0, len(t.values)-MaxTyped):]
}

func (t *typedValues) mask(text string) string {
	t.mu.Lock()
	values := t.values
	t.mu.Unlock()
	return redact.MaskValues(text, values)
}

// maskError returns nil for nil.
func (t *typedValues) maskError(err error) error {
	if err == nil {
		return nil
	}
	return fault.From(err).Map(t.mask)
}

// NoteReply has the report say so if redaction changed a reply that the guest is given.
func (r *Run) NoteReply(reply []byte) { r.markers.noteReply(reply) }

// NoteMarkup is NoteReply for a page that the host reads on the guest's behalf.
func (r *Run) NoteMarkup(html string) { r.markers.noteText(html) }

// markers are the texts that stood in a run's data in place of hidden values. Its
// report names them, since the guest may have computed with one. It is safe for concurrent use.
type markers struct {
	mu   sync.Mutex
	seen []string
}

func (m *markers) noteReply(data []byte) {
	const longestMarker = 200
	if at := bytes.Index(data, []byte(protected.MarkerStart)); at >= 0 {
		m.noteText(string(data[at:min(len(data), at+longestMarker)]))
	}
}

func (m *markers) noteText(text string) {
	marker, _ := protected.FindMarker(text)
	m.add(marker)
}

// noteOutput takes in a row or a result. Masks count only here, since the headers of most responses have one.
func (m *markers) noteOutput(data []byte) {
	m.noteReply(data)
	if bytes.Contains(data, []byte(redact.Masked)) {
		m.add(redact.Masked)
	}
}

func (m *markers) add(marker string) {
	const maxMarkers = 10
	m.mu.Lock()
	defer m.mu.Unlock()
	if marker != "" && len(m.seen) < maxMarkers && !slices.Contains(m.seen, marker) {
		m.seen = append(m.seen, marker)
	}
}

func (m *markers) notes() (notes []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, marker := range m.seen {
		notes = append(notes, fmt.Sprintf("redaction changed what the run read: %s stands for a hidden value", marker))
	}
	return notes
}
