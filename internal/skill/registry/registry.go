// Package registry knows which skills exist, and turns what a person or a model
// gives one into its arguments. It grants nothing and runs nothing.
package registry

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/lockfile"
	"cordon/internal/skill/builtin"
	"cordon/internal/skill/skilldoc"
)

// Registry is the enabled skills. It is read-only.
type Registry struct {
	// All is in order of name.
	All []*Skill
	// Roots are the folders that were searched.
	Roots []string
	// Problems tell of what was passed over.
	Problems []string
	// Servers are the enabled MCP servers, in order of name.
	Servers []*Server

	byName   map[string]*Skill
	cacheDir string
}

// Get returns the skill with exactly that name, or nil.
func (r *Registry) Get(name string) *Skill { return r.byName[name] }

// With returns a registry in which Get finds skill in place of the one with its name.
func (r *Registry) With(skill *Skill) *Registry {
	with := *r
	with.byName = maps.Clone(r.byName)
	with.byName[skill.Name] = skill
	return &with
}

// laterBuiltIns came after the first release, so a configured skill keeps such a name.
var laterBuiltIns = []string{"file.move", "file.remove"}

// Load finds the built-in, the configured and the discovered skills. Of two with
// one name, the earlier in that order wins. A configured skill that cannot be
// loaded stays, so that calling it gives the reason.
func Load(cfg *config.Config, d dirs.Dirs) (*Registry, error) {
	r := &Registry{cacheDir: d.Cache, byName: map[string]*Skill{}, Roots: append(slices.Clip(cfg.SkillDirs),
		filepath.Join(d.Data, "skills"), filepath.Join(d.Home, ".agents", "skills"), filepath.Join(d.Home, ".claude", "skills"))}
	for _, b := range builtin.Skills() {
		r.byName[b.Name] = newBuiltIn(b)
	}
	store := lockfile.Open(d.Cache)
	for name, settings := range cfg.Skills {
		if settings.Source == "" || !settings.Enabled {
			continue
		}
		if r.byName[name] != nil && !slices.Contains(laterBuiltIns, name) {
			return nil, fault.Errorf(fault.Invalid, "%s: skill %q has a source and a built-in's name; give it another name, and point a route at it", settings.Origin, name)
		}
		skill, err := loadConfigured(cfg, store, settings)
		if err != nil {
			skill = &Skill{Source: Configured, broken: fmt.Errorf("skill %s (%s): %w", name, settings.Origin, err)}
			skill.Name, skill.Path, skill.Description = name, settings.Source, "Cannot be loaded; `cordon check` says why."
		}
		r.byName[name] = skill
	}
	for _, settings := range cfg.Servers() {
		if settings.Enabled {
			server := NewServer(settings, d, cfg.Workspace)
			r.Servers, r.byName[settings.Name] = append(r.Servers, server), server.Own
		}
	}
	r.discover(cfg)
	r.addServed(cfg)
	for _, name := range slices.Sorted(maps.Keys(r.byName)) {
		if settings, named := cfg.Skills[name]; named && !settings.Enabled {
			delete(r.byName, name)
		} else if settings.Server == nil {
			r.All = append(r.All, r.byName[name])
		}
	}
	return r, nil
}

func loadConfigured(cfg *config.Config, store *lockfile.Store, settings config.Skill) (*Skill, error) {
	located, err := store.Locate(settings)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(located.Path)
	if err != nil {
		return nil, fault.Errorf(fault.Invalid, "cannot read %s: %w; correct the source", located.Path, hostpath.Cause(err))
	}
	if located.Digests, err = checkSigners(cfg, settings.Name, located); err != nil {
		return nil, err
	}
	if located.IsCommand {
		return newCommand(cfg, settings.Name, located)
	}
	if !info.IsDir() {
		return newBare(cfg, settings.Name, located.Path, located.Digests), nil
	}
	doc, err := skilldoc.Load(located.Path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s has no SKILL.md; add one, or name a .wasm file as the source", located.Path)
	}
	if err != nil {
		return nil, fault.With(fault.Invalid, err)
	}
	doc.Name, doc.Verifier = settings.Name, located.VerifyRest
	return newInFolder(cfg, doc, Configured, located.Digests), nil
}

func (r *Registry) discover(cfg *config.Config) {
	docs, warnings := skilldoc.List(r.Roots)
	for _, warning := range warnings {
		r.Problems = append(r.Problems, warning.Error())
	}
	forbidden := map[string]string{} // why, by name
	for name, settings := range cfg.Skills {
		if settings.Forbidden != "" {
			forbidden[name] = settings.Forbidden
		}
	}
	for _, doc := range docs {
		if holder := r.byName[doc.Name]; holder != nil {
			if holder.Dir != doc.Dir {
				r.Problems = append(r.Problems, fmt.Sprintf("%s: the %s skill %q has this name and wins; rename this one", doc.Path, holder.Source, doc.Name))
			}
		} else if err := cfg.CheckSource(doc.Dir); err != nil {
			forbidden[doc.Name] = err.Error()
		} else if signed, err := checkSigners(cfg, doc.Name, lockfile.Located{Path: doc.Dir}); err != nil {
			forbidden[doc.Name] = doc.Name + ": " + err.Error()
		} else {
			r.byName[doc.Name] = newInFolder(cfg, doc, Discovered, signed)
		}
	}
	if len(forbidden) > 0 {
		r.Problems = append(r.Problems, offByPolicy(forbidden))
	}
}

// offByPolicy is one warning, however many skills a ceiling has turned off.
func offByPolicy(reasons map[string]string) string {
	const most = 5
	names := slices.Sorted(maps.Keys(reasons))
	listed := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		listed += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return fmt.Sprintf("these skills are off: %s; %s", listed, reasons[names[0]])
}
