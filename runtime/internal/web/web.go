// Package web is the one broker through which modules, commands and servers send
// HTTP requests. The rights and the supervisor decide every hop.
package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

const maxURLBytes = 64 << 10

// Options are the terms of one call.
type Options struct {
	Rights     *rights.Rights
	Supervisor call.Supervisor
	// Limits.Output bounds the body of each response to a module, after decompression.
	Limits call.Limits
	// Secrets maps names to values. All of them are redacted from replies.
	Secrets map[string]string
	// Env is the host's environment, for its proxy and certificate variables.
	Env []string
	// Sender tells of the command that sends the requests, if one does.
	Sender Sender
}

// Sender has the fields of a [call.Question] that tell of a command.
type Sender struct {
	Argv  []string
	Dir   string
	Reads *rights.Rights
	Job   bool
}

type broker struct {
	Options
	redactor func() *redactor
	allow    func(method, url string) (rights.Decision, *rights.Request)
	ask      func(context.Context, call.Question) error
	// tls returns nil for the system's settings.
	tls func() *tls.Config

	routesMu sync.Mutex
	routes   map[string]*route

	// Tests replace these.
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

func newBroker(options Options) *broker {
	return &broker{
		Options:  options,
		redactor: sync.OnceValue(func() *redactor { return newRedactor(options.Secrets) }),
		allow:    options.Rights.HTTP,
		ask:      options.Supervisor.Ask,
		tls:      func() *tls.Config { return nil },
		routes:   map[string]*route{},
		resolve:  net.DefaultResolver.LookupNetIP,
		dial:     new(net.Dialer).DialContext,
	}
}

// hop is one request of a chain of redirects.
type hop struct {
	method, url string
	header      http.Header
	body        io.Reader
	// size is that of the body, or -1 if it is not known.
	size int
	// origin is that of the first hop, and elsewhere is set once a hop has left it.
	origin    string
	elsewhere bool
}

// invalidError is the failure of a request that no second try would mend.
type invalidError struct{ error }

// send decides one hop and makes it.
func (b *broker) send(ctx context.Context, h *hop) (*http.Response, error) {
	if len(h.url) > maxURLBytes {
		return nil, invalidError{fmt.Errorf("a URL may have at most %d bytes; send long data in the body", maxURLBytes)}
	}
	decision, allowed := b.decide(h)
	if !decision.Allowed {
		return nil, b.deny(decision)
	}
	outgoing, secrets, err := b.outgoing(ctx, h, allowed)
	if err != nil {
		return nil, invalidError{err}
	}
	// Ask before resolving: a name that is looked up has already left the machine.
	question := call.Question{
		Kind: rights.HTTP, Method: allowed.Method, URL: b.redactor().text(outgoing.URL.String()), BodySize: h.size,
		Trusted: allowed.Trusted, Secrets: secrets,
		Argv: b.Sender.Argv, Dir: b.Sender.Dir, Reads: b.Sender.Reads, Job: b.Sender.Job,
	}
	if err := b.ask(ctx, question); err != nil {
		if denial, ok := errors.AsType[*call.DeniedError](err); ok {
			return nil, b.deny(denial.Decision)
		}
		return nil, err
	}
	transport, err := b.route(ctx, allowed)
	if err != nil {
		return nil, b.failure(ctx, outgoing, err)
	}
	b.Supervisor.Observe(call.Event{
		Kind: rights.HTTP, Target: b.redactor().text(decision.Target),
		Secrets: strings.Join(secrets, ", "), Command: rights.CommandLine(b.Sender.Argv),
	})
	response, err := transport.RoundTrip(outgoing)
	if err != nil {
		return nil, b.failure(ctx, outgoing, err)
	}
	if response.StatusCode == http.StatusSwitchingProtocols { // its body is the bare connection
		response.Body.Close()
		return nil, b.failure(ctx, outgoing, errors.New("the server switched to another protocol"))
	}
	return response, nil
}

// outgoing returns the request to send, and the names of the secrets in it.
func (b *broker) outgoing(ctx context.Context, h *hop, allowed *rights.Request) (*http.Request, []string, error) {
	target := *allowed.URL
	target.RawQuery = escapeQuery(target.RawQuery)
	body := h.body
	if h.size == 0 {
		body = nil
	}
	outgoing, err := http.NewRequestWithContext(ctx, allowed.Method, target.String(), body)
	if err != nil {
		return nil, nil, errors.New("the URL cannot be sent")
	}
	outgoing.ContentLength, outgoing.Header = int64(h.size), h.header.Clone()
	if outgoing.Header.Get("User-Agent") == "" {
		outgoing.Header.Set("User-Agent", "cordon")
	}
	if h.elsewhere { // a server is choosing where the request goes
		return outgoing, nil, nil
	}
	secrets, err := b.addHeaders(outgoing.Header, allowed.Headers)
	return outgoing, secrets, err
}

// decide asks the rights about a hop, and notes whether it leaves the first origin.
func (b *broker) decide(h *hop) (rights.Decision, *rights.Request) {
	decision, allowed := b.allow(h.method, h.url)
	if !decision.Allowed {
		return decision, nil
	}
	origin := originOf(allowed.URL)
	if h.origin == "" {
		h.origin = origin
	}
	h.elsewhere = h.elsewhere || origin != h.origin
	refusal := rights.Decision{Skill: decision.Skill, Kind: decision.Kind, Target: decision.Target}
	switch {
	case allowed.Method == http.MethodConnect: // it names a host of its own
		refusal.Cause = rights.Malformed
	case h.elsewhere && b.redactor().text(h.url) != h.url:
		refusal.Cause = rights.Secret
	default:
		return decision, allowed
	}
	return refusal, nil
}

func isRedirect(response *http.Response) bool {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return response.Header.Get("Location") != ""
	}
	return false
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }

// sameOrigin compares the URL of a redirect with the normalised one that was sent.
func sameOrigin(next, sent *url.URL) bool {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[next.Scheme]
	return strings.EqualFold(strings.TrimSuffix(originOf(next), defaultPort), originOf(sent))
}

// deny reports a denial. After a redirect the server chose its target, which
// may therefore hold a secret.
func (b *broker) deny(decision rights.Decision) error {
	decision.Target = b.redactor().text(decision.Target)
	denial := &call.DeniedError{Decision: decision}
	b.Supervisor.Observe(call.Event{Kind: decision.Kind, Target: decision.Target, Denial: denial, Command: rights.CommandLine(b.Sender.Argv)})
	return denial
}

// failure turns err into what a guest may see. The errors of net/http quote
// what a server sent, so only their redacted text is kept.
func (b *broker) failure(ctx context.Context, sent *http.Request, err error) error {
	if _, denied := errors.AsType[*call.DeniedError](err); denied {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	shown := url.URL{Scheme: sent.URL.Scheme, Host: sent.URL.Host, Path: sent.URL.Path, RawPath: sent.URL.RawPath}
	return errors.New(b.redactor().text(fmt.Sprintf("%s %s: %v", sent.Method, &shown, err)))
}

// escapeQuery escapes the bytes that url.Parse accepts in a query but a request
// line cannot hold.
func escapeQuery(query string) string {
	var escaped []byte
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
