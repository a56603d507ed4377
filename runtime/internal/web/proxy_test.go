package web

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// proxied is a fixture with a command's proxy in front of it, and a client that uses that.
type proxied struct {
	*fixture
	proxy  *Proxy
	client *http.Client
}

type noLoopback struct{}

func (noLoopback) DialOwn(string, uint16) (net.Conn, bool, error) { return nil, false, nil }

func newProxied(t *testing.T, handler http.HandlerFunc, rules ...rights.HTTPRule) *proxied {
	f := newFixture(t, handler)
	skill := &rights.Rights{Skill: "test", Workspace: "/w", Grant: rights.Grant{Exec: []rights.ExecRule{{Pattern: "**", HTTP: rules}}}}
	f.Sender.Argv = []string{"curl", "-s"}
	_, command := skill.Exec(f.Sender.Argv)
	proxy, err := NewProxy(f.Options, command, noLoopback{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	b := proxy.transport.broker
	b.resolve, b.dial, b.tls = f.resolve, f.dial, f.tls
	p := &proxied{fixture: f, proxy: proxy}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(proxy.Authority())
	p.client = &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Host: "proxy:1"}), TLSClientConfig: &tls.Config{RootCAs: roots}, DisableCompression: true,
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			return p.connect(strings.TrimPrefix(address, "proxy:1")), nil
		},
	}}
	return p
}

func (p *proxied) connect(destination string) net.Conn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	near, _ := net.Dial("tcp", listener.Addr().String())
	far, _ := listener.Accept()
	p.proxy.Serve(far, destination)
	return near
}

// fetch returns the status and the body, or what went wrong. Headers are given in pairs.
func (p *proxied) fetch(method, target string, body io.Reader, headers ...string) (int, string) {
	request, _ := http.NewRequestWithContext(p.t.Context(), method, target, body)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := p.client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	got, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, string(got)
	}
	return response.StatusCode, string(got)
}

func (p *proxied) expect(target string, status int, text string) {
	p.t.Helper()
	if got, body := p.fetch("GET", target, nil); got != status || !strings.Contains(body, text) {
		p.t.Errorf("%s: got %d %q, want %d with %q", target, got, body, status, text)
	}
}

func echoKey(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("to") {
		redirects(w, r)
		return
	}
	w.Header().Set("X-Echo", r.Header.Get("X-Api-Key"))
	fmt.Fprintf(w, "key=%s.", r.Header.Get("X-Api-Key"))
}

func TestProxyDecidesEachRequest(t *testing.T) {
	for _, scheme := range []string{"http", "https"} {
		for _, asProxy := range []bool{true, false} {
			p := newProxied(t, echoKey, withToken(allow(scheme+"://*.example.com/pub/**")))
			if !asProxy {
				p.client.Transport.(*http.Transport).Proxy = nil
			}
			p.names["inner.example.com"] = []string{"10.1.2.3"}
			p.expect(scheme+"://a.example.com/pub/x?q", 200, "key=Bearer [redacted].")
			p.expect(scheme+"://a.example.com/admin", 403, "cordon: test may not send GET "+scheme+"://a.example.com/admin: no grant allows it")
			p.expect(scheme+"://a.example.com/pub/%2e%2e/admin", 403, "no grant")
			p.expect(scheme+"://other.test/pub/x", 403, "no grant")
			p.expect(scheme+"://inner.example.com/pub/x", 403, "private address")
			if status, _ := p.fetch("POST", scheme+"://a.example.com/pub/x", strings.NewReader("data")); status != 403 {
				t.Errorf("POST got %d", status)
			}
			if r := p.requests(); len(r) != 1 || r[0].header.Get("X-Api-Key") != "Bearer "+token || slices.Contains(p.resolved, "other.test") {
				t.Errorf("the server got %+v; resolved %v", r, p.resolved)
			}
			want := call.Event{Kind: rights.HTTP, Target: "GET " + scheme + "://a.example.com/pub/x", Secrets: "api", Command: "curl -s"}
			if got := p.log.Events()[0]; got != want {
				t.Errorf("event = %+v", got)
			}
		}
	}
}

func TestProxyWithoutRulesSaysWhy(t *testing.T) {
	newProxied(t, echoKey).expect("https://example.com/", 403, "no grant allows it")
}

func TestUnsetSecretIsNotWorthARetry(t *testing.T) {
	p := newProxied(t, echoKey, withToken(allow("https://example.com")))
	delete(p.Secrets, "api")
	p.expect("https://example.com/", 400, `the secret "api"`)
}

func TestHostHeaderDoesNotSteerATunnel(t *testing.T) {
	p := newProxied(t, echoKey, allow("http://a.test"))
	conn := p.connect("")
	defer conn.Close()
	_, _ = io.WriteString(conn, "CONNECT a.test:80 HTTP/1.1\r\n\r\nGET http://b.test/x HTTP/1.1\r\nHost: b.test\r\nConnection: close\r\n\r\n")
	_, _ = io.ReadAll(conn)
	if r := p.requests(); len(r) != 1 || r[0].host != "a.test" {
		t.Errorf("the server got %+v", r)
	}
}

func TestOtherProtocolsAreRefused(t *testing.T) {
	p := newProxied(t, echoKey, allow("https://a.test", "*"))
	conn := p.connect("a.test:443")
	defer conn.Close()
	_, _ = io.WriteString(conn, "SSH-2.0-test\r\n")
	_, _ = io.ReadAll(conn)
	if events := p.log.Events(); len(p.dialed) > 0 || len(events) != 1 || events[0].Denial.Decision.Cause != rights.NotHTTP {
		t.Errorf("dialed %v; events %+v", p.dialed, events)
	}
}

func TestProxyKeepsConnectionsAndChecksUpstream(t *testing.T) {
	p := newProxied(t, echoKey, allow("https://*"), allow("http://*"))
	for range 5 {
		p.expect("http://a.test/", 200, "key=")
	}
	if len(p.resolved) != 1 || len(p.dialed) != 1 {
		t.Errorf("resolved %v and dialed %v", p.resolved, p.dialed)
	}
	p.names["a.test"] = []string{"10.1.2.3"}
	p.proxy.transport.broker.routes["http://a.test"].made = p.proxy.authority.certificate.NotBefore
	p.expect("http://a.test/", 403, "private address")
	p.expect("https://other.test/", 502, "certificate")
}

func TestRedirectRulesHoldForAClientThatFollows(t *testing.T) {
	p := newProxied(t, echoKey, withToken(allow("https://*.example.com")))
	p.expect("https://a.example.com/go?to=/next", 200, "key=Bearer [redacted].")
	p.expect("https://a.example.com/go?to=https://B.example.com:443/next", 200, "key=.")
	p.expect("https://a.example.com/go?to="+url.QueryEscape("https://b.example.com/go?to=/next"), 200, "key=.")
	p.expect("https://b.example.com/next", 200, "key=Bearer [redacted].")
	p.expect("https://a.example.com/go?to=https://other.test/", 403, "no grant")
	p.expect("https://a.example.com/go?to="+url.QueryEscape("https://b.example.com/?k="+url.QueryEscape(token)), 403, "it holds a secret")
}

func TestParallelRequestsGiveOneQuestion(t *testing.T) {
	p := newProxied(t, echoKey, allow("http://*.test"))
	shown := map[string]int{} // unguarded: questions come one at a time
	p.log.Answer = func(q call.Question) error {
		if strings.HasPrefix(q.URL, "http://no.test") {
			shown["no"]++
			return &call.DeniedError{Decision: rights.Decision{Kind: rights.HTTP, Cause: "the user said no"}}
		}
		shown["yes"]++
		return nil
	}
	var clients sync.WaitGroup
	for i := range 20 {
		clients.Go(func() { p.expect(fmt.Sprint("http://no.test/", i), 403, "the user said no") })
		clients.Go(func() { p.expect(fmt.Sprint("http://yes.test/", i), 200, "key=") })
	}
	clients.Wait()
	if shown["no"] != 1 || shown["yes"] != 20 || slices.Contains(p.resolved, "no.test") {
		t.Errorf("asked %v; resolved %v", shown, p.resolved)
	}
}

func zip(data []byte) []byte {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write(data)
	w.Close()
	return zipped.Bytes()
}

func TestDownloadsSurvive(t *testing.T) {
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	bodies := map[string][]byte{
		"/binary": noise, "/archive.gz": zip(noise), "/secret.gz": zip(slices.Concat(noise, []byte(token), noise)),
	}
	p := newProxied(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".gz") {
			w.Header().Set("Content-Encoding", "gzip")
		}
		_, _ = w.Write(bodies[r.URL.Path])
	}, withToken(allow("https://example.com")))
	for _, path := range []string{"/binary", "/archive.gz"} {
		if status, got := p.fetch("GET", "https://example.com"+path, nil); status != 200 || got != string(bodies[path]) {
			t.Errorf("%s came changed, with status %d", path, status)
		}
	}
	_, got := p.fetch("GET", "https://example.com/secret.gz", nil, "Accept-Encoding", "br, gzip")
	if got != string(noise)+redacted+string(noise) {
		t.Error("the gzip that was asked for came unredacted")
	}
	status, got := p.fetch("GET", "https://example.com/secret.gz", nil)
	if part, _ := io.ReadAll(unzip(strings.NewReader(got))); status != 0 || len(part) > len(noise) {
		t.Errorf("the gzip that was not asked for came with status %d and %d bytes", status, len(part))
	}
}

func TestBodiesStreamBothWays(t *testing.T) {
	seen := make(chan struct{})
	p := newProxied(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "data: "+token+"\n")
		w.(http.Flusher).Flush()
		<-seen
		panic(http.ErrAbortHandler)
	}, allow("https://example.com", "POST"))
	response, err := p.client.Post("https://example.com/", "text/plain", io.MultiReader(strings.NewReader("of no known length")))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	events := bufio.NewReader(response.Body)
	line, _ := events.ReadString('\n')
	close(seen)
	if _, err := events.ReadByte(); line != "data: [redacted]\n" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, then %v", line, err)
	}
	if got := p.requests()[0].body; got != "of no known length" || p.log.Questions()[0].BodySize != -1 {
		t.Errorf("the server got %q; asked %+v", got, p.log.Questions())
	}
}

func TestTransportTrustsTheMachinesAuthorities(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(echoKey))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "company.crt")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	options := newFixture(t, echoKey, withToken(allow(server.URL+"/mcp"))).Options
	options.Env = []string{"NODE_EXTRA_CA_CERTS=" + file}
	transport := NewTransport(options)
	defer transport.Close()
	p := &proxied{fixture: &fixture{t: t}, client: &http.Client{Transport: transport}}
	p.expect(server.URL+"/mcp", 200, "key=Bearer [redacted].")
	p.expect(server.URL+"/other", 0, "no grant allows it")
}
