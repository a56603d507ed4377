package rights

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// endpoint is a URL in the one spelling that is both matched and sent.
type endpoint struct {
	url        *url.URL
	host, port string
	// Servers disagree on whether %2F separates names, so both readings of the
	// path must be allowed.
	names, splitNames []string
}

func normalizeURL(raw string) (endpoint, error) {
	u, err := url.Parse(raw)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || u.User != nil {
		return endpoint{}, errors.New("not an http or https URL without a user name")
	}
	var e endpoint
	if e.host, err = normalizeHost(u.Hostname()); err != nil {
		return endpoint{}, err
	}
	if e.port, err = normalizePort(u.Port(), u.Scheme); err != nil {
		return endpoint{}, err
	}
	var escaped []string
	segments := strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/")
	for i, segment := range segments {
		name, err := url.PathUnescape(segment)
		switch {
		case name == "." || name == "..":
			if name == ".." && len(escaped) > 0 {
				escaped = escaped[:len(escaped)-1]
			}
			if i == len(segments)-1 {
				escaped = append(escaped, "")
			}
		case err != nil || strings.ContainsFunc(name, unicode.IsControl) || hidesParent(name):
			return endpoint{}, errors.New("the path is ambiguous")
		default:
			escaped = append(escaped, segment)
		}
	}
	for _, segment := range escaped {
		if name, _ := url.PathUnescape(segment); name != "" {
			e.names = append(e.names, name)
			e.splitNames = append(e.splitNames, splitURLName(name)...)
		}
	}
	e.url = &url.URL{Scheme: u.Scheme, RawPath: "/" + strings.Join(escaped, "/"), RawQuery: u.RawQuery}
	e.url.Host = strings.TrimSuffix(net.JoinHostPort(e.host, e.port), ":"+defaultPorts[u.Scheme])
	e.url.Path, err = url.PathUnescape(e.url.RawPath)
	return e, err
}

func splitURLName(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '\\' })
}

// hidesParent reports whether a server that decodes twice, splits at an
// encoded slash or drops ";parameters" could find ".." in name.
func hidesParent(name string) bool {
	decoded := strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", "%3b", ";").Replace(strings.ToLower(name))
	return slices.ContainsFunc(splitURLName(decoded), func(piece string) bool {
		piece, _, _ = strings.Cut(piece, ";")
		return strings.TrimSpace(piece) == ".."
	})
}

func normalizeHost(host string) (string, error) {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String(), nil
	}
	host, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(strings.ToValidUTF8(host, " "))
	host = strings.TrimSuffix(host, ".")
	labels := strings.Split(host, ".")
	// Resolvers and proxies read 2130706433 and 0x7f.1 as addresses.
	_, notNumber := strconv.ParseUint(labels[len(labels)-1], 0, 64)
	if err != nil || notNumber == nil || slices.Contains(labels, "") ||
		strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", errors.New("the host is neither a name nor an address")
	}
	return host, nil
}

func normalizePort(port, scheme string) (string, error) {
	if port == "" {
		return defaultPorts[scheme], nil
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil || number == 0 {
		return "", errors.New("the port is not a number from 1 to 65535")
	}
	return strconv.FormatUint(number, 10), nil
}

// urlPattern is a parsed HTTPRule.Pattern.
type urlPattern struct {
	scheme, host, port string
	paths              []glob
}

// CheckHTTP reports what is wrong with the pattern of an HTTPRule.
func CheckHTTP(pattern string) error {
	_, err := parseURLPattern(pattern)
	return err
}

func parseURLPattern(pattern string) (p urlPattern, err error) {
	scheme, rest, _ := strings.Cut(pattern, "://")
	p.scheme = strings.ToLower(scheme)
	if defaultPorts[p.scheme] == "" {
		return p, errors.New("a URL pattern begins with https:// or http://")
	}
	if strings.ContainsAny(rest, "?#") {
		return p, errors.New("a URL pattern has no query or fragment; any query is allowed")
	}
	authority, path, hasPath := strings.Cut(rest, "/")
	host, port, err := net.SplitHostPort(authority)
	if err != nil {
		host, port = strings.Trim(authority, "[]"), ""
	}
	p.port = port
	if port != "*" {
		if p.port, err = normalizePort(port, p.scheme); err != nil {
			return p, err
		}
	}
	p.host = host
	if host != "*" {
		domain, wild := strings.CutPrefix(host, "*.")
		if p.host, err = normalizeHost(domain); err != nil {
			return p, errors.New("the host must be a name, an address, *.domain or *")
		}
		if wild {
			p.host = "*." + p.host
		}
	}
	if !hasPath {
		path = "**"
	}
	if path, err = url.PathUnescape(path); err != nil {
		return p, errors.New("the path has a % that is not an escape; write %25")
	}
	p.paths, err = parseGlobs(path)
	return p, err
}

func (p urlPattern) matchesPort(e endpoint) bool { return p.port == "*" || p.port == e.port }

func (p urlPattern) matches(e endpoint) bool {
	return p.scheme == e.url.Scheme && matchStars(p.host, e.host) && p.matchesPort(e) &&
		slices.ContainsFunc(p.paths, func(g glob) bool { return g.matches(e.names) && g.matches(e.splitNames) })
}

func (p urlPattern) names(address netip.Addr) bool {
	return p.host == address.String() || p.host == "localhost" && address.IsLoopback()
}

// MatchesAddress is for the addresses that Cordon itself contacts: a model's, or
// a skill's source, of any scheme. It matches scheme, host with port, and path
// each on its own, so that no spelling of one can pass for another. The user
// name and query do not count, and a pattern with no path covers the whole host.
func MatchesAddress(pattern, address string) bool {
	u, err := url.Parse(address)
	if err != nil || strings.ContainsAny(u.Path, `\%;`) || hidesParent(u.Path) {
		return false
	}
	scheme, rest, _ := strings.Cut(pattern, "://")
	authority, path, _ := strings.Cut(rest, "/")
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	paths, err := parseGlobs(cmp.Or(strings.TrimSuffix(path, "/"), "**"))
	names := strings.Split(strings.Trim(u.Path, "/"), "/")
	return err == nil && scheme == u.Scheme && matchStars(strings.ToLower(host), strings.ToLower(u.Host)) &&
		slices.ContainsFunc(paths, func(g glob) bool { return g.matches(names) })
}
