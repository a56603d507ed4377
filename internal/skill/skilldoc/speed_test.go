package skilldoc

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/base/frontmatter"
)

// BenchmarkList finds 1,000 skills of 4 KiB. Its peer only reads their files.
func BenchmarkList(b *testing.B) {
	root := b.TempDir()
	var paths []string
	for i := range 1000 {
		text := fmt.Sprintf("---\nname: skill-%d\ndescription: Does job number %d well, when somebody asks for it.\n---\n\n", i, i)
		paths = append(paths, write(b, root, fmt.Sprintf("skill-%d/SKILL.md", i), text+strings.Repeat("Take the next step — with care.\n", 120)))
	}
	for name, find := range finders {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if docs, _ := find([]string{root}); len(docs) != len(paths) {
					b.Fatal(len(docs))
				}
			}
		})
	}
	b.Run("os.ReadFile", func(b *testing.B) {
		for b.Loop() {
			for _, path := range paths {
				if _, err := os.ReadFile(path); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
}

func write(t testing.TB, root, name, text string) string {
	t.Helper()
	path := filepath.Join(root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var finders = map[string]func([]string) ([]Doc, []frontmatter.FileError){"whole files": readWhole, "List": List}
