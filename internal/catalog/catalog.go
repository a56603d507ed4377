// Package catalog joins a configuration with the skills and commands that are
// installed: all that a line can name, and the rights that each skill has.
// It runs nothing.
package catalog

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/catalog/grants"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/toolname"
	"cordon/router"
	"cordon/usercmd"
)

// InstructionTool is the tool with which a model pulls an instruction skill.
const InstructionTool = "skill"

// Catalog is read-only, and safe for concurrent use.
type Catalog struct {
	Config   *config.Config
	Dirs     dirs.Dirs
	Skills   *registry.Registry
	Commands *usercmd.Set
	Grants   *grants.Set
	// Place is where a person's paths are read from.
	Place registry.Place
	// CommandProblems tell of the folders and files that could not be listed.
	CommandProblems []error

	commandDirs []string
	names       *router.Router
}

// Load finds the skills and commands.
func Load(cfg *config.Config, d dirs.Dirs) (*Catalog, error) {
	c := &Catalog{Config: cfg, Dirs: d, Place: registry.Place{Workspace: cfg.Workspace, Home: d.Home}}
	if current, err := os.Getwd(); err == nil {
		c.Place.Current = hostpath.Resolved(current)
	}
	skills, err := registry.Load(cfg, d)
	if err != nil {
		return nil, err
	}
	c.Skills = skills
	c.yieldRoutes()
	c.loadCommands()
	c.Grants = grants.New(cfg, d, skills, c.commandDirs)

	tools := []string{InstructionTool}
	named := make([]router.Skill, len(skills.All))
	for i, skill := range skills.All {
		named[i].Name = skill.Name
		if skill.IsCode {
			tools = append(tools, skill.Name)
		}
	}
	if err := toolname.Check(tools); err != nil {
		return nil, fault.With(fault.Invalid, err)
	}
	c.names, err = router.New(c.Table(named))
	return c, fault.With(fault.Invalid, err)
}

// Problems tell of the skills and commands that were passed over.
func (c *Catalog) Problems() []string {
	problems := slices.Clone(c.Skills.Problems)
	for _, warning := range c.CommandProblems {
		problems = append(problems, warning.Error())
	}
	return append(problems, c.HiddenAliases()...)
}

// HiddenAliases tell of each command that takes /NAME from an alias, such as /quit.
func (c *Catalog) HiddenAliases() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(c.Config.Aliases)) {
		typed, meant := c.Route("/"+name), c.Route("~"+name)
		if typed.Branch != router.BranchMacro || len(typed.Via) > 0 {
			continue
		}
		if meant.Branch != router.BranchMeta && (meant.Branch != router.BranchMacro || meant.Name == typed.Name) {
			continue // a slash never led there
		}
		if command, err := c.Commands.Get(typed.Name); err == nil {
			warnings = append(warnings, fmt.Sprintf("%s hides /%s, the alias for %s; rename the file, or type ~%[2]s", command.Path, name, meant.Name))
		}
	}
	return warnings
}

// Table gives the router these skills, and every other name.
func (c *Catalog) Table(skills []router.Skill) router.Table {
	t := router.Table{Skills: skills, Commands: c.Commands.Names(), Routes: map[string]string{}, Aliases: map[string]string{}}
	for _, meta := range Metas {
		if !c.yields(meta.Name) {
			t.Meta = append(t.Meta, meta.Name)
		}
	}
	for name, route := range c.Config.Routes {
		t.Routes[name] = route.Skill
		if route.Locked {
			t.Locked = append(t.Locked, name)
		}
	}
	for name, alias := range c.Config.Aliases {
		t.Aliases[name] = alias.Target
		if alias.Locked {
			t.Locked = append(t.Locked, name)
		}
	}
	return t
}

// Route says where a line goes.
func (c *Catalog) Route(line string) router.Decision {
	if d, isCommand := c.routeCommand(line); isCommand {
		return d
	}
	return orYieldedMeta(c.names.Route(line))
}

// RoutesTo returns the routes that lead to a skill, in order of name.
func (c *Catalog) RoutesTo(skill string) []config.Route {
	var routes []config.Route
	for _, name := range slices.Sorted(maps.Keys(c.Config.Routes)) {
		if route := c.Config.Routes[name]; route.Skill == skill {
			routes = append(routes, route)
		}
	}
	return routes
}

// ShortName is the name to show for a skill: a route's, or else its own.
func (c *Catalog) ShortName(skill string) string {
	name := skill
	for _, route := range c.Config.Routes {
		if route.Skill == skill && (name == skill || len(route.Name) < len(name) || len(route.Name) == len(name) && route.Name < name) {
			name = route.Name
		}
	}
	return name
}

// Find returns the skill with that name, or the one that a route or a plain
// alias of that name leads to. No skill takes a name that a policy has locked.
func (c *Catalog) Find(name string) (*registry.Skill, error) {
	locked := c.Config.Routes[name].Locked || c.Config.Aliases[name].Locked
	skill, decision := c.Skills.Get(name), c.Route("~"+name)
	// A route keeps its name from a server, whose tools have others.
	if skill != nil && !locked && (c.Config.Skills[name].Server == nil || decision.Branch != router.BranchSkill) {
		return skill, nil
	}
	if decision.Branch == router.BranchSkill && len(decision.Args) == 0 {
		return c.Skills.Get(decision.Name), nil
	}
	if err := c.Disabled(name); err != nil {
		return nil, err
	}
	if standIn := c.standIn(name); standIn != nil && !locked {
		return standIn, nil
	}
	advice := "`cordon skill list` shows them all" + c.Unpinned(name)
	if decision.Branch == router.BranchSkill {
		advice = "it is an alias with arguments, so write cordon -p '~" + name + "'"
	} else if len(decision.Suggestions) > 0 {
		advice = "did you mean " + decision.Suggestions[0][1:] + "?"
	}
	return nil, fault.Errorf(fault.Invalid, "there is no skill %q; %s", name, advice)
}

// Disabled explains a name that would work but for enabled = false.
func (c *Catalog) Disabled(name string) error {
	if route, ok := c.Config.Routes[name]; ok {
		name = route.Skill
	}
	if settings := c.Config.Skill(name); settings.Forbidden != "" {
		return fault.Errorf(fault.Denied, "%s is off: %s", name, settings.Forbidden)
	} else if !settings.Enabled {
		return fault.Errorf(fault.Invalid, "%s is disabled at %s; set enabled = true to use it", name, settings.Origin)
	}
	return c.notServed(name)
}

// Agent returns the agent with that name.
func (c *Catalog) Agent(name string) (config.Agent, error) {
	return lookup("agent", name, c.Config.Agents)
}

// Model returns the model with that name, or else one with that id.
func (c *Catalog) Model(name string) (config.Model, error) {
	model, err := lookup("model", name, c.Config.Models)
	for _, other := range slices.Sorted(maps.Keys(c.Config.Models)) {
		if m := c.Config.Models[other]; err != nil && m.ID == name {
			return m, nil
		}
	}
	return model, err
}

func lookup[T any](kind, name string, among map[string]T) (T, error) {
	found, ok := among[name]
	if ok {
		return found, nil
	}
	advice := "declare one in agent.hcl"
	if len(among) > 0 {
		advice = fmt.Sprintf("agent.hcl declares %q", slices.Sorted(maps.Keys(among)))
	}
	return found, fault.Errorf(fault.Invalid, "there is no %s %q; %s", kind, name, advice)
}
