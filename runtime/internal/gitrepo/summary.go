package gitrepo

import (
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/vfs"
)

const (
	maxListed        = 8
	maxShownRefs     = 20
	maxWalkedCommits = 1000
	maxQuotedRunes   = 200
)

// Summary tells a person what changes in one git folder.
type Summary struct {
	// Folder is in the form that package rights takes.
	Folder string
	// Text holds whole lines, and no credentials.
	Text string
}

// Summarize describes the changes that lie in git folders, as commits, references and settings.
func Summarize(workspace string, changes []vfs.Change) (summaries []Summary) {
	workspace = filepath.ToSlash(workspace)
	after := hostTree().with(workspace, changes)
	folders := gitFolders{after, workspace, map[string][]string{}}
	touched := map[string][]string{}
	for _, c := range changes {
		name := resolve(workspace, c.Path)
		if around := folders.around(name); len(around) > 0 && around[0] != workspace {
			gitDir := around[len(around)-1]
			rest, _ := within(gitDir, name)
			touched[gitDir] = append(touched[gitDir], rest)
		}
	}
	texts := map[string]string{}
	for _, gitDir := range slices.Sorted(maps.Keys(touched)) {
		d := description{before: after.below, after: after, gitDir: gitDir}
		d.describe(touched[gitDir])
		outer := folders.around(gitDir)[0]
		for _, line := range d.lines {
			if rest, _ := within(outer, gitDir); rest != "" {
				line = quoted(rest) + ": " + line
			}
			texts[outer] += line + "\n"
		}
		if _, said := texts[outer]; !said {
			texts[outer] = ""
		}
	}
	for _, outer := range slices.Sorted(maps.Keys(texts)) {
		if texts[outer] == "" {
			texts[outer] = "only git's own records change\n"
		}
		summaries = append(summaries, Summary{hostpath.Name(workspace, outer), texts[outer]})
	}
	return summaries
}

type description struct {
	before, after *tree
	gitDir        string
	old, now      *store
	lines         []string
}

func (d *description) say(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

// quoted keeps a command's text from passing for other lines.
func quoted(text string) string {
	if runes := []rune(text); len(runes) > maxQuotedRunes {
		text = string(runes[:maxQuotedRunes]) + "…"
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func listed(names []string) string {
	var shown []string
	for _, name := range names[:min(len(names), maxListed)] {
		shown = append(shown, quoted(name))
	}
	if more := len(names) - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

func (d *description) describe(changed []string) {
	switch was, is := d.before.isGitFolder(d.gitDir), d.after.isGitFolder(d.gitDir); {
	case was && !is && d.before.common(d.gitDir) != d.gitDir:
		d.say("the worktree is removed")
		return
	case was && !is:
		d.say("the repository is REMOVED, with its history")
		return
	case is && !was && d.after.common(d.gitDir) != d.gitDir:
		d.say("a new worktree")
	case is && !was:
		d.say("a new repository")
	}
	common := d.after.common(d.gitDir)
	d.old, d.now = d.before.store(common), d.after.store(common)
	defer d.old.close()
	defer d.now.close()
	d.describeRefs(changed)
	if slices.Contains(changed, "index") {
		d.describeIndex(common)
	}
	for _, name := range []string{"config", "config.worktree"} {
		if slices.Contains(changed, name) {
			d.describeConfig(d.gitDir + "/" + name)
		}
	}
	d.describeRest(changed)
}

func (d *description) describeRefs(changed []string) {
	if was, is := d.before.line(d.gitDir+"/HEAD"), d.after.line(d.gitDir+"/HEAD"); was != is {
		if branch, symbolic := strings.CutPrefix(is, "ref: "); symbolic {
			d.say("HEAD is now on %s", refName(branch))
		} else {
			d.describeRef("HEAD (detached)", "", is)
		}
	}
	old, now := d.before.refs(d.gitDir), d.after.refs(d.gitDir)
	moved := old.moved(now, changed)
	// New references go last, so that many of them cannot hide a loss.
	var added, altered []string
	for _, name := range moved {
		if old.value(name) == "" {
			added = append(added, name)
		} else {
			altered = append(altered, name)
		}
	}
	for i, name := range slices.Concat(altered, added) {
		if i == maxShownRefs {
			d.say("%d more references are new, and %d moved or removed", min(len(added), len(moved)-i), max(len(altered)-i, 0))
			break
		}
		d.describeRef(refName(name), old.value(name), now.value(name))
	}
}

func refName(name string) string {
	for prefix, word := range map[string]string{"refs/heads/": "branch ", "refs/tags/": "tag ", "refs/remotes/": "remote branch ", "refs/stash": "the stash"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			return word + quoted(rest)
		}
	}
	return quoted(name)
}

func title(s *store, value string) string {
	id := decodeID(value)
	if id == "" {
		return quoted(value)
	}
	c, _ := s.commit(id)
	return strings.TrimSpace(value[:7] + " " + quoted(c.subject))
}

func (d *description) describeRef(name, was, is string) {
	if is == "" {
		d.say("%s is removed; it was at %s", name, title(d.old, was))
		return
	}
	from, to := decodeID(was), decodeID(is)
	commits, whole := d.now.walk([]string{to}, maxWalkedCommits, func(id string) bool { return id == from })
	grows := from != "" && slices.ContainsFunc(commits, func(c commit) bool { return slices.Contains(c.parents, from) })
	if !grows || !whole || slices.ContainsFunc(commits, func(c commit) bool { return len(c.parents) > 1 }) {
		commits = slices.DeleteFunc(commits, func(c commit) bool { return c.id != to && d.old.has(c.id) })
	}
	switch {
	case name == "the stash" || len(commits) == 0 || was == "" && d.old.has(to):
		d.say("%s is now at %s", name, title(d.now, is))
		return
	case was == "" || grows:
		d.say("%s gains %s", name, title(d.now, is))
	default:
		d.say("%s moves to %s, AWAY FROM %s", name, title(d.now, is), title(d.old, was))
	}
	for _, c := range commits[1:min(len(commits), maxListed)] {
		d.say("  after %s %s", hex.EncodeToString([]byte(c.id))[:7], quoted(c.subject))
	}
	if len(commits) > maxListed {
		d.say("  and earlier commits")
	}
}

// describeIndex names what is staged anew and not yet committed.
func (d *description) describeIndex(common string) {
	hash := d.after.hash(common)
	was, _ := d.before.index(d.gitDir, hash)
	is, _ := d.after.index(d.gitDir, hash)
	paths := was.differences(is)
	oldHead, _ := d.old.commit(d.before.refs(common).commit(d.before.line(d.gitDir + "/HEAD")))
	head, _ := d.now.commit(d.after.refs(common).commit(d.after.line(d.gitDir + "/HEAD")))
	var committed []string
	if d.before.isGitFolder(d.gitDir) || head.tree == "" {
		_ = d.now.compare(oldHead.tree, head.tree, "", func(name string, _ version) { committed = append(committed, name) })
	} else {
		paths = nil // all of a clone's files
	}
	slices.Sort(committed)
	paths = slices.DeleteFunc(paths, func(name string) bool {
		_, found := slices.BinarySearch(committed, name)
		return found
	})
	if len(committed) > 0 {
		d.say("HEAD's files change: %s", listed(committed))
	}
	if len(paths) > 0 {
		d.say("the index changes: %s", listed(paths))
	}
}

func (d *description) describeConfig(name string) {
	was, is := d.before.config(name).settings, d.after.config(name).settings
	tell := func(verb string, settings []setting) {
		for _, s := range settings {
			if s, visible := s.shown(); !visible {
				d.say("a setting that holds a credential is %s", verb)
			} else if len(was) > 0 || !slices.Contains(structure, s.pattern()) {
				d.say("setting %s: %s = %s", verb, quoted(s.key()), quoted(s.value))
			}
		}
	}
	tell("removed", lacking(was, is))
	tell("added", lacking(is, was))
}

// describeRest names what the other lines do not account for.
func (d *description) describeRest(changed []string) {
	for _, state := range [][2]string{{"rebase-merge", "a rebase"}, {"rebase-apply", "a rebase or git am"}, {"MERGE_HEAD", "a merge"}, {"CHERRY_PICK_HEAD", "a cherry-pick"}, {"REVERT_HEAD", "a revert"}} {
		if was, is := d.before.kind(d.gitDir+"/"+state[0]), d.after.kind(d.gitDir+"/"+state[0]); was == absent && is != absent {
			d.say("%s is under way", state[1])
		} else if was != absent && is == absent {
			d.say("%s ends", state[1])
		}
	}
	var others []string
	removed := map[string]int{}
	for _, rest := range changed {
		name := path.Join(d.gitDir, rest)
		area, _, _ := strings.Cut(rest, "/")
		switch was, is := d.before.kind(name), d.after.kind(name); {
		case was == folder || is == folder:
		case area == "objects" || area == "logs" || area == "lfs":
			if is == absent {
				removed[area]++
			}
		case area == "reftable":
			others = append(others, "references, in a format that is not shown")
		case area == "hooks" || area == "info" && was != absent || area == "shallow" || !isRoutine(area):
			others = append(others, rest)
		}
	}
	for _, area := range slices.Sorted(maps.Keys(removed)) {
		d.say("removed from %s: %s", area, english.Plural(removed[area], "file", ""))
	}
	if len(others) > 0 {
		d.say("also changed: %s", listed(slices.Compact(others)))
	}
}

// isRoutine reports whether an entry of a git folder is described elsewhere, or is a note of git's own.
func isRoutine(name string) bool {
	return name == strings.ToUpper(name) || slices.Contains(strings.Fields(
		"refs packed-refs index config config.worktree info description commondir gitdir rebase-merge rebase-apply sequencer rr-cache"), name)
}
