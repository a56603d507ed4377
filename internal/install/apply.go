package install

import (
	"errors"
	"fmt"
	"io/fs"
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

// Apply installs exactly what the plan showed. It takes no context: once
// begun it finishes, or puts both files back.
//
// The block, which alone makes a skill exist and gives it rights, is written
// last. A crash before it leaves no skill with more than it had.
func (s *Store) Apply(cfg *config.Config, p *Plan) error {
	// A local skill is kept too, for the next update to compare with.
	if err := s.Keep(p.pin, p.version.files); err != nil {
		return fmt.Errorf("cannot fill the cache: %w", err)
	}
	if p.Current() {
		return nil
	}
	return cfg.Edit(p.File, func() error {
		pinned, block, err := readInstalled(p.File, p.Name)
		if err != nil {
			return err
		}
		if block != p.block || !pinned.Same(p.replaces) {
			return fmt.Errorf("skill %q changed in %s meanwhile; run the command again", p.Name, p.File)
		}
		if err := lockfile.Edit(p.File, func(l lockfile.Lock) { l.Skills[p.Name] = p.pin }); err != nil {
			return err
		}
		return hcledit.Rewrite(p.File, func(text []byte) ([]byte, error) {
			if p.grant != nil {
				return hcledit.SetSkill(text, p.Name, p.Source, portable(p.grant.Grant), p.grant.typedPaths)
			} else if p.rewrite {
				return hcledit.SetSource(text, p.Name, p.Source)
			}
			return text, nil
		})
	})
}

// Remove takes a skill that has a source out of its agent.hcl and agent.lock,
// with its saved approvals. The cache keeps its files, which other projects may use.
func Remove(cfg *config.Config, skill config.Skill) error {
	return cfg.Edit(skill.SourceFile, func() error {
		err := hcledit.Rewrite(skill.SourceFile, func(text []byte) ([]byte, error) { return hcledit.RemoveSkill(text, skill.Name) })
		if err != nil {
			return err
		}
		return lockfile.Edit(skill.SourceFile, func(l lockfile.Lock) { delete(l.Skills, skill.Name) })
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
