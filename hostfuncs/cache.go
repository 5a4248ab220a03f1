package hostfuncs

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/browser"
	"glovebox/internal/web/fetch"
	"glovebox/safety"
)

func init() {
	declare(Operation{
		Name:        "cache_get",
		Description: "Read an entry of the session's cache, or list its keys.",
		Details:     "Returns `{found, value, ttl_ms}`, or `{keys}`. The key of a cached response is its URL, and the value is its text.",
		Guests:      true,
		PageText:    true,
		NonBlocking: true,
	}, cacheGet)
	declare(Operation{
		Name:        "cache_set",
		Description: "Store a value in the session's cache.",
		Details:     "A value under a URL answers each cached fetch of it, so no secret is used on that origin for the rest of the session.",
		Permission:  safety.Full,
		Guests:      true,
		NonBlocking: true,
	}, cacheSet)
	declare(Operation{
		Name:        "cache_clear",
		Description: "Remove entries from the session's cache.",
		Details:     "Returns `{removed}`.",
		Permission:  safety.Full,
		Guests:      true,
		NonBlocking: true,
	}, cacheClear)
}

// throughCache supplies a tab's documents through the session's cache.
func throughCache(c *call, sessionName string, ttl time.Duration) (browser.Supplier, error) {
	s, err := c.session(sessionName)
	return func(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
		request.CacheFor = ttl
		return s.Fetch(ctx, c.policy, request, c.run != nil)
	}, err
}

type cacheGetArgs struct {
	Key     string `json:"key,omitempty" jsonschema:"Leave out to list the keys"`
	Session string `json:"session,omitempty"`
}

type cacheEntry struct {
	Found bool            `json:"found"`
	Value json.RawMessage `json:"value,omitempty"`
	TTLMS int64           `json:"ttl_ms,omitempty"`
}

func cacheGet(_ context.Context, c *call, args cacheGetArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	if args.Key == "" {
		return map[string][]string{"keys": s.HTTP.Cache.Keys()}, nil
	}
	key, isURL := fetch.CacheKey(args.Key)
	if isURL { // the policy may have narrowed since the response was kept
		if err := c.policy.Visit(key).Err(); err != nil {
			return nil, err
		}
	}
	if isURL {
		c.noteReading(key)
	}
	value, ttl := s.Cached(key)
	return cacheEntry{Found: value != nil, Value: value, TTLMS: ttl.Milliseconds()}, nil
}

type cacheSetArgs struct {
	Key     string          `json:"key"`
	Value   json.RawMessage `json:"value" jsonschema:"Any JSON"`
	TTLMS   uint32          `json:"ttl_ms,omitempty" jsonschema:"How long it lasts; five minutes by default"`
	Session string          `json:"session,omitempty"`
}

func cacheSet(_ context.Context, c *call, args cacheSetArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	key, isURL := fetch.CacheKey(args.Key)
	if isURL {
		if err := c.policy.Visit(key).Err(); err != nil {
			return nil, err
		}
		if err := s.Plant(key, "cache_set wrote an entry for it"); err != nil {
			return nil, err
		}
	}
	ttl := cmp.Or(milliseconds(args.TTLMS), fetch.DefaultTTL)
	return map[string]any{"key": key, "ttl_ms": ttl.Milliseconds()}, s.HTTP.Cache.Set(key, args.Value, ttl)
}

type cacheClearArgs struct {
	Pattern string `json:"pattern,omitempty" jsonschema:"The whole key, in which * stands for any text; all by default"`
	Session string `json:"session,omitempty"`
}

func cacheClear(_ context.Context, c *call, args cacheClearArgs) (any, error) {
	s, err := c.session(args.Session)
	if err != nil {
		return nil, err
	}
	return map[string]int{"removed": s.HTTP.Cache.Clear(cmp.Or(args.Pattern, "*"))}, nil
}
