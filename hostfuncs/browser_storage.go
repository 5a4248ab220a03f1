package hostfuncs

import (
	"context"

	"glovebox/internal/session/signin"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "browser_storage",
		Description: "Save the session's cookies and storage as a named sign-in, load one in their place, or list or delete them.",
		Details: "The content is never shown. You may use those that you saved, and those that the profile names in `state` or `allow_states`. " +
			"Open tabs show a loaded one once they are reloaded. Saving and deleting need automation.",
		Guests: true, Acts: true,
	}, webStorage)
}

type storageArgs struct {
	Action string `json:"action" enum:"save,load,list,delete"`
	Name   string `json:"name,omitempty"`
	inSession
}

func webStorage(ctx context.Context, c *call, args storageArgs) (any, error) {
	agent := c.parts.SignIns.For(c.profile, c.Client)
	if args.Action == "list" {
		listed, mark, err := agent.List(ctx)
		c.Narrow(mark)
		return listed, err
	}
	if err := signin.CheckName(args.Name); err != nil {
		return nil, err
	}
	if args.Action == "load" {
		return loadSignIn(ctx, c, agent, args)
	}
	if err := c.require(safety.Automation); err != nil {
		return nil, err
	}
	if c.withholds("browser_storage "+args.Action, args.Name) {
		return map[string]string{"withheld": args.Name}, nil
	}
	if args.Action == "save" {
		return saveSignIn(ctx, c, agent, args)
	}
	return map[string]string{"deleted": args.Name}, agent.Delete(ctx, args.Name)
}

func loadSignIn(ctx context.Context, c *call, agent signin.Agent, args storageArgs) (any, error) {
	saved, err := agent.Read(ctx, args.Name)
	if err != nil {
		return nil, err
	}
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	return saved.Summary(), agent.Load(ctx, s, saved)
}

func saveSignIn(ctx context.Context, c *call, agent signin.Agent, args storageArgs) (any, error) {
	saved, err := agent.Blank(ctx, args.Name)
	if err != nil {
		return nil, err
	}
	s, err := c.signedInSession(args.Session)
	if err != nil {
		return nil, err
	}
	err = agent.Save(ctx, s, saved)
	return saved.Summary(), err
}
