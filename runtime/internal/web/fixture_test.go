package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/call/calltest"
	"cordon/runtime/rights"
)

const (
	token = "tok_Ab3/x+Y=9<z>Qq"
	// public is an address for documentation. Like every other it is only ever
	// given to the fixture's dialer, which connects to the fixture's servers.
	public = "203.0.113.7"
)

// fixture is a broker whose whole network is two loopback servers: one with TLS,
// for port 443, and one without for every other port.
type fixture struct {
	*broker
	t   *testing.T
	log *calltest.Recorder

	mu               sync.Mutex
	names            map[string][]string // any other name resolves to public
	resolved, dialed []string
	received         []received
}

type received struct {
	method, host, uri, body string
	header                  http.Header
}

func allow(pattern string, methods ...string) rights.HTTPRule {
	return rights.HTTPRule{Pattern: pattern, Methods: methods}
}

func withToken(rule rights.HTTPRule) rights.HTTPRule {
	rule.Headers = map[string][]rights.HeaderPart{"X-Api-Key": {{Text: "Bearer "}, {Secret: "api"}}}
	return rule
}

// redirects answers /go?to=URL with a 302, and /keep?to=URL with a 307.
func redirects(w http.ResponseWriter, r *http.Request) {
	if to := r.URL.Query().Get("to"); to != "" {
		w.Header().Set("Location", to)
		if strings.HasSuffix(r.URL.Path, "/keep") {
			w.WriteHeader(http.StatusTemporaryRedirect)
		} else {
			w.WriteHeader(http.StatusFound)
		}
		return
	}
	_, _ = io.WriteString(w, "hello")
}

func newFixture(t *testing.T, handler http.HandlerFunc, rules ...rights.HTTPRule) *fixture {
	f := &fixture{t: t, log: new(calltest.Recorder), names: map[string][]string{}}
	f.broker = newBroker(Options{
		Rights:     &rights.Rights{Skill: "test", Workspace: "/w", Grant: rights.Grant{HTTP: rules}},
		Supervisor: f.log, Limits: call.Limits{Output: 1 << 20}, Secrets: map[string]string{"api": token},
	})
	record := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		f.mu.Lock()
		f.received = append(f.received, received{r.Method, r.Host, r.RequestURI, string(body), r.Header})
		f.mu.Unlock()
		handler(w, r)
	})
	plain, secure := httptest.NewServer(record), httptest.NewUnstartedServer(record)
	secure.EnableHTTP2, secure.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())
	f.tls = func() *tls.Config { return &tls.Config{RootCAs: roots} }
	f.resolve = func(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.resolved = append(f.resolved, host)
		texts, listed := f.names[host]
		if !listed {
			texts = []string{public}
		} else if texts == nil {
			return nil, errors.New("no such host")
		}
		for _, text := range texts {
			addresses = append(addresses, netip.MustParseAddr(text))
		}
		return addresses, nil
	}
	f.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		f.mu.Lock()
		f.dialed = append(f.dialed, address)
		f.mu.Unlock()
		server := plain
		if strings.HasSuffix(address, ":443") {
			server = secure
		}
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	return f
}

type answer struct {
	reply
	body string
}

func (f *fixture) do(asked request, body string) (answer, error) {
	header, _ := json.Marshal(asked)
	header, replyBody, err := f.serve(f.t.Context(), header, []byte(body))
	got := answer{body: string(replyBody)}
	if err == nil {
		err = json.Unmarshal(header, &got.reply)
	}
	return got, err
}

func (f *fixture) must(asked request, body string) answer {
	f.t.Helper()
	got, err := f.do(asked, body)
	if err != nil {
		f.t.Fatalf("%s: %v", asked.URL, err)
	}
	return got
}

func (f *fixture) requests() []received {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.received)
}

// denied checks that a request is denied for cause, and that the denial is the last event.
func (f *fixture) denied(asked request, cause rights.Cause) {
	f.t.Helper()
	_, err := f.do(asked, "")
	denial, ok := errors.AsType[*call.DeniedError](err)
	if !ok || denial.Decision.Cause != cause {
		f.t.Fatalf("%s %s: got %v, want a denial because %s", asked.Method, asked.URL, err, cause)
	}
	if events := f.log.Events(); len(events) == 0 || events[len(events)-1].Denial != denial {
		f.t.Errorf("%s: the denial was not observed", asked.URL)
	}
}

// fails checks that a request fails with an error that holds text.
func (f *fixture) fails(asked request, text string) error {
	f.t.Helper()
	_, err := f.do(asked, "")
	if err == nil || !strings.Contains(err.Error(), text) {
		f.t.Fatalf("got %.200v, want an error with %q", err, text)
	}
	return err
}

func get(url string) request { return request{URL: url} }
