package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/hclfile"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect"
)

func (a *app) checkCommand() *cobra.Command {
	var strict bool
	command := &cobra.Command{
		Use: "check", Short: "Check the configuration, the skills and the commands",
		Long: "Check the configuration, the skills and the commands. Errors give exit code 2. It warns of shadowed names,\n" +
			"overlapping keywords, requests that are not granted, and skills that can both read files and reach the network.\n" +
			"An example that goes to another skill gives a note, which never fails the check.",
		Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			var found []hclfile.Diagnostic
			c, err := a.preview()
			if diagnostics, ok := errors.AsType[*hclfile.Diagnostics](err); ok {
				found = diagnostics.List
			} else if err != nil {
				found = []hclfile.Diagnostic{{Severity: "error", Summary: err.Error()}}
			} else {
				found = inspect.New(c).Check()
			}
			if err := a.printDiagnostics(found); err != nil {
				return err
			}
			counts := map[string]int{}
			for _, d := range found {
				counts[d.Severity]++
			}
			warnings := counts["warning"]
			failures := len(found) - warnings - counts["note"]
			if failures > 0 || strict && warnings > 0 {
				return exit.Errorf(exit.Usage, "the check failed (errors: %d, warnings: %d)", failures, warnings)
			} else if a.json {
				return nil
			}
			return a.printf("ok (skills: %d, commands: %d, warnings: %d)\n", len(c.Skills.All), len(c.Commands.Names()), warnings)
		},
	}
	command.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return command
}

func (a *app) printDiagnostics(found []hclfile.Diagnostic) error {
	stderr := a.terminal.Stderr()
	defer stderr.Close()
	for _, d := range found {
		var err error
		if a.json {
			err = printJSON(a, d)
		} else {
			_, err = stderr.Write([]byte(strings.TrimPrefix(d.Error(), ": ") + "\n"))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
