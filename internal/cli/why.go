package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect"
	"cordon/runtime/rights"
)

// verdict is the JSON of `cordon why`.
type verdict struct {
	Skill    string      `json:"skill"`
	Tool     string      `json:"tool,omitempty"`
	Kind     rights.Kind `json:"kind"`
	Target   string      `json:"target"`
	Decision string      `json:"decision"`
	Allowed  bool        `json:"allowed"`
	Reason   string      `json:"reason"`
	Rule     string      `json:"rule"`
	File     string      `json:"file"`
	Line     int         `json:"line"`
	Asks     bool        `json:"asks"`
	// Exec is the pattern of the exec rule, if the answer is for a command.
	Exec string `json:"exec,omitempty"`
	// Trusted marks a request that the default flow rule does not ask about.
	Trusted bool `json:"trusted,omitempty"`
}

func (a *app) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "why SKILL read|write|http|exec|env|listen|git [TARGET]", Short: "Say whether a skill may do a thing, and which line decides",
		Long: "Say whether a skill may do a thing, and which line decides. The exit code is 0 for allow and 3 for deny.\n" +
			"Nothing is contacted, so a host name that resolves to a private address is denied only in a real call.",
		Example: "  cordon why file.read read .env\n  cordon why web.fetch http 'POST https://example.com/x'\n  cordon why proc.run exec 'git log --oneline'\n  cordon why proc.jobs listen 3000",
		Args:    argCount(2, -1), ValidArgsFunction: a.completeSkill,
		RunE: func(_ *cobra.Command, args []string) error {
			c, err := a.inspectCall()
			if err != nil {
				return err
			}
			kind, target := rights.Kind(strings.ToLower(args[1])), args[2:]
			if (kind == rights.Read || kind == rights.Write) && len(target) > 0 {
				target[0] = c.Place.Name(target[0])
			}
			inspector := inspect.New(c)
			decision, err := inspector.Decide(args[0], kind, target...)
			if err != nil {
				return err
			}
			if err := a.printVerdict(inspector, decision); err != nil || decision.Allowed {
				return err
			}
			return exit.Shown(exit.Errorf(exit.Denied, "%s", decision))
		},
	}
}

func (a *app) printVerdict(c *inspect.Inspector, d rights.Decision) error {
	v := verdict{
		Skill: d.Skill, Tool: d.Tool, Kind: d.Kind, Target: d.Target, Decision: inspect.Verdict(d), Allowed: d.Allowed, Reason: string(d.Cause), Rule: d.Rule,
		Asks: d.Allowed && c.Asks(d), Exec: d.Exec, Trusted: d.Allowed && c.Trusts(d),
	}
	v.File, v.Line = inspect.SplitOrigin(d.Origin)
	if a.json {
		return printJSON(a, v)
	}
	more := ""
	if v.Asks {
		more = "It needs approval first.\n"
	} else if remedy := c.Remedy(d); !d.Allowed && remedy != "" {
		more = printable.Text(remedy) + "\n"
	}
	if v.Trusted {
		more += "The host is trusted, so the default flow rule does not ask.\n"
	}
	return a.printf("%s: %s\n%s", v.Decision, printable.Line(d.String()), more)
}
