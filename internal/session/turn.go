package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cordon/config"
	"cordon/internal/agent"
	"cordon/internal/agent/tools"
	"cordon/internal/audit"
	"cordon/internal/base/textfile"
	"cordon/internal/catalog/ranking"
	"cordon/internal/cli/exit"
	"cordon/router"
)

const maxDataBytes = 16 << 20

// turn is what goes to the model.
type turn struct {
	prompt string
	data   []agent.Data
	// agent and model hold for this turn only.
	agent, model string
	// expansion marks the text of a macro or a skill, which is of use without a model too.
	expansion bool
}

func (in *input) turn(ctx context.Context, t turn) error {
	if strings.TrimSpace(t.prompt) == "" {
		return exit.Errorf(exit.Usage, "the input is empty; ~help shows what can be typed")
	}
	chosen, m, err := in.choose(t.agent, t.model)
	if err != nil && t.expansion {
		in.Terminal.Note(fmt.Sprintf("Printing the text that a model would get, since %v.", err))
		return in.print(t.prompt)
	}
	ranked := in.ranker.rank(ctx, t.prompt, in.Terminal.Warn)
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
	instructions, err := in.instructions(chosen)
	if err != nil {
		return err
	}
	var candidates []string
	if ranked.Confident {
		candidates = ranking.Names(ranked)
	}
	set := tools.Set{Catalog: in.Catalog, Find: in.ranker.find, Gate: in.Gate, Caller: in.caller(audit.Model), Agent: chosen, OnCall: in.showCall}
	described := ranking.Names(ranked)
	if bindsThinking(m) {
		described = nil
	}
	reply := &replyWriter{input: in}
	answer, err := agent.Turn{
		Provider: in.provider(m), Conversation: in.scope.Conversation, Instructions: instructions, Data: t.data,
		Tools: set.Tools(described), Candidates: candidates,
		Find:     in.ranker.find,
		MaxSteps: chosen.MaxSteps, MaxTokens: chosen.MaxTokens, ContextTokens: m.ContextTokens,
		NoPictures: m.NoPictures, FixedTools: bindsThinking(m),
		OnText: reply.add, OnRequest: reply.begin, OnNotice: in.Terminal.Note,
	}.Run(ctx, t.prompt)
	if in.Capture {
		in.captured.Reset()
		in.captured.WriteString(answer)
	}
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
	case !ranked.Confident:
		return "\nSkills work without one: ~skills lists them."
	}
	rows := table{}
	for _, candidate := range ranked.Candidates[:min(3, len(ranked.Candidates))] {
		rows.addSkill(in.Catalog, in.Catalog.Skills.Get(candidate.Name))
	}
	return "\nThese skills may fit, and work without one:\n" + rows.String(in.Terminal.Width()-2)
}

func (in *input) instructions(chosen config.Agent) (string, error) {
	text, linked, err := in.Catalog.Instructions()
	if err != nil {
		in.Terminal.Warn("AGENTS.md: " + err.Error())
		return chosen.Instructions, nil
	}
	if linked != "" { // or a link would bring a file past the flow rules
		err = in.Gate.NoteRead(in.scope, linked)
	}
	return strings.TrimSpace(chosen.Instructions + "\n\n" + text), err
}
