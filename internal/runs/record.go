package runs

import (
	"bytes"
	"context"
	"time"

	"glovebox/internal/artifacts"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/safety/audit"
)

const (
	// maxStoredRequest bounds the code or input that is kept of a run which was too large to start.
	maxStoredRequest = 64 << 20
	tooLargeToKeep   = " was too large to keep"
	// lateRecord is how long the record of a run that has been answered waits for the database.
	lateRecord = 5 * time.Minute
)

// startRecording begins the run's record with what it was asked, which a queued run's has already.
func (r *Run) startRecording(row store.Run) {
	var request []store.Part
	if r.job.claim == nil {
		request = r.job.stored().Describe(&row)
	}
	library := r.parts.Profile().Library
	r.recording = history.Start(r.parts.DB, row, history.Options{
		Keep:       store.Retention{Runs: library.MaxRuns, Size: library.MaxSize},
		MaxJournal: library.MaxJournal,
		Redact:     r.redact,
		MaskTyped:  r.typed.mask,
		Mark:       r.OutputMark,
		Stop:       r.stop,
		Ended:      r.parts.Jobs.Ended,
	})
	for _, part := range request {
		if len(part.Data) > maxStoredRequest {
			r.recording.DropJournal("its " + string(part.Kind) + tooLargeToKeep)
			continue
		}
		if clean := r.redact(part.Data); !bytes.Equal(clean, part.Data) {
			r.recording.DropJournal("its " + string(part.Kind) + " held the value of a secret")
			part.Data = clean
		}
		r.recording.Add(part)
	}
}

// finishRecording makes the run's record final. A queued run's record is its only output,
// so that waits out a failure of the database. Any other run gives its answer first.
func (e *Executor) finishRecording(run *Run, outcome history.Outcome) {
	if outcome.Status != sandbox.Interrupted { // a retry would need its code whole
		run.maskPasswordsInRequest()
	}
	run.recording.End(outcome)
	err := run.recording.Flush(nil)
	if err == nil {
		return
	}
	e.parts.Log.Warn().Err(err).Str("run", run.id).Msg("cannot record the run; trying again")
	if claim := run.job.claim; claim != nil {
		run.recording.Persist(claim.working)
		return
	}
	e.live.work.Go(func() {
		ctx, cancel := context.WithTimeout(e.live.ctx, lateRecord)
		defer cancel()
		run.recording.Persist(ctx)
	})
}

// Action is something that was done for a run. Its text is redacted already.
type Action struct {
	Operation string
	Target    string
	Session   string // for the audit log
	Took      time.Duration
	Picture   []byte // a screenshot that it took
}

// Record adds an action and its redacted error, if any, to the run's timeline and to the audit log.
func (r *Run) Record(action Action, err error) {
	r.AddStep(action, err)
	r.audit(audit.Entry{Session: action.Session, Operation: action.Operation, Target: action.Target}, err)
}

// AddStep is Record for the timeline alone.
func (r *Run) AddStep(action Action, err error) {
	r.recording.Step(action.Operation, action.Target, action.Took, action.Picture, err)
}

func (r *Run) audit(entry audit.Entry, err error) {
	profile := r.parts.Profile()
	entry.Client = r.Client
	entry.Profile = profile.Name
	entry.Run = r.id
	r.agent.Note(r.parts.Audit.Record(profile.Policy, entry, r.typed.maskError(err)))
}

// NoteRefusal adds what the guard refused one of the run's pages to its timeline.
func (r *Run) NoteRefusal(operation, target string, refusal error) {
	r.AddStep(Action{Operation: operation, Target: target}, refusal)
}

// NoteEvicted adds an artifact that made room for one of the run's to its timeline.
func (r *Run) NoteEvicted(artifact string) {
	r.AddStep(Action{Operation: "evict_artifact", Target: artifact}, nil)
}

// NoteStored tells the job of an artifact that the run has stored.
func (r *Run) NoteStored(saved artifacts.Saved) {
	if r.job.Stored != nil {
		r.job.Stored(saved)
	}
}
