package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
	"cordon/internal/cli/exit"
)

func (a *app) auditCommand() *cobra.Command {
	var filter audit.Filter
	var since time.Duration
	command := &cobra.Command{
		Use: "audit", Short: "Show what skills did and were refused",
		Example: "  cordon audit --denied --since 24h\n  cordon --json audit --skill web.fetch -n 20",
		Args:    argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if !slices.Contains([]audit.Kind{"", audit.Call, audit.Route, audit.Undo, audit.Install}, filter.Kind) {
				return exit.Errorf(exit.Usage, "--kind is call, route, undo or install")
			}
			if since < 0 || filter.Last < 0 {
				return exit.Errorf(exit.Usage, "--since and --last cannot be negative")
			} else if since > 0 {
				filter.Since = time.Now().Add(-since)
			}
			records, damaged, err := audit.Read(a.dirs.State, filter)
			for _, record := range records {
				switch {
				case err != nil:
				case a.json:
					err = printJSON(a, record)
				default:
					err = a.printf("%s\n", record)
				}
			}
			if damaged > 0 {
				a.terminal.Warn(fmt.Sprintf("damaged lines passed over in %s: %d", audit.Path(a.dirs.State), damaged))
			} else if err == nil && len(records) == 0 {
				a.terminal.Note("No records match.")
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&filter.Skill, "skill", "", "only the skill with this `NAME`")
	flags.StringVar((*string)(&filter.Kind), "kind", "", "only this `KIND`: call, route, undo or install")
	flags.BoolVar(&filter.Denied, "denied", false, "only denials and limits")
	flags.DurationVar(&since, "since", 0, "only this far back, such as 90m or 24h")
	flags.IntVarP(&filter.Last, "last", "n", 0, "only the newest `COUNT`")
	return command
}
