//go:build unix

package journal

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "cordon/runtime/internal/vfs/vfstest"
)

func wantModes(t *testing.T, dir string, want map[string]fs.FileMode) {
	t.Helper()
	for name, mode := range want {
		info, err := os.Stat(filepath.Join(dir, name))
		Must(t, err)
		if got := info.Mode() &^ fs.ModeDir; got != mode {
			t.Errorf("%s has mode %v, want %v", name, got, mode)
		}
	}
}

func TestModesAreKept(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	s, _ := setUp(t, Tree{"script": "s", "private": "p", "setuid": "u", "d/tool": "t", "plain": "p", "other": "o"})
	first := map[string]fs.FileMode{"script": 0o775, "private": 0o600, "d": 0o700, "d/tool": 0o555, "plain": 0o644, "other": 0o755}
	for name, mode := range first {
		Must(t, os.Chmod(filepath.Join(s.workspace, name), mode))
	}
	Must(t, os.Chmod(filepath.Join(s.workspace, "setuid"), 0o755|fs.ModeSetuid))
	shown := s.change(t, func(c *Call) {
		for _, name := range []string{"script", "setuid", "private.tmp", "new"} {
			OK(t, c.WriteFile(name, "changed"))
		}
		OK(t, c.Rename("private.tmp", "private"))
		OK(t, c.Rename("d", "e"))
		OK(t, c.Rename("other", "plain"))
		OK(t, c.Mkdir("folder", 0o777))
	})
	wantModes(t, s.workspace, map[string]fs.FileMode{
		"script": 0o775, "private": 0o600, "setuid": 0o755, "e": 0o700, "e/tool": 0o555, "plain": 0o755, "new": 0o640, "folder": 0o750,
	})
	for _, change := range shown {
		if note := map[string]string{"plain": "the mode changes from 0644 to 0755", "e/tool": "the file is executable"}[change.Path]; !strings.HasPrefix(change.Diff, note) {
			t.Errorf("%s is shown as %q", change.Path, change.Diff)
		}
	}

	first["script"] = 0o700 // a later chmod stays
	Must(t, os.Chmod(filepath.Join(s.workspace, "script"), 0o700))
	_, err := s.undo()
	Must(t, err)
	wantModes(t, s.workspace, first)
}

func TestOwnerIsKept(t *testing.T) {
	s, _ := setUp(t, Tree{"a": "old"})
	path := filepath.Join(s.workspace, "a")
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("this user cannot give a file away")
	}
	s.change(t, func(c *Call) { OK(t, c.WriteFile("a", "new")) })
	if info, err := os.Stat(path); err != nil || *ownerOf(info) != (owner{1234, 5678}) {
		t.Errorf("the owner changed (%v)", err)
	}
}

func TestHardLinksAreNotWrittenThrough(t *testing.T) {
	s, _ := setUp(t, Tree{"a": "old"})
	for _, name := range []string{"b", "agent.hcl"} {
		Must(t, os.Link(filepath.Join(s.workspace, "a"), filepath.Join(s.workspace, name)))
	}
	s.change(t, func(c *Call) {
		OK(t, c.WriteFile("a", "A"))
		OK(t, c.WriteFile("b", "B"))
	})
	Tree{"a": "A", "b": "B", "agent.hcl": "old"}.Check(t, s.workspace)
}

func TestStorageIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	s, _ := setUp(t, oldTree)
	Must(t, s.commitCall(stageAll(t, s.workspace)))
	last := filepath.Base(s.history()[0])
	wantModes(t, s.dir, map[string]fs.FileMode{".": 0o700, "lock": 0o600, last: 0o700, last + "/old": 0o600, last + "/applied.json": 0o600})
}
