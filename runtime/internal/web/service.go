package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"cordon/runtime/internal/call"
)

const maxRedirects = 10

// Service answers the requests of the http import. It follows redirects itself.
func Service(options Options) call.Service { return newBroker(options).serve }

// request is what a guest asks for.
type request struct {
	Method  string              `json:"method"`
	URL     string              `json:"url"`
	Headers map[string][]string `json:"headers"`
}

func (b *broker) serve(ctx context.Context, header, body []byte) (replyHeader, replyBody []byte, err error) {
	defer b.closeRoutes()
	var asked request
	if err := json.Unmarshal(header, &asked); err != nil {
		return nil, nil, fmt.Errorf("cannot read the http request: %w", err)
	}
	h := &hop{method: asked.Method, url: asked.URL, size: len(body)}
	if h.method == "" {
		h.method = http.MethodGet
	}
	if h.header, err = guestHeader(asked.Headers, b.holdsSecrets()); err != nil {
		return nil, nil, err
	}
	if h.header.Get("Range") == "" { // a part of a gzip stream cannot be decoded
		h.header.Set("Accept-Encoding", "gzip")
	}
	for range maxRedirects + 1 {
		h.body = bytes.NewReader(body[:h.size])
		response, err := b.send(ctx, h)
		if err != nil {
			return nil, nil, err
		}
		if !isRedirect(response) {
			defer response.Body.Close()
			return b.reply(ctx, response)
		}
		response.Body.Close()
		if err := h.follow(response); err != nil {
			return nil, nil, b.failure(ctx, response.Request, err)
		}
	}
	return nil, nil, fmt.Errorf("gave up after %d redirects", maxRedirects)
}

// follow makes h the request that a redirect asks for.
func (h *hop) follow(response *http.Response) error {
	next, err := response.Location()
	if err != nil {
		return errors.New("the server redirects to something that is not a URL")
	}
	h.url, h.method = next.String(), response.Request.Method
	if !sameOrigin(next, response.Request.URL) {
		h.header.Del("Authorization")
		h.header.Del("Cookie")
	}
	status := response.StatusCode
	if status == http.StatusSeeOther && h.method != http.MethodHead || status <= http.StatusFound && h.method == http.MethodPost {
		h.method, h.size = http.MethodGet, 0
		for _, name := range []string{"Content-Type", "Content-Encoding", "Content-Language", "Content-Location"} {
			h.header.Del(name)
		}
	}
	return nil
}
