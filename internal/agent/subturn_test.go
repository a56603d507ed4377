package agent_test

import (
	"context"
	"errors"
	"testing"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/model"
)

func TestASubTurnSpendsItsCallersTokens(t *testing.T) {
	requests := 0
	provider := providerFunc(func(model.Request) (model.Reply, error) {
		requests++
		reply, err := saying("", model.Call{Name: "work", Arguments: "{}"})
		reply.Usage = model.Usage{Input: 100}
		return reply, err
	})
	delegate := tool("work", func(ctx context.Context, _ string) (string, error) {
		return agent.Turn{Provider: provider, Conversation: conversation.Unsaved(), Tools: []agent.Tool{printing("work", "")}}.Run(ctx, "go on")
	})
	outer := agent.Turn{Provider: provider, Conversation: conversation.Unsaved(), Tools: []agent.Tool{delegate}, MaxTokens: 300}
	_, err := outer.Run(t.Context(), "go")
	limit, _ := errors.AsType[*agent.LimitError](err)
	if used := outer.Conversation.Usage().Input; limit == nil || limit.Limit != "tokens" || requests != 3 || used != 300 {
		t.Errorf("got %v after %d requests and %d tokens; want the token limit after 3 and 300", err, requests, used)
	}
}
