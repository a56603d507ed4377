package wire

import (
	"crypto/sha256"
	"encoding/base32"
	"slices"

	"cordon/internal/model"
)

// History returns messages as the model named by origin will accept them, whichever models wrote
// them. It copies them only if it has to change one.
func History(messages []model.Message, origin string) []model.Message {
	if isAcceptable(messages, origin) {
		return messages
	}
	history := make([]model.Message, 0, len(messages))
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

func isAcceptable(messages []model.Message, origin string) bool {
	for i := range messages {
		switch m := &messages[i]; {
		case m.Role == model.User && i > 0 && messages[i-1].Role == model.User,
			m.Role == model.Assistant && m.Origin != origin,
			slices.ContainsFunc(m.Calls, func(call model.Call) bool { return !model.IsObject(call.Arguments) }):
			return false
		}
	}
	return true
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
