package cli

import (
	"time"

	"github.com/spf13/cobra"

	"cordon/internal/gate"
	"cordon/internal/session"
)

// changedPath is the JSON of each path that an undo or an apply changed.
type changedPath struct {
	Path string `json:"path"`
}

// listedChange is the JSON of `cordon undo --list`.
type listedChange struct {
	Time     time.Time `json:"time"`
	Who      string    `json:"who"`
	What     string    `json:"what"`
	Summary  []string  `json:"summary"`
	Paths    int       `json:"paths"`
	Undoable bool      `json:"undoable"`
}

func (a *app) undoCommand() *cobra.Command {
	var list, forget bool
	command := &cobra.Command{
		Use: "undo", Short: "Revert the last change that Cordon made to this workspace",
		Long: "Revert the last change that Cordon made to this workspace: one call, or one turn of the model.\nRun it again to go further back. It refuses to overwrite later edits.",
		Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			c, err := a.inspect()
			if err != nil {
				return err
			}
			g := gate.New(c, gate.Options{Warn: a.terminal.Warn})
			defer g.Close()
			switch {
			case list:
				return a.listChanges(g)
			case !forget:
				return a.undo(g)
			}
			if err := g.Forget(); err != nil {
				return err
			}
			a.terminal.Note(session.Forgotten)
			return nil
		},
	}
	command.Flags().BoolVar(&list, "list", false, "list the changes that can be undone, the newest first")
	command.Flags().BoolVar(&forget, "forget", false, "leave the newest change in place, and take it off the list")
	command.MarkFlagsMutuallyExclusive("list", "forget")
	return command
}

func (a *app) undo(g *gate.Gate) error {
	changes, err := g.Undo(nil)
	if err != nil {
		return err
	}
	if !a.json {
		return a.printf("%s", session.RevertedText(changes))
	}
	for _, change := range changes {
		if err := printJSON(a, changedPath{change.Path}); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) listChanges(g *gate.Gate) error {
	history, err := g.History()
	if err != nil {
		return err
	}
	if !a.json {
		return a.printf("%s", session.HistoryText(history))
	}
	for _, c := range history {
		if err := printJSON(a, listedChange{c.Time.UTC(), c.Who, c.What, c.Summary, c.Paths, !c.TooLarge}); err != nil {
			return err
		}
	}
	return nil
}
