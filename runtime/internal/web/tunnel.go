package web

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync"

	"cordon/runtime/rights"
)

const (
	// maxConnections bounds what one command can make the host hold. Further ones are closed.
	maxConnections = 1024
	// tlsHandshake is the first byte that a TLS client sends.
	tlsHandshake = 0x16
)

// client is a connection from which requests are read.
type client struct {
	net.Conn
	// wire is what lies below any TLS.
	wire *gatheringConn
	// scheme and destination, a host and port, are empty if it speaks to the proxy as one.
	scheme, destination string
}

// Serve takes over a connection that a command made to destination, a host and
// port, or to the proxy itself if that is empty. It does not block.
func (p *Proxy) Serve(conn net.Conn, destination string) {
	select {
	case p.places <- struct{}{}:
	default:
		conn.Close()
		return
	}
	forget := context.AfterFunc(p.life, func() { conn.Close() })
	wire := &gatheringConn{Conn: &countedConn{conn, sync.OnceFunc(func() {
		forget()
		<-p.places
	})}}
	if destination == "" {
		go p.queue.add(&client{Conn: wire, wire: wire})
	} else {
		go p.impersonate(wire, wire, destination)
	}
}

// tunnel answers CONNECT. Nothing is decided yet: a denial can then name the
// request, and reach the client as a response whose text it may show.
func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request, from *client) {
	if _, _, err := net.SplitHostPort(r.URL.Host); err != nil {
		http.Error(w, "cordon: CONNECT needs a host and a port", http.StatusBadRequest)
		return
	}
	go p.impersonate(from.wire, establish(w, from), r.URL.Host)
}

// establish takes a connection from the server, and returns all that follows its CONNECT.
func establish(w http.ResponseWriter, from *client) io.Reader {
	_, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	_, _ = io.WriteString(from, "HTTP/1.1 200 Connection established\r\n\r\n") // a failure shows at the next read
	return io.MultiReader(bytes.NewReader(early), from.Conn)
}

// impersonate stands in for the server at destination, with TLS if the client begins it.
func (p *Proxy) impersonate(wire *gatheringConn, input io.Reader, destination string) {
	reader := bufio.NewReader(input)
	conn := &peekedConn{wire, reader}
	first, err := reader.Peek(1)
	if err != nil {
		conn.Close()
		return
	}
	if first[0] != tlsHandshake {
		p.admit(&client{conn, wire, "http", destination}, reader)
		return
	}
	host, _, _ := net.SplitHostPort(destination)
	secure := tls.Server(conn, &tls.Config{
		NextProtos: []string{"http/1.1"}, SessionTicketsDisabled: true, DynamicRecordSizingDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return p.authority.issue(cmp.Or(hello.ServerName, host))
		},
	})
	reader = bufio.NewReader(secure)
	p.admit(&client{&peekedConn{secure, reader}, wire, "https", destination}, reader)
}

// admit hands a connection to the server if it begins as a request does.
func (p *Proxy) admit(c *client, input *bufio.Reader) {
	start, err := input.Peek(len("GET "))
	method, _, _ := bytes.Cut(start, []byte(" "))
	switch {
	case err != nil:
		c.Close()
	case bytes.ContainsFunc(method, func(c rune) bool { return c < 'A' || c > 'Z' }):
		decision, _ := p.transport.broker.allow(http.MethodConnect, c.scheme+"://"+c.destination)
		p.Deny(rights.Decision{Skill: decision.Skill, Kind: rights.HTTP, Target: "data to " + c.destination, Cause: rights.NotHTTP})
		c.Close()
	default:
		p.queue.add(c)
	}
}

type peekedConn struct {
	net.Conn
	input *bufio.Reader
}

func (c *peekedConn) Read(p []byte) (int, error) { return c.input.Read(p) }

type countedConn struct {
	net.Conn
	release func()
}

func (c *countedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

// queue is a listener for connections that are already made.
type queue struct {
	life  context.Context
	conns chan net.Conn
}

func (q *queue) add(conn net.Conn) {
	select {
	case q.conns <- conn:
	case <-q.life.Done():
		conn.Close()
	}
}

func (q *queue) Accept() (net.Conn, error) {
	select {
	case conn := <-q.conns:
		return conn, nil
	case <-q.life.Done():
		return nil, net.ErrClosed
	}
}

func (q *queue) Close() error   { return nil }
func (q *queue) Addr() net.Addr { return new(net.TCPAddr) }
