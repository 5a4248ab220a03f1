package signin

import (
	"context"
	"slices"

	"glovebox/configs"
	"glovebox/internal/browser"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/confine"
)

// Agent is the store as one client may use it under one profile. It is safe for concurrent use.
type Agent struct {
	store   *Store
	profile *configs.Profile
	name    agentName
}

// For returns a client's access to the store.
func (st *Store) For(profile *configs.Profile, client string) Agent {
	return Agent{store: st, profile: profile, name: agentName{Profile: profile.Name, Owner: store.OwnerOf(client)}}
}

// Lends reports whether the operator lets a profile use a saved sign-in.
func Lends(profile *configs.Profile, name string) bool {
	return name == profile.State || slices.Contains(profile.AllowStates, name)
}

func (a Agent) owns(saved *Saved) bool { return saved.Agent != nil && *saved.Agent == a.name }

func (a Agent) notLent(name string) error {
	return fault.New(fault.Denied, "the profile %q does not permit the saved sign-in %q", a.profile.Name, name).
		Try("Use another name, or ask the operator to add this one to allow_states.")
}

// List returns the sign-ins that the agent may use, and the mark of the names that agents have chosen.
func (a Agent) List(ctx context.Context) (_ []store.SignIn, mark confine.Mark, _ error) {
	all, err := a.store.db.SignIns(ctx)
	all = slices.DeleteFunc(all, func(listed store.SignIn) bool {
		saved, err := a.Read(ctx, listed.Name)
		if err == nil && a.owns(saved) {
			mark = mark.Join(saved.Mark)
		}
		return err != nil
	})
	return all, mark, err
}

// Read returns a sign-in that the agent may use.
func (a Agent) Read(ctx context.Context, name string) (*Saved, error) {
	saved, err := a.store.read(ctx, name)
	if err != nil {
		return nil, err
	}
	if !Lends(a.profile, name) && !a.owns(saved) {
		return nil, a.notLent(name)
	}
	return saved, nil
}

// Delete removes a sign-in that the agent saved itself.
func (a Agent) Delete(ctx context.Context, name string) error {
	saved, err := a.store.read(ctx, name)
	if err != nil {
		return err
	}
	if !a.owns(saved) {
		return fault.New(fault.Denied, "the saved sign-in %q is not yours to delete", name).Try("The operator can: `glovebox login --delete %s`.", name)
	}
	return a.store.db.DeleteSignIn(ctx, name)
}

// Blank returns an empty sign-in under a name that the agent may save to. One with no name is never stored.
func (a Agent) Blank(ctx context.Context, name string) (*Saved, error) {
	own := &Saved{name: name, Agent: new(a.name)}
	if name == "" {
		return own, nil
	}
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if Lends(a.profile, name) {
		return &Saved{name: name}, nil // it stays the operator's
	}
	if _, err := a.Read(ctx, name); err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	return own, nil
}

// Load puts a sign-in from Read in place of a session's cookies and storage.
func (a Agent) Load(ctx context.Context, s *session.Session, saved *Saved) error {
	return s.WithSignIn(func(*session.SignIn) (*session.SignIn, error) {
		return saved.inSession(!a.owns(saved)), a.restore(ctx, s, saved, true)
	})
}

// Save fills a sign-in from Blank with the cookies and storage of a session that
// has been through Begin, and stores it.
func (a Agent) Save(ctx context.Context, s *session.Session, saved *Saved) error {
	if a.profile.Browser.Personal {
		return browser.ErrPersonal
	}
	return s.WithSignIn(func(current *session.SignIn) (_ *session.SignIn, err error) {
		// A copy of the agent's own would still work after the operator stopped lending it.
		if current.Lent && saved.Agent != nil {
			return nil, fault.New(fault.Denied, "session %q holds the operator's sign-in %q, which may not be copied to %q", s.Name, current.Name, saved.name).
				Try("Save it under its own name.")
		}
		if saved.State, err = s.State(ctx, nil); err != nil {
			return nil, err
		}
		if len(saved.Sites()) == 0 {
			return nil, fault.New(fault.NotFound, "session %q has no cookies and no storage to save", s.Name).Try("Sign in first, or name the session in which you did.")
		}
		saved.Mark = s.Mark()
		saved.Assembled = current.Assembled || len(current.Sites) == 0
		err = a.store.write(ctx, saved)
		return saved.inSession(saved.Agent == nil), err
	})
}

// Accept takes a sign-in from Blank that a person has filled. It stores it, if
// it has a name, and adds it to what the session has.
func (a Agent) Accept(ctx context.Context, s *session.Session, saved *Saved) error {
	if saved.name != "" {
		if err := a.store.write(ctx, saved); err != nil {
			return err
		}
	}
	return s.WithSignIn(func(current *session.SignIn) (*session.SignIn, error) {
		lent := saved.Agent == nil || current != nil && current.Lent
		return saved.inSession(lent), a.restore(ctx, s, saved, false)
	})
}

// Begin comes before any work that sends a session's cookies. On its first use,
// the session gets the sign-in that the profile names in `state`.
func (a Agent) Begin(s *session.Session) error {
	return s.WithSignIn(func(current *session.SignIn) (*session.SignIn, error) {
		switch {
		case current != nil:
			return nil, nil
		case a.profile.State == "":
			return new(session.SignIn), nil
		}
		// Not the call's context: a session that was left half signed in would outlast the call.
		return a.bringUpToDate(s.Life(), s, current, a.profile.State)
	})
}

// BeginWith is Begin for a run that starts from a named sign-in. It also brings a lasting
// session up to date, since another run may have refreshed the sign-in. It reports whether
// the session has that sign-in: one that has loaded another keeps it, unless the script chose the name.
func (a Agent) BeginWith(ctx context.Context, s *session.Session, name string) (has bool, err error) {
	err = s.WithSignIn(func(current *session.SignIn) (*session.SignIn, error) {
		switch {
		case current == nil || current.Name == name:
			has = true
			return a.bringUpToDate(ctx, s, current, name)
		case name == a.profile.State:
			return nil, nil
		}
		return nil, fault.New(fault.Invalid, "the script asks for the saved sign-in %q, and session %q was started without it", name, s.Name).
			Try("Name a new session, or load it into this one with browser_storage.")
	})
	return has && err == nil, err
}

func (a Agent) bringUpToDate(ctx context.Context, s *session.Session, current *session.SignIn, name string) (*session.SignIn, error) {
	saved, err := a.store.read(ctx, name)
	if err != nil {
		return nil, err
	}
	if current == nil || current.Version != saved.version {
		err = a.restore(ctx, s, saved, false)
	}
	return saved.inSession(true), err
}

// restore puts a sign-in in a session, which it first confines. Below the level that reads cookies, the session's redactor hides its tokens.
func (a Agent) restore(ctx context.Context, s *session.Session, saved *Saved, replace bool) error {
	if a.profile.Browser.Personal {
		return browser.ErrPersonal
	}
	if a.profile.Policy.Permission() < safety.Full {
		for _, token := range saved.Tokens() {
			s.Learn("sign-in", token)
		}
	}
	mark := confine.Of(saved.Sites()...).Join(saved.Mark)
	s.Confine(mark)
	if !saved.Assembled {
		s.Vouch(mark.Sites())
	}
	return s.Restore(ctx, saved.State, replace)
}
