package network

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// dialTime is how long a server inside has to take a connection.
const dialTime = 5 * time.Second

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// A Loopback is the host's side of one network namespace. It is safe for concurrent use.
type Loopback struct {
	socket func(domain, kind int) (*os.File, error)
	names  *names

	mu        sync.Mutex
	published map[int]*publication
}

// NewLoopback takes a function that makes sockets in the namespace. Close the result.
func NewLoopback(socket func(domain, kind int) (*os.File, error)) (*Loopback, error) {
	l := &Loopback{socket: socket, published: map[int]*publication{}}
	file, err := l.bind(unix.SOCK_DGRAM, 53)
	if err != nil {
		return nil, fmt.Errorf("cannot serve names to the sandbox: %w", err)
	}
	defer file.Close()
	conn, err := net.FilePacketConn(file)
	if err != nil {
		return nil, err
	}
	l.names = serveNames(conn)
	return l, nil
}

// Close comes after that of each Link.
func (l *Loopback) Close() { l.names.conn.Close() }

func (l *Loopback) bind(kind int, port uint16) (*os.File, error) {
	file, err := l.socket(unix.AF_INET, kind)
	if err != nil {
		return nil, err
	}
	if err := unix.Bind(int(file.Fd()), sockaddr(netip.AddrPortFrom(localhost, port))); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// listen takes any free port inside.
func (l *Loopback) listen() (net.Listener, error) {
	file, err := l.bind(unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := unix.Listen(int(file.Fd()), unix.SOMAXCONN); err != nil {
		return nil, err
	}
	return net.FileListener(file)
}

// dial connects to a port inside, at the first of addresses that answers.
func (l *Loopback) dial(port uint16, addresses ...netip.Addr) (net.Conn, error) {
	var failures []error
	for _, address := range addresses {
		conn, err := l.dialOne(netip.AddrPortFrom(address, port))
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}

func (l *Loopback) dialOne(to netip.AddrPort) (net.Conn, error) {
	domain := unix.AF_INET6
	if to.Addr().Is4() {
		domain = unix.AF_INET
	}
	file, err := l.socket(domain, unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A server that accepts nothing would otherwise hold a thread of the host's for minutes.
	patience := unix.NsecToTimeval(dialTime.Nanoseconds())
	if err := unix.SetsockoptTimeval(int(file.Fd()), unix.SOL_SOCKET, unix.SO_SNDTIMEO, &patience); err != nil {
		return nil, err
	}
	if err := connect(int(file.Fd()), to); err != nil {
		return nil, fmt.Errorf("%s in the sandbox: %w", to, err)
	}
	return net.FileConn(file)
}

func connect(socket int, to netip.AddrPort) error {
	for {
		switch err := unix.Connect(socket, sockaddr(to)); {
		case errors.Is(err, unix.EISCONN): // a call that a signal broke off went through
			return nil
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
}

func sockaddr(a netip.AddrPort) unix.Sockaddr {
	if a.Addr().Is4() {
		return &unix.SockaddrInet4{Addr: a.Addr().As4(), Port: int(a.Port())}
	}
	return &unix.SockaddrInet6{Addr: a.Addr().As16(), Port: int(a.Port())}
}
