package agent

import (
	"errors"
	"fmt"

	"cordon/internal/model"
)

const (
	// No tokenizer packs this many bytes of ordinary text into a token.
	implausibleBytesPerToken = 7
	// Servers are not known to cut a request that is shorter.
	smallestWindowBytes = 2048 * implausibleBytesPerToken
)

// withdrawIfRefused takes the turn out of the conversation, or every later one would be refused too.
func (r *run) withdrawIfRefused(err error) error {
	if !errors.As(err, new(*model.RefusalError)) {
		return err
	}
	r.notify("the refused request was taken out of the conversation")
	return errors.Join(err, r.Conversation.Append(model.Message{Role: model.Assistant, Text: "(Refused.)", Refused: true}))
}

// noteLosses tells the person what of a request did not reach the model.
func (r *run) noteLosses(request model.Request, reply model.Reply) {
	if reply.Message.Dropped.Pictures {
		r.notify("the server refused the pictures, so the model has not seen them; if it takes none, set pictures = false in the model block")
	}
	sent := len(request.System) + toolBytes(request.Tools...)
	for i := range request.Messages {
		sent += len(request.Messages[i].Text) // a server may rightly leave out old reasoning
	}
	counted := reply.Usage.Input
	if !r.warnedOfCut && counted > 0 && sent > smallestWindowBytes && counted < sent/implausibleBytesPerToken {
		r.warnedOfCut = true
		r.notify(fmt.Sprintf("the server counted %d tokens of about %d, so it may be cutting requests; "+
			"raise its context size, or set context_tokens in the model block to the size that it gives", counted, tokens(sent)))
	}
}
