ALTER TABLE schedules ADD COLUMN paused BOOLEAN NOT NULL DEFAULT FALSE;

-- The agents that are connected to any process. The times are the database's own.
CREATE TABLE agents (
    id           TEXT PRIMARY KEY,
    roster       TEXT NOT NULL, -- the process and profile that it is connected to
    state        BYTEA NOT NULL,
    seen_at      BIGINT NOT NULL,
    watched_at   BIGINT NOT NULL DEFAULT 0,
    end_asked_at BIGINT NOT NULL DEFAULT 0
);

-- What a watched agent's tab shows. Being unlogged, it reaches no replica and no archive of the log.
CREATE UNLOGGED TABLE agent_pictures (
    id      TEXT PRIMARY KEY,
    picture BYTEA NOT NULL
);
