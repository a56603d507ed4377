package config

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// Why twins? A file is judged by the name that was asked for and by where that
// leads, so a pattern that goes through a link, as all under /tmp do on macOS,
// would match nothing. It gets a twin for where the link leads. A rule that takes
// rights away follows any link. One that gives them follows none that a stranger
// could have made, or docs/** could come to mean the home folder.

// withTwins adds a twin for each pattern that starts outside the workspace and
// goes through links, if follows holds for them all.
func (c *Config) withTwins(rules []rights.PathRule, follows func(link string) bool) []rights.PathRule {
	all := slices.Clip(rules)
	for _, rule := range rules {
		base, rest := rule.Pattern, ""
		if rights.Literal(base) != base {
			base, rest = doublestar.SplitPattern(base)
		}
		if strings.HasPrefix(base, "../") && c.Workspace != "" { // a manifest is read without one
			base = filepath.Join(c.Workspace, base)
		} else if base = filepath.FromSlash(base); !filepath.IsAbs(base) {
			continue
		}
		target := hostpath.Resolved(base)
		if target == filepath.Clean(base) || slices.ContainsFunc(hostpath.Links(base), func(link string) bool { return !follows(link) }) {
			continue
		}
		twin := rule
		twin.Pattern = path.Join(rights.Literal(filepath.ToSlash(target)), rest)
		if strings.HasSuffix(rule.Pattern, "/") {
			twin.Pattern += "/"
		}
		all = append(all, twin)
	}
	return all
}

func anyLink(string) bool { return true }

func (c *Config) grantWithTwins(g rights.Grant, follows func(link string) bool) rights.Grant {
	g.Read, g.Write = c.withTwins(g.Read, follows), c.withTwins(g.Write, follows)
	g.Exec = slices.Clone(g.Exec)
	for i, rule := range g.Exec {
		g.Exec[i].Read = c.withTwins(rule.Read, follows)
		g.Exec[i].Write = c.withTwins(rule.Write, follows)
	}
	return g
}

// isOwnLink reports whether a link is the user's or the system's own doing.
func (c *Config) isOwnLink(link string) bool {
	return (belongsTo(link, 0) || belongsTo(link, os.Getuid())) && !c.strangersReach(link)
}

// isSystemLink is for a ceiling, which the user's own links must not widen.
func (c *Config) isSystemLink(link string) bool { return belongsTo(link, 0) && !c.strangersReach(link) }

// strangersReach reports whether link lies in the workspace, in a repository,
// or where a skill may write.
func (c *Config) strangersReach(link string) bool {
	writable := []rights.PathRule{{Pattern: "**"}}
	for _, s := range c.Skills {
		writable = append(writable, s.Grant.Write...)
		for _, rule := range s.Grant.Exec {
			writable = append(writable, rule.Write...)
		}
	}
	skills := rights.Rights{Workspace: c.Workspace, Grant: rights.Grant{Read: c.withTwins(writable, anyLink)}}
	if skills.Read(filepath.ToSlash(link)).Allowed {
		return true
	}
	for dir := filepath.Dir(link); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}
