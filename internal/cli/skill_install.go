package cli

// This file holds what the commands that install skills have in common.

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/audit"
	"cordon/internal/cli/exit"
	"cordon/internal/install"
)

type consentFlags struct {
	accept, dryRun bool
	digest         string
}

func (f *consentFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.accept, "accept", false, "agree to what the skill asks for; --yes does not")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would be installed, and change nothing")
	command.Flags().StringVar(&f.digest, "digest", "", "stop unless the content has this `DIGEST`")
}

// plannedSkill is the JSON of `cordon skill add` and `cordon skill update`.
type plannedSkill struct {
	Status string `json:"status"`
	*install.Plan
}

// carryOut shows the plans, and applies them once every one is agreed to.
func (a *app) carryOut(ctx context.Context, cfg *config.Config, plans []*install.Plan, f consentFlags, verb, done string) error {
	var refusal error
	for _, plan := range plans {
		refusal = a.agreeTo(ctx, plan, f, verb)
		if refusal != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, plan := range plans {
		status := done
		switch {
		case plan.Current():
			status = "current"
		case refusal != nil:
			status = "stopped"
		case f.dryRun:
			status = "planned"
		}
		if refusal == nil && !f.dryRun {
			if err := install.Open(a.dirs.Cache).Apply(cfg, plan); err != nil {
				return err
			}
			if status == done {
				a.logInstall(cfg, audit.Record{Action: strings.ToLower(verb), Skill: plan.Name, Source: plan.Source, Digest: plan.Digest})
			}
		}
		if err := a.printPlan(plan, status); err != nil {
			return err
		}
	}
	return refusal
}

// logInstall records what has happened, so a failure can only be told.
func (a *app) logInstall(cfg *config.Config, record audit.Record) {
	record.Kind, record.Asker, record.Workspace = audit.Install, audit.Person, cfg.Workspace
	if err := audit.Open(a.dirs.State, cfg.AuditCopies...).Write(record); err != nil {
		a.terminal.Warn("the audit log is not being written in full: " + err.Error())
	}
}

func (a *app) agreeTo(ctx context.Context, plan *install.Plan, f consentFlags, verb string) error {
	switch {
	case f.digest != "" && f.digest != plan.Digest:
		return exit.Errorf(exit.Denied, "%s has the digest %s, not %s; nothing was changed", plan.Name, plan.Digest, f.digest)
	case plan.Current() || f.dryRun:
		return nil
	}
	agreed := f.accept || !plan.NeedsConsent()
	if !agreed && a.terminal.CanAsk() {
		agreed, err := a.terminal.Confirm(ctx, verb+" "+plan.Name+"?", plan.Report())
		if err == nil && !agreed {
			err = exit.Errorf(exit.Denied, "you declined %s; nothing was changed", plan.Name)
		}
		return err
	}
	stderr := a.terminal.Stderr()
	_, err := io.WriteString(stderr, plan.Report())
	if err = errors.Join(err, stderr.Close()); !agreed {
		return exit.Errorf(exit.Denied, "%s needs your consent, and nothing was changed; run this on a terminal, or add --accept (--yes does not count)", plan.Name)
	}
	return err
}

func (a *app) printPlan(plan *install.Plan, status string) error {
	switch {
	case a.json:
		return printJSON(a, plannedSkill{status, plan})
	case status == "planned":
		return a.printf("%s", plan.Report())
	case status == "stopped":
		return nil
	}
	return a.printf("%s: %s, %s\n", plan.Name, status, plan.Digest)
}

// trustedConfig is for commands that act on a project's skills. An untrusted
// project may not even make Cordon fetch something.
func (a *app) trustedConfig(ctx context.Context) (*config.Config, error) {
	for {
		cfg, err := a.loadConfig()
		if err != nil || cfg.Untrusted == nil {
			return cfg, err
		}
		if err := a.askTrust(ctx, cfg); err != nil {
			return nil, err
		}
	}
}

// skillsWithSource returns those that are enabled, in order of name.
func skillsWithSource(cfg *config.Config) []config.Skill {
	var skills []config.Skill
	for _, name := range slices.Sorted(maps.Keys(cfg.Skills)) {
		if skill := cfg.Skills[name]; skill.Source != "" && skill.Enabled {
			skills = append(skills, skill)
		}
	}
	return skills
}

func skillWithSource(cfg *config.Config, name string) (config.Skill, error) {
	if skill := cfg.Skills[name]; skill.Source != "" {
		return skill, nil
	}
	return config.Skill{}, exit.Errorf(exit.Usage, "no skill called %q has a source; see `cordon skill list`. A built-in or discovered skill is turned off with enabled = false", name)
}

// currentFolder has its links resolved, as the workspace does.
func currentFolder() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
