// Package signin stores a session's cookies and storage under a name, and decides
// who may use them again. An agent may use what it saved itself, and what the
// operator lends its profile in `state` or `allow_states`. It may never copy what is lent.
package signin

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/browser/storage"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// maxSize bounds a saved sign-in, in bytes.
const maxSize = 32 << 20

// Store holds the saved sign-ins. It is safe for concurrent use.
type Store struct {
	db *store.DB
}

// NewStore returns the sign-ins in db.
func NewStore(db *store.DB) *Store { return &Store{db: db} }

// Saved is a sign-in as it is stored. It is not for concurrent use.
type Saved struct {
	storage.State
	// Agent is the one that saved it, and is nil for the operator.
	Agent *agentName `json:"agent,omitempty"`
	// Mark is that of the session from which an agent saved it, whose other sites it must not open to that data.
	Mark confine.Mark `json:"mark,omitempty"`
	// Assembled says that an agent chose its sites, and no person.
	Assembled bool `json:"assembled,omitempty"`

	name    string
	version [32]byte // a digest of the content as it was last read or written
}

type agentName struct {
	Profile string `json:"profile"`
	Owner   string `json:"owner,omitempty"`
}

// Summary is all that is ever told of a sign-in's content.
type Summary struct {
	Name    string   `json:"name,omitempty"`
	Sites   []string `json:"sites"`
	Cookies int      `json:"cookies"`
	Origins int      `json:"origins_with_storage"`
	LeftOut []string `json:"left_out,omitempty"`
}

// Summary counts what the sign-in holds.
func (s *Saved) Summary() Summary {
	summary := Summary{Name: s.name, Sites: s.Sites(), Cookies: len(s.Cookies), Origins: len(s.Origins)}
	for _, storage := range s.Origins {
		summary.LeftOut = append(summary.LeftOut, storage.LeftOut...)
	}
	return summary
}

// inSession is how a session that has the sign-in remembers it.
func (s *Saved) inSession(lent bool) *session.SignIn {
	return &session.SignIn{Name: s.name, Version: s.version, Sites: s.Sites(), Lent: lent, Assembled: s.Assembled}
}

// CheckName refuses a name that no sign-in can have.
func CheckName(name string) error { return store.CheckName("saved sign-in", name) }

// SaveForOperator stores a state as the operator's own, in place of any of that name.
func (st *Store) SaveForOperator(ctx context.Context, name string, state storage.State) (Summary, error) {
	saved := &Saved{State: state, name: name}
	return saved.Summary(), st.write(ctx, saved)
}

func (st *Store) read(ctx context.Context, name string) (*Saved, error) {
	content, err := st.db.LoadSignIn(ctx, name)
	if err != nil {
		return nil, err
	}
	saved := &Saved{name: name, version: sha256.Sum256(content)}
	if json.Unmarshal(content, saved) != nil { // its error could quote the content
		return nil, fault.New(fault.Invalid, "the saved sign-in %q is damaged", name).Try("A person makes it again with `glovebox login URL --save %s`.", name)
	}
	return saved, nil
}

// write stores a sign-in, unless it is as it was read.
func (st *Store) write(ctx context.Context, saved *Saved) error {
	content := plainjson.Must(saved)
	if len(content) > maxSize {
		return runtime.TooLarge("the sign-in", len(content), maxSize).Try("Sign in within a fresh session, and save that.")
	}
	version := sha256.Sum256(content)
	if version == saved.version {
		return nil
	}
	saved.version = version
	return st.db.SaveSignIn(ctx, saved.name, content)
}

// WriteBack saves what the sites of a session's sign-in have refreshed. It does
// nothing if the session now has another sign-in, or if someone has signed in anew.
func (st *Store) WriteBack(ctx context.Context, s *session.Session, name string) error {
	return s.WithSignIn(func(current *session.SignIn) (*session.SignIn, error) {
		if current.Name != name {
			return nil, nil
		}
		state, err := s.State(ctx, current.Sites)
		if err != nil {
			return nil, err
		}
		saved, err := st.read(ctx, name)
		if err != nil || saved.version != current.Version {
			return nil, err
		}
		saved.State = state
		err = st.write(ctx, saved)
		return saved.inSession(true), err
	})
}
