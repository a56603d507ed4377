//go:build unix

package journal

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
)

// What a program may do and a module cannot: links, modes and read-only trees.
var (
	oldForms = Tree{
		"file-link": "f", "folder-link": Folder, "folder-link/x": "x", "link-link": "-> a", "link-folder": "-> shut",
		"tool": "t", "shared": Folder, "shut": Folder, "shut/edit": "1", "cache": Folder, "cache/m": Folder, "cache/m/go": "g",
	}
	oldModes = map[string]fs.FileMode{"tool": 0o644, "shared": 0o755, "shut": 0o555, "cache": 0o775 | fs.ModeSetgid, "cache/m": 0o555, "cache/m/go": 0o444}
	newForms = Tree{
		"file-link": "-> tool", "folder-link": "-> /nowhere", "link-link": "-> b", "link-folder": Folder, "link-folder/edit": "o",
		"tool": "t", "shared": Folder, "shared/new": "n", "shut": Folder, "shut/edit": "2",
	}
	newModes = map[string]fs.FileMode{
		"tool": 0o755, "shared": 0o570 | fs.ModeSetgid | fs.ModeSticky, "shut": 0o555, "link-folder": 0o555, "link-folder/edit": 0o444,
	}
)

func setUpForms(t *testing.T) (s *store, stateDir string) {
	s, stateDir = setUp(t, oldForms)
	for name, mode := range oldModes {
		Must(t, os.Chmod(filepath.Join(s.workspace, name), mode))
	}
	t.Cleanup(func() {
		root, err := nofollow.Open(filepath.Dir(s.workspace))
		Must(t, err)
		defer root.Close()
		Must(t, root.RemoveTree(filepath.Base(s.workspace)))
	})
	return s, stateDir
}

func (s *store) commitForms(t *testing.T) error {
	w := s.walker()
	defer w.Close()
	paths := maps.Clone(oldForms)
	maps.Copy(paths, newForms)
	var changes []vfs.Change
	for p := range paths {
		e, err := w.Find(p)
		Must(t, err)
		c := vfs.Change{Path: p, Before: vfs.StampOf(e.Info)}
		c.Perm, c.HasPerm = newModes[p]
		switch content, stays := newForms[p]; {
		case !stays:
		case content == Folder:
			c.Folder = true
		case strings.HasPrefix(content, "-> "):
			c.Link = content[3:]
		default:
			c.Source = filepath.Join(Tree{"source": content}.Make(t), "source")
			c.Perm |= fs.ModeSetuid | fs.ModeSetgid
			Must(t, os.Chmod(c.Source, c.Perm))
		}
		changes = append(changes, c)
	}
	c := Start(t, s.workspace, writeAll)
	return s.commit(t.Context(), Options{Rights: c.Rights, Supervisor: c}, changes)
}

// A store whose every action fails from some point leaves what a kill there would.
func TestEveryFormIsAllOldOrAllNew(t *testing.T) {
	for _, job := range []string{"apply", "undo"} {
		outcomes := map[bool]int{}
		for at, reached := 0, true; reached; at++ {
			s, stateDir := setUpForms(t)
			if job == "undo" {
				Must(t, s.commitForms(t))
			}
			reached = false
			s.beforeAction(func(n int) error {
				if n < at {
					return nil
				}
				reached = true
				return fs.ErrClosed
			})
			var err error
			if job == "undo" {
				_, err = s.undo()
			} else {
				err = s.commitForms(t)
			}
			if !reached {
				Must(t, err)
			}
			Must(t, Recover(stateDir, s.workspace))
			isNew := maps.Equal(Snapshot(t, s.workspace), newForms)
			outcomes[isNew]++
			if isNew {
				wantModes(t, s.workspace, newModes)
				_, err := newStore(stateDir, s.workspace).undo()
				Must(t, err)
			}
			oldForms.Check(t, s.workspace)
			wantModes(t, s.workspace, oldModes)
		}
		if outcomes[true] < 5 || outcomes[false] < 5 {
			t.Errorf("%s ended new or not: %v", job, outcomes)
		}
	}
}

func TestTwoCallsMakeOneFolder(t *testing.T) {
	s, _ := setUp(t, Tree{})
	calls := map[string]*Call{"new/f0": Start(t, s.workspace, writeAll), "new/f1": Start(t, s.workspace, writeAll)}
	for name, c := range calls {
		OK(t, c.Mkdir("new", 0o777))
		OK(t, c.WriteFile(name, "x"))
	}
	for _, c := range calls {
		Must(t, s.commitCall(c))
	}
	Tree{"new": Folder, "new/f0": "x", "new/f1": "x"}.Check(t, s.workspace)
}
