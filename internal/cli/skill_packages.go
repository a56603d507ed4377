package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cordon/internal/audit"
	"cordon/internal/cli/exit"
	"cordon/internal/install"
	"cordon/internal/install/packages"
	"cordon/internal/skill/registry"
)

// syncPackages installs the packages of the skills called names, or of all if
// that is nil. It goes on after a failure, and returns the worst, already shown.
func (a *app) syncPackages(ctx context.Context, names []string, refresh bool) error {
	cfg, err := a.loadConfig() // a block may just have been written
	if err != nil {
		return err
	}
	skills, err := registry.Load(cfg, a.dirs)
	if err != nil {
		return err
	}
	defer a.evict(cfg)
	if names == nil {
		names = slices.Sorted(maps.Keys(cfg.Skills))
	}
	var worst error
	for _, name := range names {
		skill, settings := skills.Get(name), cfg.Skill(name)
		if settings.Server != nil {
			if err := a.syncServer(ctx, cfg, settings, refresh); err != nil {
				a.terminal.Error(err.Error())
				worst = cmp.Or(worst, err)
			}
		}
		if skill == nil || skill.Dir == "" {
			continue
		}
		if len(settings.Packages) > 0 && settings.Grant.Origin == "" && skill.Command() == nil {
			a.terminal.Warn(name + " has packages and no grant, so they are not installed; give it a grant")
		}
		stop := a.terminal.Spinner("installing the packages of " + name)
		status, failure := install.Open(a.dirs.Cache).SyncPackages(ctx, cfg, settings, skill.Doc, skill.Command() != nil, refresh)
		stop()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case failure != nil:
			a.terminal.Error(failure.Error())
			if a.json && !refresh { // sync, which has called the skill itself verified
				_ = printJSON(a, syncedSkill{install.Synced{Name: name, Source: settings.Source, Status: "failed"}, failure.Error()})
			}
		case status == packages.Unavailable:
			a.terminal.Warn("this system has no sandbox to install the packages of " + name + " in; install them yourself, as its block and its files in " + skill.Dir + " name them")
			continue
		case status == packages.Installed:
			a.terminal.Note("Installed the packages of " + name + ".")
		default:
			continue
		}
		a.logInstall(cfg, audit.Record{Action: "packages", Skill: name, Exit: exit.Code(failure)})
		if exit.Code(failure) > exit.Code(worst) {
			worst = failure
		}
	}
	if worst != nil {
		a.terminal.Note("The skills stay installed. To try their packages again, run `cordon skill sync`.")
	}
	return exit.Shown(worst)
}
