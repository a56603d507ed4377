package session

import (
	"cmp"
	"context"
	"fmt"

	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/usercmd"
)

func (in *input) macro(ctx context.Context) error {
	command, err := in.Catalog.Commands.Get(in.Name)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	if prompt := in.Catalog.Prompt(command); prompt != nil {
		return in.servedPrompt(ctx, prompt)
	}
	t := turn{prompt: command.Expand(in.RawArgs), expansion: true}
	if _, err := in.Catalog.Agent(command.Agent); err == nil {
		t.agent = command.Agent
	} else if command.Agent != "" {
		in.Terminal.Warn(fmt.Sprintf("%s: %v. The usual agent takes the turn.", command.Path, err))
	}
	if _, err := in.Catalog.Model(command.Model); err == nil {
		t.model = command.Model
	} else if command.Model != "" {
		in.Terminal.Warn(fmt.Sprintf("%s: %v. The default model takes the turn.", command.Path, err))
	}
	if command.Scope == catalog.ProjectScope {
		in.tellOfProjectCommand(command, t)
	}
	return in.turn(ctx, t)
}

// tellOfProjectCommand speaks up because a project's commands need no trust.
func (in *input) tellOfProjectCommand(command *usercmd.Command, t turn) {
	if command.HidesScope(catalog.UserScope) {
		in.Terminal.Note(fmt.Sprintf("/%s is the project's (%s) and hides your own.", command.Name, command.Path))
	}
	usualAgent, usualModel, _ := in.choose("", "")
	agent, model, _ := in.choose(t.agent, t.model)
	if agent.Name != usualAgent.Name || model.Name != usualModel.Name {
		in.Terminal.Note(fmt.Sprintf("The project's /%s takes this turn with agent %q and model %q.", command.Name, agent.Name, cmp.Or(model.Name, "none")))
	}
}
