// Package presence shows the operator every agent of a database, whichever process or machine
// it is connected to, and carries the operator's orders back.
//
// A call only notes what it does in its [Agent], in memory. Once a second the process's [Roster] writes
// what has changed and reads the orders, so no call waits for the database. A [Board] is the operator's side.
package presence

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/base/clip"
	"glovebox/internal/session"
	"glovebox/internal/store"
)

const (
	// idleExpiry is how long an agent that holds no connection is listed after its last call. Its sessions last as long.
	idleExpiry = 30 * time.Minute
	// maxNames bounds the agents of one client, which chooses their names. Any more are listed as one.
	maxNames = 32
	// maxName bounds a name in memory. It is longer than what is shown, since a secret that was cut in two would not be masked.
	maxName = 1000
)

// Identity is how a caller has presented itself. The zero value is a caller that is no agent, such as the operator.
type Identity struct {
	Door      string // the way by which it calls, in words for the operator
	Name      string // the client's own text; may be empty
	Connected bool   // it is there for as long as the process is
}

// Parts are what a roster works with.
type Parts struct {
	Profile  func() *configs.Profile // the one in force
	Process  string                  // names this one
	DB       *store.DB
	Sessions *session.Pool
	Log      zerolog.Logger
	Period   time.Duration // between two exchanges with the database; a second by default
}

// Roster has the agents of one process under one profile. It does no work while it has none.
// It is safe for concurrent use, and a nil Roster has no agents.
type Roster struct {
	parts Parts
	life  context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup

	mu         sync.Mutex
	agents     map[key]*Agent
	publishing bool
}

// key is a client and its identity, or a run's id.
type key struct {
	client   string
	identity Identity
	run      string
}

// NewRoster returns an empty roster. Close it before its database.
func NewRoster(parts Parts) *Roster {
	r := &Roster{parts: parts, agents: map[key]*Agent{}}
	r.life, r.stop = context.WithCancel(context.Background())
	return r
}

// Agent returns a client's agent of that identity, which is listed from now on. It is nil for the zero identity.
func (r *Roster) Agent(client string, identity Identity) *Agent {
	if r == nil || identity.Door == "" {
		return nil
	}
	identity.Name = clip.Head(identity.Name, maxName)
	r.mu.Lock()
	defer r.mu.Unlock()
	wanted := key{client: client, identity: identity}
	if r.agents[wanted] == nil && r.namesOf(client) >= maxNames {
		wanted.identity.Name = ""
	}
	a := r.findOrAdd(wanted)
	a.update(func() { a.active = time.Now() }) // under the roster's lock, so that it cannot expire before its call begins
	return a
}

// AgentOfRun lists a run that belongs to no agent, until leave is called.
func (r *Roster) AgentOfRun(client string, identity Identity, run Run) (a *Agent, leave func()) {
	if r == nil {
		return nil, func() {}
	}
	identity.Connected = true
	own := key{client: client, identity: identity, run: run.ID()}
	r.mu.Lock()
	defer r.mu.Unlock()
	a = r.findOrAdd(own)
	a.Attach(run)
	return a, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.agents, own)
	}
}

// namesOf needs the lock.
func (r *Roster) namesOf(client string) (count int) {
	for known := range r.agents {
		if known.client == client && known.run == "" {
			count++
		}
	}
	return count
}

// findOrAdd needs the lock.
func (r *Roster) findOrAdd(wanted key) *Agent {
	if a := r.agents[wanted]; a != nil {
		return a
	}
	wanted.identity.Name = strings.Clone(wanted.identity.Name) // it may be the head of a long text
	now := time.Now()
	a := &Agent{
		id: newID(), client: wanted.client, identity: wanted.identity, since: now, active: now, changed: true,
		calls: map[*Call]bool{}, runs: map[Run]bool{}, sessions: map[*session.Session]bool{},
	}
	r.agents[wanted] = a
	if !r.publishing && r.life.Err() == nil {
		r.publishing = true
		r.work.Go(newPublisher(r).run)
	}
	return a
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

// present lists the agents that have not gone.
func (r *Roster) present() []*Agent {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.agents, func(_ key, a *Agent) bool { return a.tidy() })
	return slices.Collect(maps.Values(r.agents))
}

// rest reports whether the publisher may end. The next agent then starts another.
func (r *Roster) rest() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.publishing = len(r.agents) > 0
	return !r.publishing
}

// Close takes the roster's agents off the list. If the database does not answer at once, their lease does.
func (r *Roster) Close() {
	r.mu.Lock()
	r.stop()
	r.mu.Unlock()
	r.work.Wait()
}
