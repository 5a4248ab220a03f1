-- When a schedule's last good run ended.
ALTER TABLE schedules ADD COLUMN succeeded_at BIGINT NOT NULL DEFAULT 0;
UPDATE schedules SET succeeded_at = coalesce((SELECT max(heartbeat_at) FROM runs
    WHERE schedule <> '' AND schedule = schedules.name AND profile = schedules.profile AND status = 'completed' AND health <> 'degraded'), 0);

-- The calls that came with an Idempotency-Key, and their answers.
CREATE TABLE keyed_calls (
    profile  TEXT NOT NULL,
    owner    TEXT NOT NULL,
    key      BYTEA NOT NULL,
    request  BYTEA NOT NULL, -- a digest
    began_at BIGINT NOT NULL,
    status   BIGINT NOT NULL DEFAULT 0, -- HTTP's; 0 until it is answered
    body     BYTEA,
    run      TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (profile, owner, key)
);
CREATE INDEX keyed_calls_by_time ON keyed_calls (began_at);
