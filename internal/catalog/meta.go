package catalog

import (
	"maps"
	"slices"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/words"
	"cordon/router"
)

// Meta is a command that Cordon answers itself.
type Meta struct{ Name, Arguments, Description string }

// Metas are the meta commands, in the order in which help shows them.
var Metas = []Meta{
	{"help", "[NAME]", "Show the commands, or explain one."},
	{"skills", "[DOMAIN]", "List the skills."},
	{"route", "SKILL|LINE", "Show what leads to a skill, or where a line would go."},
	{"model", "[NAME]", "List the models, or switch to one."},
	{"agent", "[NAME]", "List the agents, or switch to one, such as the read-only plan."},
	{"status", "", "Show the workspace, the model and the tokens used."},
	{"config", "", "Show the settings in effect, and the file that set each."},
	{"again", "[ARG…]", "Repeat the last input, with other arguments if given."},
	{"draft", "", "Show the changes that are not applied yet, and decide about them."},
	{"undo", "[--list]", "Revert the last change, or list those that can be."},
	{"reload", "", "Read the configuration, skills and commands again."},
	{"compact", "[FOCUS]", "Replace the conversation with a summary of it."},
	{"clear", "", "Start a new conversation."},
	{"exit", "", "Leave."},
}

// laterMetas came after the first release, when people could already have given their names to
// things of their own. Those keep the name, after the prefix that they answer to.
var laterMetas = []string{"agent", "compact", "draft"}

// yields reports whether something of the user's has the name of a meta command, and keeps it.
func (c *Catalog) yields(meta string) bool {
	if !slices.Contains(laterMetas, meta) {
		return false
	}
	_, routed := c.Config.Routes[meta]
	_, aliased := c.Config.Aliases[meta]
	return routed || aliased || c.Skills.Get(meta) != nil || slices.Contains(c.Commands.Names(), meta)
}

// laterRoutes are the default routes that came after the first release.
var laterRoutes = []string{"mv", "rm"}

// yieldRoutes drops such a route if a discovered skill has its name, which the configuration cannot know.
func (c *Catalog) yieldRoutes() {
	for _, name := range laterRoutes {
		if c.Skills.Get(name) != nil && hclfile.IsBuiltIn(c.Config.Routes[name].Origin) {
			own := *c.Config // others may be reading it
			own.Routes = maps.Clone(own.Routes)
			delete(own.Routes, name)
			c.Config = &own
		}
	}
}

// orYieldedMeta gives a meta command that has yielded the lines that nothing else takes.
func orYieldedMeta(d router.Decision) router.Decision {
	if d.Branch != router.BranchUnknown || len(d.Via) > 0 || !slices.ContainsFunc(Metas, func(m Meta) bool { return m.Name == d.Name }) {
		return d
	}
	d.Branch, d.Suggestions = router.BranchMeta, nil
	for _, word := range words.Split(d.RawArgs) {
		d.Args = append(d.Args, word.Text)
		d.Quoted = append(d.Quoted, word.Quoted)
	}
	return d
}
