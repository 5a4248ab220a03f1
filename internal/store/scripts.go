package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"glovebox/internal/base/lazy"
	"glovebox/runtime/fault"
)

// maxVersions is how many versions of a script are kept for each owner, beside those that a schedule runs.
const maxVersions = 100

// Script is one version of a saved script. All profiles and clients share the
// library. Yet code runs with its caller's input and state, so what one HTTP
// client saves never takes the place of another's version; see latestFirst.
type Script struct {
	ID       int64
	Name     string
	Version  int
	Language string
	SavedBy  string // the queue of the profile that saved it
	Owner    string // the HTTP client that saved it, if one did
	SavedAt  time.Time
	Size     int
	Meta     json.RawMessage
	Code     []byte // left out of lists
}

const scriptColumns = "id, name, version, language, saved_by, owner, saved_at, length(code), meta"

func scriptFields(s *Script) []any {
	return []any{&s.ID, &s.Name, &s.Version, &s.Language, &s.SavedBy, &s.Owner, timeColumn{&s.SavedAt}, &s.Size, (*[]byte)(&s.Meta)}
}

func scriptFieldsWithCode(s *Script) []any { return append(scriptFields(s), &s.Code) }

var namePattern = lazy.Regexp(`^[a-z0-9][a-z0-9_-]*$`)

// CheckName accepts a name that can also be a file's, on any system, and an MCP tool's.
func CheckName(what, name string) error {
	if len(name) > 48 || !namePattern().MatchString(name) {
		return fault.New(fault.Invalid, "the name of a %s: got %.60q, want up to 48 lower-case letters, digits, - and _", what, name).
			Try(`Use a name like "price-watch".`)
	}
	return nil
}

// latestFirst orders versions as an owner means them when it names none: its own
// and those of the machine's user, and only then those of other clients. $1 is trustedClient(owner).
const latestFirst = "ORDER BY owner IN ('', $1) DESC, version DESC"

// trustedClient returns the HTTP client whose versions count as an owner's own.
func trustedClient(owner string) string { return cmp.Or(owner, firstOwner) }

// SaveScript adds a version and fills in its number, unless its owner's latest version is the same.
func (db *DB) SaveScript(ctx context.Context, s *Script) (changed bool, err error) {
	if err := CheckName("script", s.Name); err != nil {
		return false, err
	}
	s.SavedAt = time.Now().UTC().Truncate(time.Millisecond)
	s.Size = len(s.Code)
	owner := s.Owner
	err = db.Write(ctx, func(tx *Tx) error {
		if changed, err = tx.addVersion(s); err != nil {
			return err
		}
		// A schedule follows only the edits of its own profile, by those who may see it. Otherwise
		// whoever may save a script could run code with the rights and the input of every schedule.
		const follow = "UPDATE schedules SET version = $1 WHERE script = $2 AND queue = $3 AND $4 IN ('', owner)"
		if _, err := tx.exec(follow, s.Version, s.Name, s.SavedBy, owner); err != nil {
			return err
		}
		_, err := tx.exec(`DELETE FROM scripts WHERE name = $1 AND owner = $2
			AND version NOT IN (SELECT version FROM scripts WHERE name = $1 AND owner = $2 ORDER BY version DESC LIMIT $3)
			AND version NOT IN (SELECT version FROM schedules WHERE script = $1)`, s.Name, owner, maxVersions)
		return err
	})
	return changed, err
}

func (tx *Tx) addVersion(s *Script) (added bool, err error) {
	for !added { // again if another process took the number
		var latest Script
		found, err := tx.queryRow(scriptFieldsWithCode(&latest),
			"SELECT "+scriptColumns+", code FROM scripts WHERE name = $2 "+latestFirst+" LIMIT 1", trustedClient(s.Owner), s.Name)
		if err != nil {
			return false, err
		}
		if found && latest.same(s) {
			*s = latest
			return false, nil
		}
		if _, err := tx.queryRow([]any{&s.Version}, "SELECT coalesce(max(version), 0) + 1 FROM scripts WHERE name = $1", s.Name); err != nil {
			return false, err
		}
		added, err = tx.queryRow([]any{&s.ID}, `INSERT INTO scripts (name, version, language, saved_by, owner, saved_at, meta, code)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING RETURNING id`,
			s.Name, s.Version, s.Language, s.SavedBy, s.Owner, s.SavedAt.UnixMilli(), []byte(s.Meta), s.Code)
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// same reports whether saving next after s would change nothing.
func (s *Script) same(next *Script) bool {
	return s.Language == next.Language && s.SavedBy == next.SavedBy && s.Owner == next.Owner &&
		bytes.Equal(s.Code, next.Code) && bytes.Equal(s.Meta, next.Meta)
}

// Script returns one version with its code; version 0 is the owner's latest.
func (db *DB) Script(ctx context.Context, name string, version int, owner string) (*Script, error) {
	if CheckName("script", name) != nil {
		return nil, noScript(name)
	}
	s, err := queryOne(ctx, db, scriptFieldsWithCode,
		"SELECT "+scriptColumns+", code FROM scripts WHERE name = $2 AND (version = $3 OR $3 = 0) "+latestFirst+" LIMIT 1", trustedClient(owner), name, version)
	switch {
	case s != nil || err != nil:
		return s, err
	case version != 0:
		return nil, fault.New(fault.NotFound, "there is no version %d of a script named %q", version, name).Try("describe_script lists the versions.")
	}
	return nil, noScript(name)
}

// ScriptOf returns the very version that a run was given.
func (db *DB) ScriptOf(ctx context.Context, run *Run) (*Script, error) {
	s, err := queryOne(ctx, db, scriptFieldsWithCode, "SELECT "+scriptColumns+", code FROM scripts WHERE id = $1", run.ScriptID)
	if s == nil && err == nil {
		return nil, fault.New(fault.NotFound, "version %d of the script %q has been deleted", run.Version, run.Name).Try("Save it again, and start a new run.")
	}
	return s, err
}

func noScript(name string) error {
	return fault.New(fault.NotFound, "there is no saved script named %.60q", name).Try("list_scripts, or `glovebox scripts`, lists them.")
}

// Scripts lists an owner's latest version of each script, by name.
func (db *DB) Scripts(ctx context.Context, owner string) ([]Script, error) {
	return queryAll(ctx, db, scriptFields, "SELECT "+scriptColumns+" FROM scripts WHERE id IN "+
		"(SELECT first_value(id) OVER (PARTITION BY name "+latestFirst+") FROM scripts) ORDER BY name", trustedClient(owner))
}

// Versions lists a script's versions, newest first.
func (db *DB) Versions(ctx context.Context, name string) ([]Script, error) {
	return queryAll(ctx, db, scriptFields, "SELECT "+scriptColumns+" FROM scripts WHERE name = $1 ORDER BY version DESC", name)
}

// DeleteScript removes every version of a script, and its state in every namespace.
// An HTTP client may do that only if all of those are its own.
func (db *DB) DeleteScript(ctx context.Context, name, owner string) error {
	if CheckName("script", name) != nil {
		return noScript(name)
	}
	if owner != "" {
		if err := db.checkSoleUser(ctx, name, owner); err != nil {
			return err
		}
	}
	return db.Write(ctx, func(tx *Tx) error {
		found, err := tx.exec("DELETE FROM scripts WHERE name = $1", name)
		if err != nil {
			return err
		}
		if !found {
			return noScript(name)
		}
		var schedule, profile string
		scheduled, err := tx.queryRow([]any{&schedule, &profile}, "SELECT name, profile FROM schedules WHERE script = $1 LIMIT 1", name)
		if err != nil {
			return err
		}
		if scheduled {
			return fault.New(fault.Busy, "the schedule %q of profile %q runs the script %q", schedule, profile, name).Try("Delete the schedule first.")
		}
		for _, table := range []string{"state", "fingerprints", "state_sizes", "state_marks", "undelivered", "baselines"} {
			if _, err := tx.exec("DELETE FROM "+table+" WHERE script = $1", name); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkSoleUser refuses a script of which another client has a version, state or fingerprints.
func (db *DB) checkSoleUser(ctx context.Context, name, owner string) error {
	savers, err := queryAll(ctx, db, oneColumn[string], "SELECT DISTINCT owner FROM scripts WHERE name = $1", name)
	if err != nil {
		return err
	}
	namespaces, err := queryAll(ctx, db, oneColumn[string], "SELECT profile FROM state WHERE script = $1 UNION SELECT profile FROM fingerprints WHERE script = $1", name)
	if err != nil {
		return err
	}
	own := NamespaceOf("", owner).Client
	savedByOther := slices.ContainsFunc(savers, func(saver string) bool { return NamespaceOf("", saver).Client != own })
	usedByOther := slices.ContainsFunc(namespaces, func(key string) bool { return parseNamespace(key).Client != own })
	if savedByOther || usedByOther {
		return fault.New(fault.Denied, "another client has a version of the script %q, or state in it", name).
			Try("The operator can delete it with `glovebox scripts delete %s`.", name)
	}
	return nil
}
