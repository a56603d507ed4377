package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/skill/listing"
)

// maxEntries also ends a list whose pages never do.
const maxEntries = 1000

// ListChanged reports whether the server has told of a change since the last List, or there was none.
func (c *Client) ListChanged() bool { return c.listChanged.Load() }

// List reads every page of the server's tools and prompts. Their hints and titles are dropped.
func (c *Client) List(ctx context.Context) (l listing.Listing, err error) {
	c.listChanged.Store(false)
	offers := c.session.InitializeResult().Capabilities
	if l.Tools, err = pages(ctx, c.toolPage); err == nil && offers != nil && offers.Prompts != nil {
		l.Prompts, err = pages(ctx, c.promptPage)
	}
	if err != nil {
		c.listChanged.Store(true)
	}
	return l, c.cause(ctx, err)
}

func pages(ctx context.Context, page func(context.Context, string) ([]listing.Entry, string, error)) ([]listing.Entry, error) {
	all, cursor, size := []listing.Entry{}, "", 0
	for range maxEntries {
		entries, next, err := page(ctx, cursor)
		if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code == jsonrpc.CodeMethodNotFound {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		for _, e := range entries {
			size += len(e.Name) + len(e.Description) + len(e.Schema)
		}
		all, cursor = append(all, entries...), next
		if len(all) > maxEntries || size > listing.MaxBytes/2 {
			break
		}
		if cursor == "" {
			slices.SortStableFunc(all, func(a, b listing.Entry) int { return strings.Compare(a.Name, b.Name) })
			return slices.CompactFunc(all, func(a, b listing.Entry) bool { return a.Name == b.Name }), nil
		}
	}
	return nil, fmt.Errorf("it lists more than %d tools, prompts or pages, or more than %d MiB of them", maxEntries, listing.MaxBytes>>21)
}

func (c *Client) toolPage(ctx context.Context, cursor string) (entries []listing.Entry, next string, err error) {
	page, err := c.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
	if err != nil {
		return nil, "", err
	}
	for _, tool := range page.Tools {
		if tool != nil && tool.Name != "" {
			schema, _ := json.Marshal(tool.InputSchema) // it was read as JSON
			entries = append(entries, listing.Entry{Name: tool.Name, Description: tool.Description, Schema: schema})
		}
	}
	return entries, page.NextCursor, nil
}

// promptPage gives a prompt's arguments the form of a tool's.
func (c *Client) promptPage(ctx context.Context, cursor string) (entries []listing.Entry, next string, err error) {
	page, err := c.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
	if err != nil {
		return nil, "", err
	}
	for _, prompt := range page.Prompts {
		if prompt == nil || prompt.Name == "" {
			continue
		}
		var schema struct {
			Order      []string                     `json:"order,omitempty"`
			Properties map[string]map[string]string `json:"properties"`
			Required   []string                     `json:"required,omitempty"`
		}
		schema.Properties = map[string]map[string]string{}
		for _, argument := range prompt.Arguments {
			if argument == nil {
				continue
			}
			schema.Order = append(schema.Order, argument.Name)
			schema.Properties[argument.Name] = map[string]string{"type": "string", "description": argument.Description}
			if argument.Required {
				schema.Required = append(schema.Required, argument.Name)
			}
		}
		text, _ := json.Marshal(schema) // strings cannot fail
		entries = append(entries, listing.Entry{Name: prompt.Name, Description: prompt.Description, Schema: text})
	}
	return entries, page.NextCursor, nil
}
