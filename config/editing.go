package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/internal/base/trust"
	"cordon/runtime/rights"
)

// A skill that is being edited is trusted by its terms in place of its files: what
// it requests, and whether it is a native program. Its entry in the trust record is
// their digest, after this mark. To a release that knows no mark, it has changed.
const editingMark = "editing:"

const manifestName = "skill.hcl"

// WithSource returns the configuration with a skill block that has only that local source.
func (c *Config) WithSource(name, source string) *Config {
	with, skill := *c, newSkill(name)
	skill.Source, skill.Origin = source, "the command line"
	skill.Editing = true
	with.Skills = maps.Clone(c.Skills)
	with.Skills[name] = c.offIfForbidden(c.withinCeilings(skill))
	with.Approvals = slices.DeleteFunc(slices.Clone(c.Approvals), func(a Approval) bool { return a.Skill == name })
	return &with
}

// Editing lists the folders of the project's skills whose code may change without a new trust.
func (c *Config) Editing() []string { return editingIn(c.trusted) }

func editingIn(s trust.Snapshot) (dirs []string) {
	for _, path := range slices.Sorted(maps.Keys(s.Local)) {
		if strings.HasPrefix(s.Local[path], editingMark) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}

// setTrusted notes what the project's record was found to cover.
func (c *Config) setTrusted(s trust.Snapshot) {
	c.trusted = s
	for name, skill := range c.Skills {
		skill.Editing = skill.SourceFile == c.ProjectFile && strings.HasPrefix(s.Local[skill.Source], editingMark)
		c.Skills[name] = skill
	}
}

// Reconsider returns the project as one that is not trusted yet, or nil if there is none.
func (c *Config) Reconsider() *Project {
	if c.Untrusted != nil || c.ProjectFile == "" {
		return c.Untrusted
	}
	p := readProject(c.ProjectFile, c.opts)
	p.follow(c.trusted)
	return p
}

// follow has the project go on from what was recorded.
func (p *Project) follow(recorded trust.Snapshot) {
	p.recorded, p.editing = recorded, editingIn(recorded)
}

// Editing is [Config.Editing] as the next Preview will take it.
func (p *Project) Editing() []string { return slices.Clone(p.editing) }

// SetEditing names the sources of the skills that are being edited, for the next Preview.
func (p *Project) SetEditing(dirs []string) { p.editing, p.previewed = slices.Clone(dirs), nil }

// withTerms adds the skills that are being edited to s. One whose skill.hcl does not
// parse cannot run, so it keeps its entry, and the person hears of the mistake itself.
func (p *Project) withTerms(s trust.Snapshot) (trust.Snapshot, error) {
	for _, dir := range p.editing {
		file := filepath.Join(dir, manifestName)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			return s, fmt.Errorf("%s is missing or is a link, and only a skill with code can be edited under trust; restore it, or run `cordon trust --done-editing`", file)
		}
		text, err := textfile.Read(file, hclfile.MaxSize)
		if err != nil {
			return s, err
		}
		if s.Local[dir], err = terms(dir, []byte(text)); err != nil {
			if !strings.HasPrefix(p.recorded.Local[dir], editingMark) {
				return s, err
			}
			s.Local[dir] = p.recorded.Local[dir]
		}
	}
	return s, nil
}

// terms returns the trust record's entry for the skill in dir, which has that skill.hcl.
func terms(dir string, manifest []byte) (string, error) {
	m, err := ParseManifest(manifestName, manifest)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(struct {
		Folder, TypedPaths string
		Command            []string
		Request            rights.Grant
	}{hostpath.Resolved(dir), m.TypedPaths, m.Command, m.Request})
	// A rule that moves to another line is the same rule.
	text = regexp.MustCompile(`"Origin":"[^"]*"`).ReplaceAll(text, nil)
	return editingMark + trust.Digest(text), err
}

// ChangedTerms reports whether the skill in dir is being edited, and manifest asks for
// other terms than were trusted.
func (c *Config) ChangedTerms(dir string, manifest []byte) bool {
	return slices.ContainsFunc(c.Editing(), func(source string) bool {
		if source != dir && !hostpath.Same(source, dir) {
			return false
		}
		now, err := terms(source, manifest)
		return err == nil && now != c.trusted.Local[source]
	})
}

// LocalSources lists the files and folders that the project's skill blocks name.
func (p *Project) LocalSources() []string { return p.loader().cfg.localSources() }

func (c *Config) localSources() (sources []string) {
	for _, skill := range c.Skills {
		if skill.SourceFile == c.ProjectFile && !skill.Remote {
			sources = append(sources, skill.Source)
		}
	}
	return sources
}
