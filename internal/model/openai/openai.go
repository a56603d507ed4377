// Package openai speaks the Chat Completions API, to OpenAI and to the servers that imitate it,
// and the Responses API to a server that asks for that instead.
package openai

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

type provider struct {
	server *wire.Server
	host   string
	sent   transcript

	// OpenAI's newer models refuse max_tokens, and many other servers know no other name for it.
	newLimitName atomic.Bool
	// Set by the endpoint, or once the server has refused a request and named the Responses API.
	useResponses atomic.Bool
}

// New returns a provider for the endpoint. It connects to nothing yet.
func New(endpoint model.Endpoint) model.Provider {
	server := wire.NewServer("openai", endpoint, "https://api.openai.com/v1")
	p := &provider{server: server}
	if u, err := url.Parse(server.BaseURL); err == nil {
		p.host = u.Hostname()
	}
	p.newLimitName.Store(p.host == "api.openai.com")
	p.useResponses.Store(endpoint.Responses)
	return p
}

func (p *provider) Stream(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	return p.server.Ask(ctx, p, request, onText)
}

func (p *provider) Adapt(err error) bool {
	return wire.Rejected(err, "max_completion_tokens", "unsupported") && !p.newLimitName.Swap(true) ||
		wire.Rejected(err, "v1/responses") && !p.useResponses.Swap(true)
}

func (p *provider) Send(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	if p.useResponses.Load() {
		body, err := json.Marshal(p.responsesBody(request))
		if err != nil {
			return model.Reply{}, err
		}
		return p.post(ctx, "responses", net.Buffers{body}, &responsesAssembler{onText: onText})
	}
	body, err := p.chatJSON(request)
	if err != nil {
		return model.Reply{}, err
	}
	return p.post(ctx, "chat/completions", body, &assembler{onText: onText})
}

func (p *provider) post(ctx context.Context, path string, body net.Buffers, reply builder) (model.Reply, error) {
	open := func() io.ReadCloser {
		unread := slices.Clone(body)
		return io.NopCloser(&unread)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.server.BaseURL, open())
	if err != nil {
		return model.Reply{}, err
	}
	request.GetBody = func() (io.ReadCloser, error) { return open(), nil }
	for _, piece := range body {
		request.ContentLength += int64(len(piece))
	}
	request.URL.Path = strings.TrimSuffix(request.URL.Path, "/") + "/" + path
	request.Header.Set("Content-Type", "application/json")
	if p.server.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+p.server.APIKey)
	}
	response, err := p.server.Do(request)
	if err != nil {
		return model.Reply{}, err
	}
	defer response.Body.Close()
	answer, err := read(response.Body, reply)
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok {
		refusal.Header = response.Header
	}
	return answer, err
}

// A builder makes a reply of the data of a stream's events.
type builder interface {
	add(data []byte) error
	ended() bool
	finish() (model.Reply, error)
}

func read(stream io.Reader, reply builder) (model.Reply, error) {
	// Some servers omit the blank line that ends the last event.
	events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(io.MultiReader(stream, strings.NewReader("\n\n")))})
	for !reply.ended() && events.Next() {
		if err := reply.add(events.Event().Data); err != nil {
			return model.Reply{}, err
		}
	}
	if err := events.Err(); err != nil {
		return model.Reply{}, err
	}
	return reply.finish()
}
