// Package model describes an exchange with a language model in terms that belong to no provider.
// The packages below it translate those terms to each wire format.
package model

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// A Provider answers one request. It calls onText, which may be nil, with each piece of the
// reply's text as it arrives. After an error there is no reply, and so no call to run.
type Provider interface {
	Stream(ctx context.Context, request Request, onText func(string)) (Reply, error)
}

// An Endpoint is one model on one server. It is all that a provider knows: none reads a key or
// an address from the environment or from a file.
type Endpoint struct {
	ID           string        // the server's name for the model
	BaseURL      string        // empty for the provider's own API
	APIKey       string        // empty to send none
	APIKeyEnv    string        // where the key came from, for messages
	MaxTokens    int           // the longest reply; 0 for the provider's default
	Responses    bool          // speak OpenAI's Responses API from the first request
	StallTimeout time.Duration // the longest silence; 0 for five minutes, or an hour over plain HTTP
}

// A Role says who a message is from.
type Role string

const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "result" // answers one call of the assistant message before it
)

// A Message is one entry of a conversation. Its JSON form is part of the saved format.
type Message struct {
	Role    Role     `json:"role"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	CallID  string   `json:"call_id,omitempty"`
	Failed  bool     `json:"failed,omitempty"`
	Picture *Picture `json:"picture,omitempty"`

	// Origin identifies the model that wrote an assistant message. Native holds what that model
	// wants back unchanged, such as signed reasoning; no other model is sent it.
	Origin string          `json:"origin,omitempty"`
	Native json.RawMessage `json:"native,omitempty"`

	// Dropped is what the server would not take of the messages before this reply. It is never sent again.
	Dropped Dropped `json:"dropped,omitzero"`
	// Refused marks the end of a turn that the server refused. The turn is never sent again.
	Refused bool `json:"refused,omitempty"`
}

// Dropped names parts of messages that a conversation can do without.
type Dropped struct {
	Thinking bool `json:"thinking,omitempty"`
	Pictures bool `json:"pictures,omitempty"`
}

// From takes those parts out of messages.
func (d Dropped) From(messages []Message) {
	for i := range messages {
		message := &messages[i]
		if d.Thinking {
			message.Native = nil
		}
		if d.Pictures && message.Picture != nil {
			message.Picture = nil
			message.Text += "\n" + PictureNotShown
		}
	}
}

// A Call is a model's request to run a tool.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"` // as the model wrote them: not always valid JSON
	Native    json.RawMessage `json:"native,omitempty"`
}

// A Tool is what a model is told of something it may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // a JSON Schema of type object
}

// A Request is everything that the model sees in one step.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// A Reply is a model's whole answer to a request.
type Reply struct {
	Message   Message
	Usage     Usage // zero if the server reported none
	Truncated bool  // cut by the token limit; its calls are dropped, as any may be incomplete
}

// Usage counts tokens.
type Usage struct {
	Input     int  `json:"input"`
	Cached    int  `json:"cached,omitempty"` // the part of Input that came from the server's cache
	Output    int  `json:"output"`
	Estimated bool `json:"estimated,omitempty"` // some of it was not reported by a server
}

// Plus returns the sum of two counts.
func (u Usage) Plus(other Usage) Usage {
	return Usage{
		Input:     u.Input + other.Input,
		Cached:    u.Cached + other.Cached,
		Output:    u.Output + other.Output,
		Estimated: u.Estimated || other.Estimated,
	}
}

// A ContextError is a server's refusal of a request that is too long for the model.
type ContextError struct {
	Message string
	Limit   int // the model's context in tokens, or 0 if the server did not say
}

func (e *ContextError) Error() string { return e.Message }

// A RefusalError is a server's refusal of a request on grounds of its content.
type RefusalError struct{ Message string }

func (e *RefusalError) Error() string { return e.Message }

// IsObject reports whether text is one JSON object, as a call's arguments must be.
func IsObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text))
}
