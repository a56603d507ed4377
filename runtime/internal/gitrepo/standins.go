package gitrepo

import (
	"bytes"
	"crypto"
	"fmt"
	"path"
	"slices"
	"strings"

	"cordon/runtime/rights"
)

// Sight is what a sandbox found in a command's folders, by absolute paths.
type Sight struct {
	// Hidden holds what is masked by taking it away, and Replaced the files that show other content.
	Hidden, Replaced []string
	// Gits holds the entries called .git.
	Gits []string
}

// StandIns returns what the command is to find in place of some files, by absolute path:
//
//   - each configuration file, without its credentials;
//   - each tracked file that only a default denies and that holds just what git has;
//   - each index that has other files which the command cannot read, with those marked for git to leave alone.
func (v *View) StandIns(sight Sight) map[string][]byte {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.sight = sight
	v.makeStandIns()
	return v.standIns
}

// Renew returns the stand-ins for paths that have changed while the command runs.
func (v *View) Renew(paths []string) map[string][]byte {
	v.mu.Lock()
	defer v.mu.Unlock()
	stale := false
	for _, name := range paths {
		if above, _, inGit := strings.Cut(name, "/.git/"); inGit && !slices.Contains(v.sight.Gits, above+"/.git") {
			v.sight.Gits = append(v.sight.Gits, above+"/.git")
		}
		_, stoodIn := v.standIns[name]
		stale = stale || stoodIn || slices.Contains([]string{"index", "config", "config.worktree"}, path.Base(name))
	}
	if stale {
		v.start = v.currentTree()
		v.makeStandIns()
	}
	return v.standIns
}

// Unseen names the tracked files whose changes git is kept from seeing.
func (v *View) Unseen() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.unseen
}

func (v *View) makeStandIns() {
	v.standIns, v.repositories, v.unseen = map[string][]byte{}, nil, nil
	if v.own.top != "" {
		v.repositories = []repository{v.own}
	}
	gitDirs := []string{v.own.common}
	for _, entry := range v.sight.Gits {
		gitDirs = append(gitDirs, entry)
		if r, found := v.start.repositoryAt(path.Dir(entry)); found && r != v.own {
			v.repositories = append(v.repositories, r)
		}
	}
	slices.Sort(gitDirs)
	for _, gitDir := range slices.Compact(gitDirs) {
		if gitDir != "" && v.start.kind(gitDir) == folder {
			v.hideCredentials(gitDir)
		}
	}
	byTop := v.byTop(slices.Concat(v.sight.Hidden, v.sight.Replaced))
	for _, r := range v.repositories {
		if v.readable(r.gitDir + "/index") {
			v.hideTracked(r, byTop[r.top])
		}
	}
}

// byTop sorts paths by the nearest repository above them, or else under the
// workspace, where a command may make one. It returns them as seen from there.
func (v *View) byTop(names []string) map[string][]string {
	sorted := map[string][]string{}
	for _, r := range v.repositories {
		sorted[r.top] = nil
	}
	for _, name := range names {
		top := path.Dir(name)
		for _, found := sorted[top]; !found && top != v.workspace && !isRoot(top); _, found = sorted[top] {
			top = path.Dir(top)
		}
		if _, found := sorted[top]; !found && v.own.top != "" {
			top = v.own.top
		}
		if rest, ok := within(top, name); ok && !isRoot(top) {
			sorted[top] = append(sorted[top], rest)
		}
	}
	return sorted
}

func (v *View) hideCredentials(gitDir string) {
	var files []string
	for _, dir := range v.start.innerGitFolders(gitDir) {
		files = append(files, dir+"/config", dir+"/config.worktree")
	}
	for i := 0; i < len(files); i++ {
		name := files[i]
		if _, done := v.standIns[name]; done || v.start.kind(name) != file || !v.readable(name) {
			continue
		}
		c := v.start.config(name)
		// An included file may be tracked, and then must not seem changed for nothing.
		if isWithin(gitDir, name) || !slices.Equal(c.shown(), c.settings) {
			v.standIns[name] = append([]byte{}, formatConfig(c.shown())...)
		}
		for _, s := range c.settings {
			if p := s.pattern(); (p == "include.path" || p == "includeif.*.path") && !slices.Contains(files, v.expand(path.Dir(name), s.value)) {
				files = append(files, v.expand(path.Dir(name), s.value))
			}
		}
	}
}

// hideTracked keeps git from taking a file that it cannot read for changed or
// removed. masked holds paths from the repository's top.
func (v *View) hideTracked(r repository, masked []string) {
	seesAll := v.Files.Covers(rights.Read, r.top)
	if seesAll && len(masked) == 0 {
		return
	}
	hash := v.start.hash(r.common)
	x, err := v.start.index(r.gitDir, hash)
	if err != nil {
		return // and Judge lets nothing land in this repository
	}
	marked := false
	mark := func(entries []entry) {
		for i := range entries {
			if entries[i].flags&(skipWorktree|stageBits) == 0 {
				entries[i].flags |= skipWorktree
				marked = true
			}
		}
	}
	for _, rest := range masked {
		mark(x.from(rest + "/"))
		if entries := x.at(rest); len(entries) > 0 && !v.showTracked(r.top+"/"+rest, entries[0], hash) {
			mark(entries)
		}
	}
	if !seesAll {
		for i, e := range x.entries {
			name := r.top + "/" + e.path
			if _, shown := v.standIns[name]; !shown && !v.readable(name) {
				mark(x.entries[i : i+1])
			}
		}
	}
	if marked {
		v.standIns[r.gitDir+"/index"] = x.format(hash)
	}
}

// showTracked shows a masked file if that gives away nothing that git would not.
func (v *View) showTracked(name string, e entry, hash crypto.Hash) bool {
	data, err := v.start.read(name, maxTextBytes)
	if err != nil {
		return false
	}
	if !e.holds(data, hash) {
		if e.flags&skipWorktree == 0 {
			v.unseen = append(v.unseen, v.name(name))
		}
		return false
	}
	if _, withheld := v.Files.Withheld(name); withheld || !v.command.Git {
		return false
	}
	v.standIns[name] = data
	return true
}

// holds reports whether data is what git has, whichever line ends it checked out.
func (e entry) holds(data []byte, hash crypto.Hash) bool {
	return blobID(data, hash) == e.id || blobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), hash) == e.id
}

func blobID(data []byte, hash crypto.Hash) string {
	sum := hash.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return string(sum.Sum(nil))
}

const (
	largePackBytes = 16 << 20
	maxLargePacks  = 32
)

// LargePacks returns the packs that are better mounted read-only. Git sets the
// time of a pack in which it finds an object, and an overlay copies it for that.
func (v *View) LargePacks() (packs []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.own.top == "" || !v.command.Git {
		return nil
	}
	dir := v.own.common + "/objects/pack"
	for _, name := range v.start.list(dir) {
		if path.Ext(name) != ".pack" || len(packs) == maxLargePacks || !v.readable(dir+"/"+name) {
			continue
		}
		if pack, err := v.start.open(dir + "/" + name); err == nil {
			if pack.Size() >= largePackBytes {
				packs = append(packs, dir+"/"+name)
			}
			pack.close()
		}
	}
	return packs
}
