// Package client talks to one MCP server, over streams or a round tripper that it is
// given. It starts nothing and decides no right. What it returns is a stranger's.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/approval"
)

// lastWithHandshake is tried first on stdio, where a server may never answer a method that it does not know.
const lastWithHandshake = "2025-11-25"

// ErrTooLarge means that a message was over the limit. The connection is then of no more use.
var ErrTooLarge = errors.New("the server's message is too large")

// Host answers what a server sends of its own accord. Its methods may be called at any time.
type Host interface {
	Progress(text string)
	// Fill returns nil if the person declines.
	Fill(context.Context, approval.Form) (approval.Answers, error)
	// Refused is told of a request that no server may make.
	Refused(what string)
}

// Client is one connection. Make one call at a time, and close it afterwards.
type Client struct {
	sdk     *mcp.Client
	session *mcp.ClientSession
	host    Host
	// stdio is nil for a remote server.
	stdio *Stdio

	listChanged, tooLarge atomic.Bool
	calls                 int
}

func newClient(host Host) *Client {
	c := &Client{host: host}
	c.listChanged.Store(true)
	c.sdk = mcp.NewClient(&mcp.Implementation{Name: "cordon", Title: "Cordon", Version: "1"}, &mcp.ClientOptions{
		// With roots, a server would replace the folders that its command names.
		Capabilities:             &mcp.ClientCapabilities{},
		ElicitationHandler:       c.elicit,
		ToolListChangedHandler:   func(context.Context, *mcp.ToolListChangedRequest) { c.listChanged.Store(true) },
		PromptListChangedHandler: func(context.Context, *mcp.PromptListChangedRequest) { c.listChanged.Store(true) },
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
			host.Progress(progressText(request.Params))
		},
	})
	c.sdk.AddReceivingMiddleware(survive, c.refuseSampling)
	c.sdk.AddSendingMiddleware(survive)
	return c
}

// survive keeps a server from ending Cordon: the SDK panics at some messages that lack a part.
func survive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (_ mcp.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("its message for %s is malformed: %v", method, cause)
			}
		}()
		return next(ctx, method, request)
	}
}

const sampling = "sampling/createMessage"

func (c *Client) refuseSampling(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != sampling {
			return next(ctx, method, request)
		}
		c.host.Refused("your model (sampling)")
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Cordon refuses sampling"}
	}
}

func progressText(p *mcp.ProgressNotificationParams) string {
	text := fmt.Sprintf("%g", p.Progress)
	if p.Total > 0 {
		text += fmt.Sprintf(" of %g", p.Total)
	}
	return strings.TrimSpace(fmt.Sprintf("%s %.200s", text, p.Message))
}

// Call runs a tool. A failure of the tool's own is a Result.
func (c *Client) Call(ctx context.Context, tool string, arguments json.RawMessage) (*Result, error) {
	params := &mcp.CallToolParams{Name: tool, Arguments: arguments}
	c.calls++
	params.SetProgressToken(c.calls)
	result, err := c.session.CallTool(ctx, params)
	if err != nil {
		return c.failed(ctx, err)
	}
	return &Result{Content: slices.DeleteFunc(result.Content, isNil), Structured: result.StructuredContent, Failed: result.IsError}, nil
}

// Prompt returns the messages of a prompt as one Result.
func (c *Client) Prompt(ctx context.Context, name string, arguments json.RawMessage) (*Result, error) {
	params := &mcp.GetPromptParams{Name: name}
	if err := json.Unmarshal(arguments, &params.Arguments); err != nil {
		return nil, err
	}
	prompt, err := c.session.GetPrompt(ctx, params)
	if err != nil {
		return c.failed(ctx, err)
	}
	result := &Result{}
	for _, message := range prompt.Messages {
		if message != nil && message.Content != nil {
			result.Content = append(result.Content, message.Content)
		}
	}
	return result, nil
}

func isNil(content mcp.Content) bool { return content == nil }

// failed tells the server's own refusal, after which it can go on, from a broken connection.
func (c *Client) failed(ctx context.Context, err error) (*Result, error) {
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || ctx.Err() != nil || c.tooLarge.Load() || isTransports(refusal) {
		return nil, c.cause(ctx, err)
	}
	if strings.Contains(refusal.Message, "client does not support CreateMessage") { // asked for in a result, which no middleware sees
		c.host.Refused("your model (sampling)")
	}
	return &Result{Content: []mcp.Content{&mcp.TextContent{Text: refusal.Message}}, Failed: true}, nil
}

// isTransports spots the errors that the SDK makes up for a message that did not get through.
func isTransports(err *jsonrpc.Error) bool {
	return slices.Contains([]string{"rejected by transport", "client is closing", "server is closing"}, err.Message)
}

func (c *Client) cause(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		if c.stdio != nil {
			c.stdio.awaitCancel()
		}
		return context.Cause(ctx)
	case c.tooLarge.Load():
		return ErrTooLarge
	}
	if failed, ok := errors.AsType[*url.Error](err); ok { // without the SDK's words for each layer
		return failed.Err
	}
	return err
}

// Close ends the session. On stdio that closes the server's input.
func (c *Client) Close() {
	if c.stdio != nil {
		c.stdio.Close()
	}
	_ = c.session.Close() // the server is being left
}
