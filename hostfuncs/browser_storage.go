package hostfuncs

import (
	"context"
	"slices"

	"glovebox/internal/browser"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "browser_storage",
		Description: "Save the session's cookies and storage as a named sign-in, load one in their place, or list or delete them.",
		Details: "The content is never shown. You may use those that you saved, and those that the profile names in `state` or `allow_states`. " +
			"Open tabs show a loaded one once they are reloaded. Saving and deleting need automation.",
		Guests: true, Acts: true,
	}, storage)
}

type storageArgs struct {
	Action string `json:"action" enum:"save,load,list,delete"`
	Name   string `json:"name,omitempty"`
	inSession
}

// SignInSummary is all that is told of a sign-in's content.
type SignInSummary struct {
	Name    string   `json:"name,omitempty"`
	Sites   []string `json:"sites"`
	Cookies int      `json:"cookies"`
	Origins int      `json:"origins_with_storage"`
	LeftOut []string `json:"left_out,omitempty"`
}

func (s *savedSignIn) summary() SignInSummary {
	summary := SignInSummary{Name: s.name, Sites: s.Sites(), Cookies: len(s.Cookies), Origins: len(s.Origins)}
	for _, storage := range s.Origins {
		summary.LeftOut = append(summary.LeftOut, storage.LeftOut...)
	}
	return summary
}

func storage(ctx context.Context, call *Call, args storageArgs) (any, error) {
	if args.Action == "list" {
		return call.listSignIns(ctx)
	}
	if err := store.CheckName("saved sign-in", args.Name); err != nil {
		return nil, err
	}
	if args.Action == "load" {
		return call.loadSignIn(ctx, args.Session, args.Name)
	}
	if err := call.Require(safety.Automation); err != nil {
		return nil, err
	}
	if args.Action == "save" {
		return call.saveSignIn(ctx, args.Session, args.Name)
	}
	saved, err := call.readSignIn(ctx, args.Name)
	if err != nil {
		return nil, err
	} else if !call.made(saved) {
		return nil, fault.New(fault.Denied, "the saved sign-in %q is not yours to delete", args.Name).Try("The operator can: `glovebox login --delete %s`.", args.Name)
	}
	return map[string]string{"deleted": args.Name}, call.DB.DeleteSignIn(ctx, args.Name)
}

func (c *Call) made(saved *savedSignIn) bool { return saved.Agent != nil && *saved.Agent == c.agent() }

func (c *Call) errNotLent(name string) error {
	return fault.New(fault.Denied, "the profile %q does not permit the saved sign-in %q", c.Profile.Name, name).
		Try("Use another name, or ask the operator to add this one to allow_states.")
}

func (c *Call) listSignIns(ctx context.Context) (any, error) {
	all, err := c.DB.SignIns(ctx)
	return slices.DeleteFunc(all, func(s store.SignIn) bool {
		saved, err := c.readSignIn(ctx, s.Name)
		return err != nil || !lends(c.Profile, s.Name) && !c.made(saved)
	}), err
}

func (c *Call) loadSignIn(ctx context.Context, sessionName, name string) (any, error) {
	saved, err := c.readSignIn(ctx, name)
	if err != nil {
		return nil, err
	} else if !lends(c.Profile, name) && !c.made(saved) {
		return nil, c.errNotLent(name)
	}
	s, err := c.Session(sessionName)
	if err != nil {
		return nil, err
	}
	return saved.summary(), s.WithSignIn(func(*session.SignIn) (*session.SignIn, error) {
		return saved.held(!c.made(saved)), c.restore(ctx, s, saved.State, true)
	})
}

// blankSignIn returns an empty sign-in under a name that the caller may save to.
func (c *Call) blankSignIn(ctx context.Context, name string) (*savedSignIn, error) {
	if err := store.CheckName("saved sign-in", name); err != nil {
		return nil, err
	}
	if lends(c.Profile, name) {
		return &savedSignIn{name: name}, nil
	}
	if old, err := c.readSignIn(ctx, name); err == nil && !c.made(old) {
		return nil, c.errNotLent(name)
	} else if err != nil && !fault.Is(err, fault.NotFound) {
		return nil, err
	}
	return &savedSignIn{name: name, Agent: new(c.agent())}, nil
}

func (c *Call) saveSignIn(ctx context.Context, sessionName, name string) (any, error) {
	if c.Profile.Browser.Personal {
		return nil, browser.ErrPersonal
	}
	saved, err := c.blankSignIn(ctx, name)
	if err != nil {
		return nil, err
	}
	s, err := c.signedInSession(sessionName)
	if err != nil {
		return nil, err
	}
	err = s.WithSignIn(func(current *session.SignIn) (*session.SignIn, error) {
		// A copy of the agent's own would outlast the operator's leave.
		if current.Lent && saved.Agent != nil {
			return nil, fault.New(fault.Denied, "session %q holds the operator's sign-in %q, which may not be copied to %q", s.Name, current.Name, name).
				Try("Save it under its own name.")
		}
		if saved.State, err = s.State(ctx, nil); err != nil {
			return nil, err
		} else if len(saved.Sites()) == 0 {
			return nil, fault.New(fault.NotFound, "session %q has no cookies and no storage to save", s.Name).Try("Sign in first, or name the session in which you did.")
		}
		err = c.writeSignIn(ctx, saved)
		return saved.held(saved.Agent == nil), err
	})
	return saved.summary(), err
}
