package session

import (
	"glovebox/safety/audit"
	"glovebox/safety/writes"
)

// writesHolder says whose the session's writes are now. The judge of a run that holds it comes before the pool's.
func (s *Session) writesHolder() (writes.Owner, writes.Judge) {
	owner := writes.Owner{Client: s.key.client, Profile: s.key.profile, Session: s.Name, Redact: s.Redactor().RedactString}
	judge := s.pool.parts.Judge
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
