package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cordon/config"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect/describe"
)

// loadConfig returns what is in effect. A project that is not trusted is in
// its Untrusted field, and nothing is said of it here.
func (a *app) loadConfig() (*config.Config, error) {
	return config.Load(config.Options{
		File: a.configFile, Policies: a.policies, UserDir: a.dirs.Config, StateDir: a.dirs.State, Home: a.dirs.Home,
	})
}

// inspect is for commands that tell what is in effect and run nothing.
func (a *app) inspect() (*catalog.Catalog, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if cfg.Untrusted != nil {
		a.terminal.Warn(distrust(cfg.Untrusted) + ", so it has no effect here; read it, then run `cordon trust`")
	}
	return catalog.Load(cfg, a.dirs)
}

// inspectCall is inspect as a call sees it, for which an untrusted project does
// not even set the workspace.
func (a *app) inspectCall() (*catalog.Catalog, error) {
	c, err := a.inspect()
	if err != nil || c.Config.Untrusted == nil {
		return c, err
	}
	cfg, err := c.Config.Untrusted.Without()
	if err != nil {
		return nil, err
	}
	return catalog.Load(cfg, a.dirs)
}

// preview is for commands that judge a project, which people do before they trust it.
func (a *app) preview() (*catalog.Catalog, error) {
	cfg, err := a.loadConfig()
	if err == nil && cfg.Untrusted != nil {
		a.terminal.Note(distrust(cfg.Untrusted) + "; it is judged here as if it were. `cordon trust` puts it in effect.")
		cfg, err = cfg.Untrusted.Preview()
	}
	if err != nil {
		return nil, err
	}
	return catalog.Load(cfg, a.dirs)
}

func distrust(p *config.Project) string {
	if p.Changed {
		return p.File + " or its skills have changed since they were trusted"
	}
	return p.File + " is not trusted"
}

var errDeclined = errors.New("nothing was run")

// runnable is for commands that run skills. It asks about an untrusted project.
// If the person declines, it goes on without the project only if optional is set.
func (a *app) runnable(ctx context.Context, optional bool) (*catalog.Catalog, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	if project := cfg.Untrusted; project != nil {
		switch err := a.askTrust(ctx, cfg); {
		case err == nil:
			return a.runnable(ctx, optional)
		case !optional || !errors.Is(err, errDeclined):
			return nil, err
		}
		a.terminal.Note("Going on without " + project.File + ": its grants, routes and denies have no effect.")
		if cfg, err = project.Without(); err != nil {
			return nil, err
		}
	}
	return catalog.Load(cfg, a.dirs)
}

func (a *app) askTrust(ctx context.Context, cfg *config.Config) error {
	project := cfg.Untrusted
	if !a.terminal.CanAsk() {
		return exit.Errorf(exit.Denied, "%s; read it, then run `cordon trust`%s", distrust(project), editingHint(project))
	}
	after, err := project.Preview()
	if err != nil {
		return err
	}
	changes := describe.Changes(cmp.Or(project.BeforeEdit(), cfg), after)
	if project.Changed {
		changes = append(changes, "changed since it was trusted: "+strings.Join(project.ChangedPaths(), ", ")+editingHint(project))
	}
	detail := fmt.Sprintf("%s.\n%s", distrust(project), strings.Join(changes, "\n"))
	agreed, err := a.terminal.Confirm(ctx, "Trust this project?", detail)
	if err != nil {
		return err
	} else if !agreed {
		return exit.Errorf(exit.Denied, "%s, so %w", distrust(project), errDeclined)
	}
	return project.Trust()
}

// loadFrom is loadConfig for the project that is found from dir, whatever --config names.
func (a *app) loadFrom(dir string) (*config.Config, error) {
	opts := config.Options{Dir: dir, UserDir: a.dirs.Config, StateDir: a.dirs.State, Home: a.dirs.Home}
	for _, policy := range a.policies {
		policy, err := filepath.Abs(policy)
		if err != nil {
			return nil, err
		}
		opts.Policies = append(opts.Policies, policy)
	}
	return config.Load(opts)
}

// nearestAgentFile works where the configuration does not load. It returns "" for none.
func nearestAgentFile(dir string) string {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	for below := ""; err == nil && dir != below; dir, below = filepath.Dir(dir), dir {
		file := filepath.Join(dir, "agent.hcl")
		if info, err := os.Lstat(file); err == nil && !info.IsDir() {
			return file
		}
	}
	return ""
}
