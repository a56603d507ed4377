package rights

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
)

// NotHTTP is the cause for a connection of a command's that carries, or could
// carry, no request that a rule allows.
const NotHTTP Cause = "only HTTP to the host and port of an http block gets out; anything else needs network = true in the exec block"

// Connect decides whether a command's connection to host and port leads to the
// broker, which then decides each request on it. It does if a rule of the grant
// names them. A loopback address that none names is the sandbox's own.
func (c *Command) Connect(host string, port uint16) Decision {
	e := endpoint{port: strconv.Itoa(int(port))}
	d := Decision{Skill: c.skill.Skill, Kind: HTTP, Target: "data to " + net.JoinHostPort(host, e.port)}
	e.host, _ = normalizeHost(host)
	address, _ := netip.ParseAddr(e.host)
	i := slices.IndexFunc(c.rules.granted.HTTP, func(rule HTTPRule) bool {
		p, err := parseURLPattern(rule.Pattern)
		if err != nil || !p.matchesPort(e) {
			return false
		}
		if address.IsValid() && !isPublic(address) {
			return p.host == e.host || p.host == "localhost" && (e.host == "127.0.0.1" || e.host == "::1")
		}
		return e.host != "" && matchStars(p.host, e.host)
	})
	if i < 0 {
		return d.refuse(NotHTTP, "", c.rules.granted.Origin)
	}
	return d.allow(c.rules.granted.HTTP[i].Pattern, c.rules.granted.HTTP[i].Origin)
}
