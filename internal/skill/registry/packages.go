package registry

import (
	"cmp"

	"cordon/config"
	"cordon/internal/lockfile"
)

// Environment returns the packages that were installed for a skill's commands.
func (r *Registry) Environment(settings config.Skill) (lockfile.Environment, error) {
	file := cmp.Or(settings.PackagesFile, settings.SourceFile)
	if file == "" {
		return lockfile.Environment{}, nil
	}
	return lockfile.Open(r.cacheDir).Environment(file, lockfile.SkillOwner(settings.Name), settings.Packages)
}
