// Package wire is what the providers share: an HTTP client, the wording
// of failures, and the preparation of a history for one model.
package wire

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"cordon/internal/model"
)

const (
	connectTimeout = 15 * time.Second
	hostedStall    = 5 * time.Minute
	ownStall       = time.Hour // a model on a CPU is silent while it reads the prompt, at tens of tokens a second
	maxStreamBytes = 64 << 20
	maxErrorBytes  = 64 << 10
	maxStreamTime  = 2 * time.Hour // keep-alive lines alone must not hold a turn for ever

	// MaxCalls is the most tool calls that one reply may hold.
	MaxCalls = 128
)

// A Server is one endpoint. It is both providers' HTTP client, so that they retry and fail alike.
type Server struct {
	model.Endpoint
	// Origin identifies the model in saved messages.
	Origin string

	address string // BaseURL without anything that may be a secret
	client  *http.Client
}

// NewServer connects to nothing.
func NewServer(provider string, endpoint model.Endpoint, defaultURL string) *Server {
	endpoint.BaseURL = cmp.Or(endpoint.BaseURL, defaultURL)
	endpoint.APIKey = strings.TrimSpace(endpoint.APIKey)
	endpoint.StallTimeout = cmp.Or(endpoint.StallTimeout, defaultStall(endpoint.BaseURL))
	s := &Server{Endpoint: endpoint, address: "base_url"}
	if u, err := url.Parse(endpoint.BaseURL); err == nil {
		s.address = u.Scheme + "://" + u.Host + strings.TrimSuffix(u.Path, "/")
	}
	s.Origin = provider + " " + s.address + " " + endpoint.ID
	s.client = &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               tunnelOnly(http.ProxyFromEnvironment),
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			IdleConnTimeout:     time.Minute,
			ForceAttemptHTTP2:   true,
		},
	}
	return s
}

// defaultStall takes plain HTTP for a server of the user's own, as no provider offers it.
func defaultStall(baseURL string) time.Duration {
	if strings.HasPrefix(baseURL, "http://") {
		return ownStall
	}
	return hostedStall
}

// tunnelOnly keeps plain HTTP away from a proxy, which would see the key.
func tunnelOnly(proxy func(*http.Request) (*url.URL, error)) func(*http.Request) (*url.URL, error) {
	return func(request *http.Request) (*url.URL, error) {
		if request.URL.Scheme != "https" {
			return nil, nil
		}
		return proxy(request)
	}
}

// Do returns a successful response whose body is bounded in size and time, or an error for Ask.
func (s *Server) Do(request *http.Request) (*http.Response, error) {
	body := s.watch(request.Context())
	response, err := s.client.Do(request.WithContext(body.ctx))
	body.stall.Stop()
	if err != nil {
		err = cmp.Or(context.Cause(body.ctx), err)
		body.Close()
		return nil, err
	}
	body.source, body.buffer = response.Body, bufio.NewReader(response.Body)
	response.Body = body
	if response.StatusCode == http.StatusOK && !body.isDocument() {
		return response, nil
	}
	defer body.Close()
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBytes)) // the status says enough without it
	return nil, &Refusal{Status: response.StatusCode, Body: string(text), Header: response.Header}
}

// A watchedBody ends a response that stalls or does not stop.
type watchedBody struct {
	ctx     context.Context
	cancel  func()
	stall   *time.Timer
	silence time.Duration
	source  io.Closer
	buffer  *bufio.Reader
	read    int
}

func (s *Server) watch(parent context.Context) *watchedBody {
	timed, stop := context.WithTimeoutCause(parent, maxStreamTime, Fault(fmt.Sprintf("was still replying after %v", maxStreamTime)))
	ctx, cancel := context.WithCancelCause(timed)
	return &watchedBody{
		ctx: ctx, cancel: func() { cancel(nil); stop() }, silence: s.StallTimeout,
		stall: time.AfterFunc(s.StallTimeout, func() {
			cancel(Fault(fmt.Sprintf("sent nothing for %v; check its log and try again", s.StallTimeout)))
		}),
	}
}

// isDocument reports whether the body is JSON or HTML, where a stream of events should be.
func (b *watchedBody) isDocument() bool {
	b.stall.Reset(b.silence)
	defer b.stall.Stop()
	first, _ := b.buffer.Peek(1)
	return string(first) == "{" || string(first) == "<"
}

// Read times only the wait for the server, not whatever the caller does between reads.
func (b *watchedBody) Read(p []byte) (int, error) {
	b.stall.Reset(b.silence)
	n, err := b.buffer.Read(p)
	b.stall.Stop()
	b.read += n
	if b.read > maxStreamBytes {
		return 0, Fault(fmt.Sprintf("sent a reply of more than %d MiB; set max_tokens in the model block", maxStreamBytes>>20))
	}
	if err != nil {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *watchedBody) Close() error {
	defer b.cancel()
	if b.source == nil {
		return nil
	}
	return b.source.Close()
}
