-- Writes that were held for a person. The times are the database's own.
CREATE TABLE approvals (
    seq          BIGSERIAL PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    profile      TEXT NOT NULL,
    run          TEXT NOT NULL,
    grant_id     TEXT NOT NULL, -- the grant that would cover it; '' if none can
    status       TEXT NOT NULL,
    answered_by  TEXT NOT NULL DEFAULT '',
    asked_at     BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    heartbeat_at BIGINT NOT NULL, -- of the process that holds the write
    request      BYTEA NOT NULL,
    body         BYTEA NOT NULL,
    picture      BYTEA NOT NULL
);

-- Kinds of write that a person has allowed for one version of a script.
CREATE TABLE grants (
    id         TEXT PRIMARY KEY, -- a digest of the profile, the owner, the script and the kind
    profile    TEXT NOT NULL,
    request    BYTEA NOT NULL,   -- of the approval at which it was given
    granted_by TEXT NOT NULL,
    granted_at BIGINT NOT NULL
);
