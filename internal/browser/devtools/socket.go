package devtools

import (
	"context"
	"net/http"

	"github.com/coder/websocket"
)

// Loopback is the client for a browser on this machine. It takes no proxy from the environment and follows no redirect.
var Loopback = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Socket is a [Transport] over a WebSocket.
type Socket struct{ conn *websocket.Conn }

// NewSocket takes over a connection whose peer is trusted: a screenshot can have any size.
func NewSocket(conn *websocket.Conn) Socket {
	conn.SetReadLimit(-1)
	return Socket{conn}
}

// Send writes one message.
func (s Socket) Send(message []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, message)
}

// Read returns the next message.
func (s Socket) Read() ([]byte, error) {
	_, message, err := s.conn.Read(context.Background())
	return message, err
}

// Close drops the connection.
func (s Socket) Close() { _ = s.conn.CloseNow() }
