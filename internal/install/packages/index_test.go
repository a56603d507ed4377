package packages

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// newHome leaves the test with no settings of the machine's user.
func newHome(t *testing.T, files map[string]string) string {
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if prefix, _, _ := strings.Cut(strings.ToUpper(name), "_"); slices.Contains([]string{"PIP", "UV", "NPM", "XDG"}, prefix) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(home, name), []byte(text), 0o600))
	}
	return home
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestThePersonsIndexes(t *testing.T) {
	want := []string{"https://a.test/simple", "https://b.test/x"}
	for file, text := range map[string]string{
		".config/pip/pip.conf": "\ufeff[global]\r\nindex-url = https://me:pw@a.test/simple/\r\n# index-url = https://old.test\r\nextra-index-url =\r\n  https://b.test/x\r\n",
		".config/uv/uv.toml":   "[[index]]\nurl = 'https://b.test/x'\n[[index]]\nurl = 'https://me:pw@a.test/simple'\ndefault = true\n",
	} {
		newHome(t, map[string]string{file: text})
		from, err := pythonAccess()
		check(t, err)
		if !slices.Equal(from.indexes, want) || len(from.rules) != 2 || len(from.secrets) != 1 {
			t.Errorf("%s: got %+v", file, from)
		}
	}

	newHome(t, map[string]string{".npmrc": "registry=https://a.test/\n@acme:registry=https://b.test/npm/\n//b.test/:_authToken=${TOKEN}\n"})
	t.Setenv("TOKEN", "hunter2")
	from, err := nodeAccess()
	check(t, err)
	if first := from.rules[0]; len(from.secrets) != 1 || from.secrets["index0"] != "Bearer hunter2" || first.Pattern != "https://b.test/**" || from.rules[1].Headers != nil {
		t.Errorf("got %+v", from)
	}
}
