package lockfile

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"cordon/config"
)

const sampleLock = "testdata/v1/agent.lock"

func TestVersion1LockOpens(t *testing.T) {
	l, err := Read(sampleLock)
	check(t, err)
	if string(l.encode()) != readFile(t, sampleLock) || !l.Skills["bare"].Bare() || len(l.Skills) != 3 {
		t.Errorf("read as:\n%s", l.encode())
	}
	located, err := Open(t.TempDir()).Locate(config.Skill{Name: "notes", Source: "testdata/v1/notes", SourceFile: "testdata/v1/agent.hcl"})
	if err != nil || len(located.Digests) != 1 {
		t.Errorf("got %v, %v", located, err)
	}
}

func TestLockOpensHoweverItIsSaved(t *testing.T) {
	text := readFile(t, sampleLock)
	want, err := parseLock(text)
	check(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	check(t, err)
	for name, saved := range map[string]string{"BOM": "\ufeff" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": wide} {
		file := filepath.Join(t.TempDir(), Name)
		writeFile(t, file, saved)
		if got, err := Read(file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestBadLockVerifiesNothing(t *testing.T) {
	text := readFile(t, sampleLock)
	for want, bad := range map[string]string{
		"upgrade Cordon":         `{"skills": [], "version": 3}`,
		"states no version":      `{}`,
		"unexpected end":         "",
		"merge conflict":         "{\n<<<<<<< HEAD\n",
		"exceeded max depth":     strings.Repeat("[", 100_000),
		"not a plain path":       strings.ReplaceAll(text, `"SKILL.md"`, `"../SKILL.md"`),
		"not that of its files":  strings.ReplaceAll(text, `"digest": "sha256:`, `"digest": "sha256:../`),
		"no SHA-256 digest":      strings.ReplaceAll(text, `"SKILL.md": "sha256:`, `"SKILL.md": "md5:`),
		"not a revision":         strings.ReplaceAll(text, `"resolved": "da`, `"resolved": "--`),
		"git source starts with": strings.ReplaceAll(text, "git+https", "git+ext"),
	} {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, Name), bad)
		_, err := Open(dir).Locate(config.Skill{Name: "notes", Source: "testdata/v1/notes", SourceFile: filepath.Join(dir, "agent.hcl")})
		if !errors.Is(err, ErrUnverified) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLock(f *testing.F) {
	f.Add(readFile(f, sampleLock))
	f.Add(`{"version":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		l, err := parseLock(text)
		if err != nil {
			return
		}
		if again, err := parseLock(string(l.encode())); err != nil || !reflect.DeepEqual(again, l) {
			t.Fatalf("%v reads back as %v, %v", l, again, err)
		}
		store := Open("cache")
		for _, p := range l.Skills {
			if filepath.Dir(store.folder(p)) != store.dir || strings.HasPrefix(p.Resolved, "-") {
				t.Fatalf("unsafe pin %v", p)
			}
		}
	})
}
