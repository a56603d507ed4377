package journal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cordon/runtime/internal/call"
	. "cordon/runtime/internal/vfs/vfstest"
)

func TestUndoTakesBackOnlyTheLastChange(t *testing.T) {
	s, stateDir := setUp(t, Tree{"a": "1\n"})
	s.change(t, func(c *Call) { OK(t, c.WriteFile("a", "2\n")) })
	s.change(t, func(c *Call) { OK(t, c.WriteFile("a", "3\n")) })
	Tree{"unrelated": "u"}.Write(t, s.workspace)
	if _, err := Undo(stateDir, Tree{}.Make(t)); !errors.Is(err, ErrNothingToUndo) {
		t.Errorf("in another workspace: %v", err)
	}
	done, err := Undo(stateDir, s.workspace)
	if want := []call.Change{{Path: "a", Action: call.Modify, Diff: "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-3\n+2\n"}}; !slices.Equal(done, want) {
		t.Errorf("got %v (%v)", done, err)
	}
	if _, err := Undo(stateDir, s.workspace); !errors.Is(err, ErrNothingToUndo) {
		t.Errorf("a second time: %v", err)
	}
	Tree{"a": "2\n", "unrelated": "u"}.Check(t, s.workspace)
}

func TestUndoRefusesToOverwriteLaterEdits(t *testing.T) {
	for _, path := range []string{"edit", "made", "drop", "to/x", "to/more", "from"} {
		s, _ := setUp(t, oldTree)
		Must(t, s.commitCall(stageAll(t, s.workspace)))
		Tree{path: strings.Repeat("!", len(newTree[path]))}.Write(t, s.workspace)
		edited := Snapshot(t, s.workspace)
		_, err := s.undo()
		wantConflict(t, err, path)
		edited.Check(t, s.workspace)

		Must(t, os.Remove(filepath.Join(s.workspace, path)))
		if content, ok := newTree[path]; ok {
			Tree{path: content}.Write(t, s.workspace)
		}
		_, err = s.undo()
		Must(t, err)
		oldTree.Check(t, s.workspace)
	}
}

func TestTooLargeToUndoIsSaidBeforehand(t *testing.T) {
	s, _ := setUp(t, Tree{"large": ""})
	Must(t, os.Truncate(filepath.Join(s.workspace, "large"), maxUndoBytes+1))
	shown := s.change(t, func(c *Call) { OK(t, c.Unlink("large")) })
	if _, err := os.Stat(filepath.Join(s.last, oldContent)); err == nil || !strings.Contains(shown[0].Diff, "cannot be undone") {
		t.Errorf("shown %v; the copy: %v", shown, err)
	}
	_, err := s.undo()
	wantError(t, err, "no copy was kept")
}

func TestOldestWorkspacesAreForgotten(t *testing.T) {
	stateDir := Tree{}.Make(t)
	var stores []*store
	for i := range 4 {
		s := newStore(stateDir, Tree{"a": strings.Repeat("x", 10_000)}.Make(t))
		s.change(t, func(c *Call) { OK(t, c.Unlink("a")) })
		Must(t, os.Chtimes(filepath.Join(s.last, string(applied)), time.Time{}, time.Unix(int64(i+1), 0)))
		stores = append(stores, s)
	}
	for _, test := range []struct{ changes, bytes, want int }{{3, 1 << 20, 3}, {3, 25_000, 2}, {0, 0, 1}} {
		stores[3].prune(test.changes, int64(test.bytes))
		for i, s := range stores {
			if _, err := os.Stat(s.last); (err == nil) != (i >= len(stores)-test.want) {
				t.Errorf("%+v: workspace %d: %v", test, i, err)
			}
		}
	}
}

// withSample gives a workspace just after the change in testdata/v1.
func withSample(t *testing.T) *store {
	s, _ := setUp(t, newTree)
	Must(t, os.CopyFS(s.last, os.DirFS("testdata/v1")))
	return s
}

func TestVersion1Sample(t *testing.T) {
	s := withSample(t)
	_, err := s.undo()
	Must(t, err)
	oldTree.Check(t, s.workspace)
}

func TestUnusableStorage(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{string(applied), `{"version":3,"steps":{}}`, "upgrade Cordon"},
		{string(applied), `{"version":1,"steps":[`, "is damaged"},
		{oldContent, strings.Repeat("?", 100), "is damaged"},
		{oldContent, "", "is damaged"},
	} {
		s := withSample(t)
		Tree{test.file: test.content}.Write(t, s.last)
		_, err := s.undo()
		wantError(t, err, test.want)
		newTree.Check(t, s.workspace)
	}

	s, stateDir := setUp(t, oldTree)
	Tree{string(exchanging): `{"version":3}`}.Write(t, s.work)
	wantError(t, Recover(stateDir, s.workspace), "upgrade Cordon")
	wantError(t, s.commitCall(stageAll(t, s.workspace)), "upgrade Cordon")
	wantError(t, newStore("", s.workspace).commitCall(stageAll(t, s.workspace)), "state folder")
	wantError(t, newStore(filepath.Join(s.workspace, "stay"), s.workspace).commitCall(stageAll(t, s.workspace)), "cannot keep a journal")
	oldTree.Check(t, s.workspace)
}
