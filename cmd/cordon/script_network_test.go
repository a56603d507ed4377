package main

// Commands for the scripts about commands' network:
//
//	site DIR      serve DIR with TLS at $SITE_URL, and as any *.example.com through a proxy
//	              at $HTTPS_PROXY. A path that ends in /echo gives the Authorization header
//	              back, and a bare repository NAME.git is served by git. `visits` lists the requests.
//	freeport VAR  set VAR to a loopback port that is not in use

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

const noResolver = "TEST_NO_RESOLVER"

func init() {
	scriptCommands["site"], scriptCommands["freeport"] = startSite, freePort
	if os.Getenv(noResolver) != "" { // this is the program, in a script with a site
		net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			return nil, errors.New("tests ask no name server")
		}}
	}
}

func startSite(ts *testscript.TestScript, _ bool, args []string) {
	s, root := serversOf(ts), ts.MkAbs(args[0])
	git, _ := exec.LookPath("git")
	repositories := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits = append(s.visits, strings.TrimSpace(r.Method+" "+r.Host+r.RequestURI+" "+r.Header.Get("Authorization")))
		s.mu.Unlock()
		switch {
		case strings.HasSuffix(r.URL.Path, "/echo"):
			fmt.Fprintln(w, "you sent", r.Header.Get("Authorization"))
		case strings.Contains(r.URL.Path, ".git/"):
			repositories.ServeHTTP(w, r)
		default:
			http.FileServer(http.Dir(root)).ServeHTTP(w, r)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	ts.Defer(server.Close)
	proxy := httptest.NewServer(tunnelTo(server.Listener.Addr().String()))
	ts.Defer(proxy.Close)

	authority := filepath.Join(ts.Getenv("HOME"), "site.crt")
	ts.Check(os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	ts.Setenv("SITE_URL", server.URL)
	ts.Setenv("HTTPS_PROXY", proxy.URL)
	ts.Setenv("SSL_CERT_FILE", authority)
	ts.Setenv(noResolver, "1")
}

// tunnelTo is a proxy for which every host is at address.
func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, client)
			server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func freePort(ts *testscript.TestScript, _ bool, args []string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	defer listener.Close()
	ts.Setenv(args[0], fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
}
