package store

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/lazy"
	"glovebox/runtime/fault"
)

// maxVersions is how many versions of a script are kept, beside those that a schedule runs.
const maxVersions = 100

// Script is one version of a saved script. All profiles share the library.
type Script struct {
	ID       int64
	Name     string
	Version  int
	Language string
	SavedBy  string // the queue of the profile that saved it
	SavedAt  time.Time
	Size     int
	Meta     json.RawMessage
	Code     []byte // left out of lists
}

const scriptColumns = "id, name, version, language, saved_by, saved_at, length(code), meta"

func scriptFields(s *Script) []any {
	return []any{&s.ID, &s.Name, &s.Version, &s.Language, &s.SavedBy, instant{&s.SavedAt}, &s.Size, (*[]byte)(&s.Meta)}
}

func scriptFieldsWithCode(s *Script) []any { return append(scriptFields(s), &s.Code) }

var namePattern = lazy.Regexp(`^[a-z0-9][a-z0-9_-]*$`)

// CheckName admits a name that can also be a file's, on any system, and an MCP tool's.
func CheckName(what, name string) error {
	if len(name) > 48 || !namePattern().MatchString(name) {
		return fault.New(fault.Invalid, "the name of a %s: got %.60q, want up to 48 lower-case letters, digits, - and _", what, name).
			Try(`Use a name like "price-watch".`)
	}
	return nil
}

// SaveScript adds a version and fills in its number, unless the latest version is the same.
func (db *DB) SaveScript(ctx context.Context, s *Script) (changed bool, err error) {
	if err := CheckName("script", s.Name); err != nil {
		return false, err
	}
	s.SavedAt, s.Size = time.Now().UTC().Truncate(time.Millisecond), len(s.Code)
	err = db.Write(ctx, func(tx *Tx) error {
		for !changed { // again if another process took the number
			var latest Script
			found, err := tx.get(scriptFieldsWithCode(&latest), "SELECT "+scriptColumns+", code FROM scripts WHERE name = $1 ORDER BY version DESC LIMIT 1", s.Name)
			if err != nil {
				return err
			}
			if found && latest.Language == s.Language && latest.SavedBy == s.SavedBy && bytes.Equal(latest.Code, s.Code) && bytes.Equal(latest.Meta, s.Meta) {
				*s = latest
				return nil
			}
			s.Version = latest.Version + 1
			changed, err = tx.get([]any{&s.ID}, `INSERT INTO scripts (name, version, language, saved_by, saved_at, meta, code)
				VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING id`,
				s.Name, s.Version, s.Language, s.SavedBy, s.SavedAt.UnixMilli(), []byte(s.Meta), s.Code)
			if err != nil {
				return err
			}
		}
		// A schedule follows only its own profile's edits. Otherwise whoever may
		// save a script could run code under every profile that schedules it.
		if _, err := tx.exec("UPDATE schedules SET version = $1 WHERE script = $2 AND queue = $3", s.Version, s.Name, s.SavedBy); err != nil {
			return err
		}
		_, err := tx.exec("DELETE FROM scripts WHERE name = $1 AND version <= $2 AND version NOT IN (SELECT version FROM schedules WHERE script = $1)",
			s.Name, s.Version-maxVersions)
		return err
	})
	return changed, err
}

// Script returns one version with its code; version 0 is the latest.
func (db *DB) Script(ctx context.Context, name string, version int) (*Script, error) {
	if CheckName("script", name) != nil {
		return nil, noScript(name)
	}
	s, err := first(ctx, db, scriptFieldsWithCode,
		"SELECT "+scriptColumns+", code FROM scripts WHERE name = $1 AND (version = $2 OR $2 = 0) ORDER BY version DESC LIMIT 1", name, version)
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
	s, err := first(ctx, db, scriptFieldsWithCode, "SELECT "+scriptColumns+", code FROM scripts WHERE id = $1", run.ScriptID)
	if s == nil && err == nil {
		return nil, fault.New(fault.NotFound, "version %d of the script %q has been deleted", run.Version, run.Name).Try("Save it again, and start a new run.")
	}
	return s, err
}

func noScript(name string) error {
	return fault.New(fault.NotFound, "there is no saved script named %.60q", name).Try("list_scripts, or `glovebox scripts`, lists them.")
}

// Scripts lists the latest version of each script, by name.
func (db *DB) Scripts(ctx context.Context) ([]Script, error) {
	return list(ctx, db, scriptFields, "SELECT "+scriptColumns+" FROM scripts WHERE (name, version) IN (SELECT name, max(version) FROM scripts GROUP BY name) ORDER BY name")
}

// Versions lists a script's versions, newest first.
func (db *DB) Versions(ctx context.Context, name string) ([]Script, error) {
	return list(ctx, db, scriptFields, "SELECT "+scriptColumns+" FROM scripts WHERE name = $1 ORDER BY version DESC", name)
}

// DeleteScript removes every version of a script, and its state under every profile.
func (db *DB) DeleteScript(ctx context.Context, name string) error {
	if CheckName("script", name) != nil {
		return noScript(name)
	}
	return db.Write(ctx, func(tx *Tx) error {
		if found, err := tx.exec("DELETE FROM scripts WHERE name = $1", name); err != nil {
			return err
		} else if !found {
			return noScript(name)
		}
		var schedule, profile string
		if found, err := tx.get([]any{&schedule, &profile}, "SELECT name, profile FROM schedules WHERE script = $1 LIMIT 1", name); err != nil {
			return err
		} else if found {
			return fault.New(fault.Busy, "the schedule %q of profile %q runs the script %q", schedule, profile, name).Try("Delete the schedule first.")
		}
		for _, table := range []string{"state", "fingerprints", "state_sizes"} {
			if _, err := tx.exec("DELETE FROM "+table+" WHERE script = $1", name); err != nil {
				return err
			}
		}
		return nil
	})
}
