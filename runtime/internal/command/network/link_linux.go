package network

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"cordon/runtime/internal/web"
	"cordon/runtime/rights"
)

// A Link joins one command to the broker. Close it when the command has ended.
type Link struct {
	loopback *Loopback
	command  *rights.Command
	proxy    *web.Proxy

	mu sync.Mutex
	// entrance is made at the first need. Any command could connect to it, so it
	// admits only the expected addresses: each is that of a socket which Connect led there.
	entrance net.Listener
	expected map[netip.AddrPort]string
	ports    []int
	closed   bool
}

// Attach makes a command's proxy.
func (l *Loopback) Attach(options web.Options, command *rights.Command) (*Link, error) {
	link := &Link{loopback: l, command: command, expected: map[netip.AddrPort]string{}}
	var err error
	if link.proxy, err = web.NewProxy(options, command, link); err != nil {
		return nil, err
	}
	return link, nil
}

// Close ends the command's connections. Its supervisor hears nothing more.
func (k *Link) Close() {
	k.mu.Lock()
	k.closed = true
	ports := k.ports
	k.ports = nil
	if k.entrance != nil {
		k.entrance.Close()
	}
	k.mu.Unlock()
	k.proxy.Close()
	for _, port := range ports {
		k.loopback.withdraw(port)
	}
}

// WasUsed reports whether the command has connected to the broker.
func (k *Link) WasUsed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.entrance != nil
}

// Connect stands in for a connect(2) of the command's on a TCP socket, and returns
// its result. If handled is false, the call should go ahead as it was made.
func (k *Link) Connect(socket int, to netip.AddrPort) (result unix.Errno, handled bool) {
	to = netip.AddrPortFrom(to.Addr().Unmap(), to.Port())
	if to == proxyAddress {
		return k.lead(socket, ""), true
	}
	if k.isOwn(to) {
		return 0, false
	}
	name := k.loopback.names.host(to.Addr())
	host := cmp.Or(name, to.Addr().String())
	// On the web's usual ports it is worth waiting for the request, which a denial can then name.
	isWeb := name != "" && (to.Port() == 80 || to.Port() == 443)
	if decision := k.command.Connect(host, to.Port()); !decision.Allowed && !isWeb {
		k.proxy.Deny(decision)
		return unix.ENETUNREACH, true
	}
	return k.lead(socket, net.JoinHostPort(host, strconv.Itoa(int(to.Port())))), true
}

// isOwn reports whether to is on the sandbox's loopback and not the host's.
func (k *Link) isOwn(to netip.AddrPort) bool {
	return to.Addr().IsUnspecified() || to.Addr().IsLoopback() && !k.command.Connect(to.Addr().String(), to.Port()).Allowed
}

// DialOwn implements [web.Sandbox].
func (k *Link) DialOwn(host string, port uint16) (conn net.Conn, own bool, err error) {
	addresses := []netip.Addr{localhost, netip.IPv6Loopback()}
	if address, err := netip.ParseAddr(host); err == nil {
		addresses = []netip.Addr{address.Unmap()}
	} else if !inDomain(host, "localhost") {
		return nil, false, nil
	}
	if !k.isOwn(netip.AddrPortFrom(addresses[0], port)) {
		return nil, false, nil
	}
	conn, err = k.loopback.dial(port, addresses...)
	return conn, true, err
}

// lead connects socket to the proxy, which takes it as meant for destination.
func (k *Link) lead(socket int, destination string) unix.Errno {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed || k.open() != nil {
		return unix.ENETDOWN
	}
	to := k.entrance.Addr().(*net.TCPAddr).AddrPort()
	if domain, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); domain == unix.AF_INET6 {
		_ = unix.SetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0) // or else the connect fails
		to = netip.AddrPortFrom(netip.AddrFrom16(localhost.As16()), to.Port())
	}
	if _, err := unix.Getpeername(socket); err == nil { // a call that a signal broke off went through
		return 0
	}
	result, _ := errors.AsType[unix.Errno](connect(socket, to))
	if result == 0 || result == unix.EINPROGRESS {
		k.expected[addressOf(socket)] = destination
	}
	return result
}

func addressOf(socket int) netip.AddrPort {
	switch own, _ := unix.Getsockname(socket); a := own.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port))
	}
	return netip.AddrPort{}
}

func (k *Link) open() (err error) {
	if k.entrance != nil {
		return nil
	}
	if k.entrance, err = k.loopback.listen(); err == nil {
		go acceptAll(k.entrance, k.admit)
	}
	return err
}

func (k *Link) admit(conn net.Conn) {
	from := conn.RemoteAddr().(*net.TCPAddr).AddrPort()
	k.mu.Lock()
	destination, expected := k.expected[from]
	delete(k.expected, from)
	k.mu.Unlock()
	if expected {
		k.proxy.Serve(conn, destination)
	} else {
		conn.Close()
	}
}

// acceptAll hands over each connection until listener is closed.
func acceptAll(listener net.Listener, take func(net.Conn)) {
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			take(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of descriptors, for now
			time.Sleep(50 * time.Millisecond)
		}
	}
}
