package cli

import (
	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect"
)

func (a *app) testCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test", Short: "Run the test blocks, for routes and for rights",
		Long: "Run the test blocks of every agent.hcl and policy. It needs no model or network, and runs no skill.\nA failure gives exit code 1.",
		Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			c, err := a.preview()
			if err != nil {
				return err
			}
			inspector := inspect.New(c)
			failed, total := 0, len(c.Config.Tests)
			for _, test := range c.Config.Tests {
				outcome := inspector.RunTest(test)
				if !outcome.OK {
					failed++
				}
				if err := a.printOutcome(outcome); err != nil {
					return err
				}
			}
			switch {
			case failed > 0:
				return exit.Errorf(exit.Failed, "%d of %d tests failed", failed, total)
			case total == 0:
				a.terminal.Note("There are no test blocks; docs/guide.md#rolling-out-a-policy shows how to write one.")
			case !a.json:
				return a.printf("%d passed\n", total)
			}
			return nil
		},
	}
}

func (a *app) printOutcome(o inspect.Outcome) error {
	switch {
	case a.json:
		return printJSON(a, o)
	case o.OK:
		return a.printf("ok    %s\n", printable.Line(o.Name))
	}
	return a.printf("FAIL  %s (%s:%d)\n      %s\n", printable.Line(o.Name), printable.Line(o.File), o.Line, printable.Line(o.Detail))
}
