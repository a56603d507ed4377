package anthropic

import (
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"cordon/internal/model"
)

// A block is one part of a reply. A message that has thinking keeps its blocks as its Native, since
// they must go back in their order. There a tool_use only holds the place of the message's next call.
type block struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
}

// params marks two places for the cache: the end of the tools and system prompt, which outlives a
// compaction, and the end of the messages.
func (p *provider) params(request model.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{
		Model:        p.server.ID,
		MaxTokens:    int64(p.maxTokens()),
		CacheControl: sdk.NewCacheControlEphemeralParam(),
	}
	if request.System != "" {
		params.System = []sdk.TextBlockParam{{Text: request.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range request.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name:        tool.Name,
			Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Schema),
		}})
	}
	for _, message := range request.Messages {
		content, last := encode(message), len(params.Messages)-1
		switch {
		case len(content) == 0:
		case message.Role == model.Assistant:
			params.Messages = append(params.Messages, sdk.NewAssistantMessage(content...))
		case last >= 0 && params.Messages[last].OfUser != nil: // all of a reply's results go in one message
			user := params.Messages[last].OfUser
			user.Content = append(user.Content, content...)
		default:
			params.Messages = append(params.Messages, sdk.NewUserMessage(content...))
		}
	}
	return params
}

func encodeResult(message model.Message) sdk.ContentBlockParamUnion {
	block := sdk.NewToolResultBlock(message.CallID, message.Text, message.Failed)
	if picture := message.Picture; picture != nil {
		image := sdk.NewImageBlockBase64(picture.Type, picture.Base64()).OfImage
		block.OfToolResult.Content = append(block.OfToolResult.Content, sdk.ToolResultBlockParamContentUnion{OfImage: image})
	}
	return block
}

func encode(message model.Message) (content []sdk.ContentBlockParamUnion) {
	if message.Role == model.Result {
		return append(content, encodeResult(message))
	}
	if picture := message.Picture; picture != nil {
		content = append(content, sdk.NewImageBlockBase64(picture.Type, picture.Base64()))
	}
	var blocks []block
	if json.Unmarshal(message.Native, &blocks) != nil {
		blocks = []block{{Type: "text", Text: message.Text}}
	}
	calls := message.Calls
	nextCall := func() {
		content = append(content, sdk.NewToolUseBlock(calls[0].ID, json.RawMessage(calls[0].Arguments), calls[0].Name))
		calls = calls[1:]
	}
	for _, b := range blocks {
		switch {
		case b.Type == "thinking":
			content = append(content, sdk.NewThinkingBlock(b.Signature, b.Text))
		case b.Type == "redacted_thinking":
			content = append(content, sdk.NewRedactedThinkingBlock(b.Data))
		case b.Type == "text" && strings.TrimSpace(b.Text) != "": // the API refuses a blank one
			content = append(content, sdk.NewTextBlock(b.Text))
		case b.Type == "tool_use" && len(calls) > 0:
			nextCall()
		}
	}
	for len(calls) > 0 {
		nextCall()
	}
	return content
}
