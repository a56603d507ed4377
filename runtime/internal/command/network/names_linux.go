package network

import (
	"net"
	"net/netip"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// maxNames is how many names have an address at once. The oldest then gives its own up.
const maxNames = 1 << 14

// proxyAddress lies in a range that is kept for tests and leads nowhere.
var proxyAddress = netip.MustParseAddrPort("198.19.0.1:3128")

// names is the sandbox's name server. It looks nothing up, since a query would
// carry data out. It makes up an address for each name, by which the host later
// knows where a connection was meant to go.
//
// The addresses must pass for public ones, as programs that fetch for others refuse
// the rest. They are from a block that serves nothing on the internet, and none is ever dialled.
type names struct {
	conn net.PacketConn

	mu        sync.Mutex
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
	given     int
}

func serveNames(conn net.PacketConn) *names {
	n := &names{conn: conn, addresses: map[string]netip.Addr{}, hosts: map[netip.Addr]string{}}
	go func() {
		for query := make([]byte, 1500); ; {
			size, from, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			if answer, err := n.answer(query[:size]); err == nil {
				_, _ = conn.WriteTo(answer, from) // the client asks again
			}
		}
	}()
	return n
}

func (n *names) answer(query []byte) ([]byte, error) {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil, err
	}
	question, err := parser.Question()
	if err != nil {
		return nil, err
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	name := strings.ToLower(strings.TrimSuffix(question.Name.String(), "."))
	switch {
	case inDomain(name, "invalid") || inDomain(name, "arpa"):
		reply.RCode = dnsmessage.RCodeNameError
	case question.Type == dnsmessage.TypeA:
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: n.address(name).As4()},
		}}
	}
	return reply.Pack()
}

func inDomain(name, domain string) bool { return name == domain || strings.HasSuffix(name, "."+domain) }

func (n *names) address(name string) netip.Addr {
	if machine, _ := os.Hostname(); inDomain(name, "localhost") || strings.EqualFold(name, machine) {
		return localhost
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	address, known := n.addresses[name]
	if !known {
		n.given = n.given%maxNames + 1
		address = netip.AddrFrom4([4]byte{11, 198, byte(n.given >> 8), byte(n.given)})
		delete(n.addresses, n.hosts[address])
		n.addresses[name], n.hosts[address] = address, name
	}
	return address
}

// host returns the name that was given address, or "".
func (n *names) host(address netip.Addr) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.hosts[address]
}
