package rights

import (
	"net/netip"
	"strings"
	"testing"
)

func httpGrant(patterns ...string) Grant {
	var g Grant
	for _, pattern := range patterns {
		g.HTTP = append(g.HTTP, HTTPRule{Pattern: pattern})
	}
	return g
}

func TestHTTPMatchesTheNormalisedURL(t *testing.T) {
	r := &Rights{Grant: httpGrant("https://good.example/repos/*/**", "https://*.cdn.example:8443")}
	for raw, want := range map[string]string{
		"https://GOOD.example.:443/repos/a/./b/../c?q=1#f": "https://good.example/repos/a/c?q=1",
		"https://good.example/repos/a/x%2Fy/":              "https://good.example/repos/a/x%2Fy/",
		"https://b\u00fccher.cdn.example:8443":             "https://xn--bcher-kva.cdn.example:8443/",
	} {
		if d, request := r.HTTP("get", raw); !d.Allowed || request.URL.String() != want {
			t.Errorf("%s: %s, %v; want %s", raw, d, request, want)
		}
	}
	for raw, want := range map[string]Cause{
		"http://good.example/repos/a": NotGranted, "https://good.example:444/repos/a": NotGranted,
		"https://good.example.evil.example/repos/a": NotGranted, "https://evilcdn.example:8443/": NotGranted,
		"https://good.example/repos/a/../../admin": NotGranted, "https://good.example/repos/a/%2e%2E/.%2e/admin": NotGranted,
		"https://good.example/repos%2Fa/b":         NotGranted,
		"https://good.example/repos/a/..%2F..%2Fx": Malformed, "https://good.example/repos/a/%252e%252e/x": Malformed,
		"https://good.example/repos/a/..;/x": Malformed, `https://good.example/repos/a/..\..\x`: Malformed,
		"https://good.example/repos/a/%00": Malformed, "https://u:hush@good.example/repos/a": Malformed,
		"file:///x": Malformed, "https://2130706433/": Malformed, "https://good.example/x?hush": NotGranted, "ftp://x/?hush": Malformed,
	} {
		d, request := r.HTTP("GET", raw)
		expect(t, d, want)
		if request != nil || strings.Contains(d.String(), "hush") {
			t.Errorf("%s: request %v, message %s", raw, request, d)
		}
	}
	d, _ := r.HTTP("POST", "https://good.example/repos/a")
	expect(t, d, NotGranted)
}

func TestPrivateAddressesMustBeNamed(t *testing.T) {
	r := &Rights{Grant: httpGrant("https://*/**", "https://10.0.0.5/**", "https://localhost:8443/**")}
	_, request := r.HTTP("GET", "https://good.example/")
	for address, want := range map[string]Cause{
		"203.0.113.7": "", "2001:db8::1": "", "10.0.0.5": "", "::ffff:10.0.0.5": "",
		"127.0.0.1": PrivateAddress, "::1": PrivateAddress, "::ffff:127.0.0.1": PrivateAddress, "10.0.0.6": PrivateAddress,
		"169.254.1.1": PrivateAddress, "fe80::1%eth0": PrivateAddress, "fd00::1": PrivateAddress, "0.0.0.0": PrivateAddress,
		"100.64.0.1": PrivateAddress, "64:ff9b::7f00:1": PrivateAddress, "2002:7f00:1::": PrivateAddress, "224.0.0.1": PrivateAddress,
	} {
		expect(t, r.Address(request, netip.MustParseAddr(address)), want)
	}
	for raw, want := range map[string]Cause{"https://localhost:8443/": "", "https://localhost/": PrivateAddress, "https://[::ffff:7f00:1]/": PrivateAddress} {
		d, _ := r.HTTP("GET", raw)
		expect(t, d, want)
	}
	r.Ceilings = []Ceiling{{Grant: httpGrant("https://*/**"), Restricts: []Kind{HTTP}}}
	expect(t, r.Address(request, netip.MustParseAddr("10.0.0.5")), AboveCeiling)
}

func TestHTTPRequestAndCeilingNarrow(t *testing.T) {
	r := &Rights{
		Grant: httpGrant("https://*/**"), Request: new(httpGrant("https://a.example", "https://b.example")),
		Ceilings: []Ceiling{{Grant: httpGrant("https://a.example", "https://c.example"), Restricts: []Kind{HTTP}}},
	}
	for host, want := range map[string]Cause{"a": "", "b": AboveCeiling, "c": NotRequested} {
		d, _ := r.HTTP("GET", "https://"+host+".example/")
		expect(t, d, want)
	}
	r.Ceilings = []Ceiling{{Forbid: []Kind{HTTP}}}
	d, _ := r.HTTP("GET", "https://a.example/")
	expect(t, d, AboveCeiling)
}

func FuzzNormalizeURL(f *testing.F) {
	f.Add("https://a.example/b/%2e%2e/c%2Fd?e")
	f.Add("http://[::1]:8/.//..")
	f.Add("http://a.b\xe5")
	f.Fuzz(func(t *testing.T, raw string) {
		first, err := normalizeURL(raw)
		if err != nil {
			return
		}
		second, err := normalizeURL(first.url.String())
		if err != nil || second.target() != first.target() {
			t.Fatalf("%q is sent as %s, which reads as %v (%v)", raw, first.url, second.url, err)
		}
	})
}

func TestTrustInGetCoversHeadButAllowsNothing(t *testing.T) {
	r := &Rights{Grant: Grant{HTTP: []HTTPRule{{Pattern: "https://a.example/**", Trusted: true}}}}
	if d, _ := r.HTTP("HEAD", "https://a.example/x"); d.Allowed {
		t.Error("a rule for GET allows HEAD")
	}
	r.Grant.HTTP = append(r.Grant.HTTP, HTTPRule{Pattern: "https://*/**", Methods: []string{"*"}})
	for method, want := range map[string]bool{"GET": true, "HEAD": true, "POST": false} {
		if _, request := r.HTTP(method, "https://a.example/x"); request.Trusted != want {
			t.Errorf("%s: trusted is %v", method, request.Trusted)
		}
	}
}
