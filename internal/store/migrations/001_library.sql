-- Times are Unix milliseconds, and 0 means "not yet". Whatever a guest or a page
-- can write is BYTEA, because PostgreSQL's TEXT refuses NUL and broken UTF-8.

CREATE TABLE scripts (
    id       BIGSERIAL PRIMARY KEY,
    name     TEXT NOT NULL,
    version  BIGINT NOT NULL,
    language TEXT NOT NULL,
    saved_by TEXT NOT NULL, -- a queue's name: see runs.queue
    saved_at BIGINT NOT NULL,
    meta     BYTEA NOT NULL,
    code     BYTEA NOT NULL,
    UNIQUE (name, version)
);

CREATE TABLE state (
    script  TEXT NOT NULL,
    profile TEXT NOT NULL,
    key     BYTEA NOT NULL,
    value   BYTEA NOT NULL,
    PRIMARY KEY (script, profile, key)
);

CREATE TABLE state_sizes (
    script  TEXT NOT NULL,
    profile TEXT NOT NULL,
    size    BIGINT NOT NULL,
    PRIMARY KEY (script, profile)
);

CREATE TABLE fingerprints (
    script   TEXT NOT NULL,
    profile  TEXT NOT NULL,
    key      BYTEA NOT NULL,
    value    BYTEA NOT NULL,
    saved_at BIGINT NOT NULL,
    PRIMARY KEY (script, profile, key)
);

CREATE TABLE runs (
    seq            BIGSERIAL PRIMARY KEY,
    id             TEXT NOT NULL UNIQUE,
    profile        TEXT NOT NULL,
    queue          TEXT NOT NULL, -- the profile with its overrides: who may execute the run
    owner          TEXT NOT NULL, -- the HTTP client that alone may see it, if any
    name           TEXT NOT NULL,
    language       TEXT NOT NULL,
    script_id      BIGINT NOT NULL,
    version        BIGINT NOT NULL,
    schedule       TEXT NOT NULL,
    due_at         BIGINT NOT NULL,
    attempt        BIGINT NOT NULL,
    retry_of       TEXT NOT NULL,
    repeatable     BOOLEAN NOT NULL,
    status         TEXT NOT NULL,
    worker         TEXT NOT NULL,
    created_at     BIGINT NOT NULL,
    started_at     BIGINT NOT NULL,
    heartbeat_at   BIGINT NOT NULL,
    retried_as     TEXT NOT NULL DEFAULT '',
    sign_in        TEXT NOT NULL DEFAULT '',
    cancelling     BOOLEAN NOT NULL DEFAULT FALSE,
    progress_done  BIGINT NOT NULL DEFAULT 0,
    progress_total BIGINT NOT NULL DEFAULT 0,
    row_count      BIGINT NOT NULL DEFAULT 0,
    size           BIGINT NOT NULL DEFAULT 0,
    fuel           BIGINT NOT NULL DEFAULT 0,
    duration_ms    DOUBLE PRECISION NOT NULL DEFAULT 0,
    error          BYTEA
);
CREATE INDEX runs_by_profile ON runs (profile, seq);
CREATE INDEX runs_by_status ON runs (status, seq);
CREATE INDEX runs_by_name ON runs (name, seq);
CREATE INDEX runs_by_owner ON runs (owner, seq) WHERE owner <> '';
CREATE INDEX runs_by_schedule ON runs (schedule, seq) WHERE schedule <> '';
-- This is the turn-taking: one running run for each saved sign-in.
CREATE UNIQUE INDEX runs_by_sign_in ON runs (sign_in) WHERE sign_in <> '';

CREATE TABLE run_parts (
    run  BIGINT NOT NULL,
    kind TEXT NOT NULL,
    n    BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (run, kind, n)
);

-- What each profile's ended runs come to, so that pruning need not count.
CREATE TABLE history_sizes (
    profile TEXT PRIMARY KEY,
    runs    BIGINT NOT NULL,
    size    BIGINT NOT NULL
);

CREATE TABLE daily_runs (
    profile TEXT PRIMARY KEY,
    day     BIGINT NOT NULL,
    runs    BIGINT NOT NULL
);

CREATE TABLE schedules (
    profile    TEXT NOT NULL,
    name       TEXT NOT NULL,
    queue      TEXT NOT NULL,
    owner      TEXT NOT NULL,
    script     TEXT NOT NULL,
    version    BIGINT NOT NULL,
    cron       TEXT NOT NULL,
    timezone   TEXT NOT NULL,
    next_at    BIGINT NOT NULL,
    skipped    BIGINT NOT NULL,
    input      BYTEA,
    PRIMARY KEY (profile, name)
);
CREATE INDEX schedules_by_time ON schedules (queue, next_at);

CREATE TABLE workers (
    name    TEXT NOT NULL,
    queue   TEXT NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (name, queue)
);

-- The rest is used only in PostgreSQL: with SQLite these are files in the home.

CREATE TABLE artifacts (
    id       TEXT PRIMARY KEY,
    profile  TEXT NOT NULL,
    name     TEXT NOT NULL,
    size     BIGINT NOT NULL,
    saved_at BIGINT NOT NULL,
    UNIQUE (profile, name)
);

CREATE TABLE artifact_parts (
    artifact TEXT NOT NULL REFERENCES artifacts ON DELETE CASCADE,
    n        BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (artifact, n)
);

CREATE TABLE sign_ins (
    name     TEXT PRIMARY KEY,
    saved_at BIGINT NOT NULL,
    sealed   BYTEA NOT NULL
);
