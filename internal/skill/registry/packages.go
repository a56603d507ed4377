package registry

import (
	"cordon/config"
	"cordon/internal/lockfile"
)

// Environment returns the packages that were installed for a skill's commands.
func (r *Registry) Environment(settings config.Skill) (lockfile.Environment, error) {
	file := lockfile.PackagesConfig(settings)
	if file == "" {
		return lockfile.Environment{}, nil
	}
	return lockfile.Open(r.cacheDir).Environment(file, lockfile.SkillOwner(settings.Name), settings.Packages)
}
