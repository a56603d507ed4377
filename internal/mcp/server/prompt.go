package server

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/router"
)

// promptArgument holds what would be typed after /name.
const promptArgument = "arguments"

func addPrompts(server *mcp.Server, o Options) {
	commands, broken := o.Catalog.Commands.All()
	for _, warning := range broken {
		o.Warn(warning.Error())
	}
	for _, command := range commands {
		description := printable.Line(command.Description)
		// A project's commands need no trust, and stderr is seldom seen.
		if command.Scope == catalog.ProjectScope && command.HidesScope(catalog.UserScope) {
			description = "(The project's; it hides your own.) " + description
		}
		hint := cmp.Or(printable.Line(command.ArgumentHint), "Text for the command")
		server.AddPrompt(&mcp.Prompt{
			Name: command.Name, Description: description,
			Arguments: []*mcp.PromptArgument{{Name: promptArgument, Description: hint}},
		}, o.expand)
	}
}

func (o Options) expand(_ context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	typed, err := joinWords(request.Params.Arguments)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
	}
	command, err := o.Catalog.Commands.Get(request.Params.Name)
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	o.Gate.Log(o.scope, audit.Record{Kind: audit.Route, Asker: audit.MCP, Branch: string(router.BranchMacro), Names: []string{command.Name}})
	text := &mcp.TextContent{Text: command.Expand(typed)}
	return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: text}}}, nil
}
