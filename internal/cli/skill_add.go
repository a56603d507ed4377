package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/base/hostpath"
	"cordon/internal/catalog"
	"cordon/internal/install"
)

const skillAddHelp = `Fetch a skill, show what it asks for and, if you agree, write its block in
agent.hcl and pin its files in agent.lock. Nothing from the source is run or built
outside the sandbox. A source with several skills offers a list to choose from.

SOURCE is one of:
  OWNER/REPO                       on GitHub
  ./folder, ./module.wasm or ./command.md
  git+URL[//subfolder][?ref=REF]   over https, ssh or file
  https://…                        a .tar.gz, .zip or .wasm
  oci://REGISTRY/NAME[:TAG]

The block goes into the --config file, else the trusted project's, else your own.`

type addFlags struct {
	consentFlags
	name            string
	user, project   bool
	all             bool
	skills, signers []string
}

func (a *app) skillAddCommand() *cobra.Command {
	var f addFlags
	command := &cobra.Command{
		Use: "add SOURCE", Short: "Install a skill and pin its content", Long: skillAddHelp, Args: argCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return a.addSkill(command.Context(), args[0], f) },
	}
	f.register(command)
	command.Flags().StringVar(&f.name, "name", "", "install it as `NAME` instead of its own name")
	command.Flags().BoolVar(&f.user, "user", false, "write your own agent.hcl")
	command.Flags().BoolVar(&f.project, "project", false, "write the project's agent.hcl, or start one here")
	command.Flags().BoolVar(&f.all, "all", false, "take every skill of a collection")
	command.Flags().StringSliceVar(&f.skills, "skill", nil, "take the skill `NAME` of a collection; may be repeated")
	command.Flags().StringArrayVar(&f.signers, "signer", nil, "require a signature by this SSH public `KEY`; may be repeated")
	command.MarkFlagsMutuallyExclusive("all", "skill")
	command.MarkFlagsMutuallyExclusive("user", "project")
	return command
}

func (a *app) addSkill(ctx context.Context, source string, f addFlags) error {
	if f.project {
		if _, err := a.trustedConfig(ctx); err != nil {
			return err
		}
	}
	c, err := a.inspect()
	if err != nil {
		return err
	}
	dir, err := currentFolder()
	if err != nil {
		return err
	}
	addition := install.Addition{Source: source, Dir: dir, Name: f.name, Signers: f.signers, File: a.fileToAddTo(c.Config, f), Taken: []string{catalog.InstructionTool}}
	for _, meta := range catalog.Metas {
		addition.Taken = append(addition.Taken, meta.Name)
	}
	for _, skill := range c.Skills.All {
		addition.Taken = append(addition.Taken, skill.Name)
	}
	plans, collection, err := a.planAdd(ctx, c.Config, addition, f)
	if err != nil {
		return err
	}
	proposals := eachAlone(plans)
	if collection != nil {
		proposals = []proposal{{fmt.Sprintf("%d skills", len(plans)), collection.Report(plans), plans}}
	}
	if err := a.carryOut(ctx, c.Config, proposals, f.consentFlags, "Add", "added"); err != nil {
		return err
	}
	// A copy of the default needed no trust until now.
	if after, err := a.loadConfig(); err == nil && after.Untrusted != nil && after.Untrusted.File == addition.File {
		a.terminal.Warn(distrust(after.Untrusted) + "; run `cordon trust` to use the skill")
	}
	return nil
}

func (a *app) fileToAddTo(cfg *config.Config, f addFlags) string {
	switch {
	case f.user:
		return cfg.UserFile
	case cfg.ProjectFile != "":
		return cfg.ProjectFile
	case a.configFile != "" && !hostpath.Same(a.configFile, cfg.UserFile): // a copy of the default
		return filepath.Join(cfg.Workspace, filepath.Base(a.configFile))
	case f.project:
		return filepath.Join(cfg.Workspace, "agent.hcl")
	}
	return cfg.UserFile
}
