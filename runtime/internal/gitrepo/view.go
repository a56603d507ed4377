// Package gitrepo lets a confined command use git. It finds the workspace's
// repository, says what the command is shown of it, judges what the command
// wrote there, and sums that up for a person.
//
// It never runs git, and follows no link in a repository: a command, or whoever
// sent the workspace, may have written all that it reads.
package gitrepo

import (
	"bytes"
	"crypto"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/internal/base/hostpath"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// Options describe one command.
type Options struct {
	Command *rights.Command
	// Env is the host's environment.
	Env []string
	// Draft holds the changes that the command sees but the host does not have yet.
	Draft []vfs.Change
}

// View is git as one command finds it. It is not safe for concurrent use.
type View struct {
	// Files takes the place of the command's own rights. Its roots include the
	// repository's folders outside the workspace. Commit only what Judge returns.
	Files *rights.Rights
	// Unseen names the tracked files whose changes git is kept from seeing.
	Unseen []string

	workspace string
	env       []string
	draft     []vfs.Change
	mayWrite  bool
	start     *tree
	// own is the workspace's repository, or zero.
	own repository
	// repositories holds it and those below the workspace.
	repositories []repository
	standIns     map[string]StandIn
	// ignored holds patterns for the masked files.
	ignored []string
}

// StandIn is what a command is shown in place of a file.
type StandIn struct {
	Content []byte
	Perm    fs.FileMode
	ModTime time.Time
}

// Open finds the workspace's repository.
func Open(o Options) *View {
	v := &View{workspace: filepath.ToSlash(o.Command.Files.Workspace), env: o.Env, draft: o.Draft, mayWrite: o.Command.Git}
	v.start = hostTree().with(v.workspace, o.Draft)
	var own []string
	if r, found := v.start.find(v.workspace, v.getenv("HOME")); found {
		v.own, v.repositories = r, []repository{r}
		own = slices.Compact([]string{r.top + "/.git", r.common})
	}
	v.Files = o.Command.GitFiles(own)
	return v
}

// name returns a path in the form that package rights takes.
func (v *View) name(absolute string) string { return hostpath.Name(v.workspace, absolute) }

func (v *View) readable(name string) bool { return v.Files.Read(name).Allowed }

// StandIns takes the absolute paths of what is masked and of each .git that the
// command can see. It returns, by absolute path:
//
//   - each configuration file, without its credentials;
//   - each tracked file that only a default denies and that holds just what git has;
//   - each index that has other files which the command cannot read, with those marked for git to leave alone.
func (v *View) StandIns(masked, gitEntries []string) map[string]StandIn {
	v.standIns = map[string]StandIn{}
	gitDirs := []string{v.own.common}
	for _, entry := range gitEntries {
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
	byTop := map[string][]string{}
	for _, r := range v.repositories {
		byTop[r.top] = nil
	}
	for _, name := range masked {
		top := v.topOf(name, byTop)
		if rest, ok := within(top, name); ok && rest != "" {
			byTop[top] = append(byTop[top], rest)
			v.ignored = append(v.ignored, "/"+escapeIgnored.Replace(rest))
		}
	}
	for _, r := range v.repositories {
		if v.readable(r.gitDir + "/index") {
			v.hideTracked(r, byTop[r.top])
		}
	}
	return v.standIns
}

var escapeIgnored = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// topOf returns the nearest of tops above name, or else the workspace, where a command may make a repository.
func (v *View) topOf(name string, tops map[string][]string) string {
	for dir := path.Dir(name); !isRoot(dir); dir = path.Dir(dir) {
		if _, found := tops[dir]; found {
			return dir
		}
	}
	return v.workspace
}

func (v *View) standIn(name string, content []byte) {
	s := StandIn{Content: content, Perm: 0o644}
	if c, drafted := v.start.changes[name]; drafted {
		s.ModTime = c.ModTime
	} else if info, err := os.Lstat(name); err == nil {
		s.Perm, s.ModTime = info.Mode().Perm(), info.ModTime()
	}
	v.standIns[name] = s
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
			v.standIn(name, []byte(formatConfig(c.shown())))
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
		v.standIn(r.gitDir+"/index", x.format(hash))
	}
}

// showTracked shows a masked file if that gives away nothing that git would not.
func (v *View) showTracked(name string, e entry, hash crypto.Hash) bool {
	data, err := v.start.read(name, maxTextBytes)
	if err != nil {
		return false
	}
	if blobID(data, hash) != e.id && blobID(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), hash) != e.id {
		if e.flags&skipWorktree == 0 {
			v.Unseen = append(v.Unseen, v.name(name))
		}
		return false
	}
	if _, withheld := v.Files.Withheld(name); withheld || !v.mayWrite {
		return false
	}
	v.standIn(name, data)
	return true
}

func blobID(data []byte, hash crypto.Hash) string {
	sum := hash.New()
	_, _ = fmt.Fprintf(sum, "blob %d\x00", len(data))
	sum.Write(data)
	return string(sum.Sum(nil))
}
