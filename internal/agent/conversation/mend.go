package conversation

import (
	"slices"

	"cordon/internal/model"
)

const refusedTurn = "(A request that the server refused was taken out here. Tools that ran for it may have made changes.)"

// add appends a message, and takes out what it says that the server will not accept again.
func (c *Conversation) add(message model.Message) {
	if message.Dropped != (model.Dropped{}) {
		c.messages = slices.Clone(c.messages)
		message.Dropped.From(c.messages)
	}
	if message.Refused {
		c.withdrawTurn()
	}
	c.messages = append(c.messages, message)
}

func (c *Conversation) withdrawTurn() {
	for i, message := range slices.Backward(c.messages) {
		if message.Role == model.User {
			c.messages = append(c.messages[:i:i], model.Message{Role: model.User, Text: refusedTurn})
			return
		}
	}
}
