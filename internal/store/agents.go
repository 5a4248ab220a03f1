package store

import (
	"context"
	"time"
)

const (
	// AgentLease is how long an agent is listed after its process last wrote of it.
	AgentLease = 30 * time.Second
	// watchLease is how long an agent counts as watched after someone last looked.
	watchLease = 4 * time.Second
)

// Agent is a client that is connected to some process of the database.
type Agent struct {
	ID       string
	State    []byte // as its process describes it
	EndAsked int64  // differs for each time that the operator has asked to end it; 0 before the first
	Watched  bool
	Pictured bool // the database has its picture
	Silent   bool // half of its lease has gone by without word from its process
}

const agentPictured = "EXISTS (SELECT 1 FROM agent_pictures p WHERE p.id = agents.id)"

// AgentNews is what has changed among one roster's agents.
type AgentNews struct {
	Roster   string
	States   map[string][]byte // by id
	Pictures map[string][]byte // likewise; nil takes one away
	Left     []string
}

// PublishAgents stores a roster's news. It also deletes what has outlasted its lease, whoever wrote that.
func (db *DB) PublishAgents(ctx context.Context, news AgentNews) error {
	return db.Write(ctx, func(tx *Tx) error {
		for id, state := range news.States {
			const upsert = " ON CONFLICT (id) DO UPDATE SET state = excluded.state, seen_at = excluded.seen_at"
			if _, err := tx.exec("INSERT INTO agents (id, roster, state, seen_at) VALUES ($1, $2, $3, "+tx.now+")"+upsert, id, news.Roster, state); err != nil {
				return err
			}
		}
		for id, picture := range news.Pictures {
			if err := tx.setAgentPicture(id, picture); err != nil {
				return err
			}
		}
		for _, id := range news.Left {
			if _, err := tx.exec("DELETE FROM agents WHERE id = $1", id); err != nil {
				return err
			}
		}
		return tx.forgetAgents()
	})
}

func (tx *Tx) setAgentPicture(id string, picture []byte) (err error) {
	if picture == nil {
		_, err = tx.exec("DELETE FROM agent_pictures WHERE id = $1", id)
	} else {
		_, err = tx.exec("INSERT INTO agent_pictures VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET picture = excluded.picture", id, picture)
	}
	return err
}

// forgetAgents deletes the agents of dead processes, and the pictures that nobody is looking at.
func (tx *Tx) forgetAgents() error {
	if _, err := tx.exec("DELETE FROM agents WHERE seen_at < "+tx.now+" - $1", AgentLease.Milliseconds()); err != nil {
		return err
	}
	_, err := tx.exec("DELETE FROM agent_pictures WHERE id NOT IN (SELECT id FROM agents WHERE watched_at >= "+tx.now+" - $1)", watchLease.Milliseconds())
	return err
}

// Agents lists those whose process is alive: the one with an id or, if that is empty, all.
func (db *DB) Agents(ctx context.Context, id string) ([]Agent, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	return queryAll(ctx, db, func(a *Agent) []any { return []any{&a.ID, &a.State, &a.EndAsked, &a.Pictured, &a.Silent} },
		"SELECT id, state, end_asked_at, "+agentPictured+", seen_at < "+engine.now+" - $3 FROM agents WHERE $1 IN ('', id) AND seen_at >= "+engine.now+" - $2",
		validText(id), AgentLease.Milliseconds(), AgentLease.Milliseconds()/2)
}

// AgentOrders lists, without their states, the agents of a roster that are watched or have been asked to end.
func (db *DB) AgentOrders(ctx context.Context, roster string) ([]Agent, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	watched := "watched_at >= " + engine.now + " - $2"
	return queryAll(ctx, db, func(a *Agent) []any { return []any{&a.ID, &a.EndAsked, &a.Watched, &a.Pictured} },
		"SELECT id, end_asked_at, "+watched+", "+agentPictured+" FROM agents WHERE roster = $1 AND (end_asked_at <> 0 OR "+watched+")", roster, watchLease.Milliseconds())
}

// WatchAgent notes that someone is looking at an agent now. A picture from an earlier look is dropped.
func (db *DB) WatchAgent(ctx context.Context, id string) error {
	return db.Write(ctx, func(tx *Tx) error {
		if err := tx.forgetAgents(); err != nil {
			return err
		}
		_, err := tx.exec("UPDATE agents SET watched_at = "+tx.now+" WHERE id = $1", validText(id))
		return err
	})
}

// AgentPicture returns nil unless the agent is watched, and has a picture.
func (db *DB) AgentPicture(ctx context.Context, id string) ([]byte, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	picture, err := queryOne(ctx, db, oneColumn[[]byte],
		"SELECT picture FROM agent_pictures JOIN agents USING (id) WHERE id = $1 AND watched_at >= "+engine.now+" - $2", validText(id), watchLease.Milliseconds())
	if picture == nil {
		return nil, err
	}
	return *picture, nil
}

// AskAgentToEnd leaves the order for the agent's process.
func (db *DB) AskAgentToEnd(ctx context.Context, id string) error {
	return db.Write(ctx, func(tx *Tx) error {
		_, err := tx.exec("UPDATE agents SET end_asked_at = "+tx.now+" WHERE id = $1", validText(id))
		return err
	})
}
