package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"sync"

	"golang.org/x/net/http/httpguts"

	"cordon/runtime/rights"
)

// maxRemembered bounds each list of which a program decides the length.
const maxRemembered = 4096

// Transport is the broker as an [http.RoundTripper] that streams bodies. Its
// client follows redirects, and each hop is decided as it comes. A request that
// is not allowed fails with a *call.DeniedError.
type Transport struct {
	broker *broker
	end    context.CancelFunc

	mu sync.Mutex
	// sentTo counts, for each URL, the redirects that led there after leaving their first origin.
	sentTo map[string]int
}

// NewTransport starts nothing. Close the result.
func NewTransport(options Options) *Transport {
	life, end := context.WithCancel(context.Background())
	b := newBroker(options)
	b.ask = newAsker(life, options).ask
	b.tls = sync.OnceValue(func() *tls.Config { return trusting(options.Env) })
	return &Transport{broker: b, end: end, sentTo: map[string]int{}}
}

// Close withdraws an open question and closes the idle connections. A request ends with its own context.
func (t *Transport) Close() {
	t.end()
	t.broker.closeRoutes()
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(asked *http.Request) (*http.Response, error) {
	response, err := t.roundTrip(asked)
	if err != nil && asked.Body != nil {
		asked.Body.Close()
	}
	return response, err
}

func (t *Transport) roundTrip(asked *http.Request) (*http.Response, error) {
	b := t.broker
	h, err := t.hop(asked)
	if err != nil {
		return nil, invalidError{err}
	}
	response, err := b.send(asked.Context(), h)
	if err != nil {
		return nil, err
	}
	if err = t.noteRedirect(h, response); err == nil {
		err = t.redactBody(h, response)
	}
	if err != nil {
		response.Body.Close()
		return nil, b.failure(asked.Context(), response.Request, err)
	}
	return &http.Response{
		Status: b.redactor().text(response.Status), StatusCode: response.StatusCode, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: b.replyHeader(response.Header), Body: response.Body, ContentLength: response.ContentLength, Request: asked,
	}, nil
}

func (t *Transport) hop(asked *http.Request) (*hop, error) {
	header, err := guestHeader(asked.Header, t.broker.holdsSecrets())
	if err != nil {
		return nil, err
	}
	encodings := asked.Header["Accept-Encoding"]
	switch {
	case len(encodings) == 0:
	case t.broker.redactor().idle():
		header["Accept-Encoding"] = encodings
	case httpguts.HeaderValuesContainsToken(encodings, "gzip") && header.Get("Range") == "":
		header.Set("Accept-Encoding", "gzip")
	default:
		header.Set("Accept-Encoding", "identity")
	}
	h := &hop{method: asked.Method, url: asked.URL.String(), header: header, body: asked.Body, size: int(asked.ContentLength)}
	if h.size == 0 && asked.Body != nil && asked.Body != http.NoBody {
		h.size = -1
	}
	h.elsewhere = t.wasSentTo(asked.URL)
	return h, nil
}

// redirectKey is the same for a URL however a client spells it when it follows a redirect.
func redirectKey(u *url.URL) string {
	anywhere := rights.Rights{}
	decision, _ := anywhere.HTTP(http.MethodGet, u.String())
	if target, err := url.PathUnescape(decision.Target); err == nil {
		return target
	}
	return decision.Target
}

// wasSentTo reports whether a request for u follows a redirect that left its first origin.
func (t *Transport) wasSentTo(u *url.URL) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.sentTo) == 0 {
		return false
	}
	key := redirectKey(u)
	count := t.sentTo[key]
	if count > 1 {
		t.sentTo[key]--
	} else {
		delete(t.sentTo, key)
	}
	return count > 0
}

// noteRedirect holds a client's next hop to the rules for a module's.
func (t *Transport) noteRedirect(h *hop, response *http.Response) error {
	if !isRedirect(response) {
		return nil
	}
	next, err := response.Location()
	if err != nil {
		return errors.New("the server redirects to something that is not a URL")
	}
	if !h.elsewhere && sameOrigin(next, response.Request.URL) {
		return nil
	}
	decision, _ := t.broker.allow(response.Request.Method, next.String())
	if location := response.Header.Get("Location"); t.broker.redactor().text(location) != location {
		return t.broker.deny(rights.Decision{Skill: decision.Skill, Kind: rights.HTTP, Target: decision.Target, Cause: rights.Secret})
	}
	if !t.addsHeaders() {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.sentTo) >= maxRemembered {
		return errors.New("too many redirects were left unfollowed")
	}
	t.sentTo[redirectKey(next)]++
	return nil
}

func (t *Transport) addsHeaders() bool {
	for _, rule := range t.broker.Rights.Grant.HTTP {
		if len(rule.Headers) > 0 {
			return true
		}
	}
	return false
}

// redactBody leaves a body as it is, byte for byte, unless it holds a secret or
// is in a gzip encoding that the client would have taken off.
func (t *Transport) redactBody(h *hop, response *http.Response) error {
	secrets := t.broker.redactor()
	if secrets.idle() || response.Request.Method == http.MethodHead || response.Body == http.NoBody {
		return nil
	}
	zipped, err := t.broker.isZipped(response)
	if err != nil {
		return err
	}
	var content io.Reader = response.Body
	if zipped && h.header.Get("Accept-Encoding") == "gzip" {
		content = unzip(content)
		response.Header.Del("Content-Encoding")
	} else if zipped {
		content = secrets.guardZip(content)
	}
	response.Body = redactedBody{secrets.reader(content), response.Body}
	response.ContentLength = -1
	response.Header.Del("Content-Length")
	return nil
}

type redactedBody struct {
	*redactingReader
	io.Closer
}

// Read redacts errors too, since those of net/http quote what a server sent.
func (b redactedBody) Read(p []byte) (int, error) {
	n, err := b.redactingReader.Read(p)
	if err == nil {
		return n, nil
	}
	if text := b.secrets.text(err.Error()); text != err.Error() {
		return n, errors.New(text)
	}
	return n, err
}

// TrustVariables are those by which programs are told of a file of certificate authorities.
var TrustVariables = []string{
	"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT",
	"CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE", "NIX_SSL_CERT_FILE", "DENO_CERT",
}

// trusting adds to the system's authorities those that env names, which a
// program would have trusted if it had made the connection itself.
func trusting(env []string) *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	values, added := variables(env), map[string]bool{}
	for _, name := range TrustVariables {
		path := values[name]
		if path == "" || added[path] {
			continue
		}
		added[path] = true
		certificates, _ := os.ReadFile(path) // a server that needs them then fails its check
		roots.AppendCertsFromPEM(certificates)
	}
	return &tls.Config{RootCAs: roots}
}
