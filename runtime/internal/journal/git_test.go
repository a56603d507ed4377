package journal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
)

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git")
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// planGit plans what a git command does to a copy of the workspace.
func (s *store) planGit(t *testing.T, args ...string) *Plan {
	copied := Snapshot(t, s.workspace).Make(t)
	git(t, copied, args...)
	w := s.walker()
	defer w.Close()
	var changes []vfs.Change
	for p, content := range Snapshot(t, copied) {
		e, err := w.Find(p)
		Must(t, err)
		c := vfs.Change{Path: p, Before: vfs.StampOf(e.Info), Folder: content == Folder}
		if !c.Folder {
			c.Source = filepath.Join(copied, p)
		}
		changes = append(changes, c)
	}
	plan, err := s.newPlan(t.Context(), changes)
	Must(t, err)
	return plan
}

// refresh has git rewrite its index without a change to what it tracks.
func (s *store) refresh(t *testing.T, year int) {
	Must(t, os.Chtimes(filepath.Join(s.workspace, "a"), time.Time{}, time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)))
	was := Snapshot(t, s.workspace)[".git/index"]
	git(t, s.workspace, "status")
	if Snapshot(t, s.workspace)[".git/index"] == was {
		t.Fatal("git status left the index alone")
	}
}

func TestACommitIsShownAndUndoneInSpiteOfGitStatus(t *testing.T) {
	s, _ := setUp(t, Tree{"a": "1", "b": "b"})
	for _, args := range []string{"init -b main", "add a", "commit -m first"} {
		Must(t, s.planGit(t, strings.Fields(args)...).Apply(t.Context(), call.Author{}))
	}
	Tree{"a": "2"}.Write(t, s.workspace)
	git(t, s.workspace, "add", "a")
	plan := s.planGit(t, "commit", "-am", "second")
	if shown := plan.Question.Summary; len(shown) != 1 || !slices.ContainsFunc(shown[0].Notes, func(line string) bool { return strings.Contains(line, "second") }) {
		t.Errorf("shown as %+v", shown)
	}
	s.refresh(t, 2001)
	Must(t, plan.Apply(t.Context(), call.Author{}))
	git(t, s.workspace, "branch", "later")

	git(t, s.workspace, "add", "b")
	_, err := s.undo()
	wantConflict(t, err, ".git/index")
	git(t, s.workspace, "rm", "--cached", "b")
	s.refresh(t, 2002)
	_, err = s.undo()
	Must(t, err)
	if log := git(t, s.workspace, "log", "--format=%s") + git(t, s.workspace, "log", "--format=%s", "later"); log != "first\nsecond\nfirst\n" {
		t.Errorf("the logs are %q", log)
	}
}

func TestUndoingInitTakesTheObjectsThatWereLeft(t *testing.T) {
	s, _ := setUp(t, Tree{"a": "1"})
	steps := []string{"init", "add a", "commit -m first"}
	for _, args := range steps {
		Must(t, s.planGit(t, strings.Fields(args)...).Apply(t.Context(), call.Author{}))
	}
	for range steps {
		_, err := s.undo()
		Must(t, err)
	}
	Tree{"a": "1"}.Check(t, s.workspace)
}
