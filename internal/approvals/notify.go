package approvals

import (
	"context"
	"fmt"
	"time"

	"glovebox/configs"
	"glovebox/internal/base/pause"
	"glovebox/internal/web/webhook"
	"glovebox/safety/audit"
)

type webhookMessage struct {
	Event string `json:"event"`
	Text  string `json:"text"` // what chat services show; it quotes no page
	Approval
	Body []string `json:"body,omitempty"` // see [Request.Preview]
}

// notify tells the profile's webhook that an approval waits, and tries again for as long as it does.
func (d *Desk) notify(waiting context.Context, profile *configs.Profile, approval Approval) {
	if profile.Library.Webhook == "" {
		return
	}
	message := webhookMessage{Event: "approval", Approval: approval, Body: approval.Preview()}
	message.Request = approval.Visible()
	who := "A write"
	if approval.Script.Version > 0 {
		who += fmt.Sprintf(" by %s,", approval.Script)
	}
	message.Text = fmt.Sprintf("%s waits for approval: glovebox approvals show %s", who, approval.ID)
	for delay := time.Second; ; delay *= 4 {
		err := webhook.Post(waiting, profile, approval.ID, message)
		if err != nil && waiting.Err() != nil {
			return // it was answered first
		}
		d.parts.Audit.Record(profile.Policy, audit.Entry{Client: approval.Client, Profile: profile.Name, Run: approval.Run, Operation: "webhook", Target: approval.ID}, err)
		if err == nil || pause.For(waiting, delay) != nil {
			return
		}
	}
}
