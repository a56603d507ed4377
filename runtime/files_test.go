package runtime

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cordon/internal/dev/testenv"
)

func TestReadingFiles(t *testing.T) {
	r := newRig(t)
	for _, size := range []int{0, 1, 64<<10 - 1, 64 << 10, 64<<10 + 1, 1<<20 + 7} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		r.write("a.bin", string(content))
		r.run(goReactor(t), "cat", "a.bin").wantOutput(string(content))
		t.Run(fmt.Sprint(size, " bytes from C"), func(t *testing.T) { r.run(cGuest(t), "cat", "a.bin").wantOutput(string(content)) })
	}
}

func TestListingALargeFolder(t *testing.T) {
	r := newRig(t)
	var want strings.Builder
	for i := range 1200 {
		r.write(fmt.Sprintf("many/%04d", i), "")
		fmt.Fprintf(&want, "%04d\n", i)
	}
	r.write("many/.env", "hidden")
	r.run(goReactor(t), "ls", "many").wantOutput(want.String())
	r.run(goReactor(t), "ls", "/").wantOutput("many\n")
	r.run(cGuest(t), "count-twice", "many").wantOutput("1202\n1202\n")
}

func TestTheSkillsFolderAndScratch(t *testing.T) {
	r := newRig(t)
	c := r.call(goReactor(t), "copy", "/.cordon/skill/data", "/.cordon/tmp/x", "+", "cat", "/.cordon/tmp/x")
	c.SkillDir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(c.SkillDir, "data"), []byte("own"), 0o644))
	r.do(t.Context(), c).wantOutput("own")
	r.run(goReactor(t), "ls", "/.cordon/tmp").wantOutput("")
	r.wantFiles(nil)
}

func TestLinksAndDotsLeadNowhere(t *testing.T) {
	r, outside := newRig(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(outside, "file"), []byte("outside"), 0o644))
	r.write(".env", "denied")
	r.write("a.txt", "allowed")
	for link, target := range map[string]string{"out": filepath.Join(outside, "file"), "folder": outside, "alias": ".env", "fine": "a.txt"} {
		if err := os.Symlink(target, filepath.Join(r.workspace, link)); err != nil {
			testenv.Missing(t, err.Error())
		}
	}
	r.run(goReactor(t), "cat", "fine", "+", "readlink", "fine").wantOutput("alloweda.txt\n")
	for _, path := range []string{".env", "out", "folder/file", "alias", "/.cordon/mnt" + filepath.ToSlash(outside) + "/file"} {
		r.run(goReactor(t), "cat", path).wantDenial()
	}
	r.run(cGuest(t), "cat", "../"+filepath.Base(outside)+"/file").wantDenial()
}

func TestAReadGrantChangesNothing(t *testing.T) {
	r := newRig(t)
	r.write("a.txt", "old")
	before, err := os.Stat(filepath.Join(r.workspace, "a.txt"))
	must(t, err)
	for _, step := range []string{"write a.txt x", "write b.txt x", "truncate a.txt 0", "touch a.txt", "remove a.txt", "rename a.txt b.txt", "mkdir d"} {
		r.run(goReactor(t), strings.Fields(step)...).wantDenial()
	}
	t.Run("C", func(t *testing.T) {
		for _, step := range []string{"truncate-on-open", "allocate", "futimens"} {
			r.run(cGuest(t), step, "a.txt").wantDenial()
		}
	})
	r.wantFiles(map[string]string{"a.txt": "old"})
	if after, err := os.Stat(filepath.Join(r.workspace, "a.txt")); err != nil || !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the file was touched: %v", err)
	}
}

func writable(t *testing.T) *rig {
	r := newRig(t)
	r.grant.Write = paths("**")
	r.write("a.txt", "old")
	return r
}

func TestWritesAreAppliedAfterApprovalAndCanBeUndone(t *testing.T) {
	r, big := writable(t), strings.Repeat("0123456789", 70_000)
	r.write("big", big)
	r.answer = func(context.Context, Question) error {
		r.wantFiles(map[string]string{"a.txt": "old", "big": big})
		return nil
	}
	got := r.run(goReactor(t), strings.Fields("mkdir d + copy big d/copy + remove big + write b new + rename b a.txt + cat a.txt")...)
	got.wantOutput("new")
	if len(got.questions) != 1 || len(got.questions[0].Changes) != 4 {
		t.Errorf("the questions were %.200v", got.questions)
	}
	r.wantFiles(map[string]string{"a.txt": "new", "d/copy": big})
	_, err := r.Undo(r.workspace)
	must(t, err)
	r.wantFiles(map[string]string{"a.txt": "old", "big": big})
}

func TestDescriptorsOfOneFileAgree(t *testing.T) {
	r := writable(t)
	r.write("a.txt", "abcdef")
	r.run(cGuest(t), "share", "a.txt").wantOutput("abXYef++ 8 8 3 2\n")
	r.wantFiles(map[string]string{"a.txt": "abX"})
}

func TestAFailedCallWritesNothing(t *testing.T) {
	for _, end := range []string{"exit 1", "panic", "spin", "hoard 1000", "link a.txt hard", "symlink a.txt soft", "write .env x"} {
		r := writable(t)
		r.limits.Memory = 32 << 20
		if end == "spin" {
			r.limits.Time = 500 * time.Millisecond
		}
		got := r.run(goReactor(t), strings.Fields("write a.txt new + write b.txt new + "+end)...)
		if got.exit == 0 && got.err == nil || len(got.questions) > 0 {
			t.Errorf("%s: got %v after the questions %v", end, got, got.questions)
		}
		r.wantFiles(map[string]string{"a.txt": "old"})
	}
}

func TestRefusedChangesAreDropped(t *testing.T) {
	r := writable(t)
	r.answer = func(context.Context, Question) error { return &DeniedError{} }
	got := r.run(goReactor(t), "write", "a.txt", "new")
	if _, denied := errors.AsType[*DeniedError](got.err); !denied {
		t.Errorf("got %v", got)
	}
	r.wantFiles(map[string]string{"a.txt": "old"})
}

func TestAnEditDuringApprovalIsKept(t *testing.T) {
	r := writable(t)
	r.answer = func(context.Context, Question) error {
		r.write("a.txt", "the user's")
		return nil
	}
	r.run(goReactor(t), "write", "a.txt", "new", "+", "write", "b.txt", "new").wantError("a.txt")
	r.wantFiles(map[string]string{"a.txt": "the user's"})
}
