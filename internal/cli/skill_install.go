package cli

// This file holds what the commands that install skills have in common.

import (
	"cmp"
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

// proposal is what one question is about.
type proposal struct {
	name, report string
	plans        []*install.Plan
}

func eachAlone(plans []*install.Plan) []proposal {
	var proposals []proposal
	for _, plan := range plans {
		proposals = append(proposals, proposal{plan.Name, plan.Report(), []*install.Plan{plan}})
	}
	return proposals
}

// carryOut shows the proposals, and applies them once every one is agreed to.
func (a *app) carryOut(ctx context.Context, cfg *config.Config, proposals []proposal, f consentFlags, verb, done string) error {
	var refusal error
	var plans []*install.Plan
	for _, p := range proposals {
		plans = append(plans, p.plans...)
		if refusal == nil {
			refusal = a.agreeTo(ctx, p, f, verb)
		}
	}
	status := done
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case refusal != nil:
		status = "stopped"
	case f.dryRun:
		status = "planned"
	default:
		a.evict(cfg) // notes what the locks need so far
		if err := install.Open(a.dirs.Cache).Apply(cfg, plans...); err != nil {
			return err
		}
		for _, plan := range plans {
			if !plan.Current() {
				a.logInstall(cfg, audit.Record{Action: strings.ToLower(verb), Skill: plan.Name, Source: plan.Source, Digest: plan.Digest})
			}
		}
		a.evict(cfg, plans...)
	}
	for _, p := range proposals {
		if err := a.printProposal(p, status); err != nil {
			return err
		}
	}
	if status != done {
		return refusal
	}
	names := []string{}
	for _, plan := range plans {
		names = append(names, plan.Name)
	}
	return a.syncPackages(ctx, names, true)
}

// evict frees what no lock needs any more. A failure costs only space.
func (a *app) evict(cfg *config.Config, applied ...*install.Plan) {
	files := []string{cfg.UserFile, cmp.Or(cfg.ProjectFile, cfg.UserFile)}
	for _, plan := range applied {
		files = append(files, plan.File)
	}
	if err := install.Open(a.dirs.Cache).Evict(files...); err != nil {
		a.terminal.Warn("cannot tidy the cache: " + err.Error())
	}
}

// logInstall records what has happened, so a failure can only be told.
func (a *app) logInstall(cfg *config.Config, record audit.Record) {
	record.Kind, record.Asker, record.Workspace = audit.Install, audit.Person, cfg.Workspace
	if err := audit.Open(a.dirs.State, cfg.AuditCopies...).Write(record); err != nil {
		a.terminal.Warn("the audit log is not being written in full: " + err.Error())
	}
}

func (a *app) agreeTo(ctx context.Context, p proposal, f consentFlags, verb string) error {
	plan := p.plans[0] // several together are all new, and have no --digest
	switch {
	case f.digest != "" && f.digest != plan.Digest:
		return exit.Errorf(exit.Denied, "%s has the digest %s, not %s; nothing was changed", plan.Name, plan.Digest, f.digest)
	case plan.Current() || f.dryRun:
		return nil
	}
	agreed := f.accept || !plan.NeedsConsent()
	if !agreed && a.terminal.CanAsk() {
		agreed, err := a.terminal.Confirm(ctx, verb+" "+p.name+"?", p.report)
		if err == nil && !agreed {
			err = exit.Errorf(exit.Denied, "you declined %s; nothing was changed", p.name)
		}
		return err
	}
	stderr := a.terminal.Stderr()
	_, err := io.WriteString(stderr, p.report)
	if err = errors.Join(err, stderr.Close()); !agreed {
		return exit.Errorf(exit.Denied, "your consent is needed for %s, and nothing was changed; run this on a terminal, or add --accept (--yes does not count)", p.name)
	}
	return err
}

func (a *app) printProposal(p proposal, status string) (err error) {
	if p.plans[0].Current() {
		status = "current"
	}
	if status == "planned" && !a.json {
		return a.printf("%s", p.report)
	}
	for _, plan := range p.plans {
		if a.json {
			err = errors.Join(err, printJSON(a, plannedSkill{status, plan}))
		} else if status != "stopped" {
			err = errors.Join(err, a.printf("%s: %s, %s\n", plan.Name, status, plan.Digest))
		}
	}
	return err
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
