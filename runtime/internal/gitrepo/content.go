package gitrepo

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"cordon/runtime/rights"
)

const strayWorktree rights.Cause = "a worktree must lie in the workspace, and point at its own repository"

// judgeContent judges the files of a git folder that git obeys.
func (j *judgement) judgeContent(gitDir, rest string) {
	name := path.Join(gitDir, rest)
	switch {
	case rest == "" && j.after.kind(name) == file:
		j.judgePointer(name)
	case rest == "config" || rest == "config.worktree":
		j.judgeConfig(gitDir, name)
	case rest == "commondir" || rest == "gitdir":
		j.judgeWorktree(gitDir, name)
	case j.after.kind(name) != file:
	case rest == "index":
		j.judgeIndex(gitDir)
	case strings.HasPrefix(rest, "rebase-") || strings.HasPrefix(rest, "sequencer/") || rest == "reftable/tables.list":
		text, err := j.after.read(name, maxIndexBytes)
		if err != nil || !isHarmlessState(strings.ToLower(rest), string(text)) {
			j.refuseAll(name, runsOrLooks)
		}
	}
}

// judgePointer allows the .git file that git makes for a submodule or a worktree.
func (j *judgement) judgePointer(name string) {
	if j.after.kind(name) == absent && isWithin(j.workspace, name) {
		return
	}
	r, valid := j.after.repositoryAt(path.Dir(name))
	if !valid || !isWithin(j.workspace, name) || !j.isInnerFolder(r.gitDir) {
		j.refuse(name, runsOrLooks)
	}
}

// isInnerFolder reports whether gitDir lies in a git folder whose data the command may write.
func (j *judgement) isInnerFolder(gitDir string) bool {
	return len(j.folders.around(gitDir)) > 1 && j.Files.Write(gitDir+"/HEAD").Allowed
}

// judgeWorktree judges the two files that tie a worktree's git folder to its places.
func (j *judgement) judgeWorktree(gitDir, name string) {
	if j.after.kind(name) == absent {
		// To a command, every worktree outside the sandbox seems to be gone.
		if was, valid := j.before.repositoryOf(gitDir); valid && j.after.kind(was.top+"/.git") != absent {
			j.refuseAll(name, "its worktree still exists, out of the command's sight")
		}
		return
	}
	r, valid := j.after.repositoryOf(gitDir)
	if back, pointsBack := j.after.repositoryAt(r.top); valid && pointsBack && back == r && r.common != gitDir && j.isInnerFolder(gitDir) &&
		isWithin(j.workspace, r.top) && j.Files.Write(r.top+"/.git").Allowed {
		return
	}
	if path.Base(path.Dir(gitDir)) == "worktrees" {
		j.refuseAll(name, strayWorktree)
	} else {
		j.refuse(name, runsOrLooks)
	}
}

func (j *judgement) judgeConfig(gitDir, name string) {
	if j.after.kind(name) != file {
		if j.after.kind(gitDir) == folder && j.before.kind(name) != absent {
			j.refuse(name, "it holds the repository's settings")
		}
		return
	}
	was, err := j.before.readConfig(name)
	written, newErr := j.after.readConfig(name)
	if err != nil || newErr != nil {
		j.refuse(name, "it cannot be read as git's settings")
		return
	}
	shown := was.shown()
	if s, stoodIn := j.standIns[name]; stoodIn {
		given, _ := parseConfig(string(s))
		shown = given.settings
	}
	text, refused := was.merge(shown, written.settings, func(s setting, adding bool) bool { return j.maySet(gitDir, s, adding) })
	if text == was.text {
		delete(j.kept, name)
	} else {
		j.replaceContent(name, []byte(text))
	}
	if len(refused) > 0 {
		cause := "only harmless settings may change, not " + listed(refused)
		j.refusals = append(j.refusals, j.refusal(name, rights.Cause(cause)))
	}
}

func (j *judgement) maySet(gitDir string, s setting, adding bool) bool {
	if s.key() == "core.worktree" {
		top := pointedAt(gitDir, s.value)
		r, valid := j.after.repositoryAt(top)
		return j.isInnerFolder(gitDir) && (!adding || valid && r.gitDir == gitDir && isWithin(j.workspace, top))
	}
	return s.isHarmless(func(local string) bool {
		isName := !strings.Contains(local, "/") && local != ".."
		target := resolve(path.Dir(gitDir), local)
		return !adding || isName || isWithin(j.workspace, target) || j.Files.Covers(rights.Read, target)
	})
}

// judgeIndex refuses paths that a checkout would write outside the working tree,
// and takes off the marks that the command's copy was given.
func (j *judgement) judgeIndex(gitDir string) {
	name, hash := gitDir+"/index", j.after.hash(j.common(gitDir))
	x, err := j.after.index(gitDir, hash)
	if err != nil {
		j.refuseAll(name, rights.Cause(err.Error()))
		return
	}
	for _, e := range x.entries {
		// Bytes that are not UTF-8 are as good as any in a name.
		clean := strings.ToValidUTF8(strings.TrimSuffix(e.path, "/"), "?")
		if !fs.ValidPath(clean) || strings.Contains(strings.ToLower("/"+clean+"/"), "/.git/") {
			j.refuseAll(name, runsOrLooks)
			return
		}
	}
	if _, stoodIn := j.standIns[name]; stoodIn {
		shown, _ := j.shownIndex(gitDir)
		real, _ := j.before.index(gitDir, hash)
		for i, e := range x.entries {
			given, was := shown.at(e.path), real.at(e.path)
			if len(given) == 1 && len(was) == 1 && given[0].flags != was[0].flags {
				x.entries[i].flags &^= skipWorktree
			}
		}
	}
	// Written anew, it has no table of offsets by which git could find other entries.
	j.replaceContent(name, x.format(hash))
}

var (
	todoCommands    = strings.Fields("pick p revert reword r edit e squash s fixup f drop d break b label l reset t merge m update-ref u noop")
	mergeStrategies = strings.Fields("ort recursive resolve octopus ours subtree")
	applyOptions    = strings.Fields("-q --quiet --ignore-whitespace --ignore-space-change --reject --whitespace -p -C")
)

// isHarmlessState judges a file that git goes on from after it has stopped.
func isHarmlessState(rest, text string) bool {
	switch base := path.Base(rest); {
	case strings.Contains(base, "todo") || base == "done":
		for line := range strings.SplitSeq(text, "\n") {
			words := strings.Fields(line)
			if len(words) > 0 && isLetter(words[0][0]) && !slices.Contains(todoCommands, words[0]) {
				return false
			}
		}
	case base == "strategy": // git runs git-merge-NAME
		return slices.Contains(mergeStrategies, strings.TrimSuffix(text, "\n"))
	case base == "gpg_sign_opt":
		return strings.TrimSuffix(text, "\n") == "-S"
	case base == "apply-opt":
		for word := range strings.FieldsSeq(text) {
			option, _, _ := strings.Cut(strings.Trim(word, "'"), "=")
			if !slices.Contains(applyOptions, strings.TrimRight(option, "0123456789")) {
				return false
			}
		}
	case base == "opts":
		c, err := parseConfig(text)
		return err == nil && !slices.ContainsFunc(c.settings, func(s setting) bool {
			return s.section != "options" || s.name == "gpg-sign" && s.value != "" || s.name == "strategy" && !slices.Contains(mergeStrategies, s.value)
		})
	case base == "tables.list":
		return !strings.ContainsAny(text, `/\`)
	}
	return true
}
