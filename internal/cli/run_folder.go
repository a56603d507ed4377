package cli

import (
	"context"
	"fmt"

	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
)

// runSkill serves `cordon run`, whose skill may be named by its folder.
func (a *app) runSkill(ctx context.Context, s *opened, name string, args []string) error {
	undeclared := ""
	if catalog.NamesFolder(name) {
		c, inFolder, err := s.Catalog.WithFolder(name)
		if err != nil {
			return a.reportNoSession(err)
		}
		if c != s.Catalog {
			undeclared, s.Catalog = name, c
			s.gate.Use(c)
		}
		name = inFolder
	}
	result := s.Run(ctx, name, args, a.stdin(ctx))
	if undeclared != "" && result.Exit == exit.Denied {
		a.terminal.Note(fmt.Sprintf("No agent.hcl names this folder, so it has no rights. `cordon skill add --project %s` offers it those that it requests.", undeclared))
	}
	return a.report(result)
}
