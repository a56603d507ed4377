//go:build unix

package skilldoc

import (
	"errors"
	"path/filepath"
	"syscall"
	"testing"
)

func TestANamedPipeDoesNotHang(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Dir(write(t, root, "a/notes.txt", ""))
	if err := syscall.Mkfifo(filepath.Join(dir, docFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if docs, warnings := discover(t, root); len(docs) != 0 || len(warnings) != 1 {
		t.Errorf("got %+v, %v", docs, warnings)
	}
	if _, err := ReadBundled(Doc{Dir: dir}, docFile, func(string) bool { return true }); !errors.Is(err, errNotRegular) {
		t.Errorf("got %v", err)
	}
}
