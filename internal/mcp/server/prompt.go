package server

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/agent/tools"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
	"cordon/router"
)

// promptArgument holds what would be typed after /name.
const promptArgument = "arguments"

func addPrompts(server *mcp.Server, o Options, caller gate.Caller) {
	commands, broken := o.Catalog.Commands.All()
	for _, warning := range broken {
		o.Warn(warning.Error())
	}
	for _, command := range commands {
		if prompt := o.Catalog.Prompt(command); prompt != nil {
			if tools.UsesServer(o.Agent, prompt.Grantee()) {
				o.addServedPrompt(server, command.Name, prompt, caller)
			}
			continue
		}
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

// addServedPrompt offers another server's prompt with its own arguments.
func (o Options) addServedPrompt(server *mcp.Server, name string, prompt *registry.Skill, caller gate.Caller) {
	described := &mcp.Prompt{Name: name, Description: printable.Line(prompt.Description)}
	for _, p := range prompt.Params() {
		described.Arguments = append(described.Arguments, &mcp.PromptArgument{Name: p.Name, Description: printable.Line(p.Description), Required: p.Required})
	}
	server.AddPrompt(described, func(ctx context.Context, request *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		object, _ := json.Marshal(request.Params.Arguments) // strings cannot fail
		var text strings.Builder
		arguments, err := prompt.BindJSON(object, "")
		if err == nil {
			err = o.Gate.Call(ctx, gate.Request{Caller: caller, Skill: prompt, Arguments: arguments, Stdout: &text, Stderr: &text}).Err
		}
		if err != nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: strings.TrimSpace(err.Error() + "\n" + text.String())}
		}
		return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: text.String()}}}}, nil
	})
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
