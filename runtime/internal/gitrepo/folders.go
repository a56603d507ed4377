package gitrepo

import (
	"path"
	"slices"
	"strings"
)

// isGitFolder reports whether git could take dir for a git folder.
func (t *tree) isGitFolder(dir string) bool {
	return marksGitFolder(func(name string) kind { return t.kind(dir + "/" + name) })
}

func marksGitFolder(entry func(name string) kind) bool {
	if head := entry("HEAD"); head == absent || head == folder {
		return false
	}
	return entry("commondir") != absent || entry("objects") != absent && entry("refs") != absent
}

// mayBeGitFolder is isGitFolder whichever of the changes land, and whether or
// not the file system tells letter case apart.
func (t *tree) mayBeGitFolder(dir string) bool {
	return marksGitFolder(func(name string) kind {
		k := t.below.kind(dir + "/" + name)
		for _, changed := range t.names[dir] {
			if k != file && k != special && strings.EqualFold(changed, name) && t.kind(dir+"/"+changed) != absent {
				k = t.kind(dir + "/" + changed)
			}
		}
		return k
	})
}

// gitFolders finds the git folders that changes lie in.
type gitFolders struct {
	after     *tree
	workspace string
	known     map[string][]string
}

// around returns the git folders at or above name, the outermost first.
func (g *gitFolders) around(name string) []string {
	if isRoot(name) {
		return nil
	}
	found, known := g.known[name]
	if known {
		return found
	}
	if name != g.workspace {
		found = g.around(path.Dir(name))
	}
	if g.after.kind(name) != folder && g.after.below.kind(name) != folder {
		return found
	}
	if path.Base(name) == ".git" || g.after.mayBeGitFolder(name) {
		found = append(slices.Clip(found), name)
	}
	g.known[name] = found
	return found
}
