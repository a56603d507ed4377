package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

type object = map[string]any

// Signature is what the server signs thinking with, in Anthropic's format.
const Signature = "c2lnbmVk"

// OutputTokens is the output that the server reports for every reply.
const OutputTokens = 7

// events writes one response.
type events struct {
	w           http.ResponseWriter
	number      int
	inputTokens int
}

func (e events) send(data object) {
	if name, ok := data["type"]; ok {
		fmt.Fprintf(e.w, "event: %s\n", name)
	}
	line, _ := json.Marshal(data)
	fmt.Fprintf(e.w, "data: %s\n\n", line)
	_ = http.NewResponseController(e.w).Flush()
}

func (e events) callID(i int) string { return fmt.Sprintf("call_%d_%d", e.number, i) }

// halves splits text, so that clients have pieces to join.
func halves(text string) []string {
	runes := []rune(text)
	if len(runes) == 0 {
		return nil
	}
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func stopReason(reply Reply, answered, called, truncated, refused string) string {
	switch {
	case reply.Refused:
		return refused
	case reply.Truncated:
		return truncated
	case len(reply.Calls) > 0:
		return called
	}
	return answered
}

func streamOpenAI(e events, reply Reply) {
	delta := func(d object) { e.send(object{"choices": []object{{"index": 0, "delta": d}}}) }
	delta(object{"role": "assistant"})
	for _, piece := range halves(reply.Thinking) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range halves(reply.Text) {
		delta(object{"content": piece})
	}
	if reply.Hang {
		return
	}
	for i, call := range reply.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": e.callID(i), "type": "function", "function": object{"name": call.Name, "arguments": ""}}}})
		for _, piece := range halves(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	e.send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": stopReason(reply, "stop", "tool_calls", "length", "content_filter")}}})
	e.send(object{"choices": []object{}, "usage": object{"prompt_tokens": e.inputTokens, "completion_tokens": OutputTokens}})
	fmt.Fprint(e.w, "data: [DONE]\n\n")
}

func streamAnthropic(e events, reply Reply) {
	index := 0
	block := func(start object, kind, field, text string, more ...object) {
		e.send(object{"type": "content_block_start", "index": index, "content_block": start})
		for _, piece := range halves(text) {
			e.send(object{"type": "content_block_delta", "index": index, "delta": object{"type": kind, field: piece}})
		}
		for _, delta := range more {
			e.send(object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		e.send(object{"type": "content_block_stop", "index": index})
		index++
	}
	e.send(object{"type": "message_start", "message": object{
		"id": fmt.Sprint("msg_", e.number), "type": "message", "role": "assistant", "content": []object{},
		"usage": object{"input_tokens": e.inputTokens, "output_tokens": 1},
	}})
	if reply.Thinking != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Thinking,
			object{"type": "signature_delta", "signature": Signature})
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	if reply.Hang {
		return
	}
	for i, call := range reply.Calls {
		block(object{"type": "tool_use", "id": e.callID(i), "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	e.send(object{
		"type":  "message_delta",
		"delta": object{"stop_reason": stopReason(reply, "end_turn", "tool_use", "max_tokens", "refusal")},
		"usage": object{"output_tokens": OutputTokens},
	})
	e.send(object{"type": "message_stop"})
}
