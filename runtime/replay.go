package runtime

import (
	"encoding/json"
	"slices"
	"time"

	"glovebox/runtime/fault"
)

// replay is a world that answers from a journal, and never waits.
//
// Calls must come in the recorded order. The clock and the seed are read apart
// from them, so that an edit which only adds or drops a reading still replays.
type replay struct {
	guest    *Guest
	journal  Journal
	afresh   *live // answers the calls in Job.Afresh
	position int   // of the next entry
	time     int64 // the last reading
}

// upcoming moves to the next entry that is about a call, if there is one.
func (r *replay) upcoming() (Entry, bool) {
	for ; r.position < len(r.journal); r.position++ {
		switch entry := r.journal[r.position]; {
		case entry.Kind == Clock:
			r.time = max(r.time, entry.Time)
		case !r.passesOver(entry):
			return entry, true
		}
	}
	return Entry{}, false
}

// passesOver reports whether an entry has no place in the order of calls and readings.
func (r *replay) passesOver(entry Entry) bool {
	return entry.Kind == Random || entry.Kind == Called && slices.Contains(r.guest.job.Afresh, entry.Name)
}

// take returns the next entry, which must be the answer to asked.
func (r *replay) take(asked Entry) Entry {
	const next = "Run it live to make a new journal."
	entry, ok := r.upcoming()
	if !ok {
		r.guest.Stop(fault.New(fault.NotFound, "the journal ends after %d entries, where the guest %s", r.position, asked.request()).Try(next))
	}
	r.position++
	if entry.Kind != asked.Kind || entry.Name != asked.Name || entry.Args != asked.Args || asked.ID != 0 && entry.ID != asked.ID {
		asked.Args, entry.Args = fromDifference(asked.Args, entry.Args)
		r.guest.Stop(fault.New(fault.Invalid, "the replay parts from the journal at entry %d: the guest %s, where the recorded one %s",
			r.position, asked.request(), entry.request()).Try(next))
	}
	return entry
}

// fromDifference drops a long common start, which would fill a message that quotes both.
func fromDifference(a, b string) (string, string) {
	const kept = 100
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same <= kept {
		return a, b
	}
	return "…" + a[same-kept:], "…" + b[same-kept:]
}

// unasked describes the first entry that the guest did not come to.
func (r *replay) unasked() string {
	if entry, ok := r.upcoming(); ok {
		return entry.request()
	}
	return ""
}

func (r *replay) start(id uint32, name string, args json.RawMessage) {
	r.take(Entry{Kind: Started, ID: id, Name: name, Args: string(args)})
}

func (r *replay) cancel(id uint32) { r.take(Entry{Kind: Cancelled, ID: id}) }

func (r *replay) next() (uint32, []byte) {
	entry := r.take(Entry{Kind: Delivered})
	return entry.ID, []byte(entry.Message)
}

func (r *replay) call(name string, args json.RawMessage) []byte {
	asked := Entry{Kind: Called, Name: name, Args: string(args)}
	if r.passesOver(asked) {
		return r.afresh.call(name, args)
	}
	return []byte(r.take(asked).Message)
}

// prompt looks ahead without moving, so that the clock's readings keep their place.
func (r *replay) prompt(string) bool {
	for _, entry := range r.journal[r.position:] {
		if entry.Kind != Clock && !r.passesOver(entry) {
			return entry.Kind == Called
		}
	}
	return false
}

// now gives the next reading made before the next call. When there is none,
// time moves on a little, so that a guest that polls the clock ends.
func (r *replay) now() int64 {
	for r.position < len(r.journal) && r.passesOver(r.journal[r.position]) {
		r.position++
	}
	if r.position < len(r.journal) && r.journal[r.position].Kind == Clock {
		r.time = max(r.time, r.journal[r.position].Time)
		r.position++
	} else {
		r.time += int64(time.Millisecond)
	}
	return r.time
}

func (r *replay) seed() (seed [32]byte) {
	if i := slices.IndexFunc(r.journal, func(e Entry) bool { return e.Kind == Random }); i >= 0 {
		copy(seed[:], r.journal[i].Seed)
	}
	return seed
}

func (r *replay) sleep(time.Duration) {}

func (r *replay) close() { r.afresh.close() }
