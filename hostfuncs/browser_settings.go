package hostfuncs

import (
	"context"
	"net/url"
	"slices"

	"glovebox/internal/browser/emulation"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "browser_cookies",
		Description: "List, set or clear the session's cookies.",
		Details:     "Below the permission full, values are masked. Setting and clearing need automation.",
		Guests:      true, PageText: true, Acts: true,
	}, cookies)
	declare(Operation{
		Name:        "browser_emulate",
		Description: "Set the tab's viewport, device, user agent, locale, time zone, colour scheme, media, offline state or extra headers, or the session's geolocation.",
		Details:     "Returns all that is set. Headers need automation.",
		Guests:      true, Acts: true,
	}, emulate)
}

type cookiesArgs struct {
	Action  string           `json:"action,omitempty" enum:"list,set,clear"`
	URL     string           `json:"url,omitempty" jsonschema:"list: only those sent to this URL"`
	Cookies []storage.Cookie `json:"cookies,omitempty" jsonschema:"set: the cookies"`
	inSession
}

func cookies(ctx context.Context, c *call, args cookiesArgs) (any, error) {
	if (args.Action == "set") != (len(args.Cookies) > 0) {
		return nil, fault.New(fault.Invalid, `cookies go with the action "set", and it needs some`).Try(`Give {"action": "set", "cookies": [{"name", "value", "url"}]}.`)
	}
	if args.Action == "set" || args.Action == "clear" {
		if err := c.require(safety.Automation); err != nil {
			return nil, err
		}
	}
	browserContext, err := browserOf(c, args.Session)
	if err != nil {
		return nil, err
	}
	shown := append(browserContext.URLs(), args.URL)
	switch args.Action {
	case "clear":
		return map[string]bool{"cleared": true}, browserContext.ClearCookies(ctx)
	case "set":
		for _, cookie := range args.Cookies {
			if err := mayHandleCookie(c, cookie, shown); err != nil {
				return nil, err
			}
		}
		return map[string]int{"set": len(args.Cookies)}, browserContext.SetCookies(ctx, args.Cookies)
	}
	all, err := browserContext.Cookies(ctx)
	if args.URL != "" {
		u, err := url.Parse(args.URL)
		if err != nil || u.Host == "" {
			return nil, fault.New(fault.Invalid, "%.200q is not a URL", args.URL).Try("Give a whole one, such as https://example.com/.")
		}
		all = storage.SentTo(u, all)
	}
	all = slices.DeleteFunc(all, func(cookie storage.Cookie) bool { return mayHandleCookie(c, cookie, shown) != nil })
	for i := range all {
		c.noteReading("https://" + all[i].Host())
		all[i].Value = c.policy.MaskCookie(all[i].Value)
	}
	return append([]storage.Cookie{}, all...), err
}

// mayHandleCookie allows the cookies of sites that may be visited. A cookie has no
// port, so it also counts as belonging to any of urls that is on its host.
func mayHandleCookie(c *call, cookie storage.Cookie, urls []string) error {
	for _, address := range urls {
		if u, err := url.Parse(address); err == nil && u.Hostname() == cookie.Host() && c.policy.Visit(address).Allowed {
			return nil
		}
	}
	if cookie.Domain == "" {
		return c.policy.Visit(cookie.URL).Err()
	}
	return c.policy.Visit("https://" + cookie.Host() + cookie.Path).Err()
}

type emulateArgs struct {
	emulation.Settings
	inTab
}

func emulate(ctx context.Context, c *call, args emulateArgs) (any, error) {
	if len(args.Headers) > 0 {
		if err := c.require(safety.Automation); err != nil {
			return nil, err
		}
	}
	tab, err := findTab(ctx, c, args.inTab, targetTimeout)
	if err != nil {
		return nil, err
	}
	return tab.Emulate(ctx, args.Settings)
}
