package install

import (
	"os"
	"path/filepath"
	"testing"
	"time"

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

func TestWhatAKilledInstallLeftIsEvicted(t *testing.T) {
	w, _ := installed(t, triage(""))
	store := filepath.Dir(w.wantInstalled(triage("")))
	old := writeTree(t, filepath.Join(store, ".packages-1"), tree{"a": nil})
	running := writeTree(t, filepath.Join(store, ".packages-2"), tree{"a": nil})
	check(t, os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -2)))
	check(t, w.store.Evict(w.file))
	if _, err := os.Stat(old); err == nil {
		t.Error("it is still there")
	}
	readFile(t, filepath.Join(running, "a"))
}
