package hostfuncs

import (
	"context"
	"errors"

	"glovebox/internal/presence"
)

// appear shows a call to the operator until it ends, and returns a context that the operator can stop.
// That context lasts as long as ctx does, since a reply may still need what its handler holds.
func (c *call) appear(ctx context.Context, op *Operation) (context.Context, error) {
	plumbing := op.Local && c.run != nil || op.Name == "call_tool" // what call_tool names appears itself
	if plumbing || c.agent == nil {
		return ctx, nil
	}
	shown := &presence.Call{Operation: op.Name, Target: auditNotes{subject: c.audit.subject}.target, Began: c.began}
	if c.run != nil {
		shown.Run = c.run.ID()
	} else {
		ctx, shown.Stop = context.WithCancelCause(ctx)
	}
	c.releases = append(c.releases, func() { c.agent.Finish(shown) })
	return ctx, c.agent.Begin(shown)
}

// blameOperator gives the true cause to a call that failed because the operator ended its agent.
func blameOperator(ctx context.Context, err error) error {
	if err != nil && errors.Is(context.Cause(ctx), presence.ErrEnded) {
		return presence.ErrEnded
	}
	return err
}
