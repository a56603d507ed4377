package agent

import (
	"context"
	"fmt"

	"cordon/internal/model"
)

// A turn that a tool starts, with the context that it was given, is a sub-turn. What it spends
// counts against every turn around it too, so that handing work on is no way past a limit.
// Only a tool that is not ReadOnly may start one.

type runKey struct{}

// enclosing returns r and the turns around it, the innermost first.
func (r *run) enclosing() []*run {
	if r.outer == nil {
		return []*run{r}
	}
	return append([]*run{r}, r.outer.enclosing()...)
}

func (r *run) enter(ctx context.Context) context.Context {
	r.outer, _ = ctx.Value(runKey{}).(*run)
	return context.WithValue(ctx, runKey{}, r)
}

// takeStep counts one reply of the model, if every turn has one left.
func (r *run) takeStep() error {
	for _, turn := range r.enclosing() {
		if turn.steps >= turn.MaxSteps {
			return &LimitError{"steps", fmt.Sprintf("the turn reached its limit of %d steps; ask the model to go on, or raise max_steps in the agent block", turn.MaxSteps)}
		}
	}
	for _, turn := range r.enclosing() {
		turn.steps++
	}
	return nil
}

func (r *run) checkTokens() error {
	for _, turn := range r.enclosing() {
		if turn.spent >= turn.MaxTokens {
			return &LimitError{"tokens", fmt.Sprintf("the turn reached its limit of %d tokens; ask the model to go on, or raise max_tokens in the agent block", turn.MaxTokens)}
		}
	}
	return nil
}

func (r *run) spend(usage model.Usage) error {
	for _, turn := range r.enclosing() {
		turn.spent += usage.Input + usage.Output
		if err := turn.Conversation.AddUsage(usage); err != nil {
			return err
		}
	}
	return nil
}
