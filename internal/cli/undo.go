package cli

import (
	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/gate"
)

func (a *app) undoCommand() *cobra.Command {
	type reverted struct {
		Path string `json:"path"`
	}
	return &cobra.Command{
		Use: "undo", Short: "Revert the last change that a skill made to this workspace",
		Long: "Revert the last change that a skill made to this workspace. It refuses to overwrite later edits,\nand knows nothing of what native commands wrote.",
		Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			c, err := a.inspect()
			if err != nil {
				return err
			}
			g := gate.New(c, gate.Options{Warn: a.terminal.Warn})
			defer g.Close()
			changes, err := g.Undo()
			for _, change := range changes {
				switch {
				case err != nil:
				case a.json:
					err = printJSON(a, reverted{change.Path})
				default:
					err = a.printf("Reverted %s\n", printable.Line(change.Path))
				}
			}
			return err
		},
	}
}
