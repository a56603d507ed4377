package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
)

func TestALargeChangeHidesNothingThatMatters(t *testing.T) {
	tree := Tree{"src/main.go": "old\n", "logs/keep": "k"}
	for i := range 60 {
		tree[fmt.Sprint("build/", i)], tree[fmt.Sprint("logs/", i)] = "b", "l"
	}
	s, stateDir := setUp(t, tree)
	c := Start(t, s.workspace, writeAll)
	OK(t, c.Mkdir("src/deps", 0o777))
	for i := range 60 {
		OK(t, c.Unlink(fmt.Sprint("build/", i)))
		OK(t, c.Unlink(fmt.Sprint("logs/", i)))
		OK(t, c.WriteFile(fmt.Sprint("src/deps/", i), "d"))
	}
	OK(t, c.Rmdir("build"))
	for _, name := range []string{"src/main.go", "src/new.go", "src/deps/AGENTS.md"} {
		OK(t, c.WriteFile(name, "new\n"))
	}
	changes, err := c.Changes()
	Must(t, err)
	source := filepath.Join(Tree{"run": "r"}.Make(t), "run")
	changes = append(changes, vfs.Change{Path: "src/deps/run", Source: source, HasPerm: true, Perm: 0o755}, vfs.Change{Path: "src/deps/home", Link: "/home"})
	plan, err := NewPlan(t.Context(), stateDir, s.workspace, changes)
	Must(t, err)

	var lines []string
	covered := 0
	for _, item := range plan.Question.Summary {
		lines = append(append(lines, item.Text), item.Notes...)
		covered += len(item.Paths)
		if strings.Contains(item.Diff, "+new") == strings.Contains(item.Text, "files") {
			t.Errorf("%s has the diff %q", item.Text, item.Diff)
		}
	}
	want := []string{
		"delete build/: 60 files, 60 B", "delete in logs/: 60 files, 60 B", "create src/deps/: 62 files, 61 B",
		"executable src/deps/run", `link src/deps/home to "/home"`, "create src/deps/AGENTS.md", "modify src/main.go", "create src/new.go",
	}
	for i := range 60 {
		want = append(want, fmt.Sprint("delete logs/", i))
	}
	slices.Sort(lines)
	slices.Sort(want)
	if !slices.Equal(lines, want) || covered != len(changes) {
		t.Errorf("%d of %d changes are shown as\n%s", covered, len(changes), strings.Join(lines, "\n"))
	}
}

// BenchmarkInstall applies and undoes a tree of 50,000 files of 4 KiB, on a real disk.
func BenchmarkInstall(b *testing.B) {
	b.Setenv("TMPDIR", "/var/tmp")
	for range b.N {
		b.StopTimer()
		s, _ := setUp(b, Tree{})
		sources := Tree{}.Make(b)
		changes := []vfs.Change{{Path: "modules", Folder: true}}
		for i := range 50_000 {
			dir := fmt.Sprint("modules/p", i/10)
			if i%10 == 0 {
				changes = append(changes, vfs.Change{Path: dir, Folder: true}, vfs.Change{Path: dir + "/lib", Folder: true})
			}
			source := filepath.Join(sources, fmt.Sprint(i))
			Must(b, os.WriteFile(source, make([]byte, 4096), 0o644))
			changes = append(changes, vfs.Change{Path: fmt.Sprint(dir, "/lib/", i), Source: source, HasPerm: true, Perm: 0o644})
		}
		c := Start(b, s.workspace, writeAll)
		start := b.Elapsed()
		b.StartTimer()
		Must(b, s.commit(b.Context(), Options{Rights: c.Rights, Supervisor: c}, changes))
		applied := b.Elapsed()
		_, err := s.undo()
		Must(b, err)
		b.ReportMetric((applied - start).Seconds(), "s/apply")
		b.ReportMetric((b.Elapsed() - applied).Seconds(), "s/undo")
	}
}
