// Package gitrepo lets a confined command use git. It finds the workspace's
// repository, says what the command is shown of it, judges what the command
// wrote there, and sums that up for a person.
//
// It never runs git, and follows no link in a repository: a command, or whoever
// sent the workspace, may have written all that it reads.
package gitrepo

import (
	"path/filepath"
	"slices"
	"sync"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// Options describe one command.
type Options struct {
	Command *rights.Command
	// Env is the host's environment.
	Env []string
	// Draft, which may be nil, returns what the command sees but the host does not
	// have yet: a folder that mirrors absolute paths, and the paths that are removed.
	Draft func() (dir string, removed []string)
}

// View is git as one command finds it.
type View struct {
	// Files takes the place of a staged command's own rights while it runs.
	Files *rights.Rights
	// Outside holds what the command must read of its repository outside the workspace.
	Outside []string

	workspace string
	env       []string
	draft     func() (string, []string)
	command   *rights.Command
	// own is the workspace's repository, or zero, and ownPlaces what of it needs no grant.
	own       repository
	ownPlaces []string

	// mu guards the rest, as a job's view is renewed while it runs.
	mu    sync.Mutex
	start *tree
	sight Sight
	// repositories holds own and those below the workspace.
	repositories []repository
	standIns     map[string][]byte
	unseen       []string
	failed       bool
}

// NoteFailure tells Judge that the command failed, so that objects which it left with nothing else are of no use.
func (v *View) NoteFailure() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.failed = true
}

// Open finds the workspace's repository.
func Open(o Options) *View {
	v := &View{workspace: filepath.ToSlash(o.Command.Files.Workspace), env: o.Env, draft: o.Draft, command: o.Command}
	v.start = v.currentTree()
	r, found := v.start.find(v.workspace, v.getenv("HOME"))
	if !found {
		v.Files = o.Command.GitFiles(nil)
		return v
	}
	v.own = r
	v.ownPlaces = []string{r.common}
	if r.top == v.workspace {
		v.ownPlaces = append(v.ownPlaces, r.top+"/.git")
	}
	v.Files = o.Command.GitFiles(v.ownPlaces)
	if v.command.Git && v.Files.Covers(rights.Read, r.common) {
		v.Outside = slices.DeleteFunc([]string{r.common, r.top + "/.git"}, func(name string) bool { return isWithin(v.workspace, name) })
	}
	return v
}

func (v *View) currentTree() *tree {
	if v.draft == nil {
		return hostTree()
	}
	return draftTree(v.draft())
}

// name returns a path in the form that package rights takes.
func (v *View) name(absolute string) string { return hostpath.Name(v.workspace, absolute) }

func (v *View) readable(name string) bool { return v.Files.Read(name).Allowed }
