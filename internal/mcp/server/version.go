package server

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Protocol versions are dates, so they compare as text.
const (
	lastWithHandshake = "2025-11-25"
	firstWithRetries  = "2026-07-28"
)

// asksByRetry reports whether a question must go out as the result of a call,
// which the client then repeats with the answer. Before that version, the
// server sends a request of its own while the call stays open.
func asksByRetry(session *mcp.ServerSession) bool {
	params := session.InitializeParams()
	return params != nil && params.ProtocolVersion >= firstWithRetries
}

// settleVersion mends a handshake that offers a later version than any that has
// a handshake. The SDK answers with lastWithHandshake but goes on by the offer,
// and would then refuse to ask in the only way that the client expects.
func settleVersion(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if params, ok := request.GetParams().(*mcp.InitializeParams); ok && params != nil {
			params.ProtocolVersion = min(params.ProtocolVersion, lastWithHandshake)
		}
		return next(ctx, method, request)
	}
}
