package presence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"glovebox/internal/base/pause"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/store"
)

const (
	heartbeat    = store.AgentLease / 3
	maxBackoff   = 10 * time.Second
	leaveTimeout = 500 * time.Millisecond
)

// publisher exchanges a roster's news for the operator's orders. It belongs to one goroutine.
type publisher struct {
	*Roster
	id       string
	listed   map[string]bool // the agents that the database may have
	lastBeat time.Time       // when all of them were last written
}

func newPublisher(r *Roster) *publisher {
	return &publisher{Roster: r, id: newID(), listed: map[string]bool{}}
}

// run begins with a pause, so a process that soon ends never writes.
func (p *publisher) run() {
	period := cmp.Or(p.parts.Period, time.Second)
	for delay := period; pause.For(p.life, delay) == nil; {
		if err := p.exchange(); err != nil {
			p.parts.Log.Debug().Err(err).Msg("cannot list this process's agents")
			p.lastBeat = time.Time{}
			delay = min(2*delay, maxBackoff)
		} else {
			delay = period
		}
		if len(p.listed) == 0 && p.rest() {
			return
		}
	}
	if len(p.listed) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
		defer cancel()
		_ = p.parts.DB.PublishAgents(ctx, store.AgentNews{Left: slices.Collect(maps.Keys(p.listed))}) // or else their lease runs out
	}
}

func (p *publisher) exchange() error {
	agents := p.present()
	if len(agents)+len(p.listed) == 0 {
		return nil
	}
	if open, err := p.parts.DB.OpenAside(p.life); !open {
		return err
	}
	ctx, cancel := context.WithTimeout(p.life, store.AgentLease)
	defer cancel()
	orders, err := p.parts.DB.AgentOrders(ctx, p.id)
	if err != nil {
		return err
	}
	for _, a := range agents {
		var order store.Agent
		if i := slices.IndexFunc(orders, func(o store.Agent) bool { return o.ID == a.id }); i >= 0 {
			order = orders[i]
		}
		p.obey(a, order)
	}
	return p.publish(ctx, agents)
}

// obey leaves what may be slow to other goroutines.
func (p *publisher) obey(a *Agent, order store.Agent) {
	for _, s := range a.end(order.EndAsked) {
		p.work.Go(p.parts.Sessions.Remove(s))
	}
	if a.watch(order) {
		p.work.Go(func() { a.takePicture(p.life) })
	}
}

func (p *publisher) publish(ctx context.Context, agents []*Agent) error {
	beat := time.Since(p.lastBeat) >= heartbeat
	profile := p.parts.Profile()
	news := store.AgentNews{Roster: p.id, States: map[string][]byte{}, Pictures: map[string][]byte{}}
	left := maps.Clone(p.listed)
	for _, a := range agents {
		delete(left, a.id)
		p.listed[a.id] = true
		if picture, fresh := a.takeFreshPicture(beat); fresh {
			news.Pictures[a.id] = picture
		}
		if state, described := a.describe(profile.Policy, beat); described {
			state.Profile = profile.Name
			state.Process = p.parts.Process
			news.States[a.id] = plainjson.Must(state)
		}
	}
	news.Left = slices.Collect(maps.Keys(left))
	if len(news.States)+len(news.Pictures)+len(news.Left) == 0 {
		return nil
	}
	if err := p.parts.DB.PublishAgents(ctx, news); err != nil {
		return err
	}
	maps.DeleteFunc(p.listed, func(id string, _ bool) bool { return left[id] })
	if beat {
		p.lastBeat = time.Now()
	}
	return nil
}
