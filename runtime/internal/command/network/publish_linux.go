package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"cordon/runtime/internal/web"
)

// A publication is a port of the host's loopback that leads to the same port inside.
type publication struct {
	// users counts the running commands whose rule lists the port.
	users     int
	listeners []net.Listener
	end       context.CancelFunc
}

// Publish leads a port of the host's loopback to the same port inside, until Close.
func (k *Link) Publish(port int) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.closed || slices.Contains(k.ports, port) {
		return nil
	}
	if err := k.loopback.publish(port); err != nil {
		return err
	}
	k.ports = append(k.ports, port)
	return nil
}

// Answers reports whether a program inside listens on port.
func (k *Link) Answers(port uint16) bool {
	conn, err := k.loopback.dial(port, localhost, netip.IPv6Loopback())
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// publish opens port on the host, or joins the commands for which it is open.
func (l *Loopback) publish(port int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.published[port]; p != nil {
		p.users++
		return nil
	}
	first, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return fmt.Errorf("port %d is not published on this machine: %w; free it, or put another port in listen", port, errors.Unwrap(err))
	}
	life, end := context.WithCancel(context.Background())
	p := &publication{users: 1, listeners: []net.Listener{first}, end: end}
	if second, err := net.Listen("tcp6", fmt.Sprint("[::1]:", port)); err == nil { // not every machine has it
		p.listeners = append(p.listeners, second)
	}
	for _, listener := range p.listeners {
		go l.forward(life, listener, uint16(port))
	}
	l.published[port] = p
	return nil
}

func (l *Loopback) withdraw(port int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.published[port]
	p.users--
	if p.users > 0 {
		return
	}
	p.end()
	for _, listener := range p.listeners {
		listener.Close()
	}
	delete(l.published, port)
}

func (l *Loopback) forward(life context.Context, listener net.Listener, port uint16) {
	acceptAll(listener, func(outer net.Conn) {
		go func() {
			defer outer.Close()
			if inner, err := l.dial(port, localhost, netip.IPv6Loopback()); err == nil {
				web.Splice(life, outer, outer, inner)
			}
		}()
	})
}
