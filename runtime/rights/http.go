package rights

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Request is an HTTP request that is allowed.
type Request struct {
	Method string
	// URL is the normalised URL that was matched. Send this one.
	URL *url.URL
	// Headers are those of the grant's first matching rule.
	Headers map[string][]HeaderPart
	// Trusted is whether a matching rule of the grant lifts the default flow rule.
	Trusted bool

	endpoint endpoint
}

// HTTP decides one hop of a request. The request is nil unless it is allowed.
// Each address that its host resolves to must then pass [Rights.Address].
func (r *Rights) HTTP(method, rawURL string) (Decision, *Request) {
	method = strings.ToUpper(method)
	d := r.question(HTTP, "")
	e, err := normalizeURL(rawURL)
	if err != nil || method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		d.Target = method + " " + withoutPrivateParts(rawURL)
		return d.refuse(Malformed, "", ""), nil
	}
	d.Target = method + " " + e.target()
	for _, c := range r.Ceilings {
		if c.forbids(HTTP) || c.restricts(HTTP) && findHTTPRule(c.Grant, method, e) == nil {
			return d.refuse(AboveCeiling, "", c.Origin), nil
		}
	}
	rule := findHTTPRule(r.Grant, method, e)
	if rule == nil {
		return d.refuse(NotGranted, "", r.Grant.Origin), nil
	}
	if r.Request != nil && findHTTPRule(*r.Request, method, e) == nil {
		return d.refuse(NotRequested, "", r.Request.Origin), nil
	}
	request := &Request{Method: method, URL: e.url, Headers: rule.Headers, endpoint: e}
	request.Trusted = slices.ContainsFunc(r.Grant.HTTP, func(rule HTTPRule) bool {
		// A HEAD, as uv sends before a download, tells the host no more than a GET.
		return rule.Trusted && (rule.matches(method, e) || method == "HEAD" && rule.matches("GET", e))
	})
	if address := e.knownAddress(); address.IsValid() {
		if refusal := r.Address(request, address); !refusal.Allowed {
			return refusal, nil
		}
	}
	return d.allow(rule.Pattern, rule.Origin), request
}

// Address decides whether request may be sent to address. One that is not
// public must be named, with the port, by the grant and by each ceiling that
// restricts HTTP; localhost names the loopback addresses.
func (r *Rights) Address(request *Request, address netip.Addr) Decision {
	e := request.endpoint
	d := r.question(HTTP, request.Method+" "+e.target())
	address = address.Unmap().WithZone("")
	if isPublic(address) {
		return d.allow("", "")
	}
	names := func(rule HTTPRule) bool {
		p, err := parseURLPattern(rule.Pattern)
		return err == nil && p.matchesPort(e) && p.names(address)
	}
	for _, c := range r.Ceilings {
		if c.restricts(HTTP) && !slices.ContainsFunc(c.Grant.HTTP, names) {
			return d.refuse(AboveCeiling, address.String(), c.Origin)
		}
	}
	if !slices.ContainsFunc(r.Grant.HTTP, names) {
		return d.refuse(PrivateAddress, address.String(), "")
	}
	return d.allow("", "")
}

func findHTTPRule(g Grant, method string, e endpoint) *HTTPRule {
	for i, rule := range g.HTTP {
		if rule.matches(method, e) {
			return &g.HTTP[i]
		}
	}
	return nil
}

func (rule HTTPRule) matches(method string, e endpoint) bool {
	if !rule.allowsMethod(method) {
		return false
	}
	p, err := parseURLPattern(rule.Pattern)
	return err == nil && p.matches(e)
}

func (rule HTTPRule) methods() []string {
	if rule.Methods == nil {
		return []string{"GET"}
	}
	return rule.Methods
}

func (rule HTTPRule) allowsMethod(method string) bool {
	return slices.ContainsFunc(rule.methods(), func(m string) bool { return m == "*" || strings.EqualFold(m, method) })
}

// target is the URL as messages and logs show it: without the query.
func (e endpoint) target() string { return e.url.Scheme + "://" + e.url.Host + e.url.EscapedPath() }

// knownAddress is the host's address where it takes no resolver to tell.
func (e endpoint) knownAddress() netip.Addr {
	if e.host == "localhost" {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	address, _ := netip.ParseAddr(e.host)
	return address
}

// withoutPrivateParts drops the query and password of text that may not parse.
func withoutPrivateParts(rawURL string) string {
	if end := strings.IndexAny(rawURL, "?#"); end >= 0 {
		rawURL = rawURL[:end]
	}
	if at := strings.LastIndexByte(rawURL, '@'); at >= 0 {
		return "…" + rawURL[at:]
	}
	return rawURL
}

// notPublic lists the ranges that netip calls global although they are not,
// and those that carry an IPv4 address inside.
var notPublic = []string{
	"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
	"::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48", "100::/64", "2001::/32", "2002::/16", "fec0::/10",
}

func isPublic(address netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64
		bytes := address.As16()
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}
