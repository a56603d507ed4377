package gitrepo

import (
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// The causes of a refusal.
const (
	runsOrLooks rights.Cause = "it could make git run a program or look elsewhere"
	planted     rights.Cause = "git would take its folder for a repository and obey it"
	needsGit    rights.Cause = "it is in a repository, and the command's rule lacks git = true"
	nothingKept rights.Cause = ", so none of the command's changes is kept"
)

// A judgement is the work of one Judge.
type judgement struct {
	*View
	before, after *tree
	folders       gitFolders
	// kept holds the changes that still stand, by absolute path.
	kept     map[string]vfs.Change
	refusals []rights.Decision
	// fetched holds the git folders into which the command has fetched.
	fetched map[string]bool
	// leftovers holds the hooks and the like that go with a git folder which is removed whole.
	leftovers []string
	// fatal is set by a refusal without which the rest would not make sense.
	fatal bool
}

// Verdict is what git's safety leaves of a command's changes.
type Verdict struct {
	// Kept holds the content that is to land. What only git's housekeeping wrote is left out in silence.
	Kept     []vfs.Change
	Refusals []rights.Decision
	// Files are the rights by which Kept is still to be judged.
	Files *rights.Rights
}

// Judge takes all of a command's changes, folders before their entries.
func (v *View) Judge(changes []vfs.Change) Verdict {
	if len(changes) == 0 {
		return Verdict{Files: v.Files}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	j := &judgement{View: v, before: v.currentTree(), kept: map[string]vfs.Change{}}
	j.after = j.before.with(v.workspace, changes)
	j.folders = gitFolders{j.after, v.workspace, map[string][]string{}}
	var obeyed []string
	for _, r := range v.repositories {
		obeyed = append(obeyed, v.obeyed(r)...)
	}
	touched := map[string][]string{}
	for _, c := range changes {
		name := resolve(v.workspace, c.Path)
		if s, stoodIn := v.standIns[name]; stoodIn && j.holds(name, s) {
			continue
		}
		j.kept[name] = c
		if around := j.folders.around(name); len(around) > 0 {
			gitDir := around[len(around)-1]
			rest, _ := within(gitDir, name)
			touched[gitDir] = append(touched[gitDir], rest)
		} else {
			j.judgeOutside(name, obeyed)
		}
	}
	for _, gitDir := range slices.Sorted(maps.Keys(touched)) {
		j.judgeFolder(gitDir, touched[gitDir])
	}
	for _, gitDir := range slices.Sorted(maps.Keys(touched)) {
		j.guardMasked(gitDir, touched)
	}
	if j.fatal {
		return Verdict{nil, j.refusals, v.Files}
	}
	return Verdict{j.result(changes), j.refusals, v.command.GitFiles(v.ownPlaces, append(j.checkouts(), j.leftovers...)...)}
}

// result leaves out, besides, what cannot land without a change that was dropped:
// the entries of a new folder, and the removal of a folder in which something stays.
func (j *judgement) result(changes []vfs.Change) (kept []vfs.Change) {
	for name := range j.after.changes {
		if _, stands := j.kept[name]; stands || j.before.kind(name) == absent {
			continue
		}
		for dir := path.Dir(name); j.after.kind(dir) != folder; dir = path.Dir(dir) {
			delete(j.kept, dir)
		}
	}
	for _, c := range changes {
		name := resolve(j.workspace, c.Path)
		if c, stands := j.kept[name]; stands && j.hasFolder(name) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (j *judgement) hasFolder(name string) bool {
	for dir := path.Dir(name); j.before.kind(dir) != folder; dir = path.Dir(dir) {
		if _, stands := j.kept[dir]; !stands {
			return false
		}
	}
	return true
}

func (v *View) refusal(name string, cause rights.Cause) rights.Decision {
	return rights.Decision{Skill: v.Files.Skill, Kind: rights.Write, Target: v.name(name), Cause: cause}
}

func (j *judgement) refuse(name string, cause rights.Cause) {
	delete(j.kept, name)
	j.refusals = append(j.refusals, j.refusal(name, cause))
}

func (j *judgement) refuseAll(name string, cause rights.Cause) {
	if !j.fatal {
		j.refuse(name, cause+nothingKept)
	}
	j.fatal = true
}

func (j *judgement) holds(name string, want []byte) bool {
	data, err := j.after.read(name, int64(len(want)))
	return err == nil && bytes.Equal(data, want)
}

// unchanged reports whether a small file, or a folder, was only touched.
func (j *judgement) unchanged(name string) bool {
	if j.before.kind(name) == folder && j.after.kind(name) == folder {
		return true
	}
	data, err := j.before.read(name, maxTextBytes)
	return err == nil && j.holds(name, data)
}

func (j *judgement) replaceContent(name string, data []byte) {
	c := j.kept[name]
	c.Source, c.Content = "", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	j.kept[name] = c
}

// judgeOutside judges a change that lies in no git folder.
func (j *judgement) judgeOutside(name string, obeyed []string) {
	isObeyed := slices.ContainsFunc(obeyed, func(place string) bool {
		return len(name) >= len(place) && strings.EqualFold(name[:len(place)], place) && isWithin(name[:len(place)], name) ||
			j.after.kind(name) == special && isWithin(name, place)
	})
	switch {
	case !isObeyed && path.Base(name) != ".git":
	case j.unchanged(name):
		delete(j.kept, name)
	case isObeyed:
		j.refuse(name, "git takes hooks or settings from there")
	case j.command.Git:
		j.judgePointer(name)
	}
}

// judgeFolder judges the changes of one git folder, given by their paths in it.
func (j *judgement) judgeFolder(gitDir string, changed []string) {
	if path.Base(gitDir) != ".git" && !j.before.isGitFolder(gitDir) && len(j.before.list(gitDir)) > 0 {
		// What the folder holds already was never judged.
		j.refuseAll(gitDir+"/HEAD", planted)
		return
	}
	changed = j.dropHousekeeping(gitDir, changed)
	if len(changed) > 0 && (!j.command.Git || !j.Files.Write(gitDir+"/HEAD").Allowed) {
		j.refuseFolder(gitDir, changed)
		return
	}
	for _, rest := range changed {
		name := path.Join(gitDir, rest)
		switch d := j.Files.Write(j.name(name)); {
		case j.after.kind(gitDir) == absent && d.Cause == rights.Protected:
			j.leftovers = append(j.leftovers, name)
		case !d.Allowed:
			delete(j.kept, name)
			j.refusals = append(j.refusals, d)
		case !j.isData(name) || j.after.kind(name) == special:
			j.refuse(name, runsOrLooks)
		default:
			j.judgeContent(gitDir, rest)
		}
	}
}

// refuseFolder gives one refusal for a whole git folder.
func (j *judgement) refuseFolder(gitDir string, changed []string) {
	d := j.Files.Write(j.name(path.Join(gitDir, changed[0])))
	if d.Allowed {
		d = j.refusal(path.Join(gitDir, changed[0]), needsGit)
	}
	j.refusals = append(j.refusals, d)
	for _, rest := range changed {
		delete(j.kept, path.Join(gitDir, rest))
	}
	// Half of a switch or a stash would leave the files at odds with the repository, or lose work.
	if _, err := j.after.index(gitDir, j.before.hash(gitDir)); err == nil && slices.Contains(changed, "index") && j.before.isGitFolder(gitDir) {
		j.refuseAll(gitDir+"/index", "the files would no longer match it")
	}
}

// isData holds name to each git folder that it lies in, since a submodule's name
// can make one path a reference of one and a hook of another.
func (j *judgement) isData(name string) bool {
	var rest string
	for _, gitDir := range j.folders.around(name) {
		rest, _ = within(gitDir, name)
		if !rights.IsGitData(rest) {
			return false
		}
	}
	return j.after.kind(name) != file || !strings.HasPrefix(rest, "modules/") && !strings.HasPrefix(rest, "worktrees/")
}
