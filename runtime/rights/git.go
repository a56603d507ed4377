package rights

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const gitName = ".git"

// gitData matches what a command may write in a git folder. The files among
// them that git obeys, such as config, are also judged by their content.
var gitData = sync.OnceValue(func() *regexp.Regexp {
	own := strings.Join([]string{
		`HEAD|(ORIG|FETCH|MERGE|CHERRY_PICK|REVERT|REBASE)_HEAD|AUTO_MERGE|MERGE_(MSG|MODE|AUTOSTASH)|SQUASH_MSG`,
		`(COMMIT|TAG|NOTES)_EDITMSG|BISECT_[A-Z_]+|index(\.lock)?|packed-refs|shallow|description`,
		`config(\.worktree)?|commondir|gitdir|locked|branches|modules|worktrees`,
		`(refs|logs|rr-cache)(/.+)?`,
		`(rebase-merge|rebase-apply|sequencer|reftable)(/[^/]+)?`,
		`objects(/[0-9a-f]{2}(/[0-9a-f]+)?|/pack(/[^/]+)?|/info(/packs|/commit-graph|/commit-graphs(/[^/]+)?)?)?`,
		`info(/exclude|/refs|/sparse-checkout)?`,
		`hooks(/[^/]+\.sample)?`,
		`lfs(/(objects|tmp|incomplete)(/.+)?)?`,
	}, "|")
	return regexp.MustCompile(`^((modules/.+|worktrees/[^/]+)/)?(` + own + `)$`)
})

// IsGitData reports whether name, a path within a git folder, is among the
// things that [ExecRule.Git] lets a command write. A submodule's name may hold
// slashes, so below modules only the disk can tell where its git folder begins:
// ask again with the path within that one.
func IsGitData(name string) bool {
	names := strings.Split(fold(name), "/")
	if slices.Contains(names, gitName) {
		return false
	}
	return name == "" || gitData().MatchString(name) || mayBeInnerGitFolder(names)
}

func mayBeInnerGitFolder(names []string) bool {
	if len(names) <= 2 {
		return names[0] == "modules" || names[0] == "worktrees"
	}
	isGits := func(name string) bool { return name == "hooks" || name == "info" || name == "objects" }
	return names[0] == "modules" && !slices.ContainsFunc(names[2:], isGits)
}

// gitRights lift the protection of git's data.
type gitRights struct {
	// own holds the git folders that need no grant, as lists of names.
	own [][]string
	// checkouts holds absolute paths, without their first slash.
	checkouts map[string]bool
}

// GitFiles returns Files with the right to change git's data, or Files itself
// if the command lacks that right. own holds the absolute paths of the git
// folders, and the .git file, of the workspace's repository: they need no grant.
// Any other repository must lie where the command may write.
// checkouts holds the files that git is known to have written from its history,
// and those that go with a removed git folder. No default keeps them from being written.
//
// Only a caller that judges the content of what is written may use the result.
func (c *Command) GitFiles(own []string, checkouts ...string) *Rights {
	if !c.Git {
		return c.Files
	}
	files := c.files()
	files.git = &gitRights{checkouts: map[string]bool{}}
	for _, name := range checkouts {
		files.git.checkouts[strings.Join(locate(c.Files.paths().workspace, name).absolute, "/")] = true
	}
	for _, folder := range own {
		p := locate(c.Files.paths().workspace, folder)
		isWorkspaces := p.inside && slices.Equal(p.relative, []string{gitName}) // which c.Git has decided
		if c.Files.Undenied(folder).Allowed && (isWorkspaces || c.Files.ceilingsCover(Write, folder)) {
			files.git.own = append(files.git.own, p.absolute)
			files.TypedWrite = append(files.TypedWrite, folder)
		}
	}
	return files
}

// decide settles what the git right does: that all else in a git folder is
// protected, and that the workspace's own needs no grant.
func (g *gitRights) decide(d Decision, p place, origin string) (_ Decision, settled bool) {
	if g == nil {
		return d, false
	}
	if d.Kind == Write && g.protects(p) && !g.checksOut(Write, p) {
		return d.refuse(Protected, "**/"+gitName, ""), true
	}
	_, own := g.withinOwn(p)
	return d.allow("git = true", origin), own
}

func (g *gitRights) checksOut(kind Kind, p place) bool {
	return g != nil && kind == Write && len(g.checkouts) > 0 && g.checkouts[strings.Join(p.absolute, "/")]
}

// protectedNames returns the names that are protected in every folder.
func (g *gitRights) protectedNames() []PathRule {
	if g == nil {
		return alwaysProtected
	}
	return slices.DeleteFunc(slices.Clone(alwaysProtected), func(rule PathRule) bool { return rule.Pattern == "**/"+gitName })
}

func (g *gitRights) withinOwn(p place) (rest []string, own bool) {
	for _, folder := range g.own {
		if len(p.absolute) >= len(folder) && slices.Equal(p.absolute[:len(folder)], folder) {
			return p.absolute[len(folder):], true
		}
	}
	return nil, false
}

// protects reports whether p lies in a git folder and is not to be written.
func (g *gitRights) protects(p place) bool {
	rest, own := g.withinOwn(p)
	if !own {
		names := p.absolute
		if p.inside {
			names = p.relative
		}
		i := slices.IndexFunc(names, func(name string) bool { return fold(name) == gitName })
		if i < 0 {
			return false
		} else if names[i] != gitName {
			return true
		}
		rest = names[i+1:]
	}
	return !IsGitData(strings.Join(rest, "/"))
}

// Withheld returns the denial of reading name if it comes from a deny or a
// ceiling that a person wrote. A default deny, or the lack of a grant, is none.
func (r *Rights) Withheld(name string) (d Decision, withheld bool) {
	d = r.Undenied(name)
	if d.Cause == Denied {
		return d, true
	}
	rules := r.paths()
	p := locate(rules.workspace, name)
	for _, ceiling := range rules.read.ceilings {
		if ceiling.patterns.find(p, glob.matches) == nil {
			return d.refuse(AboveCeiling, "", ceiling.origin), true
		}
	}
	return d, false
}

// MayWithhold reports whether [Rights.Withheld] could hold for anything in the
// folder at name. It spares a caller from asking about every file.
func (r *Rights) MayWithhold(name string) bool {
	rules := r.paths()
	folded := locate(rules.foldedWorkspace, fold(name))
	return !r.ceilingsCover(Read, name) || slices.ContainsFunc(rules.deny, func(pp pathPattern) bool {
		return !pp.Liftable && (!pp.absolute || !pp.folded || pp.glob.leadsBelow(folded.absolute))
	})
}
