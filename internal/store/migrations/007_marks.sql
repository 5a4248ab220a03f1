-- A mark is the sites to which signed-in data may be sent, as in '[a.com b.com]'. '' is data from no sign-in.
ALTER TABLE runs ADD COLUMN mark TEXT NOT NULL DEFAULT '';
ALTER TABLE artifacts ADD COLUMN mark TEXT NOT NULL DEFAULT '';

CREATE TABLE state_marks (
    script  TEXT NOT NULL,
    profile TEXT NOT NULL,
    part    TEXT NOT NULL,
    mark    TEXT NOT NULL,
    PRIMARY KEY (script, profile, part)
);
