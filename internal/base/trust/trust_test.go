package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o644))
}

func tempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

func TestAVersion1RecordStillHolds(t *testing.T) {
	const file = "/no/such/project/agent.hcl"
	sample, err := os.ReadFile("testdata/version1.json")
	must(t, err)
	state := t.TempDir()
	write(t, fmt.Sprintf("%s/trust/%x.json", state, sha256.Sum256([]byte(file))), string(sample))

	record, err := Open(state).Lookup(file)
	must(t, err)
	now, err := Take(file, []byte("deny = []\n"), []string{"/no/such/project/agent.lock"})
	must(t, err)
	if record == nil || record.TrustedAt.Year() != 2026 || len(now.ChangedSince(record.Snapshot)) > 0 {
		t.Errorf("got %+v", record)
	}
}

// Another formula would end the trust of every project that has a skill.
func TestTheVersion1DigestOfAFolder(t *testing.T) {
	dir := tempDir(t)
	write(t, dir+"/a", "text")
	must(t, os.Symlink("a", dir+"/b"))
	s, err := Take("", nil, []string{dir})
	must(t, err)
	if want := Digest(fmt.Appendf(nil, "%s/a\x00file %x\x00%[1]s/b\x00link a\x00", dir, sha256.Sum256([]byte("text")))); s.Local[dir] != want {
		t.Errorf("got %s, want %s", s.Local[dir], want)
	}
}

func TestRecordListAndRevoke(t *testing.T) {
	dir, store := tempDir(t), Open(t.TempDir())
	a, b := dir+"/a/agent.hcl", dir+"/b/agent.hcl"
	for _, file := range []string{b, a, a} {
		must(t, store.Record(Snapshot{File: file}))
	}
	records, err := store.List()
	if err != nil || len(records) != 2 || records[0].File != a || records[1].File != b {
		t.Fatalf("got %+v, %v", records, err)
	}
	if info, _ := os.Stat(store.path(a)); info.Mode().Perm() != 0o600 {
		t.Errorf("a record has the mode %v", info.Mode())
	}
	for _, c := range []struct {
		project string
		want    bool
	}{{dir + "/a/", true}, {a, false}, {b, true}} {
		if got, err := store.Revoke(c.project); got != c.want || err != nil {
			t.Errorf("revoking %s: %v, %v", c.project, got, err)
		}
	}
}

func TestABadRecordTrustsNothing(t *testing.T) {
	store := Open(t.TempDir())
	for _, text := range []string{"", `{"version": 1, "file": "/a`, `{"file": "/a/agent.hcl"}`, `{"version": 1, "file": "/b/agent.hcl"}`} {
		write(t, store.path("/a/agent.hcl"), text)
		if record, err := store.Lookup("/a/agent.hcl"); record != nil || err != nil {
			t.Errorf("%q: %+v, %v", text, record, err)
		}
	}
	write(t, store.path("/a/agent.hcl"), `{"version": 2, "file": {}}`)
	if _, err := store.Lookup("/a/agent.hcl"); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer record: %v", err)
	}
}

func TestFoldersThatCannotBeRecorded(t *testing.T) {
	for want, prepare := range map[string]func(dir string){
		"broken link": func(dir string) { must(t, os.Symlink("gone", dir+"/a")) },
		"link out":    func(dir string) { must(t, os.Symlink("..", dir+"/a")) },
		"a is a link out": func(dir string) {
			write(t, dir+"/.git/unhashed", "")
			must(t, os.Symlink(".git/unhashed", dir+"/a"))
		},
	} {
		dir := t.TempDir()
		prepare(dir)
		if _, err := Take("", nil, []string{dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	dir := t.TempDir()
	write(t, dir+"/a", "ab")
	many, large := newHasher(), newHasher()
	many.entries, large.bytes = maxEntries-1, maxBytes-1
	for want, h := range map[string]*hasher{"files at most": many, "MiB at most": large} {
		if _, err := h.tree(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
