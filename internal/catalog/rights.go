package catalog

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/runtime/rights"
)

// CompiledDir holds native code, so no grant reaches it.
func (c *Catalog) CompiledDir() string { return filepath.Join(c.Dirs.Cache, "compiled") }

// Rights returns the rights of one call of skill. typed lists the paths that a
// person typed for it.
func (c *Catalog) Rights(skill *registry.Skill, typed []string) *rights.Rights {
	manifest, err := skill.Manifest()
	if err != nil || !skill.IsCode {
		return c.newRights(skill.Name, &rights.Grant{})
	}
	level := typedLevel(c.Config.Skill(skill.Name).TypedPaths, manifest)
	standing := level == "" || len(typed) == 0
	if cached, ok := c.rights.Load(skill.Name); ok && standing {
		return cached.(*rights.Rights)
	}
	var request *rights.Grant
	if manifest != nil {
		request = &manifest.Request
	}
	r := c.newRights(skill.Name, request)
	if level == "write" || len(r.Grant.Write)+len(r.Grant.Exec) > 0 {
		r.Protected = append(r.Protected, c.protected()...)
	}
	switch {
	case standing:
		c.rights.Store(skill.Name, r)
	case level == "write":
		r.TypedWrite = typed
	default:
		r.TypedRead = typed
	}
	return r
}

// typedLevel narrows typed_paths to the kind of access that the skill requests.
func typedLevel(granted string, m *config.Manifest) string {
	switch {
	case granted == "" || m == nil:
		return ""
	case m.TypedPaths == "write" || len(m.Request.Write) > 0:
		return granted
	case m.TypedPaths == "read" || len(m.Request.Read) > 0:
		return "read"
	}
	return ""
}

func (c *Catalog) newRights(skill string, request *rights.Grant) *rights.Rights {
	r := c.Config.Rights(skill, request)
	r.Deny = append(r.Deny, literalRules("Cordon's own records", c.Dirs.State, c.CompiledDir())...)
	for _, rule := range literalRules("Cordon's temporary cache", os.TempDir()) {
		rule.Pattern = path.Join(rule.Pattern, "cordon-compiled-*") // where the runtime compiles if it cannot use CompiledDir
		r.Deny = append(r.Deny, rule)
	}
	return r
}

// protectedPaths are the places whose content Cordon loads, besides those that
// the configuration names. Finding them costs a look at every skill.
func (c *Catalog) protectedPaths() []rights.PathRule {
	rules := slices.Concat(
		literalRules("Cordon's own folders", c.Dirs.Config, c.Dirs.Data, c.Dirs.Cache),
		literalRules("a skill folder", c.Skills.Roots...),
		literalRules("a command folder", c.commandDirs...))
	roots := make([]string, len(c.Skills.Roots))
	for i, root := range c.Skills.Roots {
		roots[i] = hostpath.Resolved(root) + string(filepath.Separator)
	}
	for _, skill := range c.Skills.All {
		if skill.Source != registry.Discovered {
			continue
		}
		// A skill may be linked in from a folder where it is being written.
		dir := hostpath.Resolved(skill.Dir)
		if !slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(dir, root) }) {
			rules = append(rules, literalRules("a skill's source", dir)...)
		}
	}
	return rules
}

// literalRules covers each path, as it is spelled and where it leads.
func literalRules(origin string, paths ...string) []rights.PathRule {
	var rules []rights.PathRule
	for _, path := range paths {
		for _, spelling := range slices.Compact([]string{path, hostpath.Resolved(path)}) {
			rules = append(rules, rights.PathRule{Pattern: rights.Literal(filepath.ToSlash(spelling)), Origin: origin})
		}
	}
	return rules
}

// CommandReads returns the folders of the instruction skills that args mention,
// so that a command can run their scripts. Denies and ceilings still hold.
func (c *Catalog) CommandReads(args []string, byPerson bool) []string {
	var dirs []string
	for _, skill := range c.Skills.All {
		if skill.IsCode || skill.Dir == "" || !byPerson && !skill.ModelInvocable ||
			!slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, filepath.ToSlash(skill.Dir)) }) {
			continue
		}
		if c.commandMayRead(skill) {
			dirs = append(dirs, skill.Dir)
		}
	}
	return dirs
}

func (c *Catalog) commandMayRead(skill *registry.Skill) bool {
	dir := filepath.ToSlash(hostpath.Resolved(skill.Dir))
	r := c.newRights(skill.Name, nil)
	r.Grant, r.TypedRead = rights.Grant{}, []string{dir}
	return r.Covers(rights.Read, dir)
}

// Undenied reports whether no deny rule covers a file that belongs to skill.
func (c *Catalog) Undenied(skill *registry.Skill, name string) bool {
	return c.newRights(skill.Name, nil).Undenied(filepath.ToSlash(filepath.Join(hostpath.Resolved(skill.Dir), name))).Allowed
}
