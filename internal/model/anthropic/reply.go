package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"cordon/internal/model"
	"cordon/internal/model/internal/wire"
)

type partialBlock struct {
	kind, data      string
	call            model.Call
	text, signature strings.Builder // a tool_use's text is its arguments
}

// An assembler builds a reply from the events of a stream. The SDK's own copies the whole text for
// each piece of it.
type assembler struct {
	onText func(string)

	blocks  []*partialBlock
	byIndex map[int64]*partialBlock
	calls   int
	reason  sdk.StopReason
	done    bool

	fresh, cacheWrite, cacheRead, output int64 // tokens
}

func (a *assembler) add(event sdk.MessageStreamEventUnion) error {
	switch event.Type {
	case "message_start":
		u := event.Message.Usage
		a.count(u.InputTokens, u.CacheCreationInputTokens, u.CacheReadInputTokens, u.OutputTokens)
	case "content_block_start":
		return a.start(event.Index, event.ContentBlock)
	case "content_block_delta":
		b, delta := a.byIndex[event.Index], event.Delta
		if b == nil {
			return wire.Garbled
		}
		a.write(b, delta.Text+delta.Thinking+delta.PartialJSON, delta.Signature)
	case "message_delta":
		u := event.Usage
		a.count(u.InputTokens, u.CacheCreationInputTokens, u.CacheReadInputTokens, u.OutputTokens)
		a.reason = cmp.Or(event.Delta.StopReason, a.reason)
	case "message_stop":
		a.done = true
	}
	return nil
}

// count takes running totals, of which an event may leave any out.
func (a *assembler) count(fresh, cacheWrite, cacheRead, output int64) {
	a.fresh, a.cacheWrite = cmp.Or(fresh, a.fresh), cmp.Or(cacheWrite, a.cacheWrite)
	a.cacheRead, a.output = cmp.Or(cacheRead, a.cacheRead), cmp.Or(output, a.output)
}

func (a *assembler) start(index int64, start sdk.ContentBlockStartEventContentBlockUnion) error {
	b := &partialBlock{kind: start.Type, data: start.Data}
	if b.kind == "tool_use" {
		a.calls++
		if a.calls > wire.MaxCalls {
			return wire.TooManyCalls
		}
		b.call = model.Call{ID: start.ID, Name: start.Name}
		if start.Input != nil {
			b.call.Arguments = start.JSON.Input.Raw()
		}
	}
	if a.byIndex == nil {
		a.byIndex = map[int64]*partialBlock{}
	}
	a.blocks, a.byIndex[index] = append(a.blocks, b), b
	a.write(b, start.Text+start.Thinking, start.Signature)
	return nil
}

func (a *assembler) write(b *partialBlock, text, signature string) {
	b.text.WriteString(text)
	b.signature.WriteString(signature)
	if b.kind == "text" && text != "" && a.onText != nil {
		a.onText(text)
	}
}

func (a *assembler) finish() (reply model.Reply, err error) {
	switch {
	case !a.done && a.reason == "":
		return reply, wire.Cut
	case a.reason == sdk.StopReasonRefusal:
		return reply, wire.Declined
	}
	reply.Usage = model.Usage{Input: int(a.fresh + a.cacheWrite + a.cacheRead), Cached: int(a.cacheRead), Output: int(a.output)}
	reply.Truncated = a.reason == sdk.StopReasonMaxTokens || a.reason == sdk.StopReasonModelContextWindowExceeded
	var (
		text    strings.Builder
		calls   []model.Call
		blocks  []block
		thought bool
	)
	for _, b := range a.blocks {
		saved := block{Type: b.kind, Text: b.text.String(), Signature: b.signature.String(), Data: b.data}
		switch b.kind {
		case "text":
			text.WriteString(saved.Text)
		case "thinking", "redacted_thinking":
			thought = true
		case "tool_use":
			b.call.Arguments = cmp.Or(strings.TrimSpace(saved.Text), b.call.Arguments, "{}")
			calls, saved.Text = append(calls, b.call), ""
		}
		blocks = append(blocks, saved)
	}
	reply.Message = model.Message{Role: model.Assistant, Text: text.String()}
	if !reply.Truncated {
		reply.Message.Calls = calls
		if thought {
			reply.Message.Native, err = json.Marshal(blocks)
		}
	}
	return reply, err
}
