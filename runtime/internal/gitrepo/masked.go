package gitrepo

import (
	"slices"
	"strings"

	"cordon/runtime/rights"
)

// maxGuardedCommits bounds the commits of one command that are looked into.
const maxGuardedCommits = 10_000

const (
	holdsMask rights.Cause = "the command cannot read it, yet git would record it as changed or removed"
	outOfStep rights.Cause = "git would change it, but it is out of the command's reach; do this in a workspace that holds it"
)

// A maskGuard keeps what a command could not see out of a repository's index and commits.
type maskGuard struct {
	*judgement
	repository
	old, now *store
	// tracked is the index that the command was given, and staged the one that it left.
	tracked, staged index
	// arrived holds what is staged under new names.
	arrived map[version]bool
}

// guardMasked checks the repository of a git folder that was changed.
func (j *judgement) guardMasked(gitDir string, touched map[string][]string) {
	r, valid := j.after.repositoryOf(gitDir)
	lands := func(rest string) bool { _, stands := j.kept[gitDir+"/"+rest]; return stands }
	if j.fatal || !valid || r.top != j.own.top && !isWithin(j.workspace, r.top) || !slices.ContainsFunc(touched[gitDir], lands) {
		return
	}
	g := maskGuard{judgement: j, repository: r, old: j.before.store(r.common), now: j.after.store(r.common)}
	defer g.old.close()
	defer g.now.close()
	var err error
	if g.tracked, err = j.shownIndex(gitDir); err != nil {
		if j.after.kind(gitDir+"/index") != absent { // removing a broken one is how it is mended
			j.refuseAll(gitDir, rights.Cause(err.Error()))
		}
		return
	}
	g.staged, _ = j.after.index(gitDir, j.after.hash(r.common))
	refs := j.after.refs(r.common)
	head := refs.commit(j.after.line(gitDir + "/HEAD"))
	if lands("index") {
		g.checkIndex(head)
	}
	g.checkCommits(head, refs, touched[r.common])
}

// hidden reports whether the command was kept from seeing what is at a tracked path.
func (g *maskGuard) hidden(rest string) bool {
	name := resolve(g.top, rest)
	_, stoodIn := g.standIns[name]
	return !isWithin(g.workspace, name) || g.before.kind(name) != absent && (stoodIn || !g.readable(name))
}

// isGenuine reports whether git got a version from its history rather than from a mask.
func (g *maskGuard) isGenuine(rest string, now version, commits []string) bool {
	was := g.tracked.at(rest)
	switch {
	case len(was) == 0 && now == version{}:
		return true
	case len(was) > 0 && now == version{} && g.wasMoved(rest, was[0].version):
		return true
	case len(was) > 0 && now.id != "" && now.id != blobID(nil, g.after.hash(g.repository.common)) && g.old.has(now.id):
		return true
	}
	return slices.ContainsFunc(was, func(e entry) bool { return e.version == now }) ||
		slices.ContainsFunc(commits, func(id string) bool { return id != "" && g.now.lookup(id, rest) == now })
}

// wasMoved reports whether a file that the command was shown is now tracked by another name.
func (g *maskGuard) wasMoved(rest string, was version) bool {
	if g.arrived == nil {
		g.arrived = map[version]bool{}
		for _, e := range g.staged.entries {
			g.arrived[e.version] = g.arrived[e.version] || len(g.tracked.at(e.path)) == 0
		}
	}
	_, shown := g.standIns[resolve(g.top, rest)]
	return shown && g.arrived[was]
}

func (g *maskGuard) checkIndex(head string) {
	for _, rest := range g.tracked.differences(g.staged) {
		if g.fatal || !g.hidden(rest) {
			continue
		}
		was, is := g.tracked.at(rest), g.staged.at(rest)
		var now version
		if len(is) > 0 {
			now = is[0].version
		}
		switch name := resolve(g.top, rest); {
		case len(was) == 1 && len(is) == 1 && was[0].version == now:
		case !isWithin(g.workspace, name):
			g.refuseAll(name, outOfStep)
		case !g.isGenuine(rest, now, []string{head}):
			g.refuseAll(name, holdsMask)
		}
	}
}

// checkCommits looks into the commits that the command made, as opposed to fetched.
func (g *maskGuard) checkCommits(head string, refs refs, changed []string) {
	made := []string{head}
	var fetched []string
	for _, name := range g.before.refs(g.repository.common).moved(refs, changed) {
		if id := refs.commit(refs.value(name)); strings.HasPrefix(name, "refs/remotes/") {
			fetched = append(fetched, id)
		} else if !strings.HasPrefix(name, "refs/tags/") {
			made = append(made, id)
		}
	}
	theirs := map[string]bool{}
	for _, id := range fetched {
		theirs[id] = true
	}
	isKnown := func(id string) bool { return theirs[id] || g.old.has(id) }
	if !slices.ContainsFunc(made, func(id string) bool { return id != "" && !isKnown(id) }) {
		return
	}
	history := g.after.store(g.repository.common) // with a budget of its own
	defer history.close()
	commits, _ := history.walk(fetched, maxGuardedCommits, g.old.has)
	for _, c := range commits {
		theirs[c.id] = true
	}
	commits, _ = g.now.walk(made, maxGuardedCommits, isKnown)
	for _, c := range commits {
		var parent commit
		if len(c.parents) > 0 {
			parent, _ = g.now.commit(c.parents[0])
		}
		err := g.now.compare(parent.tree, c.tree, "", func(rest string, now version) {
			if !g.fatal && g.hidden(rest) && !g.isGenuine(rest, now, c.parents) {
				g.refuseAll(resolve(g.top, rest), holdsMask)
			}
		})
		if err != nil {
			g.refuseAll(g.gitDir, rights.Cause("a new commit cannot be checked: "+err.Error()))
		}
	}
}
