package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"

	"golang.org/x/net/proxy"

	"glovebox/safety"
)

const maxConnectReplyBytes = 64 << 10

// dialUpstream connects through the operator's proxy. Unless the profile trusts
// that proxy to resolve names, it is handed an address that was checked here.
func (d *Dialer) dialUpstream(ctx context.Context, policy *safety.Policy, route safety.Route) (net.Conn, netip.Addr, error) {
	dial := func(address string) (net.Conn, error) {
		socket, err := d.tunnel(ctx, policy, route.Proxy, address)
		if err != nil {
			return nil, fmt.Errorf("upstream proxy %s: %w", route.Proxy.Host, err)
		}
		return socket, nil
	}
	addrs := route.Addrs
	if addrs == nil && route.ProxyResolves {
		socket, err := dial(hostPortOf(route))
		return socket, netip.Addr{}, err
	}
	if addrs == nil {
		var err error
		if addrs, err = d.Resolver.LookupNetIP(ctx, "ip", route.Host); err != nil {
			return nil, netip.Addr{}, err
		}
	}
	return dialEach(policy, route, addrs, dial)
}

func (d *Dialer) tunnel(ctx context.Context, policy *safety.Policy, upstream *url.URL, address string) (net.Conn, error) {
	socket, err := (&net.Dialer{Resolver: d.Resolver}).DialContext(ctx, "tcp", upstream.Host)
	if err != nil {
		return nil, err
	}
	if upstream.Scheme == "https" {
		socket = tls.Client(socket, &tls.Config{ServerName: upstream.Hostname(), RootCAs: policy.RootCAs(), MinVersion: tls.VersionTLS12})
	}
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	if upstream.Scheme == "socks5" {
		err = askSOCKS(socket, upstream, address)
	} else {
		err = askHTTP(socket, upstream, address)
	}
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = socket.Close() // The handshake's error is the one that matters.
		return nil, err
	}
	return socket, nil
}

// dialled hands x/net's SOCKS client a connection that is already open.
type dialled struct{ socket net.Conn }

func (d dialled) Dial(_, _ string) (net.Conn, error) { return d.socket, nil }

func askSOCKS(socket net.Conn, upstream *url.URL, address string) error {
	client, err := proxy.FromURL(upstream, dialled{socket})
	if err == nil {
		_, err = client.Dial("tcp", address)
	}
	return err
}

func askHTTP(socket net.Conn, upstream *url.URL, address string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(socket); err != nil {
		return err
	}
	reply, err := http.ReadResponse(bufio.NewReader(byteReader{io.LimitReader(socket, maxConnectReplyBytes)}), request) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if reply.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", reply.StatusCode, http.StatusText(reply.StatusCode))
	}
	return nil
}

// byteReader keeps a bufio.Reader from reading past the reply, into the tunnel.
type byteReader struct{ io.Reader }

func (r byteReader) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }
