package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// Proxy serves the requests of one command, as an HTTP proxy or in the place of
// the server that the command meant. It ends TLS, so as to decide each request.
type Proxy struct {
	transport *Transport
	authority *authority
	sandbox   Sandbox
	server    *http.Server
	queue     *queue
	life      context.Context
	end       context.CancelFunc

	// places has an entry for each open connection.
	places chan struct{}

	mu       sync.Mutex
	requests sync.WaitGroup
}

// NewProxy returns a proxy that decides by command, in place of options.Rights. Close it.
func NewProxy(options Options, command *rights.Command, sandbox Sandbox) (*Proxy, error) {
	authority, err := newAuthority()
	if err != nil {
		return nil, fmt.Errorf("cannot make the command's certificate authority: %w", err)
	}
	options.Rights = cmp.Or(command.Web, new(rights.Rights))
	p := &Proxy{transport: NewTransport(options), authority: authority, sandbox: sandbox, places: make(chan struct{}, maxConnections)}
	p.transport.broker.allow = command.HTTP
	p.life, p.end = context.WithCancel(context.Background())
	p.queue = &queue{life: p.life, conns: make(chan net.Conn)}
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.handle), MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(io.Discard, "", 0),
		DisableGeneralOptionsHandler: true,
		ConnContext: func(_ context.Context, conn net.Conn) context.Context {
			return context.WithValue(p.life, clientKey{}, conn)
		},
	}
	go func() { _ = p.server.Serve(p.queue) }() // until Close
	return p, nil
}

// Authority returns, in PEM, the certificate that the command must trust.
func (p *Proxy) Authority() []byte { return p.authority.pem() }

// Close ends every connection. The supervisor hears nothing after it.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.transport.end()
	p.server.Close()
	p.requests.Wait()
	p.transport.Close()
}

// begin starts work that Close waits for, unless it is too late. End it with requests.Done.
func (p *Proxy) begin() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return false
	}
	p.requests.Add(1)
	return true
}

// Deny reports a connection of the command's that was refused.
func (p *Proxy) Deny(decision rights.Decision) {
	if p.begin() {
		defer p.requests.Done()
		_ = p.transport.broker.deny(decision)
	}
}

type clientKey struct{}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	if !p.begin() {
		panic(http.ErrAbortHandler)
	}
	defer p.requests.Done()
	from := r.Context().Value(clientKey{}).(*client)
	if from.destination == "" && p.serveOwn(w, r, from) {
		return
	}
	if r.Method == http.MethodConnect && from.destination == "" {
		p.tunnel(w, r, from)
		return
	}
	asked := r.Clone(r.Context())
	if from.destination != "" {
		asked.URL.Scheme, asked.URL.Host = from.scheme, from.authority(r.Host)
	}
	_ = http.NewResponseController(w).EnableFullDuplex() // a server may answer before it has read all; cannot fail for HTTP/1
	response, err := p.transport.roundTrip(asked)
	if err != nil {
		refuse(w, err)
		return
	}
	defer response.Body.Close()
	respond(w, from.wire, response)
}

// authority returns the host and port that a request is for. A client that
// connected to an address may have had it from a name, as for localhost.
func (c *client) authority(hostHeader string) string {
	address, err := netip.ParseAddrPort(c.destination)
	if err != nil || hostHeader == "" {
		return c.destination
	}
	if host, _, err := net.SplitHostPort(hostHeader); err == nil {
		return net.JoinHostPort(host, fmt.Sprint(address.Port()))
	}
	return fmt.Sprintf("%s:%d", hostHeader, address.Port())
}

// refuse answers with a status that clients do not retry, unless a retry could help.
func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if errors.As(err, new(*call.DeniedError)) {
		status = http.StatusForbidden
	} else if errors.As(err, new(invalidError)) {
		status = http.StatusBadRequest
	}
	w.Header().Set("Connection", "close") // the request's body may be unread
	http.Error(w, "cordon: "+err.Error(), status)
}
