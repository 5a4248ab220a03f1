package presence

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"glovebox/internal/base/pause"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

const (
	endTimeout = 5 * time.Second
	endPoll    = 50 * time.Millisecond
)

// Board is the operator's side of a database's agents. No operation leads here, so no agent can watch or end another.
type Board struct{ DB *store.DB }

// List returns the agents, oldest first, so that none moves when another comes.
func (b Board) List(ctx context.Context) ([]State, error) { return b.read(ctx, "") }

// Find returns one agent.
func (b Board) Find(ctx context.Context, id string) (State, error) {
	found, err := b.read(ctx, cmp.Or(id, "none"))
	if err != nil {
		return State{}, err
	}
	if len(found) == 0 {
		return State{}, fault.New(fault.NotFound, "that agent has gone").Try("Sessions lists those that are here, and Audit has what it did.")
	}
	return found[0], nil
}

// Watch is Find for someone who is looking: the agent's process takes pictures until a few seconds after the last Watch.
func (b Board) Watch(ctx context.Context, id string) (State, error) {
	if err := b.DB.WatchAgent(ctx, id); err != nil {
		return State{}, err
	}
	return b.Find(ctx, id)
}

func (b Board) read(ctx context.Context, id string) ([]State, error) {
	rows, err := b.DB.Agents(ctx, id)
	states := make([]State, len(rows))
	for i, row := range rows {
		err = cmp.Or(err, json.Unmarshal(row.State, &states[i]))
		states[i].ID = row.ID
		states[i].Ending = row.EndAsked != 0 && row.EndAsked != states[i].Obeyed
		states[i].Silent = row.Silent
		if !row.Pictured || row.Silent {
			states[i].Picture = ""
		}
	}
	slices.SortFunc(states, func(a, b State) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.ID, b.ID)) })
	return states, err
}

// End orders an agent's process to end it, and waits some seconds to hear that it has. If it has not, the order stands.
func (b Board) End(ctx context.Context, id string) (obeyed bool, err error) {
	if err := b.DB.AskAgentToEnd(ctx, id); err != nil {
		return false, err
	}
	for deadline := time.Now().Add(endTimeout); time.Now().Before(deadline); {
		found, err := b.read(ctx, id)
		if err != nil || len(found) == 0 || !found[0].Ending {
			return err == nil, err
		}
		if err := pause.For(ctx, endPoll); err != nil {
			return false, err
		}
	}
	return false, nil
}
