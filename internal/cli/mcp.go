package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/mcp/server"
)

func (a *app) mcpCommand() *cobra.Command {
	var agent, dir string
	command := &cobra.Command{
		Use: "mcp", Short: "Serve skills and commands to an MCP client on stdio, or manage MCP servers", Args: noSubcommand,
		Long: "Serve skills as tools and markdown commands as prompts to an MCP client, on stdin and stdout.\n" +
			"Grants, flow rules, limits and the audit log are those of the prompt. Questions go to the\n" +
			"client, and are denials if it cannot show them. The project must be trusted beforehand.",
		Example: "  cordon mcp --dir /home/me/project --agent reviewer",
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("dir") && dir == "" {
				return exit.Errorf(exit.Usage, "--dir is empty; name a folder, or leave the flag out")
			}
			c, err := a.servable(dir)
			if err != nil {
				return err
			}
			return a.serveMCP(command.Context(), c, agent)
		},
	}
	command.Flags().StringVar(&agent, "agent", "default", "serve only the skills of the agent block with this `NAME`")
	command.Flags().StringVar(&dir, "dir", "", "start in `FOLDER`, not in the one that the client chose")
	command.AddCommand(a.mcpAddCommand(), a.mcpImportCommand(), a.mcpListCommand(), a.mcpPinCommand(), a.mcpRemoveCommand())
	return command
}

// servable never asks about trust: a terminal, if there is one, belongs to the client.
func (a *app) servable(dir string) (*catalog.Catalog, error) {
	if dir != "" {
		if err := os.Chdir(dir); err != nil {
			return nil, exit.Errorf(exit.Usage, "--dir must name a folder: %w", err)
		}
	}
	cfg, err := a.loadConfig()
	switch {
	case err != nil:
		return nil, err
	case cfg.Untrusted != nil:
		return nil, exit.Errorf(exit.Denied, "%s; read it, then run `cordon trust` in its folder", distrust(cfg.Untrusted))
	case dir == "" && a.configFile == "" && holdsEverything(cfg.Workspace, a.dirs.Home):
		return nil, exit.Errorf(exit.Usage, "the workspace would be all of %s; name the project's folder with --dir", cfg.Workspace)
	}
	return catalog.Load(cfg, a.dirs)
}

// holdsEverything spots the folders in which desktop programs start their servers.
func holdsEverything(workspace, home string) bool {
	home, _ = filepath.EvalSymlinks(home)
	return workspace == home || workspace == filepath.Dir(workspace)
}

func (a *app) serveMCP(ctx context.Context, c *catalog.Catalog, agentName string) error {
	agent, err := c.Agent(agentName)
	if err != nil {
		return err
	}
	for _, problem := range c.Problems() {
		a.terminal.Warn(problem)
	}
	if a.terminal.Interactive() {
		a.terminal.Note("Waiting for MCP messages on stdin. A client usually starts this command itself; Ctrl-D leaves.")
	}
	g := gate.New(c, gate.Options{Yes: a.yes, Warn: a.terminal.Warn})
	defer g.Close()

	defer warmInBackground(ctx, g)()

	if err := server.Serve(ctx, server.Options{Catalog: c, Gate: g, Agent: agent, Version: version(), Warn: a.terminal.Warn}); err != nil {
		return fmt.Errorf("the MCP connection ended: %w", err)
	}
	return nil
}
