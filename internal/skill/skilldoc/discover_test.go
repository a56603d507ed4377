package skilldoc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/internal/base/frontmatter"
	"cordon/internal/dev/testenv"
)

func skill(header string) string { return "---\n" + header + "\ndescription: Does it\n---\nSteps\n" }

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.Symlink(target, name)); err != nil {
		testenv.Missing(t, err.Error())
	}
}

// readWhole is List without its shortcut.
func readWhole(roots []string) ([]Doc, []frontmatter.FileError) { return search(roots, loadFile) }

// discover also checks that List finds the same.
func discover(t rapid.TB, roots ...string) ([]Doc, []frontmatter.FileError) {
	t.Helper()
	docs, warnings := readWhole(roots)
	listed, listWarnings := List(roots)
	for i, doc := range listed {
		body, err := doc.Instructions()
		if err != nil || doc.Body != "" {
			t.Fatalf("%s: body %q, %v", doc.Name, doc.Body, err)
		}
		listed[i].Body, listed[i].bodyUnread = body, false
	}
	if !reflect.DeepEqual(docs, listed) || !slices.Equal(warnings, listWarnings) {
		t.Fatalf("whole files gave %+v, %v\nList gave %+v, %v", docs, warnings, listed, listWarnings)
	}
	return docs, warnings
}

func names(docs []Doc) (all []string) {
	for _, doc := range docs {
		all = append(all, doc.Name)
	}
	return all
}

func TestLayouts(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"a/b/c/d/SKILL.md": skill("name: deep"), "x/SKILL.md": skill("name: ~plan"), "y/SKILL.md": skill("name: PDF Tools"),
		"Unnamed One/SKILL.md": "Only text", "lower/skill.md": skill(""), "x/inner/SKILL.md": skill("name: inner"),
		".hidden/SKILL.md": skill(""), "node_modules/m/SKILL.md": skill(""), "notes.txt": "", "SKILL.md": skill("name: root"),
	} {
		write(t, root, name, text)
	}
	write(t, elsewhere, "real/SKILL.md", skill(""))
	link(t, filepath.Join(elsewhere, "real"), filepath.Join(root, "linked"))
	link(t, filepath.Join(elsewhere, "real", docFile), filepath.Join(root, "dotfiles", docFile))
	link(t, root, filepath.Join(root, "a", "loop"))
	link(t, root, filepath.Join(elsewhere, "skills"))
	docs, warnings := discover(t, filepath.Join(elsewhere, "skills"), filepath.Join(root, "absent"))
	want := []string{"deep", "dotfiles", "linked", "lower", "pdf-tools", "plan", "root", "unnamed-one"}
	if !slices.Equal(names(docs), want) || warnings != nil {
		t.Errorf("got %q, %v", names(docs), warnings)
	}
}

func TestFirstRootThenFirstPathWins(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	var dirs []string
	for _, at := range [][2]string{{first, "m/deep"}, {first, "z"}, {second, "a"}} {
		dirs = append(dirs, filepath.Dir(write(t, at[0], at[1]+"/SKILL.md", skill("name: same"))))
	}
	link(t, dirs[0], filepath.Join(second, "again"))
	if docs, _ := discover(t, first, second); len(docs) != 1 || docs[0].Dir != dirs[0] || !slices.Equal(docs[0].Hides, dirs[1:]) {
		t.Errorf("got %+v", docs)
	}
}

func TestInvocationAndManifest(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"a/SKILL.md": skill("model: big\nallowed-tools: [Bash]"), "a/skill.hcl": "",
		"b/SKILL.md": skill("disable-model-invocation: true"),
		"c/SKILL.md": skill("policy:\n  allow_implicit_invocation: false"),
		"d/SKILL.md": skill(""), "d/agents/openai.yaml": "policy:\r\n  allow_implicit_invocation: false\r\n",
	} {
		write(t, root, name, text)
	}
	docs, warnings := discover(t, root)
	if len(docs) != 4 {
		t.Fatal(docs, warnings)
	}
	for i, doc := range docs {
		if doc.ModelInvocable != (i == 0) || doc.HasManifest != (i == 0) {
			t.Errorf("got %+v", doc)
		}
	}
}

func TestOneBrokenSkillAmongMany(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{docFile, "---\nname: open", "SKILL.md:1: the frontmatter is never closed"},
		{docFile, skill("disable-model-invocation: perhaps"), "SKILL.md:2: disable-model-invocation must be"},
		{docFile, skill("name: " + strings.Repeat("n", 65)), "SKILL.md:2: the skill needs a name"},
		{docFile, skill("a: &a [*a]"), "SKILL.md:2: the frontmatter is nested"},
		{docFile, "", "SKILL.md:1: the skill is empty"},
		{docFile + "/x", "", "SKILL.md: not a regular file"},
		{manifestFile, "", "has a skill.hcl but no SKILL.md"},
		{policyFile, "policy:\n\tallow_implicit_invocation: false", "openai.yaml:1: policy is not valid YAML"},
	} {
		root := t.TempDir()
		write(t, root, "a/SKILL.md", skill(""))
		write(t, root, "c/SKILL.md", skill(""))
		write(t, root, "b/"+c.file, c.text)
		if c.file == policyFile {
			write(t, root, "b/SKILL.md", skill(""))
		}
		if docs, warnings := discover(t, root); len(docs) != 2 || len(warnings) != 1 || !strings.Contains(warnings[0].Error(), c.want) {
			t.Errorf("want %q: got %q, %v", c.want, names(docs), warnings)
		}
	}
}

func TestHugeBodyIsRefusedWhenItIsRead(t *testing.T) {
	root := t.TempDir()
	write(t, root, "a/SKILL.md", skill("")+strings.Repeat("x", MaxFileBytes))
	if docs, warnings := readWhole([]string{root}); len(docs) != 0 || len(warnings) != 1 {
		t.Errorf("got %q, %v", names(docs), warnings)
	}
	docs, _ := List([]string{root})
	if _, err := docs[0].Instructions(); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("got %v", err)
	}
}

func TestALinkCannotPassOffAPrivateFile(t *testing.T) {
	root := t.TempDir()
	link(t, write(t, t.TempDir(), "key", "PRIVATE"), filepath.Join(root, "a", docFile))
	link(t, "absent", filepath.Join(root, "b", docFile))
	if docs, warnings := discover(t, root); len(docs) != 0 || len(warnings) != 2 {
		t.Errorf("got %+v, %v", docs, warnings)
	}
}

func TestDepthIsBounded(t *testing.T) {
	root := t.TempDir()
	write(t, root, strings.Repeat("d/", maxDepth+1)+docFile, skill(""))
	if docs, warnings := discover(t, root); len(docs) != 0 || len(warnings) != 1 {
		t.Errorf("got %+v, %v", docs, warnings)
	}
}

func TestLoad(t *testing.T) {
	dir := t.TempDir()
	if _, err := Load(dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	write(t, dir, "Skill.md", "\ufeff"+strings.ReplaceAll(skill("Name: One\nargument-hint: [a] [b]"), "\n", "\r\n"))
	if doc, err := Load(dir); err != nil || doc.Name != "one" || doc.Description != "Does it" || doc.ArgumentHint != "[a] [b]" || doc.Body != "Steps" {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestListAgreesWithReadingWholeFiles(t *testing.T) {
	root := t.TempDir()
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"---", "--- ", "----", "", "name: n", "description: d", "description: |", "  more", "text",
		"disable-model-invocation: true", "long: " + strings.Repeat("中", startBytes/4)}))
	rapid.Check(t, func(rt *rapid.T) {
		start := rapid.SampledFrom([]string{"", "---\n", "\ufeff---\ndescription: e\n", "\n---\n"}).Draw(rt, "start")
		write(t, root, "s/SKILL.md", start+strings.Join(lines.Draw(rt, "lines"), rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "end")))
		discover(rt, root)
	})
}
