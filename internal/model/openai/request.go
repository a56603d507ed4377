package openai

import (
	"encoding/json"
	"strings"

	"cordon/internal/model"
)

// body is a request, less its messages.
type body struct {
	Model               string        `json:"model"`
	Stream              bool          `json:"stream"`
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
	Content    content    `json:"content"`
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
	for _, t := range request.Tools {
		b.Tools = append(b.Tools, tool{Type: "function", Function: function{t.Name, t.Description, t.Schema}})
	}
	return b
}

// What stands between a tool's result and a user's message. Mistral's models refuse the two in a row.
const (
	bridgeAfterStop    = "(I was interrupted.)"
	bridgeToPictures   = "(I will look at the pictures.)"
	picturesOfTheCalls = "The pictures that those calls returned, in order. Carry on with the request."
)

// encodeAll sends the results' pictures in a user's message after them, as a tool's can hold only text.
func encodeAll(messages []model.Message) (encoded []message) {
	var pictures content
	for i, m := range messages {
		encoded = append(encoded, encode(m))
		if m.Role != model.Result {
			continue
		}
		pictures.addPicture(m.Picture)
		var next model.Role
		if i+1 < len(messages) {
			next = messages[i+1].Role
		}
		if next != model.Result && len(pictures.urls) > 0 {
			pictures.text = picturesOfTheCalls
			encoded = append(encoded, bridge(bridgeToPictures), message{Role: "user", Content: pictures})
			pictures = content{}
		}
		if next == model.User {
			encoded = append(encoded, bridge(bridgeAfterStop))
		}
	}
	return encoded
}

func bridge(text string) message { return message{Role: "assistant", Content: content{text: text}} }

func encode(m model.Message) message {
	if m.Role == model.Result {
		return message{Role: "tool", Content: content{text: m.Text}, ToolCallID: m.CallID}
	}
	encoded := message{Role: string(m.Role), Content: content{text: m.Text}}
	encoded.Content.addPicture(m.Picture)
	_ = json.Unmarshal(m.Native, &encoded.reasoning) // absent, or written by assembler.finish
	for _, call := range m.Calls {
		c := toolCall{ID: call.ID, Type: "function", Extra: call.Native}
		c.Function.Name, c.Function.Arguments = call.Name, call.Arguments
		encoded.ToolCalls = append(encoded.ToolCalls, c)
	}
	return encoded
}
