package install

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
	"cordon/internal/base/hclfile"
	"cordon/internal/base/textfile"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/lockfile"
	"cordon/runtime/rights"
)

// Apply installs exactly what the plans showed. It takes no context: once begun
// on an agent.hcl it finishes, or puts that file and its lock back.
func (s *Store) Apply(cfg *config.Config, plans ...*Plan) error {
	byFile := map[string][]*Plan{}
	for _, p := range plans {
		// A local skill is kept too, for the next update to compare with.
		if err := s.Keep(p.pin, p.version.files); err != nil {
			return fmt.Errorf("cannot fill the cache: %w", err)
		}
		if !p.Current() {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		if err := cfg.Edit(file, func() error { return write(file, byFile[file]) }); err != nil {
			return err
		}
	}
	return nil
}

// write saves the blocks, which alone make a skill exist and give it rights,
// last. A crash before that leaves no skill with more than it had.
func write(file string, plans []*Plan) error {
	for _, p := range plans {
		pinned, block, err := readInstalled(file, p.Name)
		if err != nil {
			return err
		}
		if block != p.block || !pinned.Same(p.replaces) {
			return fmt.Errorf("skill %q changed in %s meanwhile; run the command again", p.Name, file)
		}
	}
	err := lockfile.Edit(file, func(l lockfile.Lock) {
		for _, p := range plans {
			l.Skills[p.Name] = p.pin
		}
	})
	if err != nil {
		return err
	}
	return hcledit.Rewrite(file, func(text []byte) (_ []byte, err error) {
		for _, p := range plans {
			if text, err = p.editBlock(text); err != nil {
				return nil, err
			}
		}
		return text, nil
	})
}

func (p *Plan) editBlock(text []byte) (_ []byte, err error) {
	if p.rewrite {
		text, err = hcledit.SetSource(text, p.Name, p.Source)
	}
	if err == nil && p.signers != nil {
		text, err = hcledit.SetSigners(text, p.Name, p.signers)
	}
	if err == nil && p.firstGrant { // its changes are staged, so the question is about them and not about each command
		text, err = hcledit.SetAsk(text, p.Name, []string{string(rights.Write)})
	}
	if err == nil && p.grant != nil {
		text, err = hcledit.SetSkill(text, p.Name, p.Source, portable(p.grant.Grant), p.grant.typedPaths)
	}
	return text, err
}

// Remove takes a skill that has a source out of its agent.hcl and agent.lock,
// with its saved approvals.
func Remove(cfg *config.Config, skill config.Skill) error {
	return cfg.Edit(skill.SourceFile, func() error {
		err := hcledit.Rewrite(skill.SourceFile, func(text []byte) ([]byte, error) { return hcledit.RemoveSkill(text, skill.Name) })
		if err != nil {
			return err
		}
		return lockfile.Edit(skill.SourceFile, func(l lockfile.Lock) {
			delete(l.Skills, skill.Name)
			delete(l.Packages, lockfile.SkillOwner(skill.Name))
		})
	})
}

// readInstalled returns a skill's pin and the text of its block. Either may be zero.
func readInstalled(configFile, name string) (pinned lockfile.Pin, block string, err error) {
	l, err := lockfile.Read(lockfile.Beside(configFile))
	if err != nil {
		return lockfile.Pin{}, "", err
	}
	text, err := textfile.Read(configFile, hclfile.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return lockfile.Pin{}, "", err
	}
	body, diags := hclfile.Parse(configFile, []byte(text))
	if diags.HasErrors() {
		return lockfile.Pin{}, "", diags
	}
	for _, b := range body.Blocks {
		if b.Type == "skill" && slices.Equal(b.Labels, []string{name}) {
			block = string(b.Range().SliceBytes([]byte(text)))
		}
	}
	return l.Skills[name], block, nil
}

// portable spells the home folder ~ again, so that the grant suits another machine.
func portable(g rights.Grant) rights.Grant {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return g
	}
	shorten := func(rules []rights.PathRule) []rights.PathRule {
		rules = slices.Clone(rules)
		for i, rule := range rules {
			if rest, below := strings.CutPrefix(rule.Pattern, rights.Literal(filepath.ToSlash(home))+"/"); below {
				rules[i].Pattern = "~/" + rest
			}
		}
		return rules
	}
	g.Read, g.Write, g.Deny, g.Exec = shorten(g.Read), shorten(g.Write), shorten(g.Deny), slices.Clone(g.Exec)
	for i, rule := range g.Exec {
		g.Exec[i].Read, g.Exec[i].Write = shorten(rule.Read), shorten(rule.Write)
	}
	return g
}
