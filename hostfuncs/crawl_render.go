package hostfuncs

import (
	"context"

	"github.com/tidwall/gjson"

	"glovebox/internal/browser"
)

// A rendered crawl calls the first before it reads a page, and the second after a handler that had the tab.
func init() {
	declare(Operation{Name: "crawl_await_whole", Listing: Hidden, Local: true}, crawlAwaitWhole)
	declare(Operation{Name: "crawl_is_growing", Listing: Hidden, Local: true}, crawlIsGrowing)
}

type crawlAwaitWholeArgs struct {
	Patient    bool   `json:"patient,omitempty"`
	Ready      target `json:"ready,omitzero" type:"string"`
	CheckReady bool   `json:"checkReady,omitempty"`
	inTab
}

func crawlAwaitWhole(ctx context.Context, c *call, args crawlAwaitWholeArgs) (any, error) {
	tab, err := findTab(ctx, c, args.inTab, targetTimeout, args.Ready.Target)
	if err != nil {
		return nil, err
	}
	if len(args.Ready.Steps) == 0 {
		return tab.AwaitWhole(ctx, args.Patient)
	}
	return tab.AwaitReady(ctx, args.Patient, args.CheckReady, func() (int64, error) {
		counts, err := tab.Ask(ctx, browser.Question{Target: args.Ready.Target, Ask: "count"})
		return gjson.GetBytes(counts, "attached").Int(), err
	})
}

func crawlIsGrowing(ctx context.Context, c *call, args inTab) (any, error) {
	tab, err := findTab(ctx, c, args, targetTimeout)
	if err != nil {
		return nil, err
	}
	return tab.IsGrowing(ctx)
}
