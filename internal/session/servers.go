package session

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"cordon/config"
	"cordon/internal/agent/tools"
	"cordon/internal/approval"
	"cordon/internal/audit"
	"cordon/internal/skill/registry"
	"cordon/internal/terminal"
	"cordon/router"
)

// useListed takes up what the servers have listed since the catalog was loaded.
func (s *Session) useListed() {
	if c := s.Gate.Relisted(); c != s.Catalog {
		s.Catalog, s.ranker = c, NewRanker(c)
	}
}

// routeListing routes a line, after listing the server whose tool or prompt it names.
func (in *input) routeListing(ctx context.Context, line string) error {
	in.Decision = in.Catalog.Route(line)
	listed, err := in.listServerOf(ctx, in.Name, in.Branch != router.BranchUnknown)
	if listed && err == nil {
		in.Decision = in.Catalog.Route(line)
	}
	return err
}

// listServerOf asks the server that a name belongs to for its tools, unless that one is known.
// It reports whether the name may now mean something else.
func (in *input) listServerOf(ctx context.Context, name string, isKnown bool) (bool, error) {
	server := in.Catalog.Skills.ServerOf(name)
	if server == nil || server.Pinned || server.Listed && isKnown {
		return false, nil
	}
	if skill := in.Catalog.Skills.Get(name); skill != nil && skill.Served == nil || !server.Listed && in.Branch == router.BranchMacro {
		return false, nil
	}
	defer in.Terminal.Spinner("starting " + server.Settings.Name)()
	_, err := in.Gate.List(ctx, in.caller(audit.Person), server)
	in.useListed()
	return true, err
}

// listServersFor makes the tools known that a model could use.
func (in *input) listServersFor(ctx context.Context, agent config.Agent) {
	in.Gate.ListServers(ctx, in.caller(audit.Person), func(server string) bool { return tools.UsesServer(agent, server) })
	in.useListed()
}

// servedPrompt gets a server's prompt, and takes a turn with it.
func (in *input) servedPrompt(ctx context.Context, prompt *registry.Skill) error {
	var text bytes.Buffer
	if in.RawArgs == "--help" {
		return in.print(strings.Replace(prompt.Help(prompt.Name), "Usage: ~", "Usage: /", 1))
	}
	if err := in.call(ctx, prompt, prompt.PromptWords(in.RawArgs), &text); err != nil {
		return err
	}
	return in.turn(ctx, turn{prompt: text.String(), expansion: true})
}

// Fill makes Ctrl-C in a server's form cancel the whole input, as Approve does.
func (in *input) Fill(ctx context.Context, form approval.Form) (approval.Answers, error) {
	answers, err := in.Terminal.Fill(ctx, form)
	if errors.Is(err, terminal.ErrInterrupted) {
		in.cancel()
	}
	return answers, err
}

// addUnlisted names the servers whose tools help cannot show, as it starts none.
func (in *input) addUnlisted(rows *table) {
	for _, server := range in.Catalog.Skills.Servers {
		if name := server.Settings.Name; !server.Listed {
			rows.heading(name + " (MCP server)")
			rows.add("~"+name+".TOOL", "Its tools are listed at first use, or by `cordon mcp list "+name+"`.")
		}
	}
}
