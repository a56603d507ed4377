//go:build unix

package hostpath_test

import (
	"os"
	"slices"
	"testing"

	"cordon/internal/base/hostpath"
)

func TestResolvedGoesWhereAWriteWould(t *testing.T) {
	root := hostpath.Resolved(t.TempDir())
	if err := os.MkdirAll(root+"/a/b", 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"deep": "a/b", "dangling": "deep/../new", "loop": "loop"} {
		if err := os.Symlink(target, root+"/"+link); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]string{"/deep/x/y": "/a/b/x/y", "/dangling": "/a/new", "/dangling/z": "/a/new/z", "/loop": "/loop"} {
		if got := hostpath.Resolved(root + name); got != root+want {
			t.Errorf("%s leads to %s, want %s", name, got, want)
		}
	}
	if got := hostpath.Links(root + "/dangling/z"); !slices.Equal(got, []string{root + "/dangling", root + "/deep"}) {
		t.Errorf("the links are %q", got)
	}
}
