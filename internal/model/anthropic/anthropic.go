// Package anthropic speaks the Messages API, through Anthropic's SDK.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

// The API requires a limit on the reply, and counts thinking against it. Every current model takes
// the default; an older one, or a gateway, may refuse it.
const (
	defaultMaxTokens  = 64_000
	fallbackMaxTokens = 16_000
)

type provider struct {
	server   *wire.Server
	messages sdk.MessageService

	defaultRefused atomic.Bool
}

// New returns a provider for the endpoint. It connects to nothing yet.
func New(endpoint model.Endpoint) model.Provider {
	// The SDK adds /v1 itself, and people who know the other provider write it.
	endpoint.BaseURL = strings.TrimSuffix(strings.TrimSuffix(endpoint.BaseURL, "/"), "/v1")
	server := wire.NewServer("anthropic", endpoint, "https://api.anthropic.com")
	options := []option.RequestOption{
		option.WithBaseURL(server.BaseURL),
		option.WithHTTPClient(server),
		option.WithMaxRetries(0),
		option.WithoutOpenTelemetry(),
	}
	if server.APIKey != "" {
		// The SDK sends a bearer token; gateways that imitate the API often read only the older header.
		options = append(options, option.WithAPIKey(server.APIKey), option.WithHeader("X-Api-Key", server.APIKey))
	}
	// A lone service, unlike the SDK's client, reads no environment variable or credential file.
	return &provider{server: server, messages: sdk.NewMessageService(options...)}
}

func (p *provider) Stream(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	return p.server.Ask(ctx, p, request, onText)
}

func (p *provider) Adapt(err error) bool {
	return p.server.MaxTokens == 0 && wire.Rejected(err, "max_tokens") && !p.defaultRefused.Swap(true)
}

func (p *provider) maxTokens() int {
	if p.defaultRefused.Load() {
		return fallbackMaxTokens
	}
	return cmp.Or(p.server.MaxTokens, defaultMaxTokens)
}

func (p *provider) Send(ctx context.Context, request model.Request, onText func(string)) (model.Reply, error) {
	stream := p.messages.NewStreaming(ctx, p.params(request))
	defer stream.Close()
	reply := assembler{onText: onText}
	for !reply.done && stream.Next() {
		if err := reply.add(stream.Current()); err != nil {
			return model.Reply{}, err
		}
	}
	var event *sdk.Error
	if errors.As(stream.Err(), &event) {
		return model.Reply{}, &wire.Refusal{Header: event.Response.Header, Body: event.RawJSON()}
	}
	if err := stream.Err(); err != nil {
		return model.Reply{}, err
	}
	return reply.finish()
}
