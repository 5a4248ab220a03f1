package egress

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	// acceptRetryDelay lets file descriptors come free after Accept has failed.
	acceptRetryDelay = 50 * time.Millisecond
)

// Proxy is a SOCKS5 server on loopback, for one browser context. SOCKS leaves name
// lookup to the proxy and carries any protocol over TCP unchanged. One goroutine
// sets it up, serves and closes it; each connection gets a goroutine of its own.
type Proxy struct {
	// Admit, if set before Serve, is asked before the dialer is. It may wait, and false drops the connection.
	Admit func(ctx context.Context, hostPort string) bool
	// AdmitSocket, if set before Serve, is also asked before a page's own messages pass; see [Proxy.Rules].
	AdmitSocket func(ctx context.Context, hostPort string) bool
	// Bridge, if set before Serve, reports whether the browser is unable to trust one of the policy's
	// extra authorities. The proxy then checks that authority's sites for it; see [BridgeKey].
	Bridge func(authority *x509.Certificate) bool
	// PresentsClientCerts, if set before Serve, also bridges the sites that have a client certificate, whose key the browser never gets.
	PresentsClientCerts bool

	unbridged      recentHosts
	dialer         *Dialer
	failed         func(hostPort string, err error)
	listener       *net.TCPListener
	socketListener *net.TCPListener
	sockets        openSockets
	release        func()
	stop           context.CancelFunc
	serving        sync.WaitGroup
}

// ListenProxy returns a proxy that has its address, and answers nothing until Serve.
func ListenProxy() (*Proxy, error) {
	listener, release, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	socketListener, releaseSockets, err := listenOnLoopback()
	if err != nil {
		release()
		return nil, errors.Join(err, listener.Close())
	}
	releaseBoth := func() {
		release()
		releaseSockets()
	}
	return &Proxy{listener: listener, socketListener: socketListener, release: releaseBoth, stop: func() {}}, nil
}

// listenOnLoopback takes a free port, which no dialer reaches until release is called.
func listenOnLoopback() (listener *net.TCPListener, release func(), err error) {
	if listener, err = net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}); err != nil {
		return nil, nil, err
	}
	address, _ := listener.Addr().(*net.TCPAddr)
	return listener, Reserve(address.AddrPort()), nil
}

// Serve starts a listening proxy, once, to connect through dialer. failed, which
// may be nil, is told of each refusal and dial error before the browser is; it
// is called concurrently.
func (p *Proxy) Serve(dialer *Dialer, failed func(hostPort string, err error)) {
	ctx, stop := context.WithCancel(context.Background())
	p.dialer = dialer
	p.failed = failed
	p.stop = stop
	p.serving.Go(func() { p.accept(ctx, p.listener) })
	p.serving.Go(func() { p.accept(ctx, p.socketListener) })
}

// URL is the proxy's address for all but WebSockets.
func (p *Proxy) URL() string { return "socks5://" + p.listener.Addr().String() }

// Close ends the proxy and its connections, and waits for them. The dialer stays open.
func (p *Proxy) Close() error {
	p.stop()
	err := errors.Join(p.listener.Close(), p.socketListener.Close())
	p.serving.Wait()
	p.release()
	return err
}

func (p *Proxy) accept(ctx context.Context, listener *net.TCPListener) {
	for {
		browser, err := listener.AcceptTCP()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptRetryDelay)
		default:
			p.serving.Go(func() { p.serve(ctx, browser, listener == p.socketListener) })
		}
	}
}

func (p *Proxy) serve(ctx context.Context, browser *net.TCPConn, isSocket bool) {
	defer browser.Close()
	ctx, end := context.WithCancel(ctx)
	defer end()
	defer context.AfterFunc(ctx, func() { _ = browser.Close() })()

	_ = browser.SetDeadline(time.Now().Add(handshakeTimeout)) // If it fails, so does the read.
	hostPort, err := readRequest(browser)
	if err != nil {
		return
	}
	_ = browser.SetDeadline(time.Time{})

	admitSocket := func() bool { return p.admitSocket(ctx, end, hostPort) }
	if p.Admit != nil && !p.Admit(ctx, hostPort) || isSocket && !admitSocket() {
		return
	}
	site, closeSite, err := p.dial(ctx, hostPort)
	if err != nil {
		_ = writeReply(browser, replyFor(err)) // The connection ends either way.
		return
	}
	defer closeSite()
	if writeReply(browser, replySucceeded) != nil {
		return
	}
	var from net.Conn = browser
	if p.AdmitSocket != nil && !isSocket {
		from = &screenedConn{TCPConn: browser, admit: admitSocket}
	}
	if config := p.bridgeConfig(site); config != nil {
		p.bridge(ctx, from, site, config)
		return
	}
	// The bare sockets let the kernel splice the bytes across.
	copyBothWays(from, site.Conn)
}

// dial connects for the browser until closeSite is called or ctx ends, and reports failures.
func (p *Proxy) dial(ctx context.Context, hostPort string) (site *conn, closeSite func(), err error) {
	report := func(err error) {
		if p.failed != nil && ctx.Err() == nil {
			p.failed(hostPort, err)
		}
	}
	if site, err = p.dialer.dial(ctx, "tcp", hostPort); err != nil {
		report(err)
		return nil, nil, err
	}
	if plain, ok := site.Conn.(*plainHTTPConn); ok {
		plain.failed.Store(&report)
	}
	stop := context.AfterFunc(ctx, func() { _ = site.Close() })
	return site, func() {
		stop()
		_ = site.Close() // Nothing more is to be sent.
	}, nil
}

// copyBothWays copies both ways, until both have ended.
func copyBothWays(browser, site net.Conn) {
	var upload sync.WaitGroup
	upload.Go(func() { copyOneWay(site, browser) })
	copyOneWay(browser, site)
	upload.Wait()
}

// copyOneWay copies one direction. A clean end is passed on as a half-close, so that
// the other direction can finish. A broken one is passed on as a reset, or the
// browser would take a cut-off response for a whole one.
func copyOneWay(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil && half.CloseWrite() == nil {
		return
	}
	to = innermost(to) // closing TLS would announce a clean end
	if socket, ok := to.(*net.TCPConn); ok {
		_ = socket.SetLinger(0) // It may be closed already.
	}
	_ = to.Close() // This ends the other direction, which reads from it.
}

// innermost returns the connection under any wrappers, such as TLS.
func innermost(c net.Conn) net.Conn {
	for {
		wrapper, ok := c.(interface{ NetConn() net.Conn })
		if !ok {
			return c
		}
		c = wrapper.NetConn()
	}
}
