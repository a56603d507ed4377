package gitrepo

import (
	"crypto"
	_ "crypto/sha1" // for crypto.SHA1
	_ "crypto/sha256"
	"path"
	"strings"

	"cordon/internal/base/hostpath"
)

// A repository is a working tree with its git folder.
type repository struct {
	top string
	// gitDir holds HEAD and the index, and common all that worktrees share.
	gitDir, common string
}

// find returns the repository that git would find from the workspace, if it can
// be believed. It stops below home: a repository of a person's dotfiles is not
// that of each of their folders.
func (t *tree) find(workspace, home string) (repository, bool) {
	if home != "" {
		home = hostpath.Resolved(home)
	}
	for top := workspace; !isRoot(top); top = path.Dir(top) {
		if top != workspace && home != "" && isWithin(top, home) {
			break
		}
		if t.kind(top+"/.git") == absent {
			continue
		}
		r, ok := t.repositoryAt(top)
		return r, ok && (isWithin(workspace, r.common) || ownedAlike(workspace, r.common))
	}
	return repository{}, false
}

// repositoryAt believes a .git file only if the folder that it names points back,
// which whoever wrote the file alone cannot bring about.
func (t *tree) repositoryAt(top string) (repository, bool) {
	entry := top + "/.git"
	if t.kind(entry) == folder {
		return repository{top, entry, entry}, t.isGitFolder(entry)
	}
	target, ok := strings.CutPrefix(t.line(entry), "gitdir: ")
	if !ok {
		return repository{}, false
	}
	r, ok := t.repositoryOf(pointedAt(top, target))
	return r, ok && r.top == top
}

// repositoryOf returns the repository that a git folder says it belongs to.
func (t *tree) repositoryOf(gitDir string) (repository, bool) {
	r := repository{gitDir: gitDir, common: gitDir}
	switch {
	case gitDir == "" || !t.isGitFolder(gitDir):
	case t.kind(gitDir+"/commondir") != absent:
		r.common = pointedAt(gitDir, t.line(gitDir+"/commondir"))
		entry := pointedAt(gitDir, t.line(gitDir+"/gitdir"))
		if path.Dir(gitDir) == r.common+"/worktrees" && path.Base(entry) == ".git" && t.isGitFolder(r.common) {
			r.top = path.Dir(entry)
		}
	case path.Base(gitDir) == ".git":
		r.top = path.Dir(gitDir)
	default:
		r.top = pointedAt(gitDir, t.config(gitDir+"/config").get("core.worktree"))
	}
	return r, r.top != ""
}

// pointedAt returns where a pointer in dir leads, or "" if it is not written as
// git writes one. Going up only at the start keeps a link from changing its sense.
func pointedAt(dir, target string) string {
	target = strings.TrimSuffix(target, "/")
	if target != path.Clean(target) || strings.ContainsAny(target, "\x00\r\n") {
		return ""
	}
	return resolve(dir, target)
}

// hash returns the function that names the objects in a git folder.
func (t *tree) hash(common string) crypto.Hash {
	if t.config(common+"/config").get("extensions.objectformat") == "sha256" {
		return crypto.SHA256
	}
	return crypto.SHA1
}

// maxModuleDepth bounds the search for git folders within a git folder.
const maxModuleDepth = 32

// innerGitFolders returns gitDir and those of its submodules and worktrees.
func (t *tree) innerGitFolders(gitDir string) (found []string) {
	var search func(dir string, depth int)
	search = func(dir string, depth int) {
		names := []string{"modules", "worktrees"}
		if depth == 0 || t.isGitFolder(dir) {
			found = append(found, dir)
		} else {
			names = t.list(dir)
		}
		for _, name := range names {
			if depth < maxModuleDepth && t.kind(dir+"/"+name) == folder {
				search(dir+"/"+name, depth+1)
			}
		}
	}
	search(gitDir, 0)
	return found
}
