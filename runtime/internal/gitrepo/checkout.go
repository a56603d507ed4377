package gitrepo

import (
	"crypto"
	"path"
	"strings"

	"cordon/runtime/rights"
)

// A listing is a repository's index in one tree.
type listing struct {
	repository
	index
	hash crypto.Hash
}

// listings finds the entries of files in one tree, and reads each index once.
type listings struct {
	tree  *tree
	byTop map[string]listing
}

// entry returns how the nearest repository tracks a file, if it does.
func (l listings) entry(name string) (listing, entry, bool) {
	top := path.Dir(name)
	for l.tree.kind(top+"/.git") == absent && !isRoot(top) {
		top = path.Dir(top)
	}
	found, known := l.byTop[top]
	if !known {
		if r, valid := l.tree.repositoryAt(top); valid {
			found.repository, found.hash = r, l.tree.hash(r.common)
			found.index, _ = l.tree.index(r.gitDir, found.hash)
		}
		l.byTop[top] = found
	}
	rest, _ := within(top, name)
	if entries := found.at(rest); len(entries) == 1 {
		return found, entries[0], true
	}
	return found, entry{}, false
}

// isClean reports whether a file or a link is tracked, and is just what git has.
func (l listings) isClean(name string) bool {
	in, e, tracked := l.entry(name)
	data, err := l.tree.read(name, maxTextBytes)
	if link := l.tree.changes[name].Link; link != "" {
		data, err = []byte(link), nil
	}
	return tracked && err == nil && e.holds(data, in.hash)
}

// checkouts returns the changes that a default would refuse, such as to a tracked
// .env.example, but that only bring a file in line with the history. None of them
// overwrites a secret that git does not have.
func (j *judgement) checkouts() (names []string) {
	if !j.command.Git {
		return nil
	}
	before, after := listings{j.before, map[string]listing{}}, listings{j.after, map[string]listing{}}
	for name := range j.kept {
		instructs := rights.NeedsPerson(j.name(name))
		if j.after.kind(name) == folder || !instructs && j.Files.Write(name).Cause != rights.DeniedDefault {
			continue
		}
		_, _, wasTracked := before.entry(name)
		if j.before.kind(name) != absent && !before.isClean(name) && (!instructs || !wasTracked) {
			continue
		}
		in, e, tracked := after.entry(name)
		if j.after.kind(name) == absent && !tracked || after.isClean(name) && j.isFromHistory(in.common, e.id) {
			names = append(names, name)
			if instructs {
				names = append(names, j.linkedInstructions(path.Dir(name))...)
			}
		}
	}
	return names
}

// isFromHistory reports whether a repository had an object before the command, or may have fetched it.
func (j *judgement) isFromHistory(common, id string) bool {
	if j.fetched == nil {
		j.fetched = map[string]bool{}
		for name := range j.kept {
			dir, _, isRemote := strings.Cut(name, "/refs/remotes/")
			if base := path.Base(name); base == "FETCH_HEAD" || base == "packed-refs" {
				dir, isRemote = j.common(path.Dir(name)), true
			}
			if isRemote {
				j.fetched[dir] = true
			}
		}
	}
	old := j.before.store(common)
	defer old.close()
	return j.fetched[common] || old.has(id)
}

// linkedInstructions returns the instruction files in dir that stay links, as
// CLAUDE.md often is to AGENTS.md. A change to one is judged as a change to both.
func (j *judgement) linkedInstructions(dir string) (links []string) {
	for _, base := range j.before.list(dir) {
		name := dir + "/" + base
		if _, changed := j.after.changes[name]; !changed && rights.NeedsPerson(base) && j.before.kind(name) == special {
			links = append(links, name)
		}
	}
	return links
}
