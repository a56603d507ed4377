package catalog

import (
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/usercmd"
)

// The scopes of a command.
const (
	ProjectScope   = "project"
	UserScope      = "user"
	installedScope = "installed"
)

// loadCommands lists Cordon's own folders first, then those of other tools.
func (c *Catalog) loadCommands() {
	var sources []usercmd.Source
	add := func(scope, base string, dirs ...string) {
		for _, dir := range dirs {
			dir = filepath.Join(base, filepath.FromSlash(dir))
			source := usercmd.Source{FS: os.DirFS(dir), Path: dir, Scope: scope}
			source.MayCountFromZero = strings.HasSuffix(filepath.ToSlash(dir), "/.claude/commands")
			if scope == ProjectScope {
				source.FS = c.workspaceFS(dir)
			}
			sources, c.commandDirs = append(sources, source), append(c.commandDirs, dir)
		}
	}
	workspace := c.Config.Workspace
	add(ProjectScope, workspace, ".cordon/commands")
	for _, dir := range c.Config.CommandDirs {
		if _, inside := hostpath.Within(workspace, dir); inside {
			add(ProjectScope, "", dir)
		} else {
			add(UserScope, "", dir)
		}
	}
	add(UserScope, c.Dirs.Config, "commands")
	for _, skill := range c.Skills.All {
		if dir, file := filepath.Split(skill.Path); skill.IsCommand {
			sources = append(sources, usercmd.Source{FS: os.DirFS(dir), Path: dir, Scope: installedScope, File: file, Name: skill.Name, MayCountFromZero: true})
		}
	}
	add(ProjectScope, workspace, ".claude/commands", ".zero/commands", ".opencode/commands", ".opencode/command")
	add(UserScope, c.Dirs.Home, ".claude/commands", ".zero/commands")
	add(UserScope, filepath.Dir(c.Dirs.Config), "zero/commands", "opencode/commands", "opencode/command")

	c.Commands, c.CommandProblems = usercmd.Load(sources)
	c.addPrompts()
}
