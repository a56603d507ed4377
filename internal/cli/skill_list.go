package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/skill/registry"
)

// listedSkill is the JSON of `cordon skill list`.
type listedSkill struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Path        string          `json:"path"`
	Kind        string          `json:"kind"` // code, instructions or command
	Source      registry.Source `json:"source"`
	Domain      string          `json:"domain"`
	Hides       []string        `json:"hides"`
	Error       string          `json:"error,omitempty"`
}

func listSkill(skill *registry.Skill) listedSkill {
	listed := listedSkill{
		Name: skill.Name, Description: skill.Description, Path: skill.Location(), Kind: "code",
		Source: skill.Source, Domain: skill.Domain(), Hides: append([]string{}, skill.Hides...),
	}
	_, err := skill.Manifest()
	if err := cmp.Or(err, skill.Verify()); err != nil {
		listed.Error = err.Error()
	} else if skill.IsCommand {
		listed.Kind = "command"
	} else if !skill.IsCode {
		listed.Kind = "instructions"
	}
	return listed
}

func (a *app) skillListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the skills", Args: argCount(0, 0),
		RunE: func(*cobra.Command, []string) error {
			c, err := a.inspect()
			if err != nil {
				return err
			}
			for _, problem := range c.Skills.Problems {
				a.terminal.Warn(problem)
			}
			for _, note := range c.Skills.Unloaded(c.Config) {
				a.terminal.Note(note)
			}
			var text strings.Builder
			table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
			for _, skill := range c.Skills.All {
				listed := listSkill(skill)
				if listed.Error != "" {
					a.terminal.Warn(listed.Error)
				}
				if !a.json {
					fmt.Fprintf(table, "%s\t%s\t%s\n", printable.Line(listed.Name), listed.Source, printable.Line(strings.Join(strings.Fields(listed.Description), " ")))
				} else if err := printJSON(a, listed); err != nil {
					return err
				}
			}
			table.Flush()
			return a.printf("%s", text.String())
		},
	}
}
