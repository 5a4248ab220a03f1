package hostfuncs

import (
	"context"

	"glovebox/internal/browser"
	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "intercept_add",
		Description: "Allow, block, modify or mock the session's requests, the browser's and fetch's alike.",
		Details: "Returns `{id}`. The newest rule that matches decides, and none can let through what the guard refuses. " +
			"From then on the session uses no secret on an origin that the rule could affect.",
		Permission: safety.Full,
		Guests:     true,
	}, interceptAdd)
	declare(Operation{
		Name:        "intercept_remove",
		Description: "Remove one of the session's interceptors, or all.",
		Details:     "Returns `{removed}`.",
		Permission:  safety.Full,
		Guests:      true,
	}, interceptRemove)
	declare(Operation{
		Name:        "intercept_media",
		Description: "Have the session's browser skip images, fonts and media, or load them again.",
		Details:     "Returns `{was}`, the earlier setting.",
		Guests:      true,
	}, interceptMedia)
	declare(Operation{
		Name:        "browser_route",
		Description: "Start or stop holding the session's requests, each of which the guest then hears of and answers. It ends with the run.",
		Permission:  safety.Automation, Listing: Hidden, PageText: true,
	}, route)
	declare(Operation{
		Name:        "browser_route_answer",
		Description: "Abort a held request or let it go on; or, with the permission full, change or answer it.",
		Permission:  safety.Automation, Listing: Hidden,
	}, answerRoute)
}

type routeArgs struct {
	On      bool   `json:"on"`
	Session string `json:"session,omitempty"`
}

func route(_ context.Context, c *call, args routeArgs) (any, error) {
	browserContext, err := browserOf(c, args.Session)
	if err != nil {
		return nil, err
	}
	return nil, browserContext.Route(args.On)
}

type answerRouteArgs struct {
	browser.RouteAnswer
	Session string `json:"session,omitempty"`
}

func answerRoute(ctx context.Context, c *call, args answerRouteArgs) (any, error) {
	browserContext, err := browserOf(c, args.Session)
	if err != nil {
		return nil, err
	}
	if args.Rewrites() {
		err = c.policy.Require(safety.Full, "a route that changes or answers a request, and so could put code in the page,")
	}
	if err == nil {
		err = browserContext.AnswerRoute(ctx, args.RouteAnswer)
	}
	if fault.Is(err, fault.Denied) {
		browserContext.AnswerRefused(args.ID, err)
	}
	return nil, err
}

type interceptAddArgs struct {
	intercept.Rule
	Session string `json:"session,omitempty"`
}

func interceptAdd(_ context.Context, c *call, args interceptAddArgs) (any, error) {
	if err := args.Check(); err != nil {
		return nil, err
	}
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	if err := s.Plant(args.ExposedOrigin(), "an interceptor was added"); err != nil { // first, so that no secret slips in between
		return nil, err
	}
	id, err := s.Interceptors.Add(args.Rule)
	return map[string]string{"id": id}, err
}

type interceptRemoveArgs struct {
	ID      string `json:"id,omitempty" jsonschema:"Leave out to remove all"`
	Session string `json:"session,omitempty"`
}

func interceptRemove(_ context.Context, c *call, args interceptRemoveArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	removed, err := s.Interceptors.Remove(args.ID)
	return map[string]int{"removed": removed}, err
}

type interceptMediaArgs struct {
	Skip    bool   `json:"skip"`
	Session string `json:"session,omitempty"`
}

func interceptMedia(_ context.Context, c *call, args interceptMediaArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	was, err := s.Interceptors.SkipMedia(args.Skip)
	return map[string]bool{"was": was}, err
}
