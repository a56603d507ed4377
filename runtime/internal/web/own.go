package web

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
)

// A Sandbox has a loopback of its own, which some programs ask a proxy for.
type Sandbox interface {
	// DialOwn connects to host and port if they are the sandbox's own.
	DialOwn(host string, port uint16) (conn net.Conn, own bool, err error)
}

// serveOwn reports whether a request to the proxy was for the sandbox's own
// loopback, and has then passed it back in. No right is needed for that.
func (p *Proxy) serveOwn(w http.ResponseWriter, r *http.Request, from *client) bool {
	port, err := strconv.ParseUint(cmp.Or(r.URL.Port(), "80"), 10, 16)
	if err != nil || r.URL.Scheme == "https" {
		return false
	}
	inner, own, err := p.sandbox.DialOwn(strings.ToLower(r.URL.Hostname()), uint16(port))
	if !own {
		return false
	}
	if err != nil {
		refuse(w, err)
		return true
	}
	defer inner.Close()
	if r.Method == http.MethodConnect {
		Splice(p.life, from.Conn, establish(w, from), inner)
		return true
	}
	defer context.AfterFunc(r.Context(), func() { inner.Close() })()
	r.Close = true
	err = r.Write(inner)
	var response *http.Response
	for replies := bufio.NewReader(inner); err == nil && (response == nil || response.StatusCode < http.StatusOK); {
		response, err = http.ReadResponse(replies, r) //nolint:bodyclose // it ends with inner
	}
	if err != nil {
		refuse(w, err)
	} else {
		respond(w, from.wire, response)
	}
	return true
}

// Splice copies both ways between outer, which is read through input, and inner,
// until both ways or life have ended. It closes both.
func Splice(life context.Context, outer net.Conn, input io.Reader, inner net.Conn) {
	closeBoth := func() {
		outer.Close()
		inner.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(life, closeBoth)()
	pass := func(to net.Conn, from io.Reader) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		pass(inner, input)
	}()
	pass(outer, inner)
	<-sent
}
