package hostpath

import (
	"os"
	"path/filepath"
	"testing"

	"cordon/internal/dev/testenv"
)

func TestLinksAreFollowedAsFarAsANameExists(t *testing.T) {
	target, link := Resolved(t.TempDir()), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, link); err != nil {
		testenv.Missing(t, err.Error())
	}
	absent := filepath.Join(link, "not", "there")
	if got, want := Resolved(absent), filepath.Join(target, "not", "there"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !Same(link, target) || Same(absent, absent) {
		t.Error("Same must hold for a link and its target, and never for what is absent")
	}
}

func TestNamesAreRelativeOnlyInsideTheWorkspace(t *testing.T) {
	workspace := t.TempDir()
	sibling := workspace + "-other"
	for path, want := range map[string]string{
		workspace: ".", filepath.Join(workspace, "..a", "b"): "..a/b", sibling: filepath.ToSlash(sibling),
	} {
		if got := Name(workspace, path); got != want || Absolute(workspace, got) != path {
			t.Errorf("%s: got %s and back %s, want %s", path, got, Absolute(workspace, got), want)
		}
	}
}
