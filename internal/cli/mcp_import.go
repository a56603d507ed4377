package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
	"cordon/internal/base/hostpath"
	"cordon/internal/cli/exit"
	"cordon/internal/install/servers"
	"cordon/internal/lockfile"
	"cordon/internal/skill/listing"
)

func (a *app) mcpImportCommand() *cobra.Command {
	var f serverFlags
	command := &cobra.Command{
		Use: "import FILE", Short: "Add the servers of .mcp.json or of Claude Desktop's file", Args: argCount(1, 1),
		Long: "Write an mcp block for each server in FILE, with no rights. Nothing is installed, started or\n" +
			"contacted, and no value that may be a secret is copied.",
		RunE: func(command *cobra.Command, args []string) error {
			return a.importServers(command.Context(), args[0], f)
		},
	}
	f.register(command)
	return command
}

func (a *app) importServers(ctx context.Context, source string, f serverFlags) error {
	c, file, err := a.catalogToAddTo(ctx, f)
	if err != nil {
		return err
	}
	cfg := c.Config
	dir, err := currentFolder()
	if err != nil {
		return err
	}
	entries, skipped, err := servers.Read(source)
	if err != nil {
		return exit.Errorf(exit.Usage, "cannot import %s: %w", source, hostpath.Cause(err))
	}
	var blocks, notes string
	var names []string
	all := cfg
	for _, entry := range entries {
		p, err := servers.Propose(all, c.Skills, entry, dir, file)
		if err != nil {
			skipped = append(skipped, fmt.Sprintf("%s is left out: %v", entry.Name, err))
			continue
		}
		block, with, err := tryBlock(cfg, file, blocks, p)
		if err != nil {
			skipped = append(skipped, fmt.Sprintf("%s is left out: %v", entry.Name, err))
			continue
		}
		all, blocks, notes, names = with, blocks+block+"\n", notes+notesOn(p), append(names, p.Name)
	}
	for _, why := range skipped {
		a.terminal.Warn(why)
	}
	if names == nil {
		return exit.Errorf(exit.Usage, "%s has no server that can be added", source)
	}
	report := fmt.Sprintf("This goes into %s:\n\n%s%s", file, blocks, notes)
	if err := a.agree(ctx, "Add "+strings.Join(names, ", ")+"?", report, f.accept || f.dryRun); err != nil {
		return err
	}
	status := "planned"
	if !f.dryRun {
		status = "added"
		err := servers.Add(cfg, file, strings.TrimSuffix(blocks, "\n"), func(l lockfile.Lock) {
			for _, name := range names {
				servers.Forget(l, name)
			}
		})
		if err != nil {
			return err
		}
		a.afterAdding(file)
		defer a.terminal.Note("They may touch no file and reach no other host yet. Give each a grant, then run `cordon mcp pin NAME` to install and pin it.")
	}
	for _, name := range names {
		if !f.dryRun {
			a.logInstall(cfg, audit.Record{Action: "add", Skill: name, Source: all.Skills[name].Identity()})
		}
		err = errors.Join(err, a.printServer(listServer(all.Skills[name], status, listing.Listing{})))
	}
	return err
}
