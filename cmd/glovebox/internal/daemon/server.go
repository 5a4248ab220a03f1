package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"glovebox"
	"glovebox/hostfuncs"
	"glovebox/internal/presence"
)

// ClientName is every shell of the user: they share sessions, told apart by name.
const ClientName = "shell"

// Server answers calls at one address, any number at once. Call Serve once, and then Close.
type Server struct {
	address  Address
	listener net.Listener

	active   atomic.Int64
	lastBusy atomic.Int64 // Unix nanoseconds
	mu       sync.Mutex
	stoppers []net.Conn // of those who asked it to stop, and wait to hear that it has
}

// Listen takes the address. It returns nil if another server has it.
func Listen(address Address) (*Server, error) {
	listener, err := address.listen()
	if listener == nil {
		return nil, err
	}
	return &Server{address: address, listener: listener}, err
}

// Serve answers until ctx ends, a client asks it to stop, or it has had no
// call, session or run for idle.
func (s *Server) Serve(ctx context.Context, box *glovebox.Glovebox, idle time.Duration) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var work sync.WaitGroup
	s.lastBusy.Store(time.Now().UnixNano())
	work.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				if !errors.Is(err, net.ErrClosed) {
					stop()
				}
				return
			}
			s.active.Add(1)
			work.Go(func() { s.answer(ctx, conn, box, stop) })
		}
	})
	s.awaitIdle(ctx, box, idle)
	err := s.address.unlisten(s.listener)
	work.Wait()
	return err
}

func (s *Server) awaitIdle(ctx context.Context, box *glovebox.Glovebox, idle time.Duration) {
	for ticks := time.Tick(max(idle/10, time.Millisecond)); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-ticks:
			if s.active.Load() > 0 || box.Parts().Sessions.Len() > 0 || box.Parts().Executor.LiveRuns() > 0 {
				s.lastBusy.Store(now.UnixNano())
			} else if now.Sub(time.Unix(0, s.lastBusy.Load())) >= idle {
				return
			}
		}
	}
}

func (s *Server) answer(ctx context.Context, conn net.Conn, box *glovebox.Glovebox, stop func()) {
	defer func() {
		s.lastBusy.Store(time.Now().UnixNano())
		s.active.Add(-1)
	}()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now().Add(time.Second)) })

	var asked request
	if _, err := conn.Write(greeting); err != nil || json.NewDecoder(conn).Decode(&asked) != nil {
		conn.Close()
		return
	}
	if asked.Stop {
		s.mu.Lock()
		s.stoppers = append(s.stoppers, conn)
		s.mu.Unlock()
		stop()
		return
	}
	defer conn.Close()
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		cancel() // the caller has gone, as after Ctrl-C
	}()
	caller := hostfuncs.Caller{Client: ClientName, DefaultSession: asked.Session, Identity: presence.Identity{Door: "glovebox call", Name: asked.Session}}
	reply := box.Parts().Dispatcher.Call(ctx, caller, asked.Operation, asked.Args)
	_ = json.NewEncoder(conn).Encode(reply) // it fails only if nobody is left to tell
}

// Close tells those who asked the server to stop that everything is cleaned up.
func (s *Server) Close() {
	for _, conn := range s.stoppers {
		conn.Close()
	}
}
