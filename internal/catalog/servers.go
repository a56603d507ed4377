package catalog

import (
	"strings"

	"cordon/internal/base/fault"
	"cordon/internal/skill/registry"
	"cordon/usercmd"
)

// serverScope is that of an MCP server's prompt.
const serverScope = "mcp"

// addPrompts comes after the files, which keep their names.
func (c *Catalog) addPrompts() {
	for _, server := range c.Skills.Servers {
		for _, prompt := range server.Prompts {
			c.Commands.Add(usercmd.Command{
				Name: prompt.Name, Description: prompt.Description, ArgumentHint: strings.TrimSpace(prompt.Usage("")),
				Path: server.Settings.Origin, Scope: serverScope,
			})
		}
	}
}

// Prompt returns the server's prompt that a command stands for, or nil.
func (c *Catalog) Prompt(command *usercmd.Command) *registry.Skill {
	if command.Scope != serverScope {
		return nil
	}
	for _, prompt := range c.Skills.ServerOf(command.Name).Prompts {
		if strings.EqualFold(prompt.Name, command.Name) {
			return prompt
		}
	}
	return nil
}

// standIn returns a tool of a server that was never started, so that its rights can be asked about.
func (c *Catalog) standIn(name string) *registry.Skill {
	_, tool, _ := strings.Cut(name, ".")
	if server := c.Skills.ServerOf(name); server != nil && !server.Listed && server.Offers(tool) {
		return server.StandIn(tool)
	}
	return nil
}

// notServed explains a name that belongs to a server and is none of its tools.
func (c *Catalog) notServed(name string) error {
	prefix, tool, dotted := strings.Cut(name, ".")
	if settings := c.Config.Skill(prefix); !dotted || settings.Server == nil || c.Skills.Get(name) != nil {
		return nil
	}
	switch server := c.Skills.ServerOf(name); {
	case server == nil:
		return c.Disabled(prefix)
	case tool != "" && !server.Offers(tool):
		return fault.Errorf(fault.Invalid, "%s is not among the tools that the mcp block at %s lets through", name, server.Settings.Origin)
	}
	return nil
}

// Unpinned says why a name may be unknown, or returns "".
func (c *Catalog) Unpinned(name string) string {
	if server := c.Skills.ServerOf(name); server != nil && server.Pinned {
		return "; if the server has gained it, run `cordon mcp pin " + server.Settings.Name + "`"
	}
	return ""
}
