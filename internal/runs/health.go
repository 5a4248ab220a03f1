package runs

import (
	"context"
	"encoding/json"
	"slices"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/health"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// IsSaved reports whether the guest is a saved script, which is compared with its earlier runs.
func (r *Run) IsSaved() bool { return r.job.Script != nil }

// judge gives an ended run's report its health, and returns those of the reasons that are about pages.
// A good run of a saved script joins its baseline. A degraded one keeps what was seen of it, for the operator to accept.
func (r *Run) judge(report *Report) (pageReasons []string) {
	if !r.IsSaved() {
		pageReasons = r.Monitor.PageReasons(health.Baseline{})
		report.Health = sandbox.HealthOf(report.Error, pageReasons...)
		return pageReasons
	}
	ctx := context.WithoutCancel(r.ctx)
	seen := r.Monitor.Observe(r.job.Script.Version)
	encoded := r.redact(plainjson.Must(seen)) // a selector may hold a secret
	seen = decodeOrZero[health.Observation](encoded)
	stored, err := r.parts.DB.Baseline(ctx, r.State.of, r.State.topic)
	baseline := decodeOrZero[health.Baseline](stored)
	pageReasons = r.Monitor.PageReasons(baseline)
	reasons := slices.Clone(pageReasons)
	if err != nil {
		reasons = append(reasons, "the script's good runs could not be read: "+fault.From(err).Message)
	}
	if report.Error == nil {
		reasons = slices.Concat(reasons, r.Monitor.LossReasons(baseline), baseline.YieldReasons(seen))
	}
	report.Health = sandbox.HealthOf(report.Error, reasons...)
	switch {
	case report.Error != nil || r.IsDryRun():
	case len(reasons) > 0:
		r.recording.Add(store.Part{Kind: store.ObservedPart, Data: encoded})
	case len(seen.Yield.Parts) > 0 && !r.State.forgetful:
		r.addToBaseline(ctx, seen)
	}
	return pageReasons
}

func (r *Run) addToBaseline(ctx context.Context, seen health.Observation) {
	_, err := r.parts.DB.ChangeBaseline(ctx, r.State.of, r.State.topic, func(old []byte) []byte {
		baseline := decodeOrZero[health.Baseline](old)
		baseline.Add(seen)
		return plainjson.Must(baseline)
	})
	if err != nil {
		r.parts.Log.Warn().Err(err).Str("run", r.id).Msg("the run was not added to its script's baseline")
	}
}

// decodeOrZero reads JSON that this package wrote. There may be none yet.
func decodeOrZero[T any](encoded []byte) (value T) {
	_ = json.Unmarshal(encoded, &value)
	return value
}

// Accept makes a degraded run the normal for its script and input. It is for the operator, and no operation calls it.
func (x *Index) Accept(ctx context.Context, record history.Record) error {
	observed, err := record.DB.Part(ctx, record.Seq, store.ObservedPart, 0)
	if err != nil {
		return err
	}
	if observed == nil {
		return fault.New(fault.Invalid, "run %s is not a saved script's run that completed and was degraded", record.ID).
			Try("`glovebox runs --status degraded` lists the degraded runs.")
	}
	input, err := record.DB.Part(ctx, record.Seq, store.InputPart, 0)
	if err != nil {
		return err
	}
	of := store.State{Script: record.Name, Profile: record.Profile, Owner: record.Owner}
	accepted := plainjson.Must(health.Accepting(decodeOrZero[health.Observation](observed)))
	found, err := record.DB.ChangeBaseline(ctx, of, topicOf(input), func([]byte) []byte { return accepted })
	if err != nil {
		return err
	}
	if !found {
		return fault.New(fault.NotFound, "the script %q has been deleted", record.Name).Try("Save it again; its next good run is its baseline.")
	}
	return record.DB.MarkAccepted(ctx, record.Run)
}
