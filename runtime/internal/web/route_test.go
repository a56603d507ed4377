package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"cordon/runtime/rights"
)

func TestPrivateAddressesAreRefused(t *testing.T) {
	f := newFixture(t, redirects, allow("http://*"))
	for _, address := range []string{
		"127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0",
		"::1", "::", "fe80::1", "fd00::1", "::ffff:127.0.0.1", "::ffff:10.1.2.3", "64:ff9b::a01:203",
	} {
		f.names["inner.test"], f.names["mixed.test"] = []string{address}, []string{public, address}
		f.denied(get("http://inner.test/"), rights.PrivateAddress)
		f.denied(get("http://mixed.test/"), rights.PrivateAddress)
		f.denied(get("http://"+net.JoinHostPort(address, "80")), rights.PrivateAddress)
	}
	f.denied(get("http://localhost/"), rights.PrivateAddress)
	if len(f.dialed) > 0 {
		t.Errorf("dialed %v", f.dialed)
	}
	f.denied(get("http://a.test/go?to=http://inner.test/"), rights.PrivateAddress)
}

func TestNamedPrivateAddressIsAllowed(t *testing.T) {
	f := newFixture(t, redirects, allow("http://inner.test"), allow("http://10.1.2.3"), allow("http://localhost:8080"))
	f.names["inner.test"] = []string{"::ffff:10.1.2.3"}
	f.must(get("http://inner.test/"), "")
	f.must(get("http://localhost:8080/"), "")
	if !slices.Equal(f.dialed, []string{"10.1.2.3:80", "127.0.0.1:8080"}) || len(f.resolved) != 1 {
		t.Errorf("resolved %v and dialed %v", f.resolved, f.dialed)
	}
}

func TestResolvesOnceAndDialsThat(t *testing.T) {
	f := newFixture(t, redirects, allow("http://a.test"))
	answers := []string{public, "10.1.2.3"}
	f.resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		address := netip.MustParseAddr(answers[0])
		answers = answers[1:]
		return []netip.Addr{address}, nil
	}
	f.must(get("http://a.test/go?to=/again"), "")
	f.denied(get("http://a.test/"), rights.PrivateAddress)
	if !slices.Equal(f.dialed, []string{public + ":80"}) {
		t.Errorf("dialed %v", f.dialed)
	}
}

func TestNextAddressIsTried(t *testing.T) {
	f := newFixture(t, redirects, allow("http://*.test"))
	f.names["two.test"], f.names["one.test"], f.names["none.test"] = []string{"2001:db8::1", public}, []string{"2001:db8::1"}, nil
	dial := f.dial
	f.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if address[0] == '[' {
			return nil, errors.New("unreachable")
		}
		return dial(ctx, network, address)
	}
	f.must(get("http://two.test/"), "")
	_ = f.fails(get("http://one.test/x?private"), "GET http://one.test/x: unreachable")
	_ = f.fails(get("http://none.test/"), "no such host")
}

func TestCertificateMustMatchTheName(t *testing.T) {
	_ = newFixture(t, redirects, allow("https://*")).fails(get("https://other.test/"), "certificate")
}

func TestProxyVariables(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			w.WriteHeader(http.StatusForbidden)
		}
	}, allow("http://*"), withToken(allow("https://*")))
	f.Env = []string{"http_proxy=proxy.test:3128", "HTTPS_PROXY=http://me:pw@proxy.test:3129", "NO_PROXY=direct.test"}
	f.names["far.test"], f.names["inner.test"] = nil, []string{"10.1.2.3"}
	f.must(get("http://far.test/x"), "")
	f.must(get("http://direct.test/x"), "")
	_ = f.fails(get("https://example.com/"), "Forbidden")
	f.denied(get("http://inner.test/"), rights.PrivateAddress)
	if want := []string{"proxy.test:3128", public + ":80", "proxy.test:3129"}; !slices.Equal(f.dialed, want) {
		t.Errorf("dialed %v, want %v", f.dialed, want)
	}
	r := f.requests()
	if r[0].uri != "http://far.test/x" || r[2].uri != "example.com:443" || r[2].header.Get("Proxy-Authorization") == "" || r[2].header.Get("X-Api-Key") != "" {
		t.Errorf("the proxy got %+v", r)
	}
	f.Env = []string{"HTTP_PROXY=http://me:hunter2@proxy.test:port"}
	if err := f.fails(get("http://a.test/"), "HTTP_PROXY is not a URL"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error shows the password: %v", err)
	}
}

func TestServiceReachesAGrantedLoopbackServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(redirects))
	defer server.Close()
	options := newFixture(t, redirects, allow(server.URL)).Options
	if _, body, err := Service(options)(t.Context(), []byte(`{"url":"`+server.URL+`"}`), nil); err != nil || string(body) != "hello" {
		t.Errorf("got %q, %v", body, err)
	}
}
