package usercmd_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"cordon/internal/dev/testenv"
	"cordon/usercmd"
)

func write(t testing.TB, root, name, text string) string {
	t.Helper()
	path := filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		testenv.Missing(t, err.Error())
	}
}

func folder(scope string, files map[string]string) usercmd.Source {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return usercmd.Source{FS: fsys, Path: scope, Scope: scope}
}

func TestNames(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"git/commit.md", "spec.plan.md", "fix_it.md", "Review.MD", "My Notes.md", "部署.md",
		"README.md", "git/readme.md", "notes.txt", ".draft.md", ".git/x.md", "node_modules/x.md", "a.md~"} {
		files[name] = "text"
	}
	set, warnings := usercmd.Load([]usercmd.Source{folder("user", files)})
	want := []string{"fix_it", "git:commit", "my-notes", "review", "spec.plan", "部署"}
	if !slices.Equal(set.Names(), want) || warnings != nil {
		t.Errorf("got %q, %v", set.Names(), warnings)
	}
	if _, err := set.Get("REVIEW"); err != nil {
		t.Error(err)
	}
	if _, err := set.Get("readme"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestFrontmatter(t *testing.T) {
	type fields struct{ description, hint, model, agent string }
	for header, want := range map[string]fields{
		"argument-hint: [pr] [priority]":                    {"Body", "[pr] [priority]", "", ""},
		"argument-hint: [file]":                             {"Body", "[file]", "", ""},
		"description: Deploy: staging first":                {"Deploy: staging first", "", "", ""},
		"description: >-\n  one\n  two":                     {"one two", "", "", ""},
		"allowed-tools: Bash(git add:*), Read":              {"Body", "", "", ""},
		"allowed-tools:\n  - Read\n  - Bash(*)\nmodel: big": {"Body", "", "big", ""},
		"allowed-tools: [Read, Write]\nmodel: inherit":      {"Body", "", "", ""},
		"mode: plan":                  {"Body", "", "", "plan"},
		"mode: plan\nagent: reviewer": {"Body", "", "", "reviewer"},
	} {
		c := mustLoad(t, "---\n"+header+"\n---\n# Body")
		if got := (fields{c.Description, c.ArgumentHint, c.Model, c.Agent}); got != want || c.Expand("") != "# Body" {
			t.Errorf("%q: got %q and %q", header, got, c.Expand(""))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\ndescription: Café\n---\nFirst $1\n\n---\nSecond\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "byte-order mark": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"CR": strings.ReplaceAll(clean, "\n", "\r"), "blank lines": "\n\n" + clean + "\n\n", "no last newline": strings.TrimSpace(clean),
		"capital key": strings.Replace(clean, "desc", "Desc", 1), "spaces after dashes": strings.Replace(clean, "---", "---  ", 2),
	} {
		if c := mustLoad(t, text); c.Description != "Café" || c.Expand("x") != "First x\n\n---\nSecond" {
			t.Errorf("%s: got %q and %q", name, c.Description, c.Expand("x"))
		}
	}
}

func TestEarlierSourceWins(t *testing.T) {
	user := folder("user", map[string]string{"a.md": "mine", "b.md": "only mine"})
	set, _ := usercmd.Load([]usercmd.Source{folder("project", map[string]string{"A.md": "ours"}), user, user})
	all, _ := set.All()
	a, b := all[0], all[1]
	if a.Expand("") != "ours" || a.Scope != "project" || !slices.Equal(a.Hides, []string{filepath.Join("user", "a.md")}) || !a.HidesScope("user") {
		t.Errorf("got %+v", a)
	}
	if b.Hides != nil || b.HidesScope("user") {
		t.Errorf("a file hides itself: %+v", b)
	}
}

func TestOneBrokenFileAmongMany(t *testing.T) {
	for text, want := range map[string]string{
		"\n---\ndescription: open":                 "b.md:2: the frontmatter is never closed",
		"---\na: b\nplaceholders: all\n---":        "b.md:3: placeholders can only be",
		"text\n\x00":                               "b.md:2: this is not text",
		strings.Repeat("x", 1<<20+1):               "b.md: larger than the limit of 1.0 MiB",
		strings.Repeat("$ARGUMENTS ", 1001):        "b.md: holds over 1000 placeholders",
		"---\na: &a [*a]\ndescription: *a\n---\nx": "b.md:2: the frontmatter is nested",
	} {
		set, _ := usercmd.Load([]usercmd.Source{folder("", map[string]string{"a.md": "a", "b.md": text, "c.md": "c"})})
		all, warnings := set.All()
		if len(all) != 2 || len(warnings) != 1 || !strings.HasPrefix(warnings[0].Error(), want) {
			t.Fatalf("want %q: got %d commands and %v", want, len(all), warnings)
		}
		if _, err := set.Get("b"); !errors.Is(err, warnings[0]) {
			t.Errorf("want %q: Get gave %v", want, err)
		}
	}
}

// denying refuses to open markdown files, and counts the attempts.
type denying struct {
	fs.FS
	attempts *int
}

func (d denying) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".md") {
		*d.attempts++
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrPermission}
	}
	return d.FS.Open(name)
}

func TestFilesAreOpenedLateAndOnlyThroughTheSource(t *testing.T) {
	dir, attempts := t.TempDir(), 0
	write(t, dir, "secret.md", "private")
	user := folder("user", map[string]string{"secret.md": "mine"})
	set, _ := usercmd.Load([]usercmd.Source{{FS: denying{os.DirFS(dir), &attempts}, Path: dir}, user})
	if len(set.Names()) != 1 || attempts != 0 {
		t.Fatalf("got %q after %d attempts", set.Names(), attempts)
	}
	if command, err := set.Get("secret"); err == nil || !strings.Contains(err.Error(), "secret.md: permission denied") {
		t.Errorf("got %v, %v", command, err)
	}
}

func TestLinksUnderARoot(t *testing.T) {
	project, outside := t.TempDir(), t.TempDir()
	secret := write(t, outside, "commands/secret.md", "private")
	write(t, project, "docs/shared.md", "shared")
	commands := filepath.Dir(write(t, project, "own/commands/plain.md", "plain"))
	link(t, secret, filepath.Join(commands, "file.md"))
	link(t, outside, filepath.Join(commands, "folder"))
	link(t, "../../docs/shared.md", filepath.Join(commands, "inside.md"))
	link(t, ".", filepath.Join(commands, "loop"))
	link(t, outside, filepath.Join(project, "linked"))
	root, err := os.OpenRoot(project)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	var sources []usercmd.Source
	for _, dir := range []string{"own/commands", "linked/commands", "absent/commands"} {
		sub, _ := fs.Sub(root.FS(), dir)
		sources = append(sources, usercmd.Source{FS: sub, Path: dir})
	}
	set, warnings := usercmd.Load(sources)
	if !slices.Equal(set.Names(), []string{"inside", "plain"}) || len(warnings) != 3 {
		t.Errorf("got %q, %v", set.Names(), warnings)
	}

	// A link that arrives after the listing is refused too.
	if err := os.Remove(filepath.Join(commands, "plain.md")); err != nil {
		t.Fatal(err)
	}
	link(t, secret, filepath.Join(commands, "plain.md"))
	if command, err := set.Get("plain"); err == nil {
		t.Errorf("read %q", command.Expand(""))
	}
}

func TestWhatIsNotAFile(t *testing.T) {
	fsys := fstest.MapFS{"pipe.md": {Mode: fs.ModeNamedPipe}, "later.md": {}, strings.Repeat("d/", 9) + "x.md": {}}
	set, warnings := usercmd.Load([]usercmd.Source{{FS: fsys}})
	if len(warnings) != 2 || !strings.Contains(warnings[0].Error(), "8 folders deep") || !strings.Contains(warnings[1].Error(), "not a regular file") {
		t.Errorf("got %v", warnings)
	}
	fsys["later.md"].Mode = fs.ModeNamedPipe
	if _, err := set.Get("later"); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}
