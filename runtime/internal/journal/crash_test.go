package journal

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"cordon/runtime/internal/nofollow"
	. "cordon/runtime/internal/vfs/vfstest"
)

func TestMain(m *testing.M) {
	// Hundreds of applies would spend most of a minute waiting for a real disk.
	if probe, err := os.MkdirTemp("/dev/shm", "cordon-test-"); err == nil {
		os.Remove(probe)
		os.Setenv("TMPDIR", "/dev/shm")
	}
	os.Exit(m.Run())
}

// beforeAction calls hook with the number of each action on the disk. An error
// fails the action.
func (s *store) beforeAction(hook func(n int) error) {
	n := -1
	s.do = func(action func() error) error {
		n++
		if err := hook(n); err != nil {
			return err
		}
		return action()
	}
}

// failFrom leaves the disk as a kill before that action would.
func (s *store) failFrom(at int) {
	s.beforeAction(func(n int) error {
		if n >= at {
			return syscall.EIO
		}
		return nil
	})
}

func noHardLinks(nofollow.Dir, string, string) error { return errors.ErrUnsupported }

const childVariable = "CORDON_JOURNAL_TEST"

// child runs one test of this binary in another process, on s.
func child(s *store, stateDir, test string, settings ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^"+test+"$")
	cmd.Env = append(os.Environ(), childVariable+"="+strings.Join(append([]string{stateDir, s.workspace}, settings...), "\n"))
	return cmd
}

// asChild returns nil in the parent.
func asChild() (s *store, settings []string) {
	fields := strings.Split(os.Getenv(childVariable), "\n")
	if len(fields) < 2 {
		return nil, nil
	}
	return newStore(fields[0], fields[1]), fields[2:]
}

func TestKillAtEveryStep(t *testing.T) {
	if s, settings := asChild(); s != nil {
		dieWhileWorking(t, s, settings[0], settings[1])
		return
	}
	for _, job := range []string{"apply", "apply without hard links", "undo"} {
		t.Run(job, func(t *testing.T) {
			outcomes, halfway := map[bool]int{}, 0
			for at, killed := 0, true; killed; at++ {
				s, stateDir := setUp(t, oldTree)
				if job == "undo" {
					Must(t, s.commitCall(stageAll(t, s.workspace)))
				}
				output, err := child(s, stateDir, "TestKillAtEveryStep", job, strconv.Itoa(at)).CombinedOutput()
				killed = err != nil
				if killed && string(output) != "dying\n" {
					t.Fatalf("action %d: %v\n%s", at, err, output)
				}
				if got := Snapshot(t, s.workspace); got["edit"] == newTree["edit"] && got["was-link"] != newTree["was-link"] {
					halfway++
				} else if _, there := got["edit"]; !there && job == "apply" {
					t.Errorf("action %d: the name of an edited file went missing", at)
				}

				Must(t, Recover(stateDir, s.workspace))
				isNew := maps.Equal(Snapshot(t, s.workspace), newTree)
				outcomes[isNew]++
				if _, err := os.Stat(s.work); err == nil {
					t.Fatalf("action %d: the journal is left over", at)
				}
				// Exactly if the change stands, it can be undone.
				if _, err := s.undo(); isNew && err != nil || !isNew && !errors.Is(err, ErrNothingToUndo) {
					t.Fatalf("action %d: undoing gives %v", at, err)
				}
				oldTree.Check(t, s.workspace)
			}
			if outcomes[false] < 5 || outcomes[true] < 5 || halfway == 0 && job != "undo" {
				t.Errorf("ended new or not: %v; killed halfway: %d", outcomes, halfway)
			}
		})
	}
}

func dieWhileWorking(t *testing.T, s *store, job, at string) {
	s.beforeAction(func(n int) error {
		if strconv.Itoa(n) == at {
			fmt.Println("dying")
			self, err := os.FindProcess(os.Getpid())
			Must(t, err)
			Must(t, self.Kill())
			time.Sleep(time.Minute)
		}
		return nil
	})
	if job == "undo" {
		_, err := s.undo()
		Must(t, err)
		return
	}
	if job != "apply" {
		s.link = noHardLinks
	}
	Must(t, s.commitCall(stageAll(t, s.workspace)))
}

// interrupt leaves an apply in which every exchange is made but not yet recorded.
func interrupt(t *testing.T) (s *store, stateDir string) {
	s, stateDir = setUp(t, oldTree)
	s.beforeAction(func(int) error {
		if Snapshot(t, s.workspace)["was-link"] == newTree["was-link"] {
			return syscall.EIO
		}
		return nil
	})
	wantError(t, s.commitCall(stageAll(t, s.workspace)), "half applied")
	return newStore(stateDir, s.workspace), stateDir
}

func TestRecoveryCutShortAtEveryStep(t *testing.T) {
	for at, err := 0, errors.ErrUnsupported; err != nil; at++ {
		s, stateDir := interrupt(t)
		s.failFrom(at)
		err = s.settle()
		Must(t, Recover(stateDir, s.workspace))
		oldTree.Check(t, s.workspace)
	}
}

func TestRecoveryKeepsLaterEdits(t *testing.T) {
	s, stateDir := interrupt(t)
	Tree{"edit": "the user's", "to/more": "more"}.Write(t, s.workspace)
	err := Recover(stateDir, s.workspace)
	wantError(t, err, "edit (the old one is ")
	_, aside, _ := strings.Cut(err.Error(), "the old one is ")
	aside, _, _ = strings.Cut(aside, ")")
	want := maps.Clone(oldTree)
	maps.Copy(want, Tree{"edit": "the user's", aside: "old\n", "to": Folder, "to/x": "x\n", "to/more": "more"})
	want.Check(t, s.workspace)
	Must(t, Recover(stateDir, s.workspace))
}

func TestRecoveringNothingWritesNothing(t *testing.T) {
	s, stateDir := setUp(t, Tree{})
	Must(t, Recover(stateDir, s.workspace))
	Tree{}.Check(t, stateDir)
}

func TestFailureAtEveryStep(t *testing.T) {
	failures := 0
	for at, reached := 0, true; reached; at++ {
		s, stateDir := setUp(t, oldTree)
		reached = false
		s.beforeAction(func(n int) error {
			if n != at {
				return nil
			}
			reached = true
			return syscall.ENOSPC
		})
		if err := s.commitCall(stageAll(t, s.workspace)); err != nil {
			failures++
			if !errors.Is(err, syscall.ENOSPC) || !strings.HasPrefix(err.Error(), "nothing was changed") {
				t.Errorf("action %d: %v", at, err)
			}
			oldTree.Check(t, s.workspace)
			continue
		}
		Must(t, Recover(stateDir, s.workspace))
		newTree.Check(t, s.workspace)
	}
	if failures < 20 {
		t.Errorf("only %d actions failed the apply", failures)
	}
}
