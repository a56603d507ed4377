package agent

import (
	"fmt"

	"cordon/internal/model"
)

// Every model has its own tokenizer, so sizes are reckoned in bytes. Three to a token is about
// right for code and Chinese, and errs on the safe side for English.
const (
	bytesPerToken  = 3
	envelopeBytes  = 48 // a chat template's wrapping of one message, call or tool
	maxReplyBytes  = 64_000 * bytesPerToken
	maxResultBytes = 64 << 10
	minResultBytes = 256
)

func tokens(bytes int) int { return (bytes + bytesPerToken - 1) / bytesPerToken }

func messageBytes(messages ...model.Message) (size int) {
	for i := range messages {
		message := &messages[i]
		size += envelopeBytes + len(message.Text) + len(message.Native)
		if message.Picture != nil {
			size += pictureBytes
		}
		for _, call := range message.Calls {
			size += envelopeBytes + len(call.Name) + len(call.Arguments)
		}
	}
	return size
}

func toolBytes(tools ...model.Tool) (size int) {
	for _, tool := range tools {
		size += envelopeBytes + len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return size
}

func requestBytes(request model.Request) int {
	return len(request.System) + toolBytes(request.Tools...) + messageBytes(request.Messages...)
}

// The window is shared out: up to a quarter each for the reply and the tools, up to a fifth for
// instructions, and whatever they leave for messages.

func (r *run) window() int           { return r.ContextTokens * bytesPerToken }
func (r *run) inputBytes() int       { return r.window() - min(r.window()/4, maxReplyBytes) }
func (r *run) toolBytes() int        { return r.window() / 4 }
func (r *run) instructionBytes() int { return r.window() / 5 }

// room is the space for messages.
func (r *run) room() int {
	return r.inputBytes() - len(r.system()) - toolBytes(r.tools.offer(r.toolBytes())...)
}

// resultBytes is the space for each result of one reply. Together they take a third of the room,
// so that a compaction can keep them whole.
func (r *run) resultBytes(calls int) int {
	return max(minResultBytes, min(maxResultBytes, r.room()/3/calls))
}

func (r *run) tooLong(what string) error {
	return &LimitError{"context", fmt.Sprintf("%s does not fit in the model's context of %d tokens; shorten it, or raise context_tokens in the model block if the model allows", what, r.ContextTokens)}
}
