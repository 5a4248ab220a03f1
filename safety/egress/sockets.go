package egress

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
)

// A socket is a connection that carries a page's own messages, and no request that the browser could
// show: a WebSocket, or WebRTC over TCP. TLS hides which it is, so the browser is told to bring its WebSockets
// to a port of their own. On the other port, a socket is whatever does not begin as HTTP does.

// Rules is the browser's proxy setting. Chrome takes the rule for "socks" for its WebSockets.
func (p *Proxy) Rules() string {
	return "http=" + p.URL() + ";https=" + p.URL() + ";socks=socks5://" + p.socketListener.Addr().String()
}

// openSockets are those that have been asked for and have not ended. The zero value is ready, and safe for concurrent use.
type openSockets struct {
	mu  sync.Mutex
	all map[*openSocket]bool
}

type openSocket struct {
	hostPort string
	end      context.CancelFunc
}

// admitSocket reports whether a socket may be opened. One that may lasts until ctx ends, and end ends that.
func (p *Proxy) admitSocket(ctx context.Context, end context.CancelFunc, hostPort string) bool {
	if p.AdmitSocket == nil {
		return true
	}
	s := &p.sockets
	socket := &openSocket{hostPort, end}
	s.mu.Lock()
	if s.all == nil {
		s.all = map[*openSocket]bool{}
	}
	s.all[socket] = true
	s.mu.Unlock()
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.all, socket)
	})
	return p.AdmitSocket(ctx, hostPort) && ctx.Err() == nil
}

// CloseSockets ends the sockets that keep does not accept.
func (p *Proxy) CloseSockets(keep func(hostPort string) bool) {
	p.sockets.mu.Lock()
	defer p.sockets.mu.Unlock()
	for socket := range p.sockets.all {
		if !keep(socket.hostPort) {
			socket.end()
		}
	}
}

var errSocketRefused = errors.New("the socket was refused")

// screenedConn is a browser's connection of which nothing can be read until it has shown itself to be HTTP, or been admitted as a socket.
// One goroutine reads it.
type screenedConn struct {
	*net.TCPConn
	admit  func() bool // nil once it has been screened
	unread *bytes.Buffer
	err    error
}

func (c *screenedConn) screen() error {
	if c.admit == nil {
		return c.err
	}
	peeking := &rewindableConn{Conn: c.TCPConn}
	if !beginsAsHTTP(peeking) && peeking.read.Len() > 0 && !c.admit() {
		c.err = errSocketRefused
	}
	c.unread = &peeking.read
	c.admit = nil
	return c.err
}

func (c *screenedConn) Read(p []byte) (int, error) {
	if err := c.screen(); err != nil {
		return 0, err
	}
	if c.unread.Len() > 0 {
		return c.unread.Read(p)
	}
	return c.TCPConn.Read(p)
}

// WriteTo leaves all but the first bytes to the bare socket, which the kernel can splice.
func (c *screenedConn) WriteTo(to io.Writer) (int64, error) {
	if err := c.screen(); err != nil {
		return 0, err
	}
	first, err := c.unread.WriteTo(to)
	if err != nil {
		return first, err
	}
	rest, err := io.Copy(to, c.TCPConn)
	return first + rest, err
}

// NetConn returns the connection that is wrapped.
func (c *screenedConn) NetConn() net.Conn { return c.TCPConn }

// tlsHandshake is the first byte of TLS.
const tlsHandshake = 0x16

// beginsAsHTTP reports whether a connection begins with a method, or with TLS that offers HTTP.
func beginsAsHTTP(c *rewindableConn) (isHTTP bool) {
	first := make([]byte, 4096)
	n, _ := c.Read(first) // the next read meets the error again
	if n == 0 || first[0] != tlsHandshake {
		return first[0] > ' ' && first[0] <= '~'
	}
	again := replayedConn{c, io.MultiReader(bytes.NewReader(first[:n]), c)}
	_ = tls.Server(again, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		isHTTP = slices.Contains(hello.SupportedProtos, "http/1.1")
		return nil, io.EOF // the hello is all that is wanted
	}}).Handshake()
	return isHTTP
}

type replayedConn struct {
	net.Conn
	from io.Reader
}

func (c replayedConn) Read(p []byte) (int, error) { return c.from.Read(p) }
