package runtime

import (
	"os"
	"path/filepath"
	"testing"

	"cordon/internal/base/hostpath"
)

func TestNoGrantReachesTheCacheOrTheState(t *testing.T) {
	r := newRig(t)
	r.grant.Write = paths("/**")
	guestPath := func(dir string) string { return hostpath.Guest(filepath.ToSlash(hostpath.Resolved(dir))) + "/planted" }
	r.run(goCommand(t), "write", guestPath(t.TempDir()), "x").output()
	for _, dir := range []string{r.options.CacheDir, r.options.StateDir} {
		r.run(goCommand(t), "write", guestPath(dir), "x").wantDenial()
		if _, err := os.Stat(filepath.Join(dir, "planted")); err == nil {
			t.Errorf("a file was written in %s", dir)
		}
	}
}
