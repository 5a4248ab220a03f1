package mcp

import (
	"context"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"glovebox/internal/presence"
)

// stdioClient is the one client of a server on standard input and output.
const stdioClient = "stdio"

// identityOf is how an MCP client has named itself: in the request if it is stateless, or else when it connected.
func identityOf(ctx context.Context, client string) presence.Identity {
	identity := presence.Identity{Door: "MCP over HTTP"}
	if client == stdioClient {
		identity = presence.Identity{Door: "MCP on stdio", Connected: true}
	}
	var info protocol.Implementation
	if request := server.RequestProtocolInfoFromContext(ctx); request != nil && request.ClientInfo != nil {
		info = *request.ClientInfo
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		info = session.GetClientInfo()
	}
	identity.Name = strings.TrimSpace(info.Name + " " + info.Version)
	return identity
}

// listOnArrival shows a client to the operator before its first call.
func (s *Server) listOnArrival(hooks *server.Hooks) {
	hooks.AddOnSuccess(func(ctx context.Context, _ any, method protocol.MCPMethod, _, _ any) {
		if method == protocol.MethodInitialize || method == protocol.MethodServerDiscover || method == protocol.MethodToolsList {
			caller := callerOf(ctx)
			s.box.Parts().Roster.Agent(caller.Client, caller.Identity)
		}
	})
}
