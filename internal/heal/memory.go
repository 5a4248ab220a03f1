package heal

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"glovebox/internal/document/locator"
	"glovebox/safety/confine"
)

const (
	// MaxEntries bounds what is kept for one script; the store drops the oldest.
	MaxEntries = 300
	maxLearned = 100 // in one run
	maxPages   = 8   // for one target
	maxHeals   = 50  // in one report
	maxLists   = 20  // learned for places in one run, since each takes the whole page
	// A fingerprint is taken anew this often, to follow a page's slow drift.
	refreshAfter = 24 * time.Hour
	// A text that has changed counts again once it has stayed the same for this many runs.
	stableRuns = 3
)

// Entries are what is stored with a script, by key.
type Entries = map[string]json.RawMessage

// A Memory holds a script's entries during one run, and collects what the run learns and heals.
// It stores nothing itself: see [Memory.Outcome]. It is safe for concurrent use.
type Memory struct {
	Script string // its name
	// Marks is the run's. An entry keeps the mark that it was learned under, and gives it back when it heals or is quoted.
	Marks *confine.Cell

	input  string   // the run's, as JSON
	inputs []string // the values in it

	mu           sync.Mutex
	stored       Entries
	keysByTarget map[string][]string
	learned      Entries         // stored if the run succeeds
	offered      Entries         // stored in any case
	resolved     map[string]bool // keys whose own target has worked in this run
	losses       map[string]Loss // by key
	heals        []Heal
	lists        int // how many pages were read for the list of a place
}

// NewMemory starts from what earlier runs have stored.
func NewMemory(script string, stored Entries, input json.RawMessage) *Memory {
	m := &Memory{
		Script: script, Marks: new(confine.Cell), input: string(input), stored: stored,
		keysByTarget: map[string][]string{}, learned: Entries{}, offered: Entries{}, resolved: map[string]bool{}, losses: map[string]Loss{},
	}
	m.collectInputs(gjson.ParseBytes(input))
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		_, target, _ := strings.Cut(key, " ")
		m.keysByTarget[target] = append(m.keysByTarget[target], key)
	}
	return m
}

func (m *Memory) collectInputs(value gjson.Result) {
	const maxInputs = 1000
	if value.Type == gjson.JSON {
		value.ForEach(func(_, inner gjson.Result) bool {
			m.collectInputs(inner)
			return len(m.inputs) < maxInputs
		})
	} else if text := value.String(); text != "" && len(text) <= 200 {
		m.inputs = append(m.inputs, text)
	}
}

// keyOf names a target on a kind of page: the same selector means other things on other pages.
func keyOf(target, address string) string {
	page, err := url.Parse(address)
	if err != nil {
		return "/ " + target
	}
	parts := strings.Split(page.EscapedPath(), "/")
	for i, part := range parts {
		if strings.ContainsAny(part, "0123456789") {
			parts[i] = "*"
		}
	}
	if len(target) > 500 {
		target = digest(target)
	}
	return page.Hostname() + "/" + digest(strings.Join(parts, "/")) + " " + target
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}

func (m *Memory) inputDigest(address string) string {
	return digest(m.input + " " + address)
}

// lookupLocked decodes the entry for key, which is an exact match. Without one, it decodes
// that of the same target on the site's other pages, if they agree on its label.
func (m *Memory) lookupLocked(key string, into any) (found, exact bool) {
	if entry := m.stored[key]; entry != nil {
		return json.Unmarshal(entry, into) == nil, true
	}
	host, _, _ := strings.Cut(key, "/")
	_, target, _ := strings.Cut(key, " ")
	var entry json.RawMessage
	for _, other := range m.keysByTarget[target] {
		if !strings.HasPrefix(other, host+"/") || m.stored[other] == nil { // this run has added it
			continue
		}
		if entry != nil && gjson.GetBytes(entry, "label").Str != gjson.GetBytes(m.stored[other], "label").Str {
			return false, false
		}
		entry = m.stored[other]
	}
	return json.Unmarshal(entry, into) == nil, false
}

// lookup returns the results of lookupLocked and canLearnLocked, but prefers what this run has learned.
func (m *Memory) lookup(key string, into any) (found, exact, canLearn bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if entry := m.learned[key]; entry != nil { // the next page of a list that has healed is like the last
		return json.Unmarshal(entry, into) == nil, true, false
	}
	found, exact = m.lookupLocked(key, into)
	return found, exact, m.canLearnLocked(key)
}

// canLearnLocked reports whether key is new to this run, and within the limits.
func (m *Memory) canLearnLocked(key string) bool {
	_, target, _ := strings.Cut(key, " ")
	return m.learned[key] == nil && len(m.learned) < maxLearned && (m.stored[key] != nil || len(m.keysByTarget[target]) < maxPages)
}

// Recall returns a search for the target's element, or nil if it is unknown or must not heal.
// learn says that the caller should take a fingerprint and pass it to Learn.
func (m *Memory) Recall(target locator.Target, address string) (search *Search, learn bool) {
	key := keyOf(target.Text, address)
	m.mu.Lock()
	defer m.mu.Unlock()
	// A target that has worked in this run has not drifted: its absence is an answer, as on a last page.
	if m.resolved[key] || asksForState(target.Text) {
		return nil, false
	}
	old := new(Fingerprint)
	found, exact := m.lookupLocked(key, old)
	if !found || len(old.Locators) == 0 {
		return nil, m.canLearnLocked(key)
	}
	search = &Search{Old: old, target: target, inputs: m.inputs, inputChanged: old.InputDigest != m.inputDigest(address)}
	if !exact && search.inputChanged && !old.isButton() && !old.isField() {
		old.UnstableRuns = max(old.UnstableRuns, 1)
	}
	isStale := time.Since(old.Learned) > refreshAfter || old.Of == 0
	isSettling := old.UnstableRuns > 0 && old.UnstableRuns < stableRuns
	return search, m.canLearnLocked(key) && (!exact || isStale || isSettling)
}

// MarkResolved notes that a target has found its element without healing. It will not heal later in this run.
func (m *Memory) MarkResolved(target locator.Target, address string) {
	m.markResolved(keyOf(target.Text, address))
}

func (m *Memory) markResolved(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.resolved) < 100*MaxEntries {
		m.resolved[key] = true
	}
}

func (m *Memory) isResolved(key string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.resolved[key]
}

// HasRoomForList reports whether a fingerprint should come with the page, so that the list of a place can be learned.
func (m *Memory) HasRoomForList() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lists < maxLists
}

// Learn remembers the element that a target has found. Only the first for each kind of page counts.
func (m *Memory) Learn(target, address string, now Fingerprint) {
	key := keyOf(target, address)
	listing := now.Listing
	now.Listing = nil
	if parsed, err := locator.Parse(target); err == nil && listing != nil {
		page := parseNumbered(listing.Markup)
		if now.Index = placeOf(parsed, &now, page, listing, m.inputs); now.Index == nil {
			now.Record = recordOf(parsed, page, listing, m.inputs)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.canLearnLocked(key) {
		return
	}
	if listing != nil && listing.Markup != "" {
		m.lists++
	}
	var old Fingerprint
	if found, _ := m.lookupLocked(key, &old); found {
		now.Waited = max(now.Waited, old.Waited/2)
		now.Chosen = old.Chosen
		if now.Of == 1 { // its list is down to one item
			now.Index = cmp.Or(now.Index, old.Index)
		}
		now.UnstableRuns = max(old.UnstableRuns-1, 0)
		if old.Text != now.Text && now.Index == nil && !now.isButton() && !now.isField() && !isReworded(old.Text, now.Text) {
			now.UnstableRuns = stableRuns
		}
	}
	m.storeLocked(key, m.withRunDetails(now, address))
}

func (m *Memory) withRunDetails(f Fingerprint, address string) Fingerprint {
	f.Learned = time.Now()
	f.Mark = m.Marks.Mark()
	f.InputDigest = m.inputDigest(address)
	f.ShowsInput = slices.ContainsFunc(m.inputs, func(value string) bool { return mentions(f.Text, value) })
	return f
}

func (m *Memory) store(key string, entry any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.storeLocked(key, entry)
}

// storeLocked adds to what the run has learned.
func (m *Memory) storeLocked(key string, entry any) {
	_, target, _ := strings.Cut(key, " ")
	if m.stored[key] == nil {
		m.keysByTarget[target] = append(m.keysByTarget[target], key)
	}
	m.learned[key], _ = json.Marshal(entry) // plain data
}

// Report adds a heal to the run's outcome, unless it is there already.
func (m *Memory) Report(heal Heal) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.heals) < maxHeals && !slices.ContainsFunc(m.heals, func(h Heal) bool {
		return h.Target == heal.Target && h.Field == heal.Field && h.Selector == heal.Selector
	}) {
		m.heals = append(m.heals, heal)
	}
}

// A Loss is something that the script used to read, and that neither its selector nor a stand-in gives.
type Loss struct{ What, Why string }

func (m *Memory) noteLoss(key string, loss Loss) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.losses) < maxHeals {
		m.losses[key] = loss
	}
}

// Losses returns those of the run, but for the fields that a later page did have.
func (m *Memory) Losses() (losses []Loss) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(m.losses)) {
		if !m.resolved[key] {
			losses = append(losses, m.losses[key])
		}
	}
	return losses
}

// Outcome returns the run's heals, and the entries to store. A failed run gives only its offers.
func (m *Memory) Outcome(succeeded bool) ([]Heal, Entries) {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries := maps.Clone(m.offered)
	if succeeded {
		maps.Copy(entries, m.learned)
	}
	return slices.Clone(m.heals), entries
}

// offer is a candidate that the caller may choose after a refusal.
type offer struct {
	Key         string      `json:"key"`
	Target      string      `json:"target"`
	Fingerprint Fingerprint `json:"fingerprint"`
}

// Offer keeps a candidate for a target, and returns the id to choose it by.
func (m *Memory) Offer(target, address string, candidate Fingerprint) string {
	key := keyOf(target, address)
	id := "c" + digest(key + candidate.Path + candidate.Label)[:7]
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.offered) < maxHeals {
		m.offered["offer "+id], _ = json.Marshal(offer{key, target, m.withRunDetails(candidate, address)})
	}
	return id
}

// Choose returns the entries that make an offered candidate its target's element, or nil if there is no such offer.
func Choose(stored Entries, id string) (Entries, Heal) {
	var o offer
	if json.Unmarshal(stored["offer "+id], &o) != nil {
		return nil, Heal{}
	}
	o.Fingerprint.Chosen = true
	entry, _ := json.Marshal(o.Fingerprint)
	return Entries{o.Key: entry}, Heal{Target: o.Target, Element: o.Fingerprint.Label, Selector: o.Fingerprint.Selector()}
}
