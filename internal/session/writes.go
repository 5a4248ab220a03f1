package session

import (
	"strings"

	"glovebox/safety/audit"
	"glovebox/safety/writes"
)

// step is the last action in a session.
type step struct{ operation, target, element string }

// NoteStep says what the writes from now on follow.
func (s *Session) NoteStep(operation, target string) {
	s.step.Store(&step{operation: operation, target: target})
}

// noteElement adds what the step's target turned out to be, since a ref tells a person nothing.
func (s *Session) noteElement(target, element string) {
	if last := s.step.Load(); last != nil && last.target == target {
		s.step.CompareAndSwap(last, &step{last.operation, target, "→ " + element})
	}
}

// writesHolder says whose the session's writes are now. The judge of a run that holds it comes before its own.
func (s *Session) writesHolder() (writes.Owner, writes.Judge) {
	owner := writes.Owner{Client: s.key.client, Profile: s.key.profile, Session: s.Name, Redact: s.Redactor().RedactString}
	if last := s.step.Load(); last != nil {
		owner.Step = strings.TrimSpace(last.operation + " " + last.target + " " + last.element)
	}
	var judge writes.Judge = &s.Asker
	if hold := s.claim.Load(); hold != nil {
		owner.RunID = hold.RunID
		if hold.Judge != nil {
			judge = hold.Judge
		}
	}
	return owner, judge
}

// auditWrite logs a write that was not sent.
func (s *Session) auditWrite(w *writes.Write, refusal error) {
	if w.Source == writes.FromFetch { // its call is logged with the refusal
		return
	}
	s.recordRefusal(audit.Entry{Operation: "write", Target: w.String()}, refusal)
}
