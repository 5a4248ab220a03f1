package runs

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"glovebox/internal/health"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/store"
	"glovebox/internal/web/webhook"
	"glovebox/safety/audit"
)

const webhookRows = 256 << 10 // bytes

type webhookMessage struct {
	Event jobs.Event `json:"event"`
	Text  string     `json:"text"` // what chat services show; it quotes no page
	Summary
	Health     health.Health     `json:"health,omitzero"` // in place of the summary's one word
	Incomplete []string          `json:"incomplete,omitempty"`
	Healed     []json.RawMessage `json:"healed,omitempty"`
	Rows       []json.RawMessage `json:"rows,omitempty"` // the first; row_count says how many there are
}

func (m webhookMessage) text() string {
	news := "emitted " + english.Plural(m.RowCount, "row", "")
	switch m.Event {
	case jobs.Failed:
		news = "failed with " + string(m.Error.Code)
	case jobs.Degraded:
		news = "is degraded"
	case jobs.Recovered:
		news = "has recovered"
	case jobs.Rows:
		if m.Health.Status == health.Degraded {
			news += ", and is still degraded"
		}
	}
	return fmt.Sprintf("%s %s (%s)", m.Schedule, news, m.RunID)
}

// notifyWebhook tells the profile's webhook of a scheduled run.
func (q *Queue) notifyWebhook(ctx context.Context, run *store.Run, event jobs.Event) error {
	profile := q.parts.Profile()
	if profile.Library.Webhook == "" {
		return nil
	}
	record := history.Record{Run: run, DB: q.parts.DB}
	outcome, err := record.Outcome(ctx)
	if err != nil {
		return err
	}
	message := webhookMessage{Event: event, Summary: SummaryOf(run), Health: outcome.Health, Incomplete: outcome.Incomplete, Healed: outcome.Healed}
	message.Text = message.text()
	room := webhookRows
	for row, err := range record.Rows(ctx) {
		if err != nil {
			return err
		}
		room -= len(row)
		if room < 0 {
			break
		}
		message.Rows = append(message.Rows, row)
	}
	err = webhook.Post(ctx, profile, run.ID, message)
	q.parts.Audit.Record(profile.Policy, audit.Entry{Client: queueClient, Profile: profile.Name, Run: run.ID, Operation: "webhook", Target: run.Schedule}, err)
	return err
}
