package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/inspect/describe"
	"cordon/router"
)

func (in *input) meta(ctx context.Context) error {
	takesNone := slices.ContainsFunc(catalog.Metas, func(m catalog.Meta) bool { return m.Name == in.Name && m.Arguments == "" })
	if in.RawArgs == "--help" {
		return in.helpOn(in.Name)
	} else if takesNone && in.RawArgs != "" {
		return exit.Errorf(exit.Usage, "~%s takes no arguments", in.Name)
	}
	switch in.Name {
	case "help":
		return in.help()
	case "skills":
		return in.skills()
	case "route":
		return in.route(ctx)
	case "model":
		return in.switchModel()
	case "agent":
		return in.switchAgent()
	case "compact":
		return in.compact(ctx)
	case "status":
		return in.status()
	case "config":
		return in.settings()
	case "again":
		return in.again(ctx)
	case "draft":
		return in.showDraft(ctx)
	case "undo":
		return in.undo()
	case "reload":
		return in.reload(ctx)
	case "clear":
		in.Close()
		in.scope = gate.NewScope(in.newConversation())
		defer in.MentionDraft()
		return in.print("Started a new conversation.")
	}
	in.ended = true
	return nil
}

func (in *input) switchModel() error {
	if len(in.Args) > 0 {
		m, err := in.Catalog.Model(in.Args[0])
		if err != nil {
			return err
		}
		in.Model = m.Name
		return in.print(printable.Line(fmt.Sprintf("Now using %s (%s).", m.Name, m.ID)))
	}
	models := in.config().Models
	if len(models) == 0 {
		return in.print("There is no model; `cordon init` sets one up.")
	}
	_, current, _ := in.choose("", "")
	rows := table{}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		about := models[name].ID + " at " + models[name].BaseURL
		if name == current.Name {
			about += " (in use)"
		}
		rows.add(name, about)
	}
	return in.print(rows.String(in.width()))
}

func (in *input) status() error {
	cfg, conversation := in.config(), in.scope.Conversation
	agent, m, err := in.choose("", "")
	rows := table{}
	rows.add("workspace", cfg.Workspace)
	rows.add("config", cmp.Or(strings.Join(cfg.Files, ", "), "the defaults"))
	if cfg.Untrusted != nil {
		rows.add("untrusted", cfg.Untrusted.File+" has no effect")
	}
	rows.add("loaded", in.Counts())
	rows.add("agent", agent.Name)
	if err != nil {
		rows.add("model", err.Error())
	} else {
		rows.add("model", fmt.Sprintf("%s (%s at %s)", m.Name, m.ID, m.BaseURL))
	}
	name := "not saved"
	if in.saves() {
		name = conversation.ID()
	}
	rows.add("conversation", name+", "+count(len(conversation.Messages()), "message"))
	usage := conversation.Usage()
	tokens := fmt.Sprintf("%d in (%d cached), %d out", usage.Input, usage.Cached, usage.Output)
	if usage.Estimated {
		tokens += ", partly estimated"
	}
	rows.add("tokens", tokens)
	for _, read := range conversation.Reads() {
		since := read.File + " was read"
		if read.ByCommand {
			since = "a command could read " + read.File
		}
		rows.add("flow", read.Rule+", since "+since)
	}
	return in.print(rows.String(in.width()))
}

// Counts says how many skills and commands there are.
func (s *Session) Counts() string {
	return count(len(s.Catalog.Skills.All), "skill") + ", " + count(len(s.Catalog.Commands.Names()), "command")
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

func (in *input) settings() error {
	rows := table{}
	for _, setting := range describe.Settings(in.config()) {
		rows.add(setting.Key, setting.Value+" ("+cmp.Or(setting.Origin, "default")+")")
	}
	return in.print(rows.String(in.width()))
}

// again takes new arguments for a skill or a macro, and adds them to a prompt.
func (in *input) again(ctx context.Context) error {
	line := in.last
	if line == "" {
		return exit.Errorf(exit.Usage, "there is nothing to repeat yet; ~again repeats the last skill, command or prompt")
	}
	if in.RawArgs != "" {
		if earlier := in.Catalog.Route(line); earlier.Branch != router.BranchPrompt {
			line = earlier.Typed
		}
		line += " " + in.RawArgs
	}
	in.last = "" // after ~reload the line may itself mean ~again
	return in.dispatch(ctx, line)
}

func (in *input) reload(ctx context.Context) error {
	c, err := in.Reload(ctx)
	if err != nil {
		return fmt.Errorf("nothing was reloaded, and the earlier configuration stays in effect:\n%w", err)
	}
	in.Catalog, in.ranker = c, NewRanker(c)
	in.Gate.Use(c)
	// A skill's name or a path may now mean something other than what was approved.
	in.scope = gate.NewScope(in.scope.Conversation)
	in.WarnOfProblems()
	return in.print("Reloaded: " + in.Counts() + ".")
}

// WarnOfProblems tells of what failed to load. It reads every skill and command.
func (s *Session) WarnOfProblems() {
	const most = 10
	problems := s.Catalog.Problems()
	for _, skill := range s.Catalog.Skills.All {
		if _, err := skill.Manifest(); err != nil {
			problems = append(problems, err.Error())
		}
	}
	_, broken := s.Catalog.Commands.All()
	for _, warning := range broken {
		problems = append(problems, warning.Error())
	}
	if len(problems) > most {
		problems = append(problems[:most], fmt.Sprintf("%d more things failed to load; `cordon check` lists them", len(problems)-most))
	}
	for _, problem := range problems {
		s.Terminal.Warn(problem)
	}
}
