package cli

import "github.com/spf13/cobra"

func (a *app) skillCommand() *cobra.Command {
	return group("skill", "List, write and install skills",
		a.skillListCommand(),
		a.skillShowCommand(),
		a.skillNewCommand(),
		a.skillBuildCommand(),
		a.skillTestCommand(),
		a.skillAddCommand(),
		a.skillUpdateCommand(),
		a.skillRemoveCommand(),
		a.skillSyncCommand(),
		a.skillSignCommand(),
		a.skillPushCommand(),
	)
}
