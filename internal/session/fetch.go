package session

import (
	"context"
	"encoding/json"
	"time"

	"glovebox/internal/web/fetch"
	"glovebox/safety"
)

// Fetch sends a request under a policy, without the browser. At a host's rate
// limit it waits, if told to, and otherwise fails.
func (s *Session) Fetch(ctx context.Context, policy *safety.Policy, request fetch.Request, wait bool) (*fetch.Response, error) {
	policy = policy.Remembering(&s.recognised)
	if request.Secret != "" && policy.Visit(request.URL).Allowed {
		if _, _, err := policy.HeaderSecret(request.Secret, request.URL); err == nil {
			s.SignInWith(request.Secret, request.URL)
		}
	}
	if holder := s.heldBy(); holder != nil {
		if request.Cookies && s.IsPersons() {
			s.Confine(s.MarkOfReading(policy, request.URL))
		}
		policy = policy.Confine(holder.Mark())
	}
	response, err := s.HTTP.Do(ctx, fetch.Guard{Policy: policy, Taint: &s.Taint, Writes: &s.Writes, Limiter: s.pool.parts.Limiter, Wait: wait}, request)
	if err == nil && request.CacheFor > 0 {
		s.pool.countLookup(response.Cached)
	}
	return response, err
}

// Cached returns an entry of the session's cache, or nil, and how long it has left.
func (s *Session) Cached(key string) (value json.RawMessage, ttl time.Duration) {
	value, ttl = s.HTTP.Cache.Get(key)
	s.pool.countLookup(value != nil)
	return value, ttl
}

func (p *Pool) countLookup(hit bool) {
	if hit {
		p.cacheHits.Add(1)
	} else {
		p.cacheMisses.Add(1)
	}
}

// CacheStats add up the caches of the live sessions, and the lookups in all that there have been.
type CacheStats struct {
	Entries, Bytes int
	Hits, Misses   uint64
}

// CacheStats returns the figures as they stand.
func (p *Pool) CacheStats() CacheStats {
	stats := CacheStats{Hits: p.cacheHits.Load(), Misses: p.cacheMisses.Load()}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sessions {
		entries, bytes := s.HTTP.Cache.Size()
		stats.Entries += entries
		stats.Bytes += bytes
	}
	return stats
}
