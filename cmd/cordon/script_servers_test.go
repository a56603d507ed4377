package main

// For the scripts about MCP servers. The program mcptest serves on stdio, and
//
//	remote   serves the same at $REMOTE_URL; `visits` lists the requests
//	forget   make that server forget its sessions, as a restart would

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/dev/mcptest"
)

func init() {
	scriptCommands["remote"] = startRemote
	scriptCommands["forget"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		tools, _ := remotes.Load(ts)
		for session := range tools.(*mcp.Server).Sessions() {
			ts.Check(session.Close())
		}
	}
}

// remotes holds the *mcp.Server of each script that has one.
var remotes sync.Map

func startRemote(ts *testscript.TestScript, _ bool, _ []string) {
	s, tools := serversOf(ts), mcptest.New()
	remotes.Store(ts, tools)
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
