package catalog

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/registry"
	"cordon/internal/skill/skilldoc"
	"cordon/runtime/rights"
)

// NamesFolder reports whether a word is a path, which no skill's name can be.
func NamesFolder(word string) bool {
	return word == "." || word == ".." || strings.Contains(filepath.ToSlash(word), "/")
}

// Declared returns the skill whose block has the folder dir as its source, or nil.
func (c *Catalog) Declared(dir string) *config.Skill {
	for _, name := range slices.Sorted(maps.Keys(c.Config.Skills)) {
		if settings := c.Config.Skills[name]; settings.Source != "" && !settings.Remote && hostpath.Same(settings.Source, dir) {
			return &settings
		}
	}
	return nil
}

// WithFolder returns a catalog that has the code skill in dir, and its name there.
// A skill that no block declares has no rights, whatever it calls itself.
func (c *Catalog) WithFolder(dir string) (_ *Catalog, name string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", err
	}
	if settings := c.Declared(dir); settings != nil {
		return c, settings.Name, c.Disabled(settings.Name)
	}
	doc, err := skilldoc.Load(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !doc.HasManifest {
		return nil, "", fault.Errorf(fault.Invalid, "%s lacks SKILL.md or skill.hcl; name a skill's folder, or start one with: cordon skill new NAME", dir)
	} else if err != nil {
		return nil, "", fault.With(fault.Invalid, err)
	}
	if other := c.Skills.Get(doc.Name); other != nil && other.Source == registry.BuiltIn {
		return nil, "", fault.Errorf(fault.Invalid, "%s is a built-in skill; choose another name in %s", doc.Name, doc.Path)
	}
	with, err := Load(c.Config.WithSource(doc.Name, dir), c.Dirs)
	if err != nil {
		return nil, "", err
	}
	return with, doc.Name, with.Disabled(doc.Name)
}

// InScratch returns the catalog with the empty folder dir as its workspace. There
// the skill may read and write what it requests, unasked, and no file elsewhere.
// The rest of its grant stays.
func (c *Catalog) InScratch(skill, dir string) (*Catalog, error) {
	settings := c.Config.Skill(skill)
	settings.Grant.Read, settings.Grant.Write = nil, []rights.PathRule{{Pattern: "**", Origin: "the test's workspace"}}
	settings.TypedPaths = ""
	if len(settings.Grant.Exec) == 0 { // a command's rule may let it write anywhere
		settings.Ask = slices.DeleteFunc(slices.Clone(settings.Ask), func(kind rights.Kind) bool { return kind != rights.HTTP })
	}
	cfg := c.configWith(settings)
	cfg.Workspace = hostpath.Resolved(dir)
	return Load(cfg, c.Dirs)
}

// Starting returns the catalog as it is while skill runs. A skill's own program is
// no more asked about than a module is, as long as its writes are.
func (c *Catalog) Starting(skill *registry.Skill) *Catalog {
	settings := c.Config.Skill(skill.Name)
	if _, named := c.Config.Skills[skill.Name]; !named || skill.Command() == nil || !slices.Contains(settings.Ask, rights.Write) {
		return c
	}
	settings.Ask = slices.DeleteFunc(slices.Clone(settings.Ask), func(kind rights.Kind) bool { return kind == rights.Exec })
	starting := *c
	starting.Config = c.configWith(settings)
	return &starting
}

func (c *Catalog) configWith(settings config.Skill) *config.Config {
	cfg := *c.Config
	cfg.Skills = maps.Clone(cfg.Skills)
	cfg.Skills[settings.Name] = settings
	return &cfg
}
