package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
	"cordon/internal/install"
)

func (a *app) skillPushCommand() *cobra.Command {
	return &cobra.Command{
		Use: "push DIR oci://REGISTRY/NAME[:TAG]", Short: "Publish a skill to a registry", Args: argCount(2, 2),
		Long: "Publish a skill to a registry with Docker's credentials, and print its reference. Hidden files are left out.",
		RunE: func(command *cobra.Command, args []string) error {
			cfg, err := a.loadConfig() // a policy may want the record copied
			if err != nil {
				return err
			}
			pushed, err := install.Push(command.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			a.logInstall(cfg, audit.Record{Action: "push", Source: pushed.Reference, Digest: pushed.Digest})
			if a.json {
				return printJSON(a, pushed)
			}
			a.terminal.Note("Pushed " + strings.Join(pushed.Files, ", "))
			return a.printf("%s\n", pushed.Reference)
		},
	}
}
