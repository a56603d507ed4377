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

func TestUndoGoesBackOneChangeAtATime(t *testing.T) {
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
	Tree{"a": "2\n", "unrelated": "u"}.Check(t, s.workspace)
	_, err = Undo(stateDir, s.workspace)
	Must(t, err)
	if _, err := Undo(stateDir, s.workspace); !errors.Is(err, ErrNothingToUndo) {
		t.Errorf("a third time: %v", err)
	}
	Tree{"a": "1\n", "unrelated": "u"}.Check(t, s.workspace)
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
	s, stateDir := setUp(t, Tree{"large": ""})
	s.change(t, func(c *Call) { OK(t, c.WriteFile("earlier", "e")) })
	Must(t, os.Truncate(filepath.Join(s.workspace, "large"), maxUndoBytes+1))
	var warning string
	s.change(t, func(c *Call) {
		c.Answer = func(q call.Question) error { warning = q.Warning; return nil }
		OK(t, c.Unlink("large"))
	})
	if _, err := os.Stat(filepath.Join(s.history()[1], oldContent)); err == nil || !strings.Contains(warning, "cannot be undone") {
		t.Errorf("warned %q; the copy: %v", warning, err)
	}
	_, err := s.undo()
	wantError(t, err, "no copy was kept")
	Must(t, Forget(stateDir, s.workspace))
	_, err = s.undo()
	Must(t, err)
	Tree{}.Check(t, s.workspace)
}

func TestOldestChangesAreForgotten(t *testing.T) {
	stateDir := Tree{}.Make(t)
	large := strings.Repeat("x", 10_000)
	var s *store
	var all []string
	for range 2 {
		s = newStore(stateDir, Tree{"0": large, "1": large, "2": large}.Make(t))
		for i, name := range []string{"0", "1", "2"} {
			s.change(t, func(c *Call) { OK(t, c.Unlink(name)) })
			all = append(all, s.history()[i])
			Must(t, os.Chtimes(filepath.Join(s.history()[i], string(applied)), time.Time{}, time.Unix(int64(len(all)), 0)))
		}
	}
	for _, test := range []struct {
		here, changes, bytes int
		want                 string
	}{{9, 5, 1 << 20, "-+++++"}, {9, 9, 45_000, "--++++"}, {2, 9, 1 << 20, "--+-++"}, {0, 0, 0, "-----+"}} {
		s.prune(test.here, test.changes, int64(test.bytes))
		for i, dir := range all {
			if _, err := os.Stat(dir); (err == nil) != (test.want[i] == '+') {
				t.Errorf("%+v: change %d: %v", test, i, err)
			}
		}
	}
}

// withSample gives a workspace just after the change in testdata/v1.
func withSample(t *testing.T) *store {
	s, _ := setUp(t, newTree)
	Must(t, os.CopyFS(filepath.Join(s.dir, s.key+lastSuffix), os.DirFS("testdata/v1")))
	return s
}

func TestVersion1SampleJoinsTheHistory(t *testing.T) {
	s := withSample(t)
	s.change(t, func(c *Call) { OK(t, c.WriteFile("edit", "newer")) })
	list, err := History(filepath.Dir(s.dir), s.workspace)
	if err != nil || len(list) != 2 || list[0].Summary[0] != "modify edit" || list[1].Paths != 14 || list[1].Time.IsZero() {
		t.Fatalf("the history is %+v (%v)", list, err)
	}
	for _, want := range []Tree{newTree, oldTree} {
		_, err := s.undo()
		Must(t, err)
		want.Check(t, s.workspace)
	}
}

func TestUnusableStorage(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{string(applied), `{"version":3,"steps":{}}`, "upgrade Cordon"},
		{string(applied), `{"version":1,"steps":[`, "is damaged"},
		{oldContent, strings.Repeat("?", 100), "is damaged"},
		{oldContent, "", "is damaged"},
	} {
		s := withSample(t)
		Tree{test.file: test.content}.Write(t, filepath.Join(s.dir, s.key+lastSuffix))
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
