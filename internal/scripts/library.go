// Package scripts is the library of saved scripts: their versions, their meta,
// and the fingerprints by which they find a changed element again.
package scripts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/record"
	"glovebox/internal/runs/contract"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// maxMeta bounds what every list of scripts reads of each.
const maxMeta = 160 << 10

// Library holds the saved scripts. An owner is an HTTP client, or "" for the
// machine's user. It is safe for concurrent use.
type Library struct {
	db      *store.DB
	builder *guests.Builder
}

// NewLibrary returns the scripts in db. Each is compiled with builder before it is saved.
func NewLibrary(db *store.DB, builder *guests.Builder) *Library {
	return &Library{db: db, builder: builder}
}

// Author is who saves a script, and under which profile.
type Author struct {
	Profile *configs.Profile
	Owner   string
}

// stateOf names what the author's runs of a script remember.
func (a Author) stateOf(script string) store.State {
	return store.State{Script: script, Profile: a.Profile.Name, Owner: a.Owner}
}

// Saved says which version a save has made.
type Saved struct {
	Name      string `json:"name"`
	Version   int    `json:"version"`
	Unchanged bool   `json:"unchanged,omitempty"` // the latest version was already this one
}

// Save compiles a guest, runs none of it, and stores it as a new version.
// Each key of givenMeta replaces that of the code's own meta.
func (l *Library) Save(ctx context.Context, by Author, name string, source guests.Source, givenMeta json.RawMessage) (Saved, error) {
	policy := by.Profile.Policy
	if err := cmp.Or(store.CheckName("script", name), RefuseSecret(policy, "code", source.Code), RefuseSecret(policy, "meta", givenMeta)); err != nil {
		return Saved{}, err
	}
	source.Name = guests.FileName(name, source.Language)
	meta, err := l.check(ctx, policy, source, givenMeta)
	if err != nil {
		return Saved{}, err
	}
	queue, _ := by.Profile.Queues(l.db.Shared())
	script := &store.Script{Name: name, Language: source.Language, SavedBy: queue, Owner: by.Owner, Meta: plainjson.Must(meta), Code: source.Code}
	if len(script.Meta) > maxMeta {
		return Saved{}, runtime.TooLarge("meta", len(script.Meta), maxMeta).Try("Keep data in the input, and notes in the code.")
	}
	changed, err := l.db.SaveScript(ctx, script)
	return Saved{Name: name, Version: script.Version, Unchanged: !changed}, err
}

// check returns the meta of a guest that compiles, and whose schemas and hosts are usable.
func (l *Library) check(ctx context.Context, policy *safety.Policy, source guests.Source, givenMeta json.RawMessage) (guests.Meta, error) {
	program, err := l.builder.Build(ctx, source)
	if err == nil {
		err = program.Check(ctx)
	}
	if err != nil {
		return guests.Meta{}, err
	}
	meta, err := program.Meta.Merge(givenMeta)
	if err != nil {
		return meta, err
	}
	if _, err := contract.New(ctx, meta.Input, meta.Output); err != nil {
		return meta, err
	}
	if _, err := policy.LimitWrites(safety.WriteLimit{Only: meta.Writes}); err != nil {
		return meta, err
	}
	_, err = policy.Narrow(meta.Allow)
	return meta, err
}

// RefuseSecret keeps the value of a secret out of what is stored to be run later.
func RefuseSecret(policy *safety.Policy, what string, data []byte) error {
	if bytes.Equal(policy.Redact(data), data) {
		return nil
	}
	return fault.New(fault.Invalid, "the %s holds the value of a secret, and would be stored", what).
		Try("Use the secret by its name, with fillSecret or fetch's `secret`.")
}

// Get returns one version of a script. Version 0 is the latest.
func (l *Library) Get(ctx context.Context, owner, name string, version int) (*store.Script, error) {
	return l.db.Script(ctx, name, version, owner)
}

// Delete removes every version of a script, and its state.
func (l *Library) Delete(ctx context.Context, owner, name string) error {
	return l.db.DeleteScript(ctx, name, owner)
}

// Summary is a saved script as lists show it.
type Summary struct {
	Name        string          `json:"name"`
	Version     int             `json:"version"`
	Language    string          `json:"language"`
	Description string          `json:"description,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	SavedAt     time.Time       `json:"saved_at"`
}

func summaryOf(script *store.Script) Summary {
	meta, _ := guests.ParseMeta(script.Meta) // it was checked when it was saved
	return Summary{
		Name: script.Name, Version: script.Version, Language: script.Language,
		Description: meta.Description, Input: meta.Input, SavedAt: script.SavedAt,
	}
}

// List returns the latest version of each script.
func (l *Library) List(ctx context.Context, owner string) ([]Summary, error) {
	all, err := l.db.Scripts(ctx, owner)
	summaries := make([]Summary, len(all))
	for i := range all {
		summaries[i] = summaryOf(&all[i])
	}
	return summaries, err
}

// Description is one version of a script in full, with a list of all its versions.
type Description struct {
	Summary
	Meta     json.RawMessage `json:"meta"`
	Code     string          `json:"code,omitempty"` // left out for a module
	Versions []Version       `json:"versions"`
}

// Version is one entry in a script's history.
type Version struct {
	Version int       `json:"version"`
	SavedAt time.Time `json:"saved_at"`
	Size    int       `json:"size"`
}

// Describe is Get for a reader.
func (l *Library) Describe(ctx context.Context, owner, name string, version int) (*Description, error) {
	script, err := l.Get(ctx, owner, name, version)
	if err != nil {
		return nil, err
	}
	described := &Description{Summary: summaryOf(script), Meta: script.Meta}
	described.Input = nil // Meta has it
	if script.Language != "wasm" {
		text, _ := history.SourceOf(script).Text() // it was compiled when it was saved
		described.Code = string(text)
	}
	versions, err := l.db.Versions(ctx, name)
	for _, each := range versions {
		described.Versions = append(described.Versions, Version{Version: each.Version, SavedAt: each.SavedAt, Size: each.Size})
	}
	return described, err
}

// GivenMeta returns the keys of a script's meta that were saved beside its code, in place of the code's own.
func (l *Library) GivenMeta(ctx context.Context, script *store.Script) (map[string]json.RawMessage, error) {
	var own guests.Meta
	if script.Language == "js" || script.Language == "ts" {
		program, err := l.builder.Build(ctx, history.SourceOf(script))
		if err != nil {
			return nil, err
		}
		own = program.Meta
	}
	saved, err := guests.ParseMeta(script.Meta)
	return saved.Diff(own), err
}

// UnusedName makes a name for a new script from a few words about it.
func (l *Library) UnusedName(ctx context.Context, owner, about string) string {
	base := strings.Trim(strings.ReplaceAll(record.Identifier(about, "recording"), "_", "-"), "-")
	name := base
	for n := 2; ; n++ {
		if _, err := l.Get(ctx, owner, name, 0); err != nil {
			return name
		}
		name = fmt.Sprint(base, "-", n)
	}
}
