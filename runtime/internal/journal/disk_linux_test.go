package journal

import (
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"cordon/internal/dev/testenv"
	. "cordon/runtime/internal/vfs/vfstest"
)

// The child's workspace is a real file system of 256 KiB.
func TestFullDisk(t *testing.T) {
	if s, _ := asChild(); s != nil {
		oldTree.Write(t, s.workspace)
		c := stageAll(t, s.workspace)
		OK(t, c.WriteFile("large", strings.Repeat("x", 1<<20)))
		if err := s.commitCall(c); !errors.Is(err, syscall.ENOSPC) || err.Error() != "nothing was changed: large: "+syscall.ENOSPC.Error() {
			t.Errorf("got %v", err)
		}
		oldTree.Check(t, s.workspace)
		Must(t, s.commitCall(stageAll(t, s.workspace)))
		newTree.Check(t, s.workspace)
		return
	}
	s, stateDir := setUp(t, Tree{})
	small := []string{"--dev-bind", "/", "/", "--size", "262144", "--tmpfs", s.workspace}
	if output, err := exec.Command("bwrap", append(small, "true")...).CombinedOutput(); err != nil {
		testenv.Missing(t, "bwrap cannot mount a small file system: "+err.Error()+" "+string(output))
	}
	inner := child(s, stateDir, "TestFullDisk")
	cmd := exec.Command("bwrap", append(small, inner.Args...)...)
	cmd.Env = inner.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	tree := Tree{"caf\xe9\n\"\\": "old"}
	s, _ := setUp(t, tree)
	shown := s.change(t, func(c *Call) { OK(t, c.WriteFile("caf\xe9\n\"\\", "new")) })
	if !strings.HasPrefix(shown[0].Diff, `--- "a/caf\xe9\n\"\\"`) {
		t.Errorf("the diff is %q", shown[0].Diff)
	}
	_, err := s.undo()
	Must(t, err)
	tree.Check(t, s.workspace)
}
