package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/audit"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/install/servers"
	"cordon/internal/lockfile"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

const mcpAddHelp = `Start an MCP server with no rights, show its tools and, if you agree, write its block in
agent.hcl and pin its tools and packages in agent.lock. It gets only what the flags grant.

What npx, uvx or the like would fetch is installed in the sandbox and pinned instead.
The block goes into the --config file, else the trusted project's, else your own.`

// serverFlags are those of add and import.
type serverFlags struct {
	addFlags
	url                                 string
	packages, tools, variables, headers []string
	read, write, http                   []string
	git                                 bool
}

func (f *serverFlags) register(command *cobra.Command) {
	command.Flags().BoolVar(&f.accept, "accept", false, "agree to what is shown; --yes does not")
	command.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would be added, and change nothing")
	command.Flags().BoolVar(&f.user, "user", false, "write your own agent.hcl")
	command.Flags().BoolVar(&f.project, "project", false, "write the project's agent.hcl, or start one here")
	command.MarkFlagsMutuallyExclusive("user", "project")
}

func (a *app) mcpAddCommand() *cobra.Command {
	var f serverFlags
	command := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND…)", Short: "Add an MCP server and pin its tools", Long: mcpAddHelp, Args: argCount(1, -1),
		Example: "  cordon mcp add files --write '**' -- npx -y @modelcontextprotocol/server-filesystem .\n" +
			"  cordon mcp add tracker https://example.com/mcp --header 'Authorization: Bearer ${TRACKER_TOKEN}'",
		RunE: func(command *cobra.Command, args []string) error {
			return a.addServer(command.Context(), args[0], args[1:], f)
		},
	}
	f.register(command)
	flags := command.Flags()
	flags.StringVar(&f.url, "url", "", "the `URL` of a remote server")
	flags.StringArrayVar(&f.packages, "package", nil, "install `npm:NAME` or pypi:NAME for it; this and the next flags may be repeated")
	flags.StringArrayVar(&f.tools, "tool", nil, "let only the tool `NAME` through")
	flags.StringArrayVar(&f.variables, "env", nil, "give it the variable `NAME=VALUE`")
	flags.StringArrayVar(&f.headers, "header", nil, "send the header `'Name: ${VARIABLE}'` to its URL")
	flags.StringArrayVar(&f.read, "read", nil, "let it read the files that match `PATTERN`")
	flags.StringArrayVar(&f.write, "write", nil, "let it read and write the files that match `PATTERN`")
	flags.StringArrayVar(&f.http, "http", nil, "let it send `'[METHOD] PATTERN'`, where the method is GET unless given")
	flags.BoolVar(&f.git, "git", false, "let it change the repository's data, as a commit does")
	return command
}

func (f serverFlags) entry(name string, words []string) (servers.Entry, error) {
	e := servers.Entry{Name: name, URL: f.url, Command: words, Variables: map[string]string{}, Headers: map[string]string{}}
	if len(words) == 1 && strings.Contains(words[0], "://") && f.url == "" {
		e.URL, e.Command = words[0], nil
	}
	if (e.URL == "") == (len(e.Command) == 0) || e.URL == "" && f.headers != nil || e.URL != "" && len(f.variables)+len(f.packages) > 0 {
		return e, errors.New("give either a URL, perhaps with --header, or -- and a command, perhaps with --env and --package")
	}
	for _, variable := range f.variables {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return e, errors.New("write --env NAME=VALUE")
		}
		e.Variables[name] = value
	}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok {
			return e, errors.New("write --header 'Name: value'")
		}
		e.Headers[name] = strings.TrimSpace(value)
	}
	return e, nil
}

func (f serverFlags) grantTo(p *servers.Proposal) {
	p.Packages, p.Tools, p.Git = append(p.Packages, f.packages...), f.tools, f.git
	for _, pattern := range f.read {
		p.Grant.Read = append(p.Grant.Read, rights.PathRule{Pattern: pattern})
	}
	for _, pattern := range f.write {
		p.Grant.Write = append(p.Grant.Write, rights.PathRule{Pattern: pattern})
	}
	for _, request := range f.http {
		rule := rights.HTTPRule{Pattern: request}
		if methods, pattern, ok := strings.Cut(request, " "); ok {
			rule = rights.HTTPRule{Pattern: pattern, Methods: strings.Split(methods, ",")}
		}
		p.Grant.HTTP = append(p.Grant.HTTP, rule)
	}
}

// catalogToAddTo returns the catalog in effect, and the file for a new block.
func (a *app) catalogToAddTo(ctx context.Context, f serverFlags) (*catalog.Catalog, string, error) {
	if f.project {
		if _, err := a.trustedConfig(ctx); err != nil {
			return nil, "", err
		}
	}
	c, err := a.inspect()
	if err != nil {
		return nil, "", err
	}
	return c, a.fileToAddTo(c.Config, f.addFlags), nil
}

// tryBlock returns a proposal's text, and the configuration with it, if the ceilings allow that.
func tryBlock(cfg *config.Config, file, earlier string, p *servers.Proposal) (string, *config.Config, error) {
	block, err := p.Text()
	if err != nil {
		return "", nil, err
	}
	with, err := cfg.With(file, earlier+block)
	if err == nil && with.Skills[p.Name].Forbidden != "" {
		err = exit.Errorf(exit.Denied, "%s", with.Skills[p.Name].Forbidden)
	}
	return block, with, err
}

func notesOn(p *servers.Proposal) (text string) {
	for _, note := range p.Notes {
		text += "Note for " + p.Name + ": " + note + ".\n"
	}
	return text
}

func (a *app) addServer(ctx context.Context, name string, words []string, f serverFlags) error {
	c, file, err := a.catalogToAddTo(ctx, f)
	if err != nil {
		return err
	}
	cfg := c.Config
	dir, err := currentFolder()
	if err != nil {
		return err
	}
	var p *servers.Proposal
	entry, err := f.entry(name, words)
	if err == nil {
		p, err = servers.Propose(cfg, c.Skills, entry, dir, file)
	}
	if err != nil {
		return exit.Errorf(exit.Usage, "cannot add %s: %w", name, err)
	}
	f.grantTo(p)
	block, with, err := tryBlock(cfg, file, "", p)
	if err != nil {
		return err
	}
	t, err := a.newTrial(with, name)
	if err != nil {
		return err
	}
	defer t.close()
	proposed := fmt.Sprintf("This goes into %s:\n\n%s\n%s", file, block, notesOn(p))
	offered, err := t.list(ctx, proposed, f)
	if err != nil {
		return err
	}
	report := describeListing(name, offered) + "\n" + proposed
	if f.dryRun {
		return errors.Join(a.agree(ctx, "", report, true), a.printServer(listServer(with.Skills[name], "planned", offered)))
	}
	if err := a.agree(ctx, "Add "+name+"?", report, f.accept); err != nil {
		return err
	}
	tried, err := lockfile.Read(lockfile.Beside(t.settings.SourceFile))
	if err != nil {
		return err
	}
	err = servers.Add(cfg, file, block, func(l lockfile.Lock) {
		servers.Forget(l, name)
		l.Servers[name] = offered
		maps.Copy(l.Packages, tried.Packages)
	})
	if err != nil {
		return err
	}
	a.logInstall(cfg, audit.Record{Action: "add", Skill: name, Source: t.settings.Identity(), Digest: offered.Digest()})
	a.afterAdding(file)
	return a.printServer(listServer(with.Skills[name], "added", offered))
}

func (a *app) afterAdding(file string) {
	// A copy of the default needed no trust until now.
	if after, err := a.loadConfig(); err == nil && after.Untrusted != nil && after.Untrusted.File == file {
		a.terminal.Warn(distrust(after.Untrusted) + "; run `cordon trust` to use it")
	} else if err == nil {
		a.evict(after)
	}
}

// A trial runs a server that is not added yet. Its lock is in a folder of its own.
type trial struct {
	*app
	cfg      config.Config
	settings config.Skill
}

func (a *app) newTrial(with *config.Config, name string) (*trial, error) {
	dir, err := os.MkdirTemp("", "cordon-mcp-")
	if err != nil {
		return nil, err
	}
	t := &trial{app: a, cfg: *with, settings: with.Skills[name]}
	t.cfg.Skills = maps.Clone(with.Skills)
	t.settings.SourceFile = filepath.Join(dir, "trial.hcl")
	return t, os.WriteFile(t.settings.SourceFile, nil, 0o600)
}

func (t *trial) close() {
	server := registry.NewServer(t.settings, t.dirs, t.cfg.Workspace)
	for _, path := range []string{filepath.Dir(t.settings.SourceFile), server.DataDir, server.CacheFile} {
		_ = os.RemoveAll(path) // what is left costs only space
	}
}

// list gives the server its grant only if it does not start without, and the person agrees.
func (t *trial) list(ctx context.Context, proposed string, f serverFlags) (listing.Listing, error) {
	name := t.settings.Name
	if err := t.syncServer(ctx, &t.cfg, t.settings, false); err != nil {
		return listing.Listing{}, err
	}
	bare, server := t.settings, *t.settings.Server
	server.Process = rights.ExecRule{}
	bare.Server, bare.Grant = &server, rights.Grant{HTTP: server.Endpoint(t.settings.Grant)}
	t.cfg.Skills[name] = bare
	offered, err := t.askServer(ctx, &t.cfg, name, true) // with no rights there is nothing for a yes to allow
	switch {
	case err == nil || ctx.Err() != nil || server.URL != "":
		return offered, err
	case len(f.read)+len(f.write)+len(f.http) == 0 || f.dryRun:
		return offered, fmt.Errorf("%w\nIt was started with no rights. If it needs some to start, give --read, --write or --http", err)
	}
	report := fmt.Sprintf("With no rights, %v\n\n%s", err, proposed)
	if err := t.agree(ctx, "Start "+name+" with this grant, to list its tools?", report, f.accept); err != nil {
		return offered, err
	}
	t.cfg.Skills[name] = t.settings
	return t.askServer(ctx, &t.cfg, name, t.yes)
}
