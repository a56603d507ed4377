package runtime

import (
	"os"
	"os/exec"
	"testing"

	"cordon/internal/dev/testenv"
)

// The child's cache is a real file system of one page.
func TestItRunsWhenTheCachesDiskIsFull(t *testing.T) {
	const variable = "CORDON_TEST_FULL_CACHE"
	if dir := os.Getenv(variable); dir != "" {
		must(t, os.WriteFile(dir+"/filler", []byte("x"), 0o600))
		newRig(t, func(o *Options, _ *tuning) { o.CacheDir = dir }).wantAnswer(2)
		return
	}
	dir := t.TempDir()
	small := []string{"--dev-bind", "/", "/", "--size", "4096", "--tmpfs", dir}
	if output, err := exec.Command("bwrap", append(small, "true")...).CombinedOutput(); err != nil {
		testenv.Missing(t, "bwrap cannot mount a small file system: "+err.Error()+" "+string(output))
	}
	child := exec.Command("bwrap", append(small, os.Args[0], "-test.run=^"+t.Name()+"$")...)
	child.Env = append(os.Environ(), variable+"="+dir)
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
