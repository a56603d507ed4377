// Package grants puts together the rights of a call: what the configuration
// grants, what the skill requests, and the places that are Cordon's own.
// Package rights then decides by them.
package grants

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Set holds the rights of every skill. It is safe for concurrent use.
type Set struct {
	config      *config.Config
	dirs        dirs.Dirs
	skills      *registry.Registry
	commandDirs []string
	// Protected returns the places that no skill may change.
	Protected func() []rights.PathRule
	standing  sync.Map // skill name → *rights.Rights, whose patterns are compiled once
}

// New reads nothing yet. commandDirs are the folders that markdown commands load from.
func New(cfg *config.Config, d dirs.Dirs, skills *registry.Registry, commandDirs []string) *Set {
	s := &Set{config: cfg, dirs: d, skills: skills, commandDirs: commandDirs}
	s.Protected = sync.OnceValue(s.protectedPaths)
	return s
}

// CompiledDir holds native code, so no grant reaches it.
func CompiledDir(d dirs.Dirs) string { return filepath.Join(d.Cache, "compiled") }

// Rights returns the rights of one call of skill. typed lists the paths that a
// person typed for it.
func (s *Set) Rights(skill *registry.Skill, typed []string) *rights.Rights {
	manifest, err := skill.Manifest()
	if err != nil || !skill.IsCode {
		return s.Base(skill.Name, &rights.Grant{})
	}
	level := TypedLevel(s.config.Skill(skill.Grantee()).TypedPaths, manifest)
	standing := level == "" || len(typed) == 0
	if cached, ok := s.standing.Load(skill.Grantee()); ok && standing {
		return cached.(*rights.Rights)
	}
	var request *rights.Grant
	if manifest != nil && skill.Served == nil {
		request = &manifest.Request
	}
	r := s.Base(skill.Grantee(), request)
	if level == "write" || len(r.Grant.Write)+len(r.Grant.Exec) > 0 {
		r.Protected = append(r.Protected, s.Protected()...)
	}
	switch {
	case standing:
		s.standing.Store(skill.Grantee(), r)
	case level == "write":
		r.TypedWrite = typed
	default:
		r.TypedRead = typed
	}
	return r
}

// TypedLevel narrows typed_paths to the kind of access that the skill requests.
func TypedLevel(granted string, m *config.Manifest) string {
	if m == nil {
		return ""
	}
	return rights.NarrowTyped(granted, m.Request.TypedWish(m.TypedPaths))
}

// Base returns new rights for a skill that requests that much, without the protected places.
func (s *Set) Base(skill string, request *rights.Grant) *rights.Rights {
	return Base(s.config, s.dirs, skill, request)
}

// Base is [Set.Base] for use before the skills are known.
func Base(cfg *config.Config, d dirs.Dirs, skill string, request *rights.Grant) *rights.Rights {
	r := cfg.Rights(skill, request)
	r.Deny = append(r.Deny, runtime.Options{CacheDir: CompiledDir(d), StateDir: d.State}.Denies()...)
	return r
}

// protectedPaths are the places whose content Cordon loads, besides those that
// the configuration names. Finding them costs a look at every skill.
func (s *Set) protectedPaths() []rights.PathRule {
	rules := slices.Concat(
		literalRules("Cordon's own folders", s.dirs.Config, s.dirs.Data, s.dirs.Cache),
		literalRules("a skill folder", s.skills.Roots...),
		literalRules("a command folder", s.commandDirs...))
	roots := make([]string, len(s.skills.Roots))
	for i, root := range s.skills.Roots {
		roots[i] = hostpath.Resolved(root) + string(filepath.Separator)
	}
	for _, skill := range s.skills.All {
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
		for _, spelling := range hostpath.Spellings(path) {
			rules = append(rules, rights.PathRule{Pattern: rights.Literal(filepath.ToSlash(spelling)), Origin: origin})
		}
	}
	return rules
}

// CommandReads returns the folders of the instruction skills that args mention,
// so that a command can run their scripts. Denies and ceilings still hold.
func (s *Set) CommandReads(args []string, byPerson bool) []string {
	var dirs []string
	for _, skill := range s.skills.All {
		if skill.IsCode || skill.Dir == "" || !byPerson && (!skill.ModelInvocable || s.Bounded(skill)) ||
			!slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, filepath.ToSlash(skill.Dir)) }) {
			continue
		}
		if s.commandMayRead(skill) && skill.Verify() == nil {
			dirs = append(dirs, skill.Dir)
		}
	}
	return dirs
}

func (s *Set) commandMayRead(skill *registry.Skill) bool {
	dir := filepath.ToSlash(hostpath.Resolved(skill.Dir))
	r := s.Base(skill.Name, nil)
	r.Grant, r.TypedRead = rights.Grant{}, []string{dir}
	return r.Covers(rights.Read, dir)
}

// Undenied reports whether no deny rule covers a file that belongs to skill.
func (s *Set) Undenied(skill *registry.Skill, name string) bool {
	return s.Base(skill.Name, nil).Undenied(filepath.ToSlash(filepath.Join(hostpath.Resolved(skill.Dir), name))).Allowed
}
