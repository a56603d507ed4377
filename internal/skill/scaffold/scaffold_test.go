package scaffold

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNewSkillTestsAndBuildsOffline(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	dir := filepath.Join(t.TempDir(), "my skills", "fmt")
	if err := New(dir, "fmt", "go"); err != nil {
		t.Fatal(err)
	}
	test := exec.Command("go", "test", "./...")
	test.Dir = dir
	if out, err := test.CombinedOutput(); err != nil || !bytes.Contains(out, []byte("ok ")) {
		t.Fatalf("go test: %v\n%s", err, out)
	}
	var log strings.Builder
	module, err := Build(t.Context(), dir, &log)
	if built, _ := os.ReadFile(filepath.Join(dir, "fmt.wasm")); err != nil || module != filepath.Join(dir, "fmt.wasm") || !bytes.Contains(built, []byte("cordon_run")) {
		t.Fatalf("got %q, %v\n%s", module, err, &log)
	}

	write(t, filepath.Join(dir, "broken.go"), "package main\nvar _ = nope\n")
	if _, err := Build(t.Context(), dir, &log); err == nil || !strings.Contains(log.String(), "broken.go:2") {
		t.Errorf("a broken source gave %v, %q", err, &log)
	}
}

func TestNewRefuses(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"", "../up", "Two Words", `a"b`, "a--b", strings.Repeat("a", 65)} {
		if err := New(dir, name, "go"); err == nil {
			t.Fatalf("%q was taken for a name", name)
		}
	}
	if err := New(dir, "a", "cobol"); err == nil || !strings.Contains(err.Error(), "choose one of go") {
		t.Errorf("an unknown language gave %v", err)
	}
	mine := filepath.Join(dir, "main.go")
	write(t, mine, "mine")
	for _, taken := range []string{dir, mine} {
		if err := New(taken, "a", "go"); err == nil {
			t.Errorf("wrote over %s", taken)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}

func TestBuildRefuses(t *testing.T) {
	for manifest, want := range map[string]string{"": "cordon skill new", `module = "a.wasm"`: "no source in", `module = "../a.wasm"`: "inside the skill's folder"} {
		dir := t.TempDir()
		if manifest != "" {
			write(t, filepath.Join(dir, "skill.hcl"), manifest)
		}
		if _, err := Build(t.Context(), dir, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", manifest, err, want)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
