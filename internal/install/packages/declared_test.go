package packages

import (
	"slices"
	"strings"
	"testing"

	"cordon/internal/base/pkgname"
	"cordon/internal/skill/bundle"
)

const (
	requirements = "# Ours.\n\nopenpyxl>=3 # sheets\npillow==11.0 \\\n  --hash=sha256:00\n-r more.txt\n--index-url https://example.com\nx @ https://example.com/x.whl\n"
	script       = "#!/usr/bin/env python3\n# /// script\n# dependencies = [\n#   \"rich\",\n#\n# ]\n# ///\nprint()\n"
	project      = `{"dependencies": {"docx": "^9", "near": "file:../near"}, "devDependencies": {"jest": "*"}}`
)

func TestDeclaredHoweverItIsSaved(t *testing.T) {
	want := []string{"npm:docx@^9", "pypi:rich", "pypi:openpyxl>=3", "pypi:pillow==11.0", "pypi:lxml"}
	for name, save := range map[string]func(string) string{
		"plain":  func(text string) string { return text },
		"CRLF":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":     func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"blanks": func(text string) string { return strings.ReplaceAll(text, "\n", " \n") },
		"BOM":    func(text string) string { return "\ufeff" + text },
	} {
		files := bundle.Files{}
		for file, text := range map[string]string{
			"scripts/requirements.txt": requirements, "scripts/more.txt": "lxml\n-r requirements.txt", "scripts/a.py": script,
			"package.json": project, "templates/app/package.json": `{"dependencies": {"react": "19"}}`,
		} {
			files[file] = []byte(save(text))
		}
		if list, notes := Declared(files); !slices.Equal(list, want) || len(notes) != 3 {
			t.Errorf("%s: got %q, with the notes %q", name, list, notes)
		}
	}
}

func FuzzDeclared(f *testing.F) {
	for _, text := range []string{requirements, script, project} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		list, _ := Declared(bundle.Files{"requirements.txt": data, "a.py": data, "package.json": data})
		for _, name := range list {
			if _, err := pkgname.Parse(name); err != nil {
				t.Fatalf("%q: %v", name, err)
			}
		}
	})
}

func TestABlockOverridesTheFiles(t *testing.T) {
	got := Overridden([]string{"pypi:Foo_Bar==0.1", "npm:foo-bar@1", "pypi:lxml"}, []string{"pypi:foo-bar>=2"})
	if want := []string{"npm:foo-bar@1", "pypi:lxml", "pypi:foo-bar>=2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
