package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ConnectRemote begins a session in streamable HTTP. Every request goes through
// broker, and no message may have more than limit bytes.
func ConnectRemote(ctx context.Context, host Host, url string, broker http.RoundTripper, limit int) (_ *Client, err error) {
	c := newClient(host)
	transport := &mcp.StreamableClientTransport{
		Endpoint: url, HTTPClient: &http.Client{Transport: limited{broker, c, limit}}, MaxRetries: 2, MaxEventSize: -1,
	}
	if c.session, err = c.sdk.Connect(ctx, transport, nil); err != nil {
		return nil, c.cause(ctx, err)
	}
	return c, nil
}

// IsGone reports whether err says that the server has forgotten the session, and so did not take the call.
func IsGone(err error) bool { return errors.Is(err, mcp.ErrSessionMissing) }

type limited struct {
	broker http.RoundTripper
	client *Client
	limit  int
}

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.broker.RoundTrip(request)
	if err == nil {
		isStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
		response.Body = &limitedBody{ReadCloser: response.Body, limited: l, isStream: isStream}
	}
	return response, err
}

// limitedBody bounds a whole body, or each event of a stream.
type limitedBody struct {
	io.ReadCloser
	limited
	isStream     bool
	size, inLine int
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	for _, c := range p[:n] {
		b.size++
		switch {
		case b.size > b.limit:
			b.client.tooLarge.Store(true)
			return 0, ErrTooLarge
		case c == '\n' && b.inLine == 0 && b.isStream:
			b.size = 0
		case c == '\n':
			b.inLine = 0
		case c != '\r':
			b.inLine++
		}
	}
	return n, err
}
