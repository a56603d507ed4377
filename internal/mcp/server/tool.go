package server

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/agent"
	"cordon/internal/base/printable"
	"cordon/internal/mcp/client"
	"cordon/internal/model"
	"cordon/internal/skill/toolname"
	"cordon/runtime/rights"
)

// maxResultBytes keeps a message under the 10 MiB at which the TypeScript SDK's
// client hangs up, even if JSON takes six bytes for each one.
const maxResultBytes = 3 << 19

// describeTool takes the hints from the grant, never from what a skill says of itself.
func describeTool(tool agent.Tool, grant rights.Grant) *mcp.Tool {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, IdempotentHint: tool.ReadOnly, DestructiveHint: new(false), OpenWorldHint: new(false)}
	if !tool.ReadOnly {
		*hints.DestructiveHint = len(grant.Write)+len(grant.Exec) > 0 || slices.ContainsFunc(grant.HTTP, changesServers)
		// A command without the network still has it where it cannot be confined.
		*hints.OpenWorldHint = len(grant.HTTP)+len(grant.Exec) > 0
	}
	return &mcp.Tool{
		Name: toolname.Of(tool.Name), Title: printable.Line(tool.Name), Description: printable.Text(tool.Description),
		InputSchema: tool.Schema, Annotations: hints,
	}
}

func changesServers(rule rights.HTTPRule) bool {
	return slices.ContainsFunc(rule.Methods, func(method string) bool { return method != "GET" && method != "HEAD" })
}

// relayed passes another server's result on in its own form, unless that is too large for a client.
func relayed(reply *client.Result, output string) *mcp.CallToolResult {
	result := &mcp.CallToolResult{Content: reply.Content, StructuredContent: reply.Structured}
	if text, err := json.Marshal(result); err != nil || len(text) > 6*maxResultBytes {
		return toolResult(output, nil)
	}
	return result
}

// toolResult leaves the output unmarked, since a client may be a program that parses it.
func toolResult(output string, err error) *mcp.CallToolResult {
	if text, picture := model.CutPicture(output); picture != nil && err == nil {
		result := toolResult(text, nil)
		result.Content = append(result.Content, &mcp.ImageContent{MIMEType: picture.Type, Data: picture.Data})
		return result
	}
	if err != nil {
		output = strings.TrimSpace(err.Error() + "\n" + output)
	}
	result := &mcp.CallToolResult{IsError: err != nil}
	if size := len(output); size > maxResultBytes {
		const half = maxResultBytes / 2
		output = fmt.Sprintf("%s\n[… %d bytes left out; ask for less at a time …]\n%s", output[:half], size-2*half, output[size-half:])
	}
	if output != "" {
		result.Content = []mcp.Content{&mcp.TextContent{Text: strings.ToValidUTF8(output, "\uFFFD")}}
	}
	return result
}
