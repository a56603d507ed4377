package cli

// This file holds what the commands for MCP servers have in common, with list, pin and remove.

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/agent/conversation"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/install/packages"
	"cordon/internal/install/servers"
	"cordon/internal/lockfile"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// listedServer is the JSON of `cordon mcp add`, `import`, `list`, `pin` and `remove`.
type listedServer struct {
	Name    string   `json:"name"`
	Status  string   `json:"status"`
	File    string   `json:"file"`
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	listing.Listing
}

func listServer(settings config.Skill, status string, offered listing.Listing) listedServer {
	address, _, _ := strings.Cut(settings.Server.URL, "?")
	offered.Tools = append([]listing.Entry{}, offered.Tools...)
	return listedServer{settings.Name, status, settings.SourceFile, settings.Server.Command, address, offered}
}

func (a *app) printServer(s listedServer) error {
	if a.json {
		return printJSON(a, s)
	}
	count := ""
	if len(s.Tools)+len(s.Prompts) > 0 {
		count = ", " + english.Plural(len(s.Tools), "tool", "") + " and " + english.Plural(len(s.Prompts), "prompt", "")
	}
	return a.printf("%s: %s%s (%s)\n", s.Name, s.Status, count, printable.Line(s.URL+rights.CommandLine(s.Command)))
}

// describeListing gives descriptions whole: that is where a server would hide its orders for a model.
func describeListing(server string, l listing.Listing) string {
	var out strings.Builder
	add := func(prefix string, entries []listing.Entry) {
		for _, e := range entries {
			fmt.Fprintf(&out, "%s%s.%s\n", prefix, server, printable.Line(e.Name))
			for line := range strings.Lines(strings.TrimSpace(e.Description)) {
				fmt.Fprintf(&out, "    %s\n", printable.Line(strings.TrimSpace(line)))
			}
			for _, p := range registry.ParamsOf(e.Schema) {
				fmt.Fprintf(&out, "    --%s\n", printable.Line(strings.TrimSpace(registry.Flag(p.Name)+"  "+p.Description)))
			}
		}
	}
	add("~", l.Tools)
	add("/", l.Prompts)
	return out.String()
}

func (a *app) serverNamed(cfg *config.Config, name string) (*registry.Server, error) {
	if settings := cfg.Skills[name]; settings.Server != nil {
		return registry.NewServer(settings, a.dirs, cfg.Workspace), nil
	}
	return nil, exit.Errorf(exit.Usage, "there is no MCP server %q; `cordon mcp list` shows them all", name)
}

// askServer starts a server under its grant in cfg, and stops it again.
func (a *app) askServer(ctx context.Context, cfg *config.Config, name string, yes bool) (listing.Listing, error) {
	c, err := catalog.Load(cfg, a.dirs)
	if err == nil {
		err = c.Disabled(name + ".")
	}
	if err != nil {
		return listing.Listing{}, err
	}
	server := c.Skills.ServerOf(name + ".")
	g := gate.New(c, gate.Options{Yes: yes, Warn: a.terminal.Warn})
	defer g.Close()
	defer a.terminal.Spinner("starting " + name)()
	return g.List(ctx, gate.Caller{Asker: audit.Person, Scope: gate.NewScope(conversation.Unsaved()), Person: a.terminal}, server)
}

// syncServer installs a server's packages, and pins them if they are not yet.
func (a *app) syncServer(ctx context.Context, cfg *config.Config, server config.Skill, refresh bool) error {
	if !server.Enabled {
		return nil
	}
	stop := a.terminal.Spinner("installing the packages of " + server.Name)
	need := packages.Need{Owner: registry.ServerOwner(server.Name), ConfigFile: server.SourceFile, Packages: server.Packages, Refresh: refresh}
	status, err := packages.Sync(ctx, cfg, lockfile.Open(a.dirs.Cache), need)
	stop()
	if status == packages.Installed {
		a.terminal.Note("Installed the packages of " + server.Name + ".")
	}
	if status == packages.Installed || err != nil {
		a.logInstall(cfg, audit.Record{Action: "packages", Skill: server.Name, Exit: exit.Code(err)})
	}
	return err
}

// agree shows a report, and gets the consent that --yes does not give.
func (a *app) agree(ctx context.Context, question, report string, accept bool) error {
	if !accept && a.terminal.CanAsk() {
		agreed, err := a.terminal.Confirm(ctx, question, report)
		if err == nil && !agreed {
			err = exit.Errorf(exit.Denied, "you declined; nothing was changed")
		}
		return err
	}
	stderr := a.terminal.Stderr()
	_, _ = fmt.Fprint(stderr, printable.Text(report))
	if err := stderr.Close(); err != nil || accept {
		return err
	}
	return exit.Errorf(exit.Denied, "your consent is needed, and nothing was changed; run this on a terminal, or add --accept (--yes does not count)")
}

func (a *app) mcpListCommand() *cobra.Command {
	return &cobra.Command{
		Use: "list [NAME]", Short: "List the MCP servers, or the tools of one", Args: argCount(0, 1),
		Long: "List the MCP servers, and start none. With NAME, show its tools and prompts: those that\nare pinned, or else those that it lists when it is started now.",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 1 {
				return a.listTools(command.Context(), args[0])
			}
			c, err := a.inspect()
			if err != nil {
				return err
			}
			all := c.Config.Servers()
			if all == nil {
				a.terminal.Note("There are no MCP servers. `cordon mcp add` or `cordon mcp import` adds one.")
			}
			for _, settings := range all {
				server := registry.NewServer(settings, a.dirs, c.Config.Workspace)
				if err := a.printServer(listServer(settings, serverStatus(server), server.Known)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

func serverStatus(server *registry.Server) string {
	switch {
	case !server.Settings.Enabled:
		return "off"
	case server.Pinned:
		return "pinned"
	case server.Listed:
		return "unpinned"
	}
	return "unlisted"
}

func (a *app) listTools(ctx context.Context, name string) error {
	cfg, err := a.trustedConfig(ctx)
	if err != nil {
		return err
	}
	server, err := a.serverNamed(cfg, name)
	if err != nil {
		return err
	}
	if !server.Pinned {
		if server.Known, err = a.askServer(ctx, cfg, name, a.yes); err != nil {
			return err
		}
		server.Listed = true
	}
	if err := a.printServer(listServer(server.Settings, serverStatus(server), server.Known)); err != nil || a.json {
		return err
	}
	return a.printf("%s", describeListing(name, server.Known))
}

func (a *app) mcpPinCommand() *cobra.Command {
	var accept, update bool
	command := &cobra.Command{
		Use: "pin NAME", Short: "Record a server's tools in agent.lock", Args: argCount(1, 1),
		Long: "Install a server's packages, start it, and record its tools and prompts in agent.lock. From then on\n" +
			"a changed one is refused. Pinning again shows what has changed.",
		RunE: func(command *cobra.Command, args []string) error {
			return a.pinServer(command.Context(), args[0], accept, update)
		},
	}
	command.Flags().BoolVar(&accept, "accept", false, "on a terminal, do not ask about what has changed")
	command.Flags().BoolVar(&update, "update", false, "first take the newest versions that its packages allow")
	return command
}

func (a *app) pinServer(ctx context.Context, name string, accept, update bool) error {
	cfg, err := a.trustedConfig(ctx)
	if err != nil {
		return err
	}
	server, err := a.serverNamed(cfg, name)
	if err != nil {
		return err
	}
	defer a.evict(cfg)
	if err := a.syncServer(ctx, cfg, server.Settings, update); err != nil {
		return err
	}
	offered, err := a.askServer(ctx, cfg, name, a.yes)
	if err != nil {
		return err
	}
	report := describeListing(name, offered)
	if server.Pinned {
		report = listing.Changes(server.Known, offered)
	}
	if server.Pinned && report == "" {
		return a.printServer(listServer(server.Settings, "current", offered))
	}
	// The command itself is the consent, but a person who is there gets to read first.
	if err := a.agree(ctx, "Pin "+name+" like this?", report, accept || !server.Pinned || !a.terminal.CanAsk()); err != nil {
		return err
	}
	if err := servers.Pin(cfg, server.Settings, offered); err != nil {
		return err
	}
	a.logInstall(cfg, audit.Record{Action: "pin", Skill: name, Digest: offered.Digest()})
	return a.printServer(listServer(server.Settings, "pinned", offered))
}

func (a *app) mcpRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a server's block, saved approvals and pins", Args: argCount(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			cfg, err := a.trustedConfig(command.Context())
			if err != nil {
				return err
			}
			server, err := a.serverNamed(cfg, args[0])
			if err != nil {
				return err
			}
			a.evict(cfg) // notes what the locks need so far
			defer a.evict(cfg)
			kept, err := servers.Remove(cfg, server)
			if err != nil {
				return err
			}
			a.logInstall(cfg, audit.Record{Action: "remove", Skill: args[0]})
			if kept != "" {
				a.terminal.Note("Its data is kept in " + kept + ".")
			}
			return a.printServer(listServer(server.Settings, "removed", listing.Listing{}))
		},
	}
}
