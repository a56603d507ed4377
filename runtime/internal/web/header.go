package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"

	"cordon/runtime/rights"
)

// hopByHop are the headers that belong to one connection.
var hopByHop = []string{"Connection", "Keep-Alive", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Http2-Settings"}

// hostOnly are the other headers that a guest may not set.
var hostOnly = []string{
	"Host", "Content-Length", "Expect", "Accept-Encoding",
	// Many servers let these stand in for the method, host or path that was checked.
	"X-Http-Method-Override", "X-Http-Method", "X-Method-Override",
	"Forwarded", "X-Host", "X-Original-Host", "X-Original-Url", "X-Rewrite-Url",
}

// partial are the headers with which a guest could fetch an echoed secret in
// pieces too small to recognise.
var partial = []string{"Range", "If-Range", "Request-Range"}

// plainName is the name as a server may read it: CGI takes _ for -.
func plainName(name string) string {
	return http.CanonicalHeaderKey(strings.ReplaceAll(name, "_", "-"))
}

// ofConnection reports whether the header called name ends at the next hop.
func ofConnection(name string, connection []string) bool {
	return slices.Contains(hopByHop, name) || strings.HasPrefix(name, "Proxy-") || httpguts.HeaderValuesContainsToken(connection, name)
}

// guestHeader returns those of a guest's headers that are passed on.
func guestHeader(given map[string][]string, holdsSecrets bool) (http.Header, error) {
	header, size := http.Header{}, 0
	for name, values := range given {
		for _, value := range values {
			size += len(name) + len(value)
			if size > maxHeaderBytes {
				return nil, fmt.Errorf("a request's headers may have at most %d bytes", maxHeaderBytes)
			}
			if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
				return nil, fmt.Errorf("the header %q has a character that HTTP does not allow", name)
			}
			header.Add(name, value)
		}
	}
	connection := header["Connection"]
	for name := range header {
		plain := plainName(name)
		if ofConnection(plain, connection) || slices.Contains(hostOnly, plain) || strings.HasPrefix(plain, "X-Forwarded-") ||
			holdsSecrets && slices.Contains(partial, plain) {
			delete(header, name)
		}
	}
	return header, nil
}

// holdsSecrets reports whether any rule of the grant sends a secret. A server
// may give one back in answer to a request that did not carry it.
func (b *broker) holdsSecrets() bool { return len(SecretsOf(b.Rights.Grant)) > 0 }

// SecretsOf names the secrets that the grant's rules send, perhaps more than once.
func SecretsOf(g rights.Grant) (names []string) {
	for _, rule := range g.HTTP {
		for _, parts := range rule.Headers {
			names = append(names, secretsIn(parts)...)
		}
	}
	return names
}

func secretsIn(parts []rights.HeaderPart) (names []string) {
	for _, part := range parts {
		if part.Secret != "" {
			names = append(names, part.Secret)
		}
	}
	return names
}

// addHeaders puts a rule's headers in place of any of the same name, and returns
// the names of the secrets in them.
func (b *broker) addHeaders(header http.Header, added map[string][]rights.HeaderPart) ([]string, error) {
	var secrets []string
	for name, parts := range added {
		value, err := b.headerValue(name, parts)
		if err != nil {
			return nil, err
		}
		for own := range header {
			if plainName(own) == plainName(name) {
				delete(header, own)
			}
		}
		header.Set(name, value)
		secrets = append(secrets, secretsIn(parts)...)
	}
	slices.Sort(secrets)
	return slices.Compact(secrets), nil
}

// replyHeader returns those of a response's headers that are passed on, redacted.
func (b *broker) replyHeader(given http.Header) http.Header {
	secrets, header := b.redactor(), http.Header{}
	for name, values := range given {
		if ofConnection(name, given["Connection"]) || secrets.text(name) != name {
			continue
		}
		for _, value := range values {
			header.Add(name, secrets.text(value))
		}
	}
	return header
}

func (b *broker) headerValue(name string, parts []rights.HeaderPart) (string, error) {
	var value strings.Builder
	for _, part := range parts {
		value.WriteString(part.Text)
		if part.Secret == "" {
			continue
		}
		secret := strings.TrimSpace(b.Secrets[part.Secret])
		if secret == "" {
			return "", fmt.Errorf("the secret %q, which the %s header needs, is not set; set the variable that its secret block names", part.Secret, name)
		}
		if !httpguts.ValidHeaderFieldValue(secret) || !utf8.ValidString(secret) { // the redactor matches text
			return "", fmt.Errorf("the secret %q cannot go into the %s header; it must be UTF-8 without line breaks or control characters", part.Secret, name)
		}
		value.WriteString(secret)
	}
	return value.String(), nil
}
