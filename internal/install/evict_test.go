package install

import (
	"os"
	"path/filepath"
	"testing"

	"cordon/internal/lockfile"
)

func TestOnlyWhatNoLockNeedsIsEvicted(t *testing.T) {
	w, publish := installed(t, triage(""))
	first := w.wantInstalled(triage(""))
	unknown := writeTree(t, filepath.Join(filepath.Dir(first), "0123"), tree{"SKILL.md": nil})
	other := w.clone()
	evict := func(wantFirst bool, files ...string) {
		t.Helper()
		check(t, w.store.Evict(files...))
		if _, err := os.Stat(first); (err == nil) != wantFirst {
			t.Fatalf("the first version: %v", err)
		}
	}
	evict(true, w.file, other.file)

	next := triage("").plus("new.txt", "x")
	publish(next)
	check(t, w.store.Apply(w.config(), w.planUpdate("")))
	evict(true, w.file) // the other project needs it
	writeFile(t, lockfile.Beside(other.file), "{\n<<<<<<< HEAD\n")
	evict(true, w.file) // and may still
	check(t, os.RemoveAll(other.project))
	evict(false, w.file)
	w.wantInstalled(next)
	readFile(t, filepath.Join(unknown, "SKILL.md"))
}
