package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/catalog/hcledit"
	"cordon/internal/install"
)

const skillSignHelp = `Sign every file of a skill with an SSH key. This writes skill.sum and
skill.sum.sig into its folder; publish them with the rest. To check by hand:

  sha256sum -c skill.sum
  ssh-keygen -Y verify -f ALLOWED_SIGNERS -I NAME -n cordon-skill -s skill.sum.sig < skill.sum`

func (a *app) skillSignCommand() *cobra.Command {
	var key string
	command := &cobra.Command{
		Use: "sign [DIR] --key FILE", Short: "Sign a skill with an SSH key", Long: skillSignHelp, Args: argCount(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			signed, err := install.Sign(command.Context(), dir, key)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(a, signed)
			}
			a.terminal.Note("Signed " + strings.Join(signed.Files, ", "))
			return a.printf("signers = [%s]\n", hcledit.Quote(signed.Signer))
		},
	}
	command.Flags().StringVar(&key, "key", "", "the private key's `FILE`, or the public one's if ssh-agent holds it")
	_ = command.MarkFlagRequired("key")
	return command
}
