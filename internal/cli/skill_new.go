package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/cli/exit"
	"cordon/internal/skill/builtin"
	"cordon/internal/skill/scaffold"
)

// authored is the JSON of `cordon skill new` and `cordon skill build`.
type authored struct {
	Path string `json:"path"`
}

func (a *app) skillNewCommand() *cobra.Command {
	var language string
	command := &cobra.Command{
		Use: "new NAME", Short: "Start a skill in the folder ./NAME", Args: argCount(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := args[0]
			if slices.ContainsFunc(builtin.Skills(), func(b builtin.Builtin) bool { return b.Name == name }) {
				return exit.Errorf(exit.Usage, "%s is a built-in skill; choose another name", name)
			}
			if err := scaffold.New(name, name, language); err != nil {
				return exit.With(exit.Usage, err)
			} else if a.json {
				return printJSON(a, authored{name})
			}
			return a.printf(`Wrote ./%[1]s. Next:
  cordon skill build %[1]s
  cordon run ./%[1]s Ada
  cordon skill test %[1]s
To grant what it requests, and go on editing it:
  cordon skill add --project ./%[1]s
  cordon trust --editing %[1]s
`, name)
		},
	}
	command.Flags().StringVar(&language, "lang", "go", "the skill's language: "+strings.Join(scaffold.Languages(), ", "))
	return command
}

func (a *app) skillBuildCommand() *cobra.Command {
	return &cobra.Command{
		Use: "build [DIR]", Short: "Build a skill's module from its source",
		Long: "Build a skill's module from its source. A compiler that this needs is your own, and runs outside any sandbox.",
		Args: argCount(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			stderr := a.terminal.Stderr()
			defer stderr.Close()
			stop := a.terminal.Spinner("building")
			module, err := scaffold.Build(command.Context(), filepath.Join(append(args, ".")...), stderr)
			stop()
			if err != nil {
				return err
			} else if a.json {
				return printJSON(a, authored{module})
			}
			return a.printf("Built %s\n", module)
		},
	}
}
