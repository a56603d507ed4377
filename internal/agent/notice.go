package agent

import (
	"cordon/internal/agent/conversation"
	"cordon/internal/model"
)

const maxNoticeBytes = 4 << 10

// Notify leaves word for the model's next turn of something that happened between
// turns. detail, which may hold a skill's words, is marked as untrusted.
func Notify(c *conversation.Conversation, notice, detail string) error {
	if len(c.Messages()) == 0 {
		return nil
	}
	text := "(" + notice + ")"
	if detail != "" {
		text += "\n" + Untrusted("cordon", cut(detail, maxNoticeBytes))
	}
	return c.Append(model.Message{Role: model.User, Text: text})
}
