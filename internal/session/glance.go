package session

import (
	"context"

	"glovebox/internal/browser"
)

// TabURLs lists the addresses that the session's tabs show, unredacted. It starts no browser.
func (s *Session) TabURLs() []string {
	if browserContext := s.browser.Load(); browserContext != nil {
		return browserContext.URLs()
	}
	return nil
}

// Glance is [browser.Context.Glance]. It is no use of the session: it neither waits for a hold nor puts off the expiry.
func (s *Session) Glance(ctx context.Context) ([]byte, error) {
	if browserContext := s.browser.Load(); browserContext != nil {
		return browserContext.Glance(ctx)
	}
	return nil, browser.ErrNoPage
}
