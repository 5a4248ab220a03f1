// Package devtools adds order to rod's DevTools client: commands leave in the
// order they were started, without waiting for each other, and an event is
// handled before any reply that came after it.
package devtools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"
)

// Transport carries whole messages: a pipe, a WebSocket or a relay.
type Transport = cdp.WebSocketable

// ErrClosed is what a command returns once the transport has failed.
var ErrClosed = errors.New("the DevTools connection is closed")

// Conn is one connection to a browser. It is safe for concurrent use.
type Conn struct {
	rod       *cdp.Client
	transport Transport
	handle    func(*cdp.Event)
	turn      sync.Mutex // taken when a command is started, released when it is written
	alive     context.Context
	end       context.CancelCauseFunc
}

// Connect starts reading. handle runs on the reading goroutine: it may start
// commands, and must not wait for them.
func Connect(transport Transport, handle func(*cdp.Event)) *Conn {
	c := &Conn{transport: transport, handle: handle}
	c.alive, c.end = context.WithCancelCause(context.Background())
	c.rod = cdp.New().Start((*rodSide)(c))
	return c
}

// Alive ends when the transport fails.
func (c *Conn) Alive() context.Context { return c.alive }

// rodSide is the transport as rod sees it: replies only.
type rodSide Conn

func (c *rodSide) Send(message []byte) error {
	defer c.turn.Unlock()
	if c.transport.Send(message) != nil {
		c.end(ErrClosed)
	}
	return context.Cause(c.alive)
}

func (c *rodSide) Read() ([]byte, error) {
	for {
		message, err := c.transport.Read()
		if err != nil {
			c.end(ErrClosed)
			return nil, ErrClosed
		}
		var event cdp.Event
		if bytes.HasPrefix(message, []byte(`{"id":`)) {
			return message, nil
		} else if json.Unmarshal(message, &event) == nil {
			c.handle(&event)
		}
	}
}

// Session addresses one target, or the browser itself if its ID is empty.
type Session struct {
	Conn *Conn
	ID   proto.TargetSessionID
	// Life ends with the target. Chrome leaves a dead target's commands unanswered.
	Life context.Context
}

// Pending is a command that has been started.
type Pending struct {
	done  chan struct{}
	reply []byte
	err   error
}

// Start sends a command and returns at once.
func (s Session) Start(command proto.Request) *Pending {
	p := &Pending{done: make(chan struct{})}
	s.Conn.turn.Lock()
	go func() {
		defer close(p.done)
		p.reply, p.err = s.Conn.rod.Call(s.Life, string(s.ID), command.ProtoReq(), command)
		if p.err != nil && s.Life.Err() != nil {
			p.err = context.Cause(s.Life)
		}
	}()
	return p
}

// Done is closed once the reply is in.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Answered reports whether the reply is in.
func (p *Pending) Answered() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Wait decodes the reply into result, which may be nil.
func (p *Pending) Wait(ctx context.Context, result any) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.done:
	}
	if p.err != nil || result == nil {
		return p.err
	}
	return json.Unmarshal(p.reply, result)
}

// Call sends a command and decodes its reply into result.
func (s Session) Call(ctx context.Context, command proto.Request, result any) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.Start(command).Wait(ctx, result)
}

// Batch is commands that were sent together.
type Batch []*Pending

// StartAll sends the commands in order and returns at once.
func (s Session) StartAll(commands ...proto.Request) Batch {
	batch := make(Batch, len(commands))
	for i, command := range commands {
		batch[i] = s.Start(command)
	}
	return batch
}

// Wait returns the first failure.
func (b Batch) Wait(ctx context.Context) error {
	for _, p := range b {
		if err := p.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// Do sends the commands in one round trip.
func (s Session) Do(ctx context.Context, commands ...proto.Request) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.StartAll(commands...).Wait(ctx)
}

// Refused reports whether Chrome answered the command with an error.
func Refused(err error) bool {
	_, refused := errors.AsType[*cdp.Error](err)
	return refused
}

// Command is a request whose parameters rod's types lack, or leave out when false.
type Command struct {
	Method string
	Params map[string]any
}

// ProtoReq implements [proto.Request].
func (c Command) ProtoReq() string { return c.Method }

// MarshalJSON gives the parameters.
func (c Command) MarshalJSON() ([]byte, error) { return json.Marshal(c.Params) }
