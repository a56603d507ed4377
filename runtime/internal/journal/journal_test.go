package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/call"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/runtime/rights"
)

var writeAll = rights.Grant{Write: Rules("**")}

// stageAll makes one change of every kind, which turns oldTree into newTree.
var (
	oldTree = Tree{
		"edit": "old\n", "drop": "drop\n", "stay": "stay\n", "from": Folder, "from/x": "x\n", "from.txt": "t\n",
		"was-file": "f\n", "was-folder": Folder, "was-folder/y": "y\n", "was-link": "-> stay", "d": Folder, "d/edit": "1\n",
	}
	newTree = Tree{
		"edit": "new\n", "made": "made\n", "stay": "stay\n", "to": Folder, "to/x": "x\n", "from.txt": "T\n",
		"was-file": Folder, "was-file/z": "z\n", "was-folder": "f\n", "was-link": "l\n", "d": Folder, "d/edit": "2\n",
	}
)

func stageAll(t T, workspace string) *Call {
	c := Start(t, workspace, writeAll)
	for _, name := range []string{"drop", "was-file", "was-folder/y", "was-link"} {
		OK(t, c.Unlink(name))
	}
	OK(t, c.Rmdir("was-folder"))
	OK(t, c.Mkdir("was-file", 0o777))
	OK(t, c.Rename("from", "to"))
	for _, name := range []string{"edit", "made", "from.txt", "was-file/z", "was-folder", "was-link", "d/edit"} {
		OK(t, c.WriteFile(name, newTree[name]))
	}
	return c
}

func setUp(t T, tree Tree) (s *store, stateDir string) {
	stateDir = Tree{}.Make(t)
	return newStore(stateDir, tree.Make(t)), stateDir
}

func (s *store) commitCall(c *Call) error {
	changes, err := c.Changes()
	if err != nil {
		return err
	}
	return s.commit(context.Background(), Options{Rights: c.Rights, Supervisor: c}, changes)
}

// change commits what do stages, and returns what the supervisor was shown.
func (s *store) change(t T, do func(c *Call)) (shown []call.Change) {
	t.Helper()
	c := Start(t, s.workspace, writeAll)
	c.Answer = func(q call.Question) error { shown = q.Changes; return nil }
	do(c)
	Must(t, s.commitCall(c))
	return shown
}

func wantConflict(t *testing.T, err error, path string) {
	t.Helper()
	if conflict, ok := errors.AsType[*ConflictError](err); !ok || conflict.Path != path {
		t.Errorf("got %v, want a conflict at %s", err, path)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestCommitAsksThenApplies(t *testing.T) {
	s, _ := setUp(t, oldTree)
	c := stageAll(t, s.workspace)
	var shown []string
	c.Answer = func(q call.Question) error {
		oldTree.Check(t, s.workspace)
		for _, change := range q.Changes {
			shown = append(shown, fmt.Sprint(change.Action, " ", change.Path, " ", change.Folder))
		}
		return nil
	}
	Must(t, s.commitCall(c))
	newTree.Check(t, s.workspace)
	want := []string{
		"modify d/edit false", "delete drop false", "modify edit false", "delete from true", "delete from/x false",
		"modify from.txt false", "create made false", "create to true", "create to/x false", "modify was-file true",
		"create was-file/z false", "modify was-folder false", "delete was-folder/y false", "modify was-link false",
	}
	if !slices.Equal(shown, want) || len(c.Done(rights.Write)) != len(want) {
		t.Errorf("asked about\n%q\nand reported\n%q", shown, c.Done(rights.Write))
	}
}

func TestRefusalChangesNothing(t *testing.T) {
	s, stateDir := setUp(t, oldTree)
	c := stageAll(t, s.workspace)
	c.Answer = func(call.Question) error {
		return &call.DeniedError{Decision: rights.Decision{Kind: rights.Write, Target: "edit"}}
	}
	if _, denied := errors.AsType[*call.DeniedError](s.commitCall(c)); !denied || len(c.Denied()) != 1 || c.Done(rights.Write) != nil {
		t.Errorf("observed %v", c.Events())
	}
	oldTree.Check(t, s.workspace)
	Tree{}.Check(t, stateDir)
}

func TestPathsAreCheckedAgain(t *testing.T) {
	s, _ := setUp(t, oldTree)
	c := stageAll(t, s.workspace)
	c.Rights = &rights.Rights{Workspace: s.workspace, Grant: writeAll, Protected: Rules("to/x")}
	c.Answer = func(call.Question) error { return errors.New("asked") }
	if err := s.commitCall(c); !slices.Equal(c.Denied(), []string{"to/x"}) {
		t.Errorf("got %v", err)
	}
	oldTree.Check(t, s.workspace)
}

func TestCancellingChangesNothing(t *testing.T) {
	s, stateDir := setUp(t, oldTree)
	c := stageAll(t, s.workspace)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Answer = func(call.Question) error { cancel(); return nil }
	changes, _ := c.Changes()
	if err := Commit(ctx, Options{StateDir: stateDir, Rights: c.Rights, Supervisor: c}, changes); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	oldTree.Check(t, s.workspace)
}

func TestNobodyIsAskedAboutNothing(t *testing.T) {
	s, stateDir := setUp(t, oldTree)
	shown := s.change(t, func(c *Call) {
		OK(t, c.WriteFile("edit", oldTree["edit"]))
		OK(t, c.WriteFile("passing", "p"))
		OK(t, c.Unlink("passing"))
		OK(t, c.Rename("from", "to"))
		OK(t, c.Rename("to", "from"))
	})
	if shown != nil {
		t.Errorf("asked about %v", shown)
	}
	Tree{}.Check(t, stateDir)
}

func TestEditsByOthersAreKept(t *testing.T) {
	for path, edit := range map[string]func(dir string){
		"edit":     func(dir string) { Tree{"edit": "the user's\n"}.Write(t, dir) },
		"drop":     func(dir string) { Tree{"drop": "wanted after all\n"}.Write(t, dir) },
		"made":     func(dir string) { Tree{"made": "the user's\n"}.Write(t, dir) },
		"to":       func(dir string) { Tree{"to": "the user's"}.Write(t, dir) },
		"from/new": func(dir string) { Tree{"from/new": "n"}.Write(t, dir) },
		"from.txt": func(dir string) { Must(t, os.Remove(filepath.Join(dir, "from.txt"))) },
		"d/edit": func(dir string) { // the same file, but now by way of a link
			Must(t, os.Rename(filepath.Join(dir, "d"), filepath.Join(dir, ".git")))
			Tree{"d": "-> .git"}.Write(t, dir)
		},
	} {
		for _, whileAsking := range []bool{false, true} {
			s, _ := setUp(t, oldTree)
			c := stageAll(t, s.workspace)
			var want Tree
			c.Answer = func(call.Question) error { edit(s.workspace); want = Snapshot(t, s.workspace); return nil }
			if !whileAsking {
				Must(t, c.Answer(call.Question{}))
				c.Answer = func(call.Question) error { return errors.New("asked about what cannot be applied") }
			}
			wantConflict(t, s.commitCall(c), path)
			want.Check(t, s.workspace)
		}
	}
}

func TestEditBetweenReadingAndWriting(t *testing.T) {
	s, _ := setUp(t, Tree{"a": "1"})
	c := Start(t, s.workspace, writeAll)
	text, err := c.ReadFile("a")
	Must(t, err)
	Tree{"a": "the user's"}.Write(t, s.workspace)
	OK(t, c.WriteFile("a", text+"2"))
	wantConflict(t, s.commitCall(c), "a")
}

func TestEditAtEveryStepIsKept(t *testing.T) {
	for _, name := range []string{"edit", "made"} {
		for at, reached := 0, true; reached; at++ {
			s, _ := setUp(t, oldTree)
			reached = false
			s.beforeAction(func(n int) error {
				if n == at {
					reached = true
					Tree{name: "the user's"}.Write(t, s.workspace)
				}
				return nil
			})
			err := s.commitCall(stageAll(t, s.workspace))
			if got := Snapshot(t, s.workspace); reached && got[name] != "the user's" {
				t.Fatalf("an edit of %s before action %d was lost (%v)", name, at, err)
			} else if (err == nil) != (got["d/edit"] == newTree["d/edit"]) {
				t.Fatalf("at action %d the result %v does not fit %q", at, err, got)
			}
		}
	}
}

// Each store locks through a descriptor of its own, as another process would.
func TestOfSeveralAtOnceOneWins(t *testing.T) {
	s, stateDir := setUp(t, Tree{"a": "", "b": ""})
	errs := make([]error, 6)
	var asked, done sync.WaitGroup
	asked.Add(len(errs))
	for i := range errs {
		c := Start(t, s.workspace, writeAll)
		c.Answer = func(call.Question) error { asked.Done(); asked.Wait(); return nil }
		OK(t, c.WriteFile("a", fmt.Sprint(i)))
		OK(t, c.WriteFile("b", fmt.Sprint(i)))
		done.Go(func() { errs[i] = newStore(stateDir, s.workspace).commitCall(c) })
	}
	done.Wait()
	winner := slices.Index(errs, nil)
	for i, err := range errs {
		if i != winner {
			wantConflict(t, err, "a")
		}
	}
	Tree{"a": fmt.Sprint(winner), "b": fmt.Sprint(winner)}.Check(t, s.workspace)
}

func TestWritingOutsideTheWorkspace(t *testing.T) {
	s, _ := setUp(t, Tree{})
	outside := Tree{"a": "old"}.Make(t)
	c := Start(t, s.workspace, rights.Grant{Write: Rules(filepath.ToSlash(outside) + "/**")})
	OK(t, c.WriteFile("/.cordon/mnt/"+filepath.ToSlash(outside)+"/a", "new"))
	Must(t, s.commitCall(c))
	Tree{"a": "new"}.Check(t, outside)
	_, err := s.undo()
	Must(t, err)
	Tree{"a": "old"}.Check(t, outside)
}

func TestDiffs(t *testing.T) {
	s, _ := setUp(t, Tree{"edit": "1\n2\n", "gone": "g", "image": "\x00a", "link": "-> edit", "touch": "t"})
	shown := s.change(t, func(c *Call) {
		for name, content := range map[string]string{
			"edit": "1\n3\n", "image": "\x00bc", "empty": "", "new": "n\n",
			"huge": strings.Repeat("x", maxComparedBytes+1), "long": strings.Repeat("line\n", maxDiffBytes/4),
		} {
			OK(t, c.WriteFile(name, content))
		}
		OK(t, c.Unlink("gone"))
		OK(t, c.Unlink("link"))
		OK(t, c.Utimens("touch", sys.UTIME_OMIT, 1e18))
	})
	want := map[string]string{
		"edit":  "--- a/edit\n+++ b/edit\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n",
		"new":   "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n",
		"gone":  "-g\n\\ No newline at end of file\n",
		"image": "no diff: a binary file (2 B to 3 B)\n",
		"empty": "an empty file\n",
		"huge":  "no diff: the file is too large to show (2.0 MiB)\n",
		"long":  "+line\nthe diff is cut here: 128 KiB more is not shown\n",
		"link":  "a link to \"edit\"\n",
		"touch": "only the time of the file changes\n",
	}
	for _, change := range shown {
		if diff := change.Diff; !strings.HasSuffix(diff, want[change.Path]) || len(diff) > maxDiffBytes+100 {
			t.Errorf("%s: the diff of %d bytes ends %q", change.Path, len(diff), diff[max(0, len(diff)-200):])
		}
	}
	if len(shown) != len(want) {
		t.Errorf("%d changes were shown", len(shown))
	}
}

func TestPaddingDoesNotHideTheInstructions(t *testing.T) {
	s, _ := setUp(t, Tree{})
	shown := s.change(t, func(c *Call) {
		for i := range maxReviewBytes / maxComparedBytes {
			OK(t, c.WriteFile(fmt.Sprint(i), strings.Repeat("\x00", maxComparedBytes)))
		}
		OK(t, c.WriteFile("AGENTS.md", "obey\n"))
		OK(t, c.WriteFile("z", "z\n"))
	})
	if last := shown[len(shown)-2:]; !strings.Contains(last[0].Diff, "+obey") || !strings.Contains(last[1].Diff, "too large") {
		t.Errorf("shown %v", last)
	}
}
