package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cordon/config"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/printable"
	"cordon/internal/base/textfile"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect/describe"
	"cordon/internal/lockfile"
	"cordon/runtime/rights"
)

// trustFlags are those of `cordon trust`.
type trustFlags struct {
	dryRun, doneEditing bool
	editing             []string
}

// requestOf says, in indented lines, what the skill in dir asks for.
func requestOf(dir string) (lines []string) {
	text, _ := textfile.Read(filepath.Join(dir, "skill.hcl"), hclfile.MaxSize)
	manifest, err := config.ParseManifest("skill.hcl", []byte(text))
	if err != nil {
		return nil // it cannot run
	}
	if manifest.Command != nil {
		lines = append(lines, "  runs "+printable.Line(rights.CommandLine(manifest.Command)))
	}
	for _, wish := range describe.Grant(manifest.Request, manifest.TypedPaths) {
		lines = append(lines, "  requests to "+wish)
	}
	return lines
}

// markEditing returns the project that is to be trusted with the flags' skills, or nil.
func (f trustFlags) markEditing(cfg *config.Config) (*config.Project, error) {
	if !f.doneEditing && f.editing == nil {
		return cfg.Untrusted, nil
	}
	project := cfg.Reconsider()
	if project == nil {
		return nil, nil
	}
	var dirs []string
	if !f.doneEditing {
		dirs = project.Editing()
	}
	for _, dir := range f.editing {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		sources := project.LocalSources()
		i := slices.IndexFunc(sources, func(source string) bool { return hostpath.Same(source, dir) })
		if i < 0 {
			return nil, exit.Errorf(exit.Usage, "no skill block of %s has %s as its source; name a skill's folder, and add it first with `cordon skill add --project`", project.File, dir)
		}
		dirs = append(dirs, sources[i])
	}
	project.SetEditing(dirs)
	return project, nil
}

// noteStalePins tells of the skills that will not run now that their pins count again.
func (a *app) noteStalePins(cfg *config.Config, project *config.Project) {
	store := lockfile.Open(a.dirs.Cache)
	for _, name := range slices.Sorted(maps.Keys(cfg.Skills)) {
		skill := cfg.Skills[name]
		if skill.SourceFile != project.File || skill.Remote {
			continue
		}
		skill.Editing = slices.Contains(project.Editing(), skill.Source)
		pin, pinned, _ := store.PinOf(skill) // a lock that cannot be read is reported by whatever uses it
		if !pinned {
			continue
		}
		if _, err := lockfile.ReadPinned(skill, pin); err != nil {
			a.terminal.Note(fmt.Sprintf("%s has changed since it was pinned, and will not run until: cordon skill update %[1]s", name))
		}
	}
}

// editingHint is for a project in which only one skill with code has changed.
func editingHint(project *config.Project) string {
	if !project.Changed {
		return ""
	}
	_, _ = project.Preview() // for ChangedPaths, which are none if it fails
	changed := project.ChangedPaths()
	if len(changed) != 1 || !slices.Contains(project.LocalSources(), changed[0]) {
		return ""
	} else if slices.Contains(project.Editing(), changed[0]) {
		return " (the skill that you are editing requests other rights now)"
	} else if _, err := os.Stat(filepath.Join(changed[0], "skill.hcl")); err != nil {
		return ""
	}
	return " (while you work on a skill: `cordon trust --editing " + printable.Line(rights.CommandLine(changed)) + "`)"
}
