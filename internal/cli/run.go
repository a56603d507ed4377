package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
)

func (a *app) runCommand() *cobra.Command {
	f := sessionFlags{noSave: true}
	command := &cobra.Command{
		Use: "run SKILL [ARG…]", Short: "Run one skill, with no model",
		Long: "Run one skill, with no model. All that follows SKILL is the skill's, so Cordon's own flags come first.\n" +
			"Into a pipe or a file, the skill's output goes byte for byte. SKILL may be a folder, such as ./greet: unless\n" +
			"agent.hcl names it, it then has no rights.",
		Example: "  cordon run file.search TODO src --glob '*.go'\n  cordon --yes run file.write notes.txt hello",
		Args:    argCount(1, -1), ValidArgsFunction: a.completeSkill,
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			return a.inSession(ctx, f, func(s *opened) error {
				return a.runSkill(ctx, s, args[0], args[1:])
			})
		},
	}
	command.Flags().BoolVar(&f.draft, "draft", false, draftFlagHelp)
	command.Flags().SetInterspersed(false)
	return command
}

// completeSkill gives a shell the names of the skills, for the first argument.
func (a *app) completeSkill(_ *cobra.Command, args []string, start string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var c *catalog.Catalog
	cfg, err := a.loadConfig()
	if err == nil {
		c, err = catalog.Load(cfg, a.dirs)
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []cobra.Completion
	for _, skill := range c.Skills.All {
		if strings.HasPrefix(skill.Name, start) {
			names = append(names, cobra.CompletionWithDesc(skill.Name, printable.Line(skill.Description)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
