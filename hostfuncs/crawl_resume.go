package hostfuncs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"glovebox/internal/crawl"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// crawlPrefix starts the keys in a script's state that hold a crawl's place, one for each URL.
func crawlPrefix(name string) string { return fmt.Sprintf("crawl:%q:", name) }

// crawlMemory returns nil for a crawl that does not resume.
func (c *Call) crawlMemory(ctx context.Context, name string) (*crawl.Memory, error) {
	if name == "" {
		return nil, nil
	}
	prefix, err := c.stateKey(stateArgs{Key: crawlPrefix(name)})
	if err != nil {
		return nil, err
	}
	entries, err := c.DB.ListState(ctx, c.Run.state, prefix)
	memory := &crawl.Memory{Known: make([]crawl.Known, len(entries))}
	for i, entry := range entries {
		if json.Unmarshal(entry.Value, &memory.Known[i]) != nil {
			return nil, fault.New(fault.Invalid, "the state's key %q is not a crawl's", entry.Key).Try("Start afresh with state.clear(%q).", prefix)
		}
	}
	memory.Keep = func(links []crawl.Known) error {
		return c.Run.recording.Flush(func(tx *store.Tx) error {
			for _, link := range links {
				sum := sha256.Sum256([]byte(link.URL))
				if err := tx.SetState(c.Run.state, fmt.Sprintf("%s%x", prefix, sum[:8]), c.policy.Redact(mustMarshal(link)), c.Profile.Library.MaxState); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return memory, err
}

// forgetCrawl lets the next run start from the beginning, once a crawl has reached its end.
func (c *Call) forgetCrawl(ended *liveCrawl) error {
	if ended.resume == "" || !ended.Exhausted() {
		return nil
	}
	return c.changeState(stateArgs{Key: crawlPrefix(ended.resume)}, func(tx *store.Tx, prefix string) error { return tx.ClearState(c.Run.state, prefix) })
}
