//go:build unix

package draft

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/runtime/rights"
)

var samples = []string{"", "a\n", "a\nb", "a\r\nb\r\n", "b\n\xff\n", "\x00binary" + strings.Repeat("\x01z", 99), "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "0\n2\n3\n4\n5\n6\n7\n8\n0\n"}

// mutate does a random thing to a real folder. Most are refused, which is no matter.
func mutate(random *rand.Rand, dir string) {
	pick := func() string {
		path := dir
		for range 1 + random.IntN(3) {
			if info, err := os.Lstat(path); err != nil || !info.IsDir() {
				break
			}
			path = filepath.Join(path, []string{"a", "b", "é \"c"}[random.IntN(3)])
		}
		return path
	}
	switch path := pick(); random.IntN(9) {
	case 0, 1, 2:
		_ = os.WriteFile(path, []byte(samples[random.IntN(len(samples))]), 0o644)
	case 3, 4:
		_ = os.Mkdir(path, 0o755)
	case 5:
		_ = os.RemoveAll(path)
	case 6:
		_ = os.Rename(path, pick())
	case 7:
		_ = os.Chmod(path, 0o755)
	case 8:
		_ = os.Symlink(fmt.Sprint("no/where", random.IntN(2)), path)
	}
}

// describe is a Snapshot that marks the executable files.
func describe(t T, dir string) Tree {
	tree := Snapshot(t, dir)
	for name := range tree {
		if info, _ := os.Lstat(filepath.Join(dir, name)); info.Mode().IsRegular() && info.Mode()&0o100 != 0 {
			tree[name] = "*" + tree[name]
		}
	}
	return tree
}

// difference gives the changes from one description to another, as a command's would be.
func (d *Draft) difference(t T, was, is Tree) (changes []vfs.Change) {
	host := &nofollow.Walker{Base: d.workspace}
	defer host.Close()
	all := maps.Clone(was)
	maps.Copy(all, is)
	for name := range all {
		old, existed := was[name]
		now, exists := is[name]
		if old == now && existed == exists {
			continue
		}
		found, err := host.Find(name)
		Must(t, err)
		c := vfs.Change{Path: name, Before: vfs.StampOf(found.Info), Folder: now == Folder, HasPerm: true, Perm: 0o755}
		if target, isLink := strings.CutPrefix(now, "-> "); isLink {
			c.Link = target
		} else if exists && !c.Folder {
			text, executable := strings.CutPrefix(now, "*")
			c.Source = filepath.Join(Tree{"s": text}.Make(t), "s")
			if !executable {
				c.Perm = 0o644
			}
		}
		changes = append(changes, c)
	}
	return changes
}

// laid is what a command's overlay would show.
func (d *Draft) laid(t T) Tree {
	tree := describe(t, d.workspace)
	dir, gone := d.Tree()
	if dir == "" {
		return tree
	}
	above := describe(t, filepath.Join(dir, d.workspace))
	maps.DeleteFunc(tree, func(name, _ string) bool {
		for ; name != "."; name = filepath.Dir(name) {
			if kind, has := above[name]; has && kind != Folder || slices.Contains(gone, filepath.Join(d.workspace, name)) {
				return true
			}
		}
		return false
	})
	maps.Copy(tree, above)
	return tree
}

func without(tree Tree, drop func(content string) bool) Tree {
	tree = maps.Clone(tree)
	maps.DeleteFunc(tree, func(_, content string) bool { return drop(content) })
	return tree
}

func TestADraftGivesWhatWorkingDirectlyWould(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "git")
	}
	for seed := range uint64(40) {
		same := func(what string, got, want Tree) {
			t.Helper()
			if !maps.Equal(got, want) {
				t.Fatalf("seed %d: %s\n%q\nwant\n%q", seed, what, got, want)
			}
		}
		d, direct, patched := setUp(t, Tree{}), Tree{}.Make(t), Tree{}.Make(t)
		for _, dir := range []string{d.workspace, direct, patched} {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 30 {
				mutate(random, dir)
			}
		}
		random, first := rand.New(rand.NewPCG(seed, 1)), describe(t, direct)
		for range 6 {
			was := describe(t, direct)
			for range 4 {
				mutate(random, direct)
			}
			Must(t, d.joinCall(t, d.start(t, writeAll), d.difference(t, was, describe(t, direct))...))
			if random.IntN(3) == 0 {
				d = d.reopen(t)
			}
			same("a command sees", d.laid(t), describe(t, direct))
			same("a module sees", walk(t, d.start(t, writeAll)), without(Snapshot(t, direct), func(s string) bool { return strings.HasPrefix(s, "-> ") }))
		}
		same("the workspace holds", describe(t, d.workspace), first)

		var patch strings.Builder
		if _, err := Patch(d.stateDir, d.workspace, &patch); err == nil && patch.Len() > 0 {
			pruneEmpty(patched) // git knows no empty folder, and will not put a file over a tree of them
			git := exec.Command("git", "apply")
			git.Dir, git.Stdin, git.Env = patched, strings.NewReader(patch.String()), []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(patched)}
			if output, err := git.CombinedOutput(); err != nil {
				t.Fatalf("seed %d: %v\n%s\n%s", seed, err, output, patch.String())
			}
		}
		isFolder := func(s string) bool { return s == Folder }
		same("the patch gives", without(describe(t, patched), isFolder), without(describe(t, direct), isFolder))

		changes := d.review(t).Changes
		d.applyAll(t)
		same("applying gives", describe(t, d.workspace), describe(t, direct))
		if len(changes) > 0 {
			_, err := journal.Undo(d.stateDir, d.workspace)
			Must(t, err)
		}
		same("one undo gives", describe(t, d.workspace), first)
	}
}

func pruneEmpty(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if path := filepath.Join(dir, e.Name()); e.IsDir() {
			pruneEmpty(path)
			_ = os.Remove(path)
		}
	}
}

func TestADraftedLinkIsJudgedByItsTarget(t *testing.T) {
	d := setUp(t, Tree{"secret": "s", "open/a": "a"})
	outside := Tree{"x": "x"}.Make(t)
	Must(t, d.joinCall(t, d.start(t, writeAll),
		vfs.Change{Path: "open/in", Link: "a"}, vfs.Change{Path: "open/up", Link: "../secret"}, vfs.Change{Path: "open/out", Link: outside}))
	c := d.start(t, rights.Grant{Read: Rules("open/**")})
	for name, want := range map[string]string{"open/in": "a", "open/up": "", "open/out/x": ""} {
		if got, _ := c.ReadFile(name); got != want {
			t.Errorf("%s reads as %q", name, got)
		}
	}
	// A job that ends late may still take the link for a folder.
	source := filepath.Join(Tree{"y": "y"}.Make(t), "y")
	if err := d.joinCall(t, d.start(t, writeAll), vfs.Change{Path: "open/out/y", Source: source}); err == nil {
		t.Error("a file joined below a link")
	}
	Tree{"x": "x"}.Check(t, outside)
}

func TestReadOnlyFoldersJoinAndGo(t *testing.T) {
	d := setUp(t, Tree{})
	for _, name := range []string{"cache/a", "cache/b"} {
		source := filepath.Join(Tree{"s": "s"}.Make(t), "s")
		Must(t, d.joinCall(t, d.start(t, writeAll),
			vfs.Change{Path: "cache", Folder: true, HasPerm: true, Perm: 0o555}, vfs.Change{Path: name, Source: source, HasPerm: true, Perm: 0o444 | fs.ModeSetuid}))
	}
	for name, want := range map[string]fs.FileMode{"cache": fs.ModeDir | 0o555, "cache/b": 0o444} {
		if info, err := os.Lstat(d.contentPath(name)); err != nil || info.Mode() != want {
			t.Errorf("%s is %v (%v)", name, info, err)
		}
	}
	_, err := d.Discard()
	Must(t, err)
	Tree{}.Check(t, d.mirror(d.workspace))
}
