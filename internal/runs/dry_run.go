package runs

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/runs/dryrun"
	"glovebox/internal/runs/history"
	"glovebox/internal/session"
	"glovebox/runtime/fault"
)

// IsDryRun reports whether the run may change nothing but its own record.
func (r *Run) IsDryRun() bool { return r.dry != nil }

// Withholds reports whether a lasting change is to be left out, as in a dry run, whose report then lists it.
func (r *Run) Withholds(operation, subject string) bool {
	if r.IsDryRun() {
		r.dry.Withheld(operation, subject)
	}
	return r.IsDryRun()
}

// admitDryRun refuses a Chrome whose cookies and storage outlast a session, since no copy of it can be thrown away.
func admitDryRun(browser configs.Browser) error {
	if browser.UserDataDir == "" && browser.Attach == "" && !browser.Personal {
		return nil
	}
	return fault.New(fault.Denied, "a dry run would change the Chrome that the profile keeps or attaches to (rule: dry_run)").
		Try("Use a profile with no browser.user_data_dir and no person's Chrome, and start from a saved sign-in.")
}

// dryRunReport is nil for a real run. It comes after the run's sessions have ended, so that it has what their pages sent as they went.
func (r *Run) dryRunReport(report *Report) *dryrun.Report {
	if !r.IsDryRun() {
		return nil
	}
	account := r.dry.Report(report.Error == nil, r.parts.Profile().Policy.RedactString)
	if len(account.Writes)+len(account.Hosts) > 0 {
		r.NotePageText() // a page may have chosen them
	}
	return account
}

// copyOriginal comes before a dry run's first use of a session's name. It needs the lock.
func (ss *Sessions) copyOriginal(s *session.Session) error {
	if !ss.run.IsDryRun() || ss.copied[s.Name] { // one that the script has closed starts afresh
		return nil
	}
	copied, err := s.CopyOriginal(ss.run.ctx)
	if copied {
		ss.run.dry.Caveat("It ran in a copy of session %q, with that one's cookies, storage and address, and not its refs, routes or typed text. "+
			"A saved script has them only if it is run in that session.", s.Name)
	}
	ss.copied[s.Name] = err == nil
	return err
}

// HeldTo returns the code of an ended dry run, and the meta that holds it to what that run showed. The keys of given, if any, come last.
// If the run has failed, those must include writes.
func HeldTo(ctx context.Context, record history.Record, given json.RawMessage) (guests.Source, json.RawMessage, error) {
	outcome, err := record.Outcome(ctx)
	if err != nil {
		return guests.Source{}, nil, err
	}
	if outcome.DryRun == nil {
		return guests.Source{}, nil, fault.New(fault.Invalid, "run %s is not a dry run that has ended", record.ID).
			Try("Run the script with dry_run, or --dry-run, and give that run's id.")
	}
	if outcome.Error != nil && !gjson.GetBytes(given, "writes").IsArray() {
		return guests.Source{}, nil, fault.New(fault.Invalid, "dry run %s stopped before the script's end, so held to its writes the script might send some and be refused the rest", record.ID).
			Try("Give meta.writes too: those of its report, and any that come later. A run under `writes: ask` shows them all.")
	}
	request, err := wholeRequest(ctx, record)
	if err != nil {
		return guests.Source{}, nil, err
	}
	keys := map[string]json.RawMessage{}
	objects := []json.RawMessage{plainjson.Must(outcome.DryRun.Meta), given}
	if request.Script != nil {
		objects = slices.Insert(objects, 0, request.Script.Meta)
	}
	for _, object := range objects {
		if len(object) > 0 && json.Unmarshal(object, &keys) != nil {
			return request.Source, object, nil // saving says what is wrong with it
		}
	}
	return request.Source, plainjson.Must(keys), nil
}
