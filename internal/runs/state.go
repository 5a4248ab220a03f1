package runs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"glovebox/configs"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/heal"
	"glovebox/internal/runs/history"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/internal/web/crawl"
	"glovebox/runtime/fault"
)

var errNoState = fault.New(fault.Invalid, "only a saved script has state").
	Try("Save it with save_script or `glovebox scripts save`, and run it by name.")

// State is what a saved script remembers between runs: its keys, the progress of its crawls
// and the fingerprints of its elements. A change is committed together with the rows that
// were emitted before it, so a watch that emits a change and then remembers it never loses one.
// No secret's value is stored. It is safe for concurrent use.
type State struct {
	run      *Run
	of       store.State // zero unless the script is saved
	delivery *history.Delivery
	topic    string // under which the script's own writes count rows as done
	// forgetful says that the host may remember nothing of the run, since its mark could not be stored.
	forgetful bool
	// draft returns the keys as a dry run has changed them. It is nil in any other run.
	draft func() (*store.StateDraft, error)

	mu           sync.Mutex
	fingerprints *heal.Memory // read when the script first uses a page
}

func newState(run *Run, profile *configs.Profile) *State {
	job := run.job
	s := &State{run: run}
	if job.Script != nil {
		s.of = store.State{Script: job.Script.Name, Profile: profile.Name, Owner: store.OwnerOf(run.Client)}
		s.topic = topicOf(job.Input)
	}
	if run.IsDryRun() {
		s.draft = sync.OnceValues(func() (*store.StateDraft, error) { return run.parts.DB.DraftState(run.ctx, s.of) })
	}
	s.delivery = history.NewDelivery(run.recording, s.of, history.Output{Emit: job.Emit, Flush: job.Flush, AtEnd: job.AtEnd})
	return s
}

// topicOf says which later runs take over the rows that a script's own writes
// count as done: those with the same input. No key of a crawl starts like it.
func topicOf(input json.RawMessage) string {
	var value any
	if json.Unmarshal(input, &value) != nil || value == nil {
		value = map[string]any{}
	}
	return fmt.Sprintf("\x00%x", sha256.Sum256(plainjson.Must(value)))
}

// carryOverRows outputs the rows that an earlier run with the same input counted as done, and never delivered.
func (s *State) carryOverRows() error {
	if s.of.Script == "" {
		return nil
	}
	if err := outlastOutage(s.run, s.recall); err != nil {
		return err
	}
	return s.carryOver(s.run.ctx, s.topic)
}

// carryOver leaves the rows for a real run, since to take them is to count them as delivered.
func (s *State) carryOver(ctx context.Context, topic string) error {
	if s.run.IsDryRun() {
		return nil
	}
	return s.delivery.CarryOver(ctx, topic)
}

// keyReader and keyWriter are the database's keys, or a dry run's draft of them.
type keyReader interface {
	GetState(ctx context.Context, of store.State, key string) (json.RawMessage, error)
	ListState(ctx context.Context, of store.State, prefix string) ([]store.StateEntry, error)
}

type keyWriter interface {
	SetState(of store.State, key string, value json.RawMessage, limit int64) error
	ClearState(of store.State, prefix string) error
}

func (s *State) reader() (keyReader, error) {
	if s.run.IsDryRun() {
		return s.draft()
	}
	return s.run.parts.DB, nil
}

func (s *State) list(ctx context.Context, prefix string) ([]store.StateEntry, error) {
	keys, err := s.reader()
	if err != nil {
		return nil, err
	}
	return keys.ListState(ctx, s.of, prefix)
}

// commit changes the keys, which from then on count the rows so far as done under a topic.
func (s *State) commit(topic string, write func(keyWriter) error) error {
	if s.run.IsDryRun() {
		return s.changeDraft(write)
	}
	return s.delivery.Commit(topic, s.marked(write))
}

func (s *State) changeDraft(write func(keyWriter) error) error {
	draft, err := s.draft()
	if err != nil {
		return err
	}
	return write(draft)
}

// storedKey returns a key as it is stored.
func (s *State) storedKey(key string) (string, error) {
	if s.of.Script == "" {
		if !s.run.IsDryRun() {
			return "", errNoState
		}
		s.run.dry.Caveat("Its state began empty. A real run has state only once the script is saved.")
	}
	return s.run.parts.Profile().Policy.RedactString(key), nil
}

// Get returns a key's value.
func (s *State) Get(ctx context.Context, key string) (json.RawMessage, error) {
	key, err := s.storedKey(key)
	if err != nil {
		return nil, err
	}
	keys, err := s.reader()
	if err != nil {
		return nil, err
	}
	value, err := keys.GetState(ctx, s.of, key)
	return value, cmp.Or(err, s.readMark(ctx))
}

// Keys lists the keys that start with prefix.
func (s *State) Keys(ctx context.Context, prefix string) ([]string, error) {
	prefix, err := s.storedKey(prefix)
	if err != nil {
		return nil, err
	}
	entries, err := s.list(ctx, prefix)
	keys := make([]string, len(entries))
	for i, entry := range entries {
		keys[i] = entry.Key
	}
	return keys, cmp.Or(err, s.readMark(ctx))
}

// Set stores a value. A nil one deletes the key.
func (s *State) Set(key string, value json.RawMessage) error {
	return s.change("state_set", key, func(tx keyWriter, key string) error { return s.set(tx, key, value) })
}

// Clear deletes the keys that start with prefix.
func (s *State) Clear(prefix string) error {
	return s.change("state_clear", prefix, func(tx keyWriter, prefix string) error { return tx.ClearState(s.of, prefix) })
}

func (s *State) set(tx keyWriter, key string, value json.RawMessage) error {
	return tx.SetState(s.of, key, s.run.redact(value), s.run.parts.Profile().Library.MaxState)
}

// change commits a write, and adds it to the timeline as a step.
func (s *State) change(step, key string, write func(tx keyWriter, key string) error) error {
	began := time.Now()
	key, err := s.storedKey(key)
	if err == nil {
		err = s.commit(s.topic, func(tx keyWriter) error { return write(tx, key) })
	}
	if err == nil {
		s.run.Withholds(step, key)
	}
	s.run.AddStep(Action{Operation: step, Target: key, Took: time.Since(began)}, err)
	return err
}

// resumeCrawl returns what is stored of a named crawl, and the prefix of its keys: one for
// each URL. The name and the crawl's scope decide the prefix. It also outputs the
// rows that an earlier run of that crawl never delivered.
func (s *State) resumeCrawl(ctx context.Context, name, scope string, startURLs []string) (prefix string, _ *crawl.Checkpoint, _ error) {
	named, err := s.storedKey(fmt.Sprintf("crawl:%q", name))
	if err != nil {
		return "", nil, err
	}
	prefix = named + "@" + scope + ":"
	known, err := s.knownLinks(ctx, prefix)
	if err != nil {
		return "", nil, err
	}
	if len(known) == 0 {
		// Progress may be stored under the name alone. It then goes to the crawl whose start it has been through.
		unscoped, err := s.knownLinks(ctx, named+":")
		if err != nil {
			return "", nil, err
		}
		if crawl.BeganAt(unscoped, startURLs) {
			prefix = named + ":"
			known = unscoped
		}
	}
	checkpoint := &crawl.Checkpoint{Links: known, Save: func(links []crawl.SavedLink) error { return s.keepLinks(prefix, links) }}
	return prefix, checkpoint, s.carryOver(ctx, prefix)
}

func (s *State) knownLinks(ctx context.Context, prefix string) ([]crawl.SavedLink, error) {
	entries, err := s.list(ctx, prefix)
	known := make([]crawl.SavedLink, len(entries))
	for i, entry := range entries {
		if json.Unmarshal(entry.Value, &known[i]) != nil {
			return nil, fault.New(fault.Invalid, "the state's key %q is not a crawl's", entry.Key).Try("Start afresh with state.clear(%q).", prefix)
		}
	}
	return known, cmp.Or(err, s.readMark(ctx))
}

func (s *State) keepLinks(prefix string, links []crawl.SavedLink) error {
	return s.commit(prefix, func(tx keyWriter) error {
		for _, link := range links {
			sum := sha256.Sum256([]byte(link.URL))
			if err := s.set(tx, fmt.Sprintf("%s%x", prefix, sum[:8]), plainjson.Must(link)); err != nil {
				return err
			}
		}
		return nil
	})
}

// forgetCrawl lets the next run start a crawl from the beginning. prefix is from resumeCrawl.
func (s *State) forgetCrawl(prefix string) error {
	forget := func(tx keyWriter) error { return tx.ClearState(s.of, prefix) }
	if s.run.IsDryRun() {
		return s.changeDraft(forget)
	}
	began := time.Now()
	err := s.run.recording.Flush(s.marked(forget))
	s.run.AddStep(Action{Operation: "crawl_next", Target: prefix, Took: time.Since(began)}, err)
	return err
}

// Fingerprints returns what the script remembers of its elements. It is nil unless the script is saved.
func (s *State) Fingerprints(ctx context.Context) (_ *heal.Memory, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fingerprints == nil && s.of.Script != "" {
		if s.fingerprints, err = s.run.parts.Scripts.Fingerprints(ctx, s.of, s.run.job.Input); err != nil {
			return nil, err
		}
		s.fingerprints.Marks = &s.run.mark
	}
	return s.fingerprints, nil
}

// saveFingerprints stores what the run has learned, tells its monitor of what was lost, and returns its heals for the report.
func (s *State) saveFingerprints(succeeded bool) (healed []json.RawMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fingerprints == nil {
		return nil
	}
	run := s.run
	redactor := session.RedactorFor(run.parts.Profile().Policy)
	heals, entries := s.fingerprints.Outcome(succeeded)
	for _, loss := range s.fingerprints.Losses() {
		run.Monitor.Lost(redactor.RedactString(loss.What), redactor.RedactString(loss.Why))
	}
	for _, each := range heals {
		healed = append(healed, redactor.Redact(plainjson.Must(each)))
	}
	if s.forgetful || run.IsDryRun() {
		return healed
	}
	if err := run.parts.Scripts.SaveFingerprints(context.WithoutCancel(run.ctx), s.of, entries, redactor); err != nil {
		run.parts.Log.Warn().Err(err).Str("run", run.id).Msg("the run's fingerprints were not stored")
	}
	return healed
}
