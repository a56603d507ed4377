package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/agent/tools"
	"cordon/internal/audit"
	"cordon/internal/base/textfile"
	"cordon/internal/catalog/ranking"
	"cordon/internal/cli/exit"
	"cordon/internal/skill/registry"
	"cordon/router"
)

const (
	maxDataBytes = 16 << 20
	maxListBytes = 32 << 10
)

// turn is what goes to the model.
type turn struct {
	prompt string
	data   []agent.Data
	// agent and model hold for this turn only.
	agent, model string
	// expansion marks the text of a macro or a skill, which is of use without a model too.
	expansion bool
	// bounded is the skill whose text prompt is, if that is kept to a grant.
	bounded *registry.Skill
}

func (in *input) runTurn(ctx context.Context, t turn) error {
	if strings.TrimSpace(t.prompt) == "" {
		return exit.Errorf(exit.Usage, "the input is empty; ~help shows what can be typed")
	}
	chosen, m, err := in.choose(t.agent, t.model)
	if err != nil && t.expansion {
		in.Terminal.Note(fmt.Sprintf("Printing the text that a model would get, since %v.", err))
		return in.print(t.prompt)
	}
	if err == nil && t.bounded == nil {
		in.listServersFor(ctx, chosen)
	}
	ranked := in.ranker.rank(ctx, in.Branch, t.prompt, in.Terminal.Warn)
	if in.Branch == router.BranchPrompt {
		in.logRoute(ranking.Names(ranked)...)
	}
	if err != nil {
		return exit.Errorf(exit.Usage, "%w%s", err, in.withoutModel(ranked))
	}
	if in.data != nil {
		text, err := textfile.ReadFrom(in.data, maxDataBytes)
		if err != nil {
			return exit.Errorf(exit.Usage, "stdin: %w", err)
		} else if text != "" {
			t.data = append(t.data, agent.Data{Source: "stdin", Text: text})
		}
	}
	attached, err := in.attachments(ctx, cmp.Or(in.FollowUp, in.RawArgs))
	if err != nil {
		return err
	}
	project, err := in.projectInstructions()
	if err != nil {
		return err
	}
	set := in.toolSet(chosen, m)
	main := in.newTurn(chosen, m)
	main.Instructions = paragraphs(main.Instructions, project)
	main.Tools = set.Tools()
	main.Data = slices.Concat(t.data, attached)
	if ranked.Plausible {
		main.Candidates = ranking.Names(ranked)
	}
	reply := &replyWriter{input: in}
	main.OnText, main.OnRequest = reply.add, reply.begin
	var answer string
	if t.bounded != nil {
		answer, err = in.runBounded(ctx, main, set, t.bounded)
	} else {
		main.Data = append(main.Data, set.Suggestions(ranking.Names(ranked))...)
		answer, err = main.Run(ctx, t.prompt)
	}
	if in.Capture {
		in.captured.Reset()
		in.captured.WriteString(answer)
	}
	return turnError(ctx, err)
}

// newTurn returns a turn of the conversation, as yet without tools, whose replies nobody sees.
func (in *input) newTurn(chosen config.Agent, m config.Model) agent.Turn {
	return agent.Turn{
		Provider: in.provider(m), Conversation: in.scope.Conversation,
		Instructions: paragraphs(in.surroundings(), chosen.Instructions), Reminder: today(), Find: in.ranker.find,
		MaxSteps: chosen.MaxSteps, MaxTokens: chosen.MaxTokens, ContextTokens: m.ContextTokens,
		NoPictures: m.NoPictures, FixedTools: bindsThinking(m),
		OnRequest: func() func() { return in.Terminal.Spinner("waiting for the model") }, OnNotice: in.Terminal.Note,
	}
}

func (in *input) toolSet(chosen config.Agent, m config.Model) tools.Set {
	chosen.Model = m.Name // which sub-turns then use too
	return tools.Set{
		Catalog: in.Catalog, Find: in.ranker.find, Gate: in.Gate, Caller: in.caller(audit.Model), Agent: chosen,
		ListBytes: min(cmp.Or(m.ContextTokens, agent.DefaultContextTokens)/4, maxListBytes),
		OnCall:    in.showCall, OnTodo: in.showTodo, Delegate: in.subTurn,
	}
}

// subTurn runs a turn whose messages are neither shown nor kept.
func (in *input) subTurn(ctx context.Context, sub tools.SubTurn) (string, error) {
	m, err := in.Catalog.Model(sub.Agent.Model)
	if err != nil {
		return "", err
	}
	project, err := in.projectInstructions()
	if err != nil {
		return "", err
	} else if sub.Caller.Bounded != nil {
		project = "" // a file that its grant may leave out
	}
	request, _, _ := strings.Cut(strings.TrimSpace(sub.Request), "\n")
	in.Terminal.Activity(sub.Label, request)
	t := in.newTurn(sub.Agent, m)
	t.Conversation = conversation.Unsaved()
	t.Instructions = paragraphs(t.Instructions, sub.Instructions, project)
	t.Tools = sub.Tools()
	answer, err := t.Run(ctx, sub.Prompt)
	if err != nil {
		in.Terminal.Activity(sub.Label, failure(err, ""))
	}
	return answer, err
}

func turnError(ctx context.Context, err error) error {
	if errors.As(err, new(*agent.LimitError)) {
		return exit.With(exit.Limit, err)
	}
	return cmp.Or(ctx.Err(), err)
}

// withoutModel offers what the person could type instead. Nothing runs on a guess.
func (in *input) withoutModel(ranked router.Ranking) string {
	switch {
	case in.Branch != router.BranchPrompt:
		return ""
	case !ranked.Plausible:
		return "\nSkills work without one: ~skills lists them."
	}
	rows := table{}
	for _, candidate := range ranked.Candidates[:min(3, len(ranked.Candidates))] {
		rows.addSkill(in.Catalog, in.Catalog.Skills.Get(candidate.Name))
	}
	return "\nThese skills may fit, and work without one:\n" + rows.String(in.Terminal.Width()-2)
}
