package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/usercmd"
)

// listedCommand is the JSON of `cordon command list`.
type listedCommand struct {
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	Path         string   `json:"path"`
	Scope        string   `json:"scope"`
	ArgumentHint string   `json:"argument_hint"`
	Model        string   `json:"model"`
	Agent        string   `json:"agent"`
	Hides        []string `json:"hides"`
}

func (a *app) commandCommand() *cobra.Command {
	return group("command", "List the markdown commands", &cobra.Command{
		Use: "list", Short: "List the markdown commands, where each came from and what it hides", Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			c, err := a.inspect()
			if err != nil {
				return err
			}
			commands, broken := c.Commands.All()
			for _, warning := range append(broken, c.CommandProblems...) {
				a.terminal.Warn(warning.Error())
			}
			for _, warning := range c.HiddenAliases() {
				a.terminal.Warn(warning)
			}
			if len(commands) == 0 {
				a.terminal.Note("There are no commands. The file .cordon/commands/NAME.md would become /NAME.")
			}
			for _, command := range commands {
				if err := a.printCommand(command); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func (a *app) printCommand(c *usercmd.Command) error {
	if a.json {
		return printJSON(a, listedCommand{c.Name, c.Description, c.Path, c.Scope, c.ArgumentHint, c.Model, c.Agent, append([]string{}, c.Hides...)})
	}
	usage := strings.TrimSpace(c.Name + " " + c.ArgumentHint)
	text := fmt.Sprintf("/%s  %s\n    %s: %s\n", printable.Line(usage), printable.Line(c.Description), c.Scope, printable.Line(c.Path))
	for _, hidden := range c.Hides {
		text += "    hides " + printable.Line(hidden) + "\n"
	}
	if slices.ContainsFunc(catalog.Metas, func(m catalog.Meta) bool { return m.Name == c.Name }) {
		text += "    never runs: the meta command of this name wins\n"
	}
	return a.printf("%s", text)
}
