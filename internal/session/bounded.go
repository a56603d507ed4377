package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/agent/tools"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/model"
	"cordon/internal/skill/registry"
)

// runBounded runs main as the sub-turn of a bounded skill that the person named. The
// conversation gains the request and the answer, as data, and never the skill's text.
func (in *input) runBounded(ctx context.Context, main agent.Turn, set tools.Set, skill *registry.Skill) (string, error) {
	sub, err := set.Bound(skill, in.RawArgs)
	if err != nil {
		return "", err
	}
	outer := main.Conversation
	main.Conversation = conversation.Unsaved()
	main.Instructions = paragraphs(in.surroundings(), set.Agent.Instructions, sub.Instructions)
	main.Tools, main.Candidates = sub.Tools(), nil
	answer, err := main.Run(ctx, sub.Prompt)
	note := strings.TrimSpace("~"+skill.Name+" "+in.RawArgs) + "\n\n(That skill took this request in a turn of its own, and answered:)\n"
	return answer, errors.Join(err,
		outer.AddUsage(main.Conversation.Usage()),
		outer.Append(model.Message{Role: model.User, Text: note + agent.Untrusted(skill.Name, answer)}))
}

// runScript serves `cordon run NAME SCRIPT ARG…`.
func (in *input) runScript(ctx context.Context, skill *registry.Skill, args []string, stdout io.Writer) error {
	dir, flags := ".", []string{}
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		switch args[0] {
		case "--stdin":
			flags = append(flags, args[0])
		case "--in-skill-folder":
			dir = skill.Dir
		case "--help", "-h":
			_, err := io.WriteString(stdout, scriptUsage(skill)+"\n")
			return err
		default:
			return exit.Errorf(exit.Usage, "there is no flag %s; %s", args[0], scriptUsage(skill))
		}
	}
	if len(args) == 0 {
		return exit.Errorf(exit.Usage, "%s", scriptUsage(skill))
	}
	command, err := skill.ScriptCommand(args[0])
	if err != nil {
		return err
	}
	runner, err := in.Catalog.Find(catalog.CommandSkill)
	if err != nil {
		return err
	}
	in.bounded = skill
	return in.call(ctx, runner, plainWords(slices.Concat(flags, []string{"--dir", dir, "--"}, command, args[1:])), stdout)
}

func scriptUsage(skill *registry.Skill) string {
	scripts := cmp.Or(strings.Join(skill.Scripts(), "\n  "), "none")
	return fmt.Sprintf("usage: cordon run %s [--stdin] [--in-skill-folder] SCRIPT [ARG…]\nIts scripts:\n  %s", skill.Name, scripts)
}

func plainWords(args []string) []registry.Word {
	words := make([]registry.Word, len(args))
	for i, arg := range args {
		words[i].Text = arg
	}
	return words
}
