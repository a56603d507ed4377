package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

type chunk struct {
	Object  string          `json:"object"`
	Error   json.RawMessage `json:"error"`
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Answer    content     `json:"content"`
			Refusal   string      `json:"refusal"`
			ToolCalls []callDelta `json:"tool_calls"`
			reasoning
		} `json:"delta"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Details    struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

type callDelta struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content"`
}

type partialCall struct {
	index     int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

// replacedBy reports whether piece starts the arguments again: after a placeholder, or as a repeat
// of them all. Taken for a second call, either would run something that the model did not ask for.
func (c *partialCall) replacedBy(piece string) bool {
	return strings.HasPrefix(piece, "{") && (string(c.arguments) == "{}" || string(c.arguments) == piece && json.Valid(c.arguments))
}

// An assembler builds a reply from the chunks of a stream.
type assembler struct {
	onText func(string)

	text, reasoningContent, reasoningText strings.Builder

	details details
	extra   json.RawMessage
	calls   []*partialCall
	usage   model.Usage
	reason  string
	done    bool
}

func present(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

func (a *assembler) ended() bool { return a.done }

func (a *assembler) add(data []byte) error {
	data = bytes.TrimSpace(data)
	a.done = string(data) == "[DONE]"
	if a.done || len(data) == 0 {
		return nil
	}
	var c chunk
	if !json.Valid(data) {
		return wire.Cut
	}
	if json.Unmarshal(data, &c) != nil {
		return wire.Garbled
	}
	if present(c.Error) || c.Object == "error" {
		return &wire.Refusal{Body: string(data)}
	}
	if u := c.Usage; u != nil {
		a.usage = model.Usage{Input: u.Prompt, Cached: u.Details.Cached, Output: u.Completion}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	delta := c.Choices[0].Delta
	a.reason = cmp.Or(c.Choices[0].FinishReason, a.reason)
	if a.reason == "error" {
		return &wire.Refusal{Body: string(data)}
	}
	if text := delta.Answer.text + delta.Refusal; text != "" {
		a.text.WriteString(text)
		if a.onText != nil {
			a.onText(text)
		}
	}
	a.reasoningContent.WriteString(delta.Content)
	a.reasoningText.WriteString(delta.Text)
	for _, detail := range delta.Details {
		a.details.add(detail)
	}
	if present(delta.Extra) {
		a.extra = delta.Extra
	}
	for _, call := range delta.ToolCalls {
		if a.addCall(call); len(a.calls) > wire.MaxCalls {
			return wire.TooManyCalls
		}
	}
	return nil
}

func (a *assembler) addCall(delta callDelta) {
	var piece string
	if raw := delta.Function.Arguments; present(raw) && json.Unmarshal(raw, &piece) != nil {
		piece = string(raw) // an object, where a string that holds one should be
	}
	call := a.continued(delta, piece)
	if call == nil {
		call = &partialCall{index: delta.Index}
		a.calls = append(a.calls, call)
	}
	call.id = cmp.Or(call.id, delta.ID)
	call.name = cmp.Or(call.name, delta.Function.Name)
	if call.replacedBy(piece) {
		call.arguments = nil
	}
	call.arguments = append(call.arguments, piece...)
	if present(delta.Extra) {
		call.extra = delta.Extra
	}
}

// continued returns the call that a delta adds to, or nil if it starts one. The index alone does
// not tell: some servers put every call at index 0, or give no index, or no ID.
func (a *assembler) continued(delta callDelta, piece string) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if call.index != delta.Index || delta.ID != "" && call.id != "" && delta.ID != call.id {
			continue
		}
		if delta.ID != "" && delta.ID == call.id && delta.Function.Name == call.name && call.replacedBy(piece) {
			return call
		}
		if delta.Function.Name != "" && call.name != "" && strings.HasPrefix(piece, "{") && json.Valid(call.arguments) {
			return nil // the earlier call's arguments are whole, and these are new ones
		}
		return call
	}
	return nil
}

func (a *assembler) finish() (model.Reply, error) {
	switch {
	case !a.done && a.reason == "":
		return model.Reply{}, wire.Cut
	case a.reason == "content_filter":
		return model.Reply{}, wire.Declined
	}
	reply := model.Reply{
		Message:   model.Message{Role: model.Assistant, Text: a.text.String()},
		Usage:     a.usage,
		Truncated: a.reason == "length" || a.reason == "model_length", // the second is Mistral's
	}
	if reply.Truncated {
		return reply, nil
	}
	for _, call := range a.calls {
		arguments := cmp.Or(string(bytes.TrimSpace(call.arguments)), "{}")
		reply.Message.Calls = append(reply.Message.Calls, model.Call{ID: call.id, Name: call.name, Arguments: arguments, Native: call.extra})
	}
	native, err := json.Marshal(reasoning{a.reasoningContent.String(), a.reasoningText.String(), a.details.joined(), a.extra})
	if string(native) != "{}" {
		reply.Message.Native = native
	}
	return reply, err
}
