package web

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"cordon/runtime/rights"
)

const (
	maxHeaderBytes = 256 << 10
	// attemptTime is how long one address has to answer while others are untried.
	attemptTime = 3 * time.Second
	// addressTime is how long a host's addresses, and an idle connection, are kept.
	addressTime = 30 * time.Second
	// maxRoutes and maxIdle bound what is kept: origins, and connections to each.
	maxRoutes, maxIdle = 64, 64
)

// A route is the way to one origin. Its transport can reach only the addresses
// that it was made with, or the proxy.
type route struct {
	addresses []netip.Addr
	transport *http.Transport
	made      time.Time
}

// route checks each address of a request's host, and returns the transport that is bound to them.
func (b *broker) route(ctx context.Context, request *rights.Request) (*http.Transport, error) {
	origin := originOf(request.URL)
	r := b.keptRoute(origin)
	if r == nil {
		fresh, err := b.newRoute(ctx, request.URL)
		if err != nil {
			return nil, err
		}
		r = b.keepRoute(origin, fresh)
	}
	for _, address := range r.addresses {
		if decision := b.Rights.Address(request, address); !decision.Allowed {
			return nil, b.deny(decision)
		}
	}
	return r.transport, nil
}

func (b *broker) keptRoute(origin string) *route {
	b.routesMu.Lock()
	defer b.routesMu.Unlock()
	if r := b.routes[origin]; r != nil && time.Since(r.made) < addressTime {
		return r
	}
	return nil
}

// keepRoute returns the route to use. That is the one before, with its open
// connections, if the addresses are the same.
func (b *broker) keepRoute(origin string, fresh *route) *route {
	b.routesMu.Lock()
	defer b.routesMu.Unlock()
	old := b.routes[origin]
	isNew := func(address netip.Addr) bool { return !slices.Contains(old.addresses, address) }
	if old != nil && len(old.addresses) == len(fresh.addresses) && !slices.ContainsFunc(fresh.addresses, isNew) {
		old.made = fresh.made
		return old
	}
	for other, r := range b.routes {
		if other == origin || len(b.routes) >= maxRoutes {
			r.transport.CloseIdleConnections()
			delete(b.routes, other)
		}
	}
	b.routes[origin] = fresh
	return fresh
}

// closeRoutes closes the idle connections and gives up those being made. The
// others end with their requests.
func (b *broker) closeRoutes() {
	b.routesMu.Lock()
	defer b.routesMu.Unlock()
	for _, r := range b.routes {
		r.transport.CloseIdleConnections()
	}
	clear(b.routes)
}

// newRoute resolves the host of target, once.
func (b *broker) newRoute(ctx context.Context, target *url.URL) (*route, error) {
	proxy, err := proxyFor(b.Env, target)
	if err != nil {
		return nil, invalidError{err}
	}
	addresses, err := b.addresses(ctx, target.Hostname())
	// Behind a proxy, outside names often resolve only there.
	if err != nil && proxy == nil {
		return nil, err
	}
	transport := &http.Transport{
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConnsPerHost:    maxIdle,
		IdleConnTimeout:        addressTime,
		DialContext: func(ctx context.Context, _, hostPort string) (net.Conn, error) {
			return b.dialAny(ctx, addresses, hostPort)
		},
	}
	if target.Scheme == "https" || proxy != nil {
		transport.TLSClientConfig = b.tls().Clone()
	}
	if proxy != nil {
		transport.Proxy, transport.DialContext = http.ProxyURL(proxy), b.dial
	}
	return &route{addresses, transport, time.Now()}, nil
}

func (b *broker) addresses(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	return b.resolve(ctx, "ip", host)
}

// dialAny connects to the first of addresses that answers on the port of hostPort.
func (b *broker) dialAny(ctx context.Context, addresses []netip.Addr, hostPort string) (net.Conn, error) {
	_, port, first := net.SplitHostPort(hostPort)
	for i, address := range addresses {
		attempt, cancel := ctx, func() {}
		if i < len(addresses)-1 {
			attempt, cancel = context.WithTimeout(ctx, attemptTime)
		}
		conn, err := b.dial(attempt, "tcp", net.JoinHostPort(address.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or(first, errors.New("the host has no address"))
}

// proxyFor returns the proxy that env names for target, or nil.
func proxyFor(env []string, target *url.URL) (*url.URL, error) {
	values := variables(env)
	get := func(name string) string { return cmp.Or(values[name], values[strings.ToLower(name)]) }
	config := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	// httpproxy passes over a value that it cannot parse, and would connect directly.
	name := strings.ToUpper(target.Scheme) + "_PROXY"
	value := get(name)
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	if _, err := url.Parse(value); err != nil { // err would show the proxy's password
		return nil, errors.New(name + " is not a URL; write it as http://host:port")
	}
	return config.ProxyFunc()(target)
}

func variables(env []string) map[string]string {
	values := map[string]string{}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	return values
}
