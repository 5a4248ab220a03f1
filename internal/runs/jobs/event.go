package jobs

import "glovebox/internal/store"

// Event is what the webhook is told of a scheduled run.
type Event string

// The events. All but the first are a change in how a schedule's runs go, and carry the run's rows too.
const (
	Rows      Event = "rows"
	Failed    Event = "failed"
	Degraded  Event = "degraded"
	Recovered Event = "recovered"
)

// eventOf records how a scheduled run went, and returns "" if there is nothing to tell.
func eventOf(tx *store.Tx, run *store.Run) (Event, error) {
	if outcome, event := outcomeOf(run); outcome != "" {
		if changed, err := tx.SetScheduleOutcome(run, outcome); changed || err != nil {
			return event, err
		}
	}
	if run.RowCount > 0 {
		return Rows, nil
	}
	return "", nil
}

// outcomeOf returns a run's outcome, and the event of a change to it. A run that was cancelled or will be retried has none.
func outcomeOf(run *store.Run) (string, Event) {
	switch {
	case run.Status == store.Failed, run.Status == store.Interrupted && run.RetriedAs == "":
		return store.Failed, Failed
	case run.Status != store.Completed:
		return "", ""
	case run.Health == store.Degraded:
		return store.Degraded, Degraded
	}
	return store.Good, Recovered
}

// event is that of a job, which names none if version 0.1.0 stored it.
func (j notifyJob) event(run *store.Run) Event {
	if j.Event != "" {
		return j.Event
	}
	if _, event := outcomeOf(run); event == Failed {
		return Failed
	}
	return Rows
}
