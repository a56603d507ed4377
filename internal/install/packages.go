package install

import (
	"cmp"
	"context"

	"cordon/config"
	"cordon/internal/install/packages"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
)

// declaredPackages is empty for a module, whose package.json is for building it.
func (v version) declaredPackages() (list, notes []string) {
	if len(v.scripts()) == 0 {
		return nil, nil
	}
	return packages.Declared(v.files)
}

// SyncPackages installs what a skill's files and its block name. dir is its
// folder. One without a grant gets nothing: its scripts do not run as its own.
func (s *Store) SyncPackages(ctx context.Context, cfg *config.Config, skill config.Skill, dir string, refresh bool) (packages.Status, error) {
	need := packages.Need{Owner: lockfile.SkillOwner(skill.Name), ConfigFile: cmp.Or(skill.PackagesFile, skill.SourceFile), Refresh: refresh}
	if need.ConfigFile == "" {
		return "", nil
	}
	if skill.Grant.Origin != "" {
		if b, err := bundle.OnDisk(dir).Collect("."); err == nil {
			v, _ := readVersion(skill.Name, b.Files) // what is no skill declares nothing
			need.Packages, _ = v.declaredPackages()
		}
		need.Packages = append(need.Packages, skill.Packages...)
	}
	return packages.Sync(ctx, cfg, s.Store, need)
}
