package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

// This file is the Responses API, which OpenAI's newer models need in order to call tools.

type responsesBody struct {
	Model           string          `json:"model"`
	Stream          bool            `json:"stream"`
	Instructions    string          `json:"instructions,omitempty"`
	Input           []item          `json:"input"`
	Tools           []responsesTool `json:"tools,omitempty"`
	MaxOutputTokens int             `json:"max_output_tokens,omitempty"`
	Store           bool            `json:"store"` // false: the conversation is kept here, not there
	Include         []string        `json:"include"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict bool `json:"strict"` // false: a strict schema has no optional parameters
}

// An item is one entry of the input or output. A reply keeps its items as its Native, since they
// must go back as they came. There a function_call lacks what the message's next call says.
type item map[string]json.RawMessage

func (i item) with(name, value string) item {
	i[name], _ = json.Marshal(value) // a string cannot fail
	return i
}

func (i item) withContent(name string, m model.Message) item {
	if m.Picture == nil {
		return i.with(name, m.Text)
	}
	i[name], _ = json.Marshal([]item{ // they hold only strings
		item{}.with("type", "input_text").with("text", m.Text),
		item{}.with("type", "input_image").with("image_url", m.Picture.URL()).with("detail", "auto"),
	})
	return i
}

func (i item) text(name string) (value string) {
	_ = json.Unmarshal(i[name], &value) // anything but a string counts as absent
	return value
}

func (p *provider) responsesBody(request model.Request) responsesBody {
	b := responsesBody{
		Model: p.server.ID, Stream: true, Instructions: request.System, MaxOutputTokens: p.server.MaxTokens,
		Include: []string{"reasoning.encrypted_content"},
	}
	for _, m := range request.Messages {
		b.Input = append(b.Input, encodeItems(m)...)
	}
	for _, t := range request.Tools {
		b.Tools = append(b.Tools, responsesTool{Type: "function", function: function{t.Name, t.Description, t.Schema}})
	}
	return b
}

func encodeItems(m model.Message) (items []item) {
	if m.Role == model.Result {
		return []item{item{}.with("type", "function_call_output").with("call_id", m.CallID).withContent("output", m)}
	}
	var saved []item
	if json.Unmarshal(m.Native, &saved) != nil && m.Text != "" {
		saved = []item{item{}.with("role", string(m.Role)).withContent("content", m)}
	}
	calls := m.Calls
	nextCall := func(i item) {
		items = append(items, i.with("call_id", calls[0].ID).with("name", calls[0].Name).with("arguments", calls[0].Arguments))
		calls = calls[1:]
	}
	for _, i := range saved {
		if i.text("type") != "function_call" {
			items = append(items, i)
		} else if len(calls) > 0 {
			nextCall(i)
		}
	}
	for len(calls) > 0 {
		nextCall(item{}.with("type", "function_call"))
	}
	return items
}

type responsesEvent struct {
	Type     string
	Delta    json.RawMessage
	Item     item
	Error    json.RawMessage
	Response struct {
		Error      json.RawMessage
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		}
	}
}

// A responsesAssembler builds a reply from the events of a response.
type responsesAssembler struct {
	onText func(string)

	text  strings.Builder
	items []item
	reply model.Reply
	done  bool
}

func (a *responsesAssembler) ended() bool { return a.done }

func (a *responsesAssembler) add(data []byte) error {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil
	}
	if !json.Valid(data) {
		return wire.Cut
	}
	var event responsesEvent
	if json.Unmarshal(data, &event) != nil {
		return wire.Garbled
	}
	if event.Type == "error" || present(event.Error) {
		return &wire.Refusal{Body: string(data)}
	}
	switch response := event.Response; event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		var piece string
		if json.Unmarshal(event.Delta, &piece) != nil {
			return wire.Garbled
		}
		if a.text.WriteString(piece); a.onText != nil {
			a.onText(piece)
		}
	case "response.output_item.done":
		return a.addItem(event.Item)
	case "response.failed":
		return &wire.Refusal{Body: string(response.Error)}
	case "response.completed", "response.incomplete":
		if response.Incomplete.Reason == "content_filter" {
			return wire.Declined
		}
		a.done, a.reply.Truncated = true, event.Type == "response.incomplete"
		a.reply.Usage = model.Usage{Input: response.Usage.Input, Cached: response.Usage.Details.Cached, Output: response.Usage.Output}
	}
	return nil
}

func (a *responsesAssembler) addItem(i item) error {
	if calls := &a.reply.Message.Calls; i.text("type") == "function_call" {
		if len(*calls) == wire.MaxCalls {
			return wire.TooManyCalls
		}
		*calls = append(*calls, model.Call{ID: i.text("call_id"), Name: i.text("name"), Arguments: cmp.Or(i.text("arguments"), "{}")})
		delete(i, "arguments")
	}
	a.items = append(a.items, i)
	return nil
}

func (a *responsesAssembler) finish() (reply model.Reply, err error) {
	if !a.done {
		return reply, wire.Cut
	}
	reply = a.reply
	reply.Message.Role, reply.Message.Text = model.Assistant, a.text.String()
	if reply.Truncated {
		reply.Message.Calls = nil
	} else if len(a.items) > 0 {
		reply.Message.Native, err = json.Marshal(a.items)
	}
	return reply, err
}
