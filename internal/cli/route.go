package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/cli/exit"
	"cordon/internal/session"
)

func (a *app) routeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "route [LINE]", Short: "Say where a line would go, and why",
		Long:    "Say where a line would go, and why. Nothing is run. Without LINE, each line of stdin is routed.",
		Example: "  cordon route 'find every TODO'\n  cordon --json route '/release v1.2'",
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			if len(args) == 0 && a.terminal.Interactive() {
				return exit.Errorf(exit.Usage, "give a LINE, or pipe lines in")
			}
			c, err := a.inspect()
			if err != nil {
				return err
			}
			ranker := session.NewRanker(c)
			explain := func(line string) (bool, error) {
				explanation, err := session.Explain(ctx, c, ranker, line, a.terminal.Warn)
				if err != nil {
					a.terminal.Error(err.Error())
				}
				if a.json {
					return true, errors.Join(exit.Shown(err), printJSON(a, explanation))
				}
				return true, errors.Join(exit.Shown(err), a.printf("%s", explanation))
			}
			if len(args) == 0 {
				return a.eachLine(ctx, explain)
			}
			_, err = explain(strings.Join(args, " "))
			return err
		},
	}
}
