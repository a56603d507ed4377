package main

// For the scripts about MCP servers. The program mcptest serves on stdio, and
//
//	remote   serves the same at $REMOTE_URL; `visits` lists the requests

import (
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/mcptest"
)

func init() { scriptCommands["remote"] = startRemote }

func startRemote(ts *testscript.TestScript, _ bool, _ []string) {
	s, tools := serversOf(ts), mcptest.New()
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits = append(s.visits, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization")))
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("REMOTE_URL", server.URL+"/mcp")
}
