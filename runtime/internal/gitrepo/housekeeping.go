package gitrepo

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// dropHousekeeping leaves out what git writes in passing, so that a command which
// changed nothing is not asked about. It returns the rest.
func (j *judgement) dropHousekeeping(gitDir string, changed []string) []string {
	drop := func(idle func(rest string) bool) {
		changed = slices.DeleteFunc(changed, func(rest string) bool {
			if !idle(rest) {
				return false
			}
			delete(j.kept, path.Join(gitDir, rest))
			return true
		})
	}
	drop(func(rest string) bool { return j.isIdle(gitDir, rest) })
	removesObjects := slices.ContainsFunc(changed, func(rest string) bool {
		return strings.HasPrefix(rest, "objects/") && j.after.kind(gitDir+"/"+rest) == absent
	})
	if !removesObjects {
		old := j.before.store(gitDir)
		defer old.close()
		// Git writes an object again if the pack that has it is read-only.
		drop(func(rest string) bool {
			name, isObject := strings.CutPrefix(rest, "objects/")
			return isObject && old.has(decodeID(strings.Replace(name, "/", "", 1)))
		})
	}
	filled := map[string]bool{}
	for _, rest := range changed {
		filled[path.Dir(rest)] = true
	}
	drop(func(rest string) bool {
		return path.Dir(rest) == "objects" && len(rest) == len("objects/ab") && !filled[rest] && j.after.kind(gitDir+"/"+rest) == folder
	})
	// Notes and empty folders are worth keeping only beside something else.
	matters := func(rest string) bool {
		name := path.Join(gitDir, rest)
		if rest == "logs/HEAD" {
			return !j.onlyGrew(name)
		}
		if j.failed && strings.HasPrefix(rest, "objects/") && j.before.kind(name) == absent { // as after a commit that a hook refused
			return false
		}
		return j.after.kind(name) != folder && !slices.Contains([]string{"ORIG_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE"}, rest)
	}
	if !slices.ContainsFunc(changed, matters) && j.before.kind(gitDir) == folder && j.after.kind(gitDir) == folder && !j.changesInner(gitDir) {
		drop(func(string) bool { return true })
	}
	return changed
}

func (j *judgement) onlyGrew(name string) bool {
	was, err := j.before.read(name, maxTextBytes)
	is, newErr := j.after.read(name, maxTextBytes)
	return err == nil && newErr == nil && bytes.HasPrefix(is, was)
}

// changesInner reports whether a submodule's or a worktree's git folder may need new folders in gitDir.
func (j *judgement) changesInner(gitDir string) bool {
	for name := range j.after.changes {
		if isWithin(gitDir+"/modules", name) || isWithin(gitDir+"/worktrees", name) {
			return true
		}
	}
	return false
}

func (j *judgement) isIdle(gitDir, rest string) bool {
	name := path.Join(gitDir, rest)
	was, is := j.before.kind(name), j.after.kind(name)
	switch {
	case is == absent || is == special:
		return false
	case is == folder:
		return was == folder
	case rest == "index":
		return j.onlyRefreshed(gitDir)
	case strings.HasPrefix(rest, "objects/") && was == file && isNamedByContent(rest):
		return true // git only sets its time, and no one may give it other content
	case strings.HasSuffix(rest, ".lock") || strings.HasPrefix(rest, "objects/") && strings.HasPrefix(path.Base(rest), "tmp_"):
		return true
	case strings.HasPrefix(rest, "hooks/") && strings.HasSuffix(rest, ".sample"):
		return true
	}
	return slices.Contains([]string{"gc.pid", "gc.log", "MERGE_RR"}, rest) || j.unchanged(name)
}

func isNamedByContent(rest string) bool {
	return len(path.Dir(rest)) == len("objects/ab") || path.Ext(rest) == ".pack" || path.Ext(rest) == ".idx"
}

// onlyRefreshed reports whether the index differs in no more than what git remembers of the files.
func (j *judgement) onlyRefreshed(gitDir string) bool {
	was, err := j.shownIndex(gitDir)
	is, newErr := j.after.index(gitDir, j.after.hash(j.common(gitDir)))
	return err == nil && newErr == nil && len(was.differences(is)) == 0
}

// shownIndex returns the index that the command was given.
func (j *judgement) shownIndex(gitDir string) (index, error) {
	hash := j.before.hash(j.common(gitDir))
	if s, stoodIn := j.standIns[gitDir+"/index"]; stoodIn {
		return parseIndex(s, hash.Size())
	}
	return j.before.index(gitDir, hash)
}

func (j *judgement) common(gitDir string) string { return j.after.common(gitDir) }

// common returns the folder that holds the objects and references of a git folder.
func (t *tree) common(gitDir string) string {
	if r, found := t.repositoryOf(gitDir); found {
		return r.common
	}
	return gitDir
}
