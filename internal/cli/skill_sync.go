package cli

import (
	"context"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
	"cordon/internal/cli/exit"
	"cordon/internal/install"
)

// syncedSkill is the JSON of `cordon skill sync`.
type syncedSkill struct {
	install.Synced
	Error string `json:"error,omitempty"`
}

func (a *app) skillSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use: "sync", Short: "Fetch exactly what agent.lock pins", Args: argCount(0, 0),
		Long: "Fetch exactly what agent.lock pins, and repair the cache. What is already cached needs no network.\nPackages that are named and not pinned yet are installed and pinned.",
		RunE: func(command *cobra.Command, _ []string) error { return a.syncSkills(command.Context()) },
	}
}

// syncSkills goes on after a failure, so that one lost source costs one skill.
func (a *app) syncSkills(ctx context.Context) error {
	cfg, err := a.trustedConfig(ctx)
	if err != nil {
		return err
	}
	skills := skillsWithSource(cfg)
	if len(skills) == 0 {
		a.terminal.Note("No skills are installed.")
	}
	store := install.Open(a.dirs.Cache)
	defer store.ShareFetches()()
	var worst error
	for _, skill := range skills {
		synced, failure := store.Sync(ctx, cfg, skill)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if synced.Status != "verified" && synced.Status != "unpinned" {
			a.logInstall(cfg, audit.Record{Action: "sync", Skill: skill.Name, Source: skill.Source, Digest: synced.Digest, Exit: exit.Code(failure)})
		}
		result := syncedSkill{Synced: synced}
		if failure != nil {
			result.Error = failure.Error()
			a.terminal.Error(result.Error)
		}
		if exit.Code(failure) > exit.Code(worst) {
			worst = failure
		}
		if a.json {
			err = printJSON(a, result)
		} else {
			err = a.printf("%s: %s\n", result.Name, result.Status)
		}
		if err != nil {
			return err
		}
	}
	if err := a.syncPackages(ctx, nil, false); exit.Code(err) > exit.Code(worst) {
		return err
	}
	return exit.Shown(worst)
}
