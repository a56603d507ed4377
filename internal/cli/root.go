package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/dirs"
	"cordon/internal/cli/exit"
)

const rootHelp = `Cordon is an agent whose skills cannot do more than agent.hcl grants them.

With no arguments it opens a prompt; with piped stdin it takes one input a line.
An input is ~name (a skill, with no model), /name (a markdown command), or plain
language for the model.

Exit codes: 0 done; 1 the skill or turn failed; 2 usage, configuration or an
unknown command; 3 denied or untrusted; 4 a limit was hit; 130 interrupted.`

func (a *app) rootCommand() *cobra.Command {
	root := a.promptCommand()
	root.Long, root.SilenceErrors, root.SilenceUsage = rootHelp, true, true
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) (err error) {
		if err := command.ValidateFlagGroups(); err != nil {
			return err
		}
		// A script's unset variable must not pass for no policy, or for the file that would be found.
		if command.Flags().Changed("config") && a.configFile == "" {
			return errors.New("--config is empty; name a file, or leave the flag out")
		} else if slices.Contains(a.policies, "") {
			return errors.New("--policy is empty; name a file, or leave the flag out")
		}
		a.started = true
		a.dirs, err = dirs.Find()
		return exit.With(exit.Usage, err)
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFile, "config", "", "use `FILE` as the project's agent.hcl; it needs no trust")
	flags.StringArrayVar(&a.policies, "policy", nil, "add the policy in `FILE`; may be repeated")
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line")
	flags.BoolVarP(&a.yes, "yes", "y", false, "answer what a grant's ask list would ask; it grants and trusts nothing")
	root.AddCommand(
		a.runCommand(),
		a.routeCommand(),
		a.whyCommand(),
		a.initCommand(),
		a.trustCommand(),
		a.fmtCommand(),
		a.checkCommand(),
		a.testCommand(),
		a.doctorCommand(),
		a.skillCommand(),
		a.commandCommand(),
		a.auditCommand(),
		a.draftCommand(),
		a.undoCommand(),
		a.mcpCommand(),
		a.embeddingCommand(),
		a.versionCommand(),
	)
	return root
}

// group returns a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, Args: noSubcommand, RunE: func(command *cobra.Command, _ []string) error {
		return command.Help()
	}}
	command.AddCommand(members...)
	return command
}

func noSubcommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	command.SuggestionsMinimumDistance = 2
	if near := command.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	if !command.HasParent() {
		return fmt.Errorf("unknown command %q; to give Cordon one input, write cordon -p 'LINE'", args[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

// argCount accepts from least to most arguments; a negative most is any number.
func argCount(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s", strings.TrimSuffix(command.UseLine(), " [flags]"))
		}
		return nil
	}
}
