package wire

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"

	"cordon/internal/model"
)

// History returns a copy of messages that the model named by origin will accept, whichever models
// wrote them.
func History(messages []model.Message, origin string) []model.Message {
	var history []model.Message
	foreign := false
	for _, message := range messages {
		switch message.Role {
		case model.User:
			// Some chat templates refuse two user messages in a row, as a failed turn leaves.
			if last := len(history) - 1; last >= 0 && history[last].Role == model.User && message.Picture == nil {
				history[last].Text += "\n\n" + message.Text
				continue
			}
		case model.Assistant:
			foreign = message.Origin != origin
			message = portable(message, foreign)
		case model.Result:
			if foreign {
				message.CallID = portableID(message.CallID)
			}
		}
		history = append(history, message)
	}
	return history
}

func portable(message model.Message, foreign bool) model.Message {
	if foreign {
		message.Native = nil
	}
	message.Calls = slices.Clone(message.Calls)
	for i := range message.Calls {
		call := &message.Calls[i]
		if foreign {
			call.ID, call.Native = portableID(call.ID), nil
		}
		if !model.IsObject(call.Arguments) { // servers parse old arguments, and would refuse them for good
			call.Arguments = "{}"
		}
	}
	return message
}

// portableID maps any ID to nine letters and digits, which even the strictest servers accept.
func portableID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:])[:9]
}
