-- Holds all that the dashboard filters by, so that a search and its total read nothing else.
CREATE INDEX runs_searched ON runs (created_at, seq, status, health, name, schedule, profile);

-- For the last good and the last degraded run of each saved script.
CREATE INDEX runs_judged ON runs (health, name, profile, owner, schedule, seq) WHERE status = 'completed' AND script_id <> 0;
