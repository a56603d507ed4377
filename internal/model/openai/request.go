package openai

import (
	"encoding/json"
	"strings"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

type body struct {
	Model               string        `json:"model"`
	Stream              bool          `json:"stream"`
	Messages            []message     `json:"messages"`
	Tools               []tool        `json:"tools,omitempty"`
	MaxTokens           int           `json:"max_tokens,omitempty"`
	MaxCompletionTokens int           `json:"max_completion_tokens,omitempty"`
	CacheControl        *cacheControl `json:"cache_control,omitempty"`
	StreamOptions       struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type cacheControl struct {
	Type string `json:"type"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	reasoning
}

// reasoning holds the fields in which servers keep a model's thinking, and which they want back.
type reasoning struct {
	Content string            `json:"reasoning_content,omitempty"` // llama.cpp, DeepSeek
	Text    string            `json:"reasoning,omitempty"`         // Ollama, vLLM, OpenRouter
	Details []json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter
	Extra   json.RawMessage   `json:"extra_content,omitempty"`     // Gemini
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func (p *provider) body(request model.Request) body {
	b := body{Model: p.server.ID, Stream: true}
	b.StreamOptions.IncludeUsage = true
	if p.newLimitName.Load() {
		b.MaxCompletionTokens = p.server.MaxTokens
	} else {
		b.MaxTokens = p.server.MaxTokens
	}
	// Other servers and models cache a repeated prefix without being asked.
	if p.host == "openrouter.ai" && strings.Contains(p.server.ID, "anthropic/") {
		b.CacheControl = &cacheControl{Type: "ephemeral"}
	}
	if request.System != "" {
		b.Messages = append(b.Messages, message{Role: "system", Content: request.System})
	}
	for _, m := range wire.History(request.Messages, p.server.Origin) {
		b.Messages = append(b.Messages, encode(m))
	}
	for _, t := range request.Tools {
		b.Tools = append(b.Tools, tool{Type: "function", Function: function{t.Name, t.Description, t.Schema}})
	}
	return b
}

func encode(m model.Message) message {
	if m.Role == model.Result {
		return message{Role: "tool", Content: m.Text, ToolCallID: m.CallID}
	}
	encoded := message{Role: string(m.Role), Content: m.Text}
	_ = json.Unmarshal(m.Native, &encoded.reasoning) // absent, or written by assembler.finish
	for _, call := range m.Calls {
		c := toolCall{ID: call.ID, Type: "function", Extra: call.Native}
		c.Function.Name, c.Function.Arguments = call.Name, call.Arguments
		encoded.ToolCalls = append(encoded.ToolCalls, c)
	}
	return encoded
}
