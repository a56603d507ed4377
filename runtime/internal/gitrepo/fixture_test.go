//go:build unix

package gitrepo

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// A fixture has real git work on a copy of its files, laid out as a sandbox
// would show them, and judges the difference.
type fixture struct {
	*testing.T
	root, workspace string
	rights          func(*rights.Rights)
}

type outcome struct {
	output, summary, refusals string
	kept                      []vfs.Change
	view                      *View
}

// newFixture makes a repository at ws with one commit, and runs setup there.
func newFixture(t *testing.T, setup string) *fixture {
	testenv.Require(t, "git")
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := &fixture{T: t, root: dir + "/root", workspace: dir + "/root/ws", rights: func(*rights.Rights) {}}
	check(t, os.MkdirAll(f.workspace, 0o755))
	check(t, os.Mkdir(dir+"/home", 0o755))
	check(t, os.WriteFile(dir+"/home/.gitconfig", []byte("[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"), 0o644))
	f.host("git init -q; echo a > a.txt; git add .; git commit -qm first\n" + setup)
	return f
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) home() string { return filepath.Dir(f.root) + "/home" }

func (f *fixture) shell(script string, env ...string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = f.workspace, append(env, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C")
	output, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (f *fixture) host(script string) string {
	f.Helper()
	return f.shell(script, "HOME="+f.home())
}

func (f *fixture) open() *View {
	r := &rights.Rights{Skill: "run", Workspace: f.workspace, Deny: []rights.PathRule{{Pattern: "**/.env*", Liftable: true}}}
	r.Grant.Exec = []rights.ExecRule{{Pattern: "**", Write: []rights.PathRule{{Pattern: "**"}}, Git: true}}
	f.rights(r)
	_, command := r.Exec([]string{"sh"})
	return Open(Options{Command: command, Env: []string{"HOME=" + f.home()}})
}

func (f *fixture) snapshot() map[string]fs.FileInfo {
	infos := map[string]fs.FileInfo{}
	check(f, filepath.Walk(f.root, func(name string, info fs.FileInfo, err error) error {
		infos[name] = info
		return err
	}))
	return infos
}

func (f *fixture) run(script string) outcome {
	f.Helper()
	o := outcome{view: f.open()}
	var masked, unseen, entries []string
	for name, info := range f.snapshot() {
		switch readable := o.view.readable(name); {
		case readable && info.Name() == ".git":
			entries = append(entries, name)
		case !readable && !info.IsDir() && isWithin(f.workspace, name):
			masked = append(masked, name)
		case !readable && !info.IsDir():
			unseen = append(unseen, name)
		}
	}
	standIns := o.view.StandIns(Sight{Replaced: masked, Gits: entries})
	home, aside := f.TempDir(), f.TempDir()
	for name, content := range o.view.Home() {
		check(f, os.MkdirAll(filepath.Dir(home+"/"+name), 0o755))
		check(f, os.WriteFile(home+"/"+name, content, 0o644))
	}
	f.host("cp -pR " + f.root + " " + aside + "/host")
	for _, name := range unseen {
		check(f, os.Remove(name))
	}
	for _, name := range masked {
		check(f, os.WriteFile(name, []byte("a mask\n"), 0o644))
	}
	for name, s := range standIns {
		check(f, os.WriteFile(name, s, 0o644))
	}
	f.host("find " + f.root + " -type f -exec touch -t 200001010000 {} +")
	before := f.snapshot()
	o.output = f.shell(script, append(o.view.Env(), "HOME="+home)...)
	after := f.snapshot()
	check(f, os.Rename(f.root, aside+"/upper"))
	check(f, os.Rename(aside+"/host", f.root))

	verdict := o.view.Judge(f.differences(o.view, before, after, aside+"/upper"))
	refusals := verdict.Refusals
	for _, c := range verdict.Kept {
		if d := verdict.Files.Write(c.Path); d.Allowed {
			o.kept = append(o.kept, c)
		} else {
			refusals = append(refusals, d)
		}
	}
	for _, d := range refusals {
		o.refusals += d.String() + "\n"
	}
	for _, s := range Summarize(f.workspace, o.kept) {
		o.summary += s.Folder + ":\n" + s.Text
	}
	f.apply(o.kept)
	return o
}

func (f *fixture) differences(v *View, before, after map[string]fs.FileInfo, upper string) (changes []vfs.Change) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		was, is, moved := before[name], after[name], upper+strings.TrimPrefix(name, f.root)
		c := vfs.Change{Path: v.name(name)}
		switch {
		case !isWithin(f.workspace, name) && !v.readable(name):
			continue
		case is == nil:
		case was != nil && was.Mode() == is.Mode() && (is.IsDir() || was.ModTime().Equal(is.ModTime())):
			continue
		case is.IsDir():
			c.Folder = true
		case is.Mode().IsRegular():
			c.Source = moved
		default:
			c.Link, _ = os.Readlink(moved)
		}
		changes = append(changes, c)
	}
	return changes
}

func (f *fixture) apply(changes []vfs.Change) {
	for _, c := range slices.Backward(changes) {
		if err := os.Remove(resolve(f.workspace, c.Path)); kindOf(c) == absent {
			check(f, err)
		}
	}
	for _, c := range changes {
		switch name := resolve(f.workspace, c.Path); {
		case c.Folder:
			check(f, os.Mkdir(name, 0o755))
		case c.Link != "":
			check(f, os.Symlink(c.Link, name))
		case c.Source != "":
			check(f, os.Rename(c.Source, name))
		case c.Content != nil:
			var data bytes.Buffer
			_, err := io.Copy(&data, c.Content)
			check(f, err)
			check(f, os.WriteFile(name, data.Bytes(), 0o644))
		}
	}
}

// succeed runs a script of which nothing may be refused.
func (f *fixture) succeed(script string) outcome {
	f.Helper()
	o := f.run(script)
	f.equal(o.refusals, "")
	return o
}

func (f *fixture) equal(got, want string) {
	f.Helper()
	if got != want {
		f.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func (f *fixture) contains(got string, wants ...string) {
	f.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			f.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
