package install

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"cordon/config"
	"cordon/internal/install/packages"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/skilldoc"
)

// declaredPackages is empty for a module, whose package.json is for building it.
func (v version) declaredPackages() (list, notes []string) {
	if v.runsCode() && v.manifest.Command == nil {
		return nil, nil
	}
	return packages.Declared(v.files)
}

// SyncPackages installs what a skill's files and its block name. Instructions without
// a grant get nothing: their scripts do not run as their own. isProgram marks a skill with a command.
func (s *Store) SyncPackages(ctx context.Context, cfg *config.Config, skill config.Skill, doc skilldoc.Doc, isProgram, refresh bool) (packages.Status, error) {
	need := packages.Need{Owner: lockfile.SkillOwner(skill.Name), ConfigFile: lockfile.PackagesConfig(skill), Refresh: refresh}
	if need.ConfigFile == "" {
		return "", nil
	}
	if skill.Grant.Origin != "" || isProgram {
		declared, err := declaredIn(doc, isProgram)
		if err != nil {
			return "", fmt.Errorf("cannot tell which packages %s needs: %w", skill.Name, err)
		}
		need.Packages = packages.Overridden(declared, skill.Packages)
	}
	return packages.Sync(ctx, cfg, s.Store, need)
}

func declaredIn(doc skilldoc.Doc, isProgram bool) ([]string, error) {
	if err := doc.Verify(); err != nil {
		return nil, err
	}
	if doc.HasManifest && !isProgram {
		return nil, nil
	}
	// A folder that is used where it is may hold its author's own environment, and links.
	b, err := bundle.ReadFolder(doc.Dir, func(name string) bool {
		info, err := os.Lstat(filepath.Join(doc.Dir, name))
		return err != nil || !info.IsDir() && !info.Mode().IsRegular() || packages.Irrelevant(name) || bundle.Ignored(name)
	})
	if err != nil {
		return nil, err
	}
	declared, _ := packages.Declared(b.Files)
	return declared, nil
}
