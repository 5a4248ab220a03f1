package runtime

import (
	"context"
	"encoding/json"
	"time"
)

// world is the seam: everything that a guest can learn, beyond its input,
// comes through it. Messages are as docs/abi.md describes them.
type world interface {
	start(id uint32, name string, args json.RawMessage)
	cancel(id uint32)
	// next blocks for a reply, or for an event, whose id is zero.
	next() (id uint32, message []byte)
	call(name string, args json.RawMessage) (message []byte)
	prompt(name string) bool
	now() (unixNanoseconds int64)
	seed() [32]byte
	sleep(time.Duration)
	close()
}

func newWorld(ctx context.Context, g *Guest) world {
	var w world
	if g.job.Replay != nil {
		g.replay = &replay{guest: g, journal: g.job.Replay, afresh: newLive(ctx, g)}
		w = g.replay
	} else {
		w = newLive(ctx, g)
	}
	if g.job.Record != nil {
		w = recorder{w, g.job.Record}
	}
	return w
}
