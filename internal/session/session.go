// Package session keeps each client's named sessions: what one line of work
// holds between calls, apart from every other.
package session

import (
	"time"

	"glovebox/internal/fetch"
	"glovebox/internal/intercept"
	"glovebox/safety"
	"glovebox/safety/egress"
)

// Default names the session of a call that names none.
const Default = "default"

// Session is one client's cookies, connections and interceptors under one name.
type Session struct {
	Name         string
	Dialer       *egress.Dialer // every connection of the session; its policy is the one in force
	Taint        safety.Taint
	Interceptors intercept.Set
	HTTP         *fetch.Client

	// The rest is guarded by the pool's lock.
	key      key
	users    int   // calls and runs that are using it now
	hold     *Hold // the run that has it to itself, if any
	lastUsed time.Time
	expiry   *time.Timer
}

type key struct{ client, profile, name string }

func newSession(key key, policy *safety.Policy) *Session {
	s := &Session{Name: key.name, Dialer: egress.NewDialer(policy), key: key}
	s.HTTP = fetch.NewClient(s.Dialer, &s.Interceptors)
	return s
}

func (s *Session) close() {
	s.HTTP.Close()
	s.Dialer.Close()
}
