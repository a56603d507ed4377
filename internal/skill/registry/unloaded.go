package registry

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"cordon/config"
	"cordon/internal/base/hostpath"
)

// Unloaded tells of the skills that a project keeps for other agents. They are
// not loaded unasked, or a cloned repository could plant one.
func (r *Registry) Unloaded(cfg *config.Config) []string {
	var notes []string
	for _, name := range []string{".claude/skills", ".agents/skills"} {
		dir := filepath.Join(cfg.Workspace, filepath.FromSlash(name))
		entries, _ := os.ReadDir(dir)
		if len(entries) == 0 || slices.ContainsFunc(r.Roots, func(root string) bool { return hostpath.Same(root, dir) }) {
			continue
		}
		count := 0
		for _, entry := range entries {
			_, err := os.Lstat(filepath.Join(dir, entry.Name(), "SKILL.md"))
			if err == nil && r.Get(entry.Name()) == nil && cfg.Skill(entry.Name()).Enabled {
				count++
			}
		}
		if count > 0 {
			notes = append(notes, fmt.Sprintf("Skills in %s that are not loaded: %d. To review and load them: cordon skill add --project ./%[1]s", name, count))
		}
	}
	return notes
}
