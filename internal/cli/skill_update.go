package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/cli/exit"
	"cordon/internal/install"
)

const skillUpdateHelp = `Fetch what each skill's source offers now, and show what differs in its rights,
keywords, description and instructions. Without names, every remote or pinned
skill is updated.

If one asks for more, nothing changes and the exit code is 3, unless you agree
or give --accept.`

func (a *app) skillUpdateCommand() *cobra.Command {
	var f consentFlags
	var source string
	command := &cobra.Command{
		Use: "update [NAME…]", Short: "Update skills, with a permission diff", Long: skillUpdateHelp,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) != 1 && (source != "" || f.digest != "") {
				return exit.Errorf(exit.Usage, "--source and --digest need the name of one skill")
			}
			return a.updateSkills(command.Context(), names, source, f)
		},
	}
	f.register(command)
	command.Flags().StringVar(&source, "source", "", "move the skill to `SOURCE`, such as another tag")
	return command
}

func (a *app) updateSkills(ctx context.Context, names []string, source string, f consentFlags) error {
	cfg, err := a.trustedConfig(ctx)
	if err != nil {
		return err
	}
	store := install.Open(a.dirs.Cache)
	defer store.ShareFetches()()
	var skills []config.Skill
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		skill, err := skillWithSource(cfg, name)
		if err != nil {
			return err
		}
		skills = append(skills, skill)
	}
	if len(names) == 0 {
		skills = slices.DeleteFunc(skillsWithSource(cfg), store.Unpinned)
	}
	if len(skills) == 0 {
		a.terminal.Note("No skills are installed.")
	}
	dir, err := currentFolder()
	if err != nil {
		return err
	}
	plans := make([]*install.Plan, len(skills))
	for i, skill := range skills {
		if plans[i], err = store.PlanUpdate(ctx, cfg, skill, source, dir); err != nil {
			return err
		}
	}
	return a.carryOut(ctx, cfg, eachAlone(plans), f, "Update", "updated")
}
