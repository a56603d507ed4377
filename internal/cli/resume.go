package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cordon/internal/agent/conversation"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/model"
)

// pickConversation is the value of a bare --resume.
const pickConversation = "choose"

// earlierConversation returns the conversation that the flags name, or nil.
func (a *app) earlierConversation(ctx context.Context, c *catalog.Catalog, f sessionFlags) (earlier *conversation.Conversation, err error) {
	state, workspace, id := c.Dirs.State, c.Config.Workspace, f.resume
	if c.Config.SavingForbidden && (f.latest || id != "") { // going on would add to the file
		return nil, exit.Errorf(exit.Denied, "the policy at %s turns saved conversations off; start a new one", c.Config.Origin("save_conversations"))
	}
	if id == pickConversation {
		if id, err = a.chooseConversation(ctx, state, workspace); err != nil {
			return nil, err
		}
	}
	switch {
	case f.latest:
		earlier, err = conversation.Latest(state, workspace)
	case id != "":
		earlier, err = conversation.Open(state, workspace, id)
	default:
		return nil, nil
	}
	if errors.Is(err, conversation.ErrNotFound) {
		return nil, exit.With(exit.Usage, err)
	}
	return earlier, err
}

func (a *app) chooseConversation(ctx context.Context, state, workspace string) (string, error) {
	saved, err := conversation.List(state, workspace)
	if err != nil {
		return "", err
	} else if len(saved) == 0 {
		return "", exit.Errorf(exit.Usage, "%s has no saved conversation; leave out --resume to start one", workspace)
	}
	items := make([]string, len(saved))
	for i, summary := range saved {
		items[i] = fmt.Sprintf("%s  %s  %s", summary.ID, summary.Updated.Local().Format(time.DateTime), printable.Line(summary.Title))
	}
	if !a.terminal.CanAsk() {
		return "", exit.Errorf(exit.Usage, "give --resume the ID of one of these:\n%s", strings.Join(items, "\n"))
	}
	index, err := a.terminal.Pick(ctx, "Resume which conversation?", items)
	return saved[index].ID, err
}

// showResumed reminds the person of where the conversation stood.
func (a *app) showResumed(c *conversation.Conversation) {
	note := "Resumed conversation " + c.ID() + "."
	if endsInMidTurn(c.Messages()) {
		note += " Its last turn did not finish."
	}
	for _, message := range slices.Backward(c.Messages()) {
		if message.Role == model.Assistant && message.Text != "" && a.terminal.ShowsResults() {
			a.terminal.Note(note + " The last reply was:")
			out := a.terminal.Markdown()
			defer out.Close()
			fmt.Fprintln(out, strings.TrimSpace(message.Text))
			return
		}
	}
	a.terminal.Note(note)
}

// endsInMidTurn looks past user messages, among which are Cordon's own notices.
func endsInMidTurn(messages []model.Message) bool {
	for _, message := range slices.Backward(messages) {
		if message.Role != model.User {
			return message.Role == model.Result
		}
	}
	return false
}
