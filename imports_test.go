package cordon_test

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reached adds to seen all that a package of this module imports through others of it.
func reached(t *testing.T, path string, seen map[string]bool) map[string]bool {
	t.Helper()
	if seen[path] {
		return seen
	}
	seen[path] = true
	if dir, ours := strings.CutPrefix(path+"/", "cordon/"); ours {
		found, err := build.ImportDir(filepath.Clean(dir), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, next := range found.Imports {
			reached(t, next, seen)
		}
	}
	return seen
}

// docs/architecture.md says the same in words.
func TestImportsPointOneWay(t *testing.T) {
	for library, want := range map[string][]string{
		"config":         {"internal/base/hclfile", "internal/base/hostpath", "internal/base/limits", "internal/base/pkgname", "internal/base/printable", "internal/base/textfile", "internal/base/trust", "runtime/rights"},
		"router":         {"internal/base/words"},
		"usercmd":        {"internal/base/frontmatter", "internal/base/hostpath", "internal/base/placeholder", "internal/base/textfile", "internal/base/words"},
		"runtime":        {"internal/base/hostpath", "internal/base/limits", "internal/base/textdiff", "internal/base/textfile", "runtime/rights"},
		"runtime/rights": nil,
	} {
		var got []string
		for path := range reached(t, "cordon/"+library, map[string]bool{}) {
			if name, ours := strings.CutPrefix(path, "cordon/"); ours && name != library && !strings.HasPrefix(name, library+"/internal/") {
				got = append(got, name)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s imports %q, want %q", library, got, want)
		}
	}
}
