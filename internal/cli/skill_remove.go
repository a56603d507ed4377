package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/audit"
	"cordon/internal/install"
)

// removedSkill is the JSON of `cordon skill remove`.
type removedSkill struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	File   string `json:"file"`
}

func (a *app) skillRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a skill's block, saved approvals and pin", Args: argCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			cfg, err := a.trustedConfig(command.Context())
			if err != nil {
				return err
			}
			skill, err := skillWithSource(cfg, args[0])
			if err != nil {
				return err
			}
			a.evict(cfg) // notes what the locks need so far
			defer a.evict(cfg)
			if err := install.Remove(cfg, skill); err != nil {
				return err
			}
			a.logInstall(cfg, audit.Record{Action: "remove", Skill: skill.Name, Source: skill.Source})
			if mentions := mentionsOf(cfg, skill.Name); len(mentions) > 0 {
				a.terminal.Warn("these routes and agents still name " + skill.Name + ": " + strings.Join(mentions, ", "))
			}
			if a.json {
				return printJSON(a, removedSkill{skill.Name, "removed", skill.SourceFile})
			}
			return a.printf("%s: removed from %s\n", skill.Name, skill.SourceFile)
		},
	}
}

// mentionsOf gives names, not lines: the lines have just moved.
func mentionsOf(cfg *config.Config, skill string) []string {
	var mentions []string
	for _, route := range cfg.Routes {
		if route.Skill == skill {
			mentions = append(mentions, "route "+route.Name)
		}
	}
	for _, agent := range cfg.Agents {
		if slices.Contains(agent.Skills, skill) {
			mentions = append(mentions, "agent "+agent.Name)
		}
	}
	slices.Sort(mentions)
	return mentions
}
