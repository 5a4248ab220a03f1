// Package webhook posts messages to the address that a profile names.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/url"
	"time"

	"glovebox/configs"
	"glovebox/internal/base/plainjson"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
)

const timeout = 15 * time.Second

// Post sends a message as JSON, once. id lets the receiver drop one that it has had already.
// It follows no redirect, and its errors leave out the address, whose path is often a key.
func Post(ctx context.Context, profile *configs.Profile, id string, message any) error {
	policy, err := profile.WebhookPolicy()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	dialer := egress.NewDialer(policy)
	defer dialer.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, profile.Library.Webhook, bytes.NewReader(plainjson.Must(message)))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", id)
	client := http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: &tls.Config{RootCAs: policy.RootCAs()}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fault.New(fault.NavigationFailed, "the webhook answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)).Try("Check the profile's webhook.")
	}
	return nil
}
