package draft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/runtime/rights"
)

var writeAll = rights.Grant{Write: Rules("**")}

func setUp(t T, tree Tree) *Draft { return open(t, Tree{}.Make(t), tree.Make(t)) }

func open(t T, stateDir, workspace string) *Draft {
	d := New(stateDir, workspace)
	t.Cleanup(func() { d.Close() })
	return d
}

// reopen is the next process.
func (d *Draft) reopen(t T) *Draft {
	Must(t, d.Close())
	next := open(t, d.stateDir, d.workspace)
	if err := next.Resume(""); !errors.Is(err, ErrNone) {
		Must(t, err)
	}
	return next
}

func (d *Draft) start(t T, grant rights.Grant) *Call {
	return StartWith(t, vfs.Options{Rights: &rights.Rights{Workspace: d.workspace, Grant: grant}, DiskLimit: 1 << 30, Layer: d})
}

func (d *Draft) joinCall(t T, c *Call, more ...vfs.Change) error {
	changes, err := c.Changes()
	Must(t, err)
	return d.Join(background, journal.Options{Rights: c.Rights, Supervisor: c}, append(changes, more...))
}

// write has one call give files that content, or remove them for "".
func (d *Draft) write(t T, files Tree) {
	t.Helper()
	c := d.start(t, writeAll)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch files[name] {
		case "":
			OK(t, c.Unlink(name))
		case Folder:
			OK(t, c.Mkdir(name, 0o777))
		default:
			OK(t, c.WriteFile(name, files[name]))
		}
	}
	Must(t, d.joinCall(t, c))
}

func (d *Draft) review(t T) *Review {
	t.Helper()
	r, err := d.Review(background)
	Must(t, err)
	return r
}

func (d *Draft) applyAll(t T) {
	t.Helper()
	_, err := d.Apply(background, d.review(t), nil, "")
	Must(t, err)
}

// walk reads all that c sees, as the host's walk and search do.
func walk(t T, c *Call) Tree {
	tree := Tree{}
	var visit func(dir *vfs.Tree, prefix string)
	visit = func(dir *vfs.Tree, prefix string) {
		defer dir.Close()
		entries, err := dir.List()
		Must(t, err)
		for _, e := range entries {
			if name := prefix + e.Name(); e.Type().IsDir() {
				tree[name] = Folder
				sub, err := dir.Sub(e)
				Must(t, err)
				visit(sub, name+"/")
			} else if e.Type().IsRegular() {
				file, err := dir.Open(e)
				Must(t, err)
				data, err := io.ReadAll(file)
				Must(t, errors.Join(err, file.Close()))
				tree[name] = string(data[:dir.Size(e)])
			}
		}
	}
	top, err := c.OpenTree(".")
	Must(t, err)
	visit(top, "")
	return tree
}

func TestEachCallKeepsItsOwnRights(t *testing.T) {
	d := setUp(t, Tree{"open/a": "1"})
	d.write(t, Tree{"open/a": "2", "secret": "s", "hidden": Folder, "hidden/b": "b"})
	narrow := rights.Grant{Write: Rules("open/**")}
	reader := d.start(t, narrow)
	if got, want := walk(t, reader), (Tree{"open": Folder, "open/a": "2"}); !maps.Equal(got, want) {
		t.Errorf("the reader sees %q", got)
	}
	if !slices.Equal(reader.Done(rights.Read), []string{"open/a"}) {
		t.Errorf("the flow rules hear of %q", reader.Done(rights.Read))
	}
	if _, err := reader.ReadFile("secret"); err == nil {
		t.Error("a drafted file was read without the right")
	}

	writer := d.start(t, narrow)
	OK(t, writer.WriteFile("open/c", "c"))
	if err := d.joinCall(t, writer, vfs.Change{Path: "secret"}); !errors.As(err, new(*call.DeniedError)) {
		t.Errorf("a change outside the grant gives %v", err)
	}
	// The right to remove a folder is not one to remove what another call put into it.
	if err := d.joinCall(t, d.start(t, rights.Grant{Write: Rules("hidden")}), vfs.Change{Path: "hidden"}); !errors.As(err, new(*call.DeniedError)) {
		t.Errorf("removing a folder gives %v", err)
	}
	d.applyAll(t)
	Tree{"open": Folder, "open/a": "2", "secret": "s", "hidden": Folder, "hidden/b": "b"}.Check(t, d.workspace)
}

func TestWhatIsPostponedIsAskedAfterARestart(t *testing.T) {
	d := setUp(t, Tree{})
	d.write(t, Tree{"free": "f"})
	if d.review(t).Ask {
		t.Error("nothing was postponed")
	}
	c := d.start(t, writeAll)
	c.Answer = func(q call.Question) error { q.Postpone("rules", "it instructs"); return nil }
	OK(t, c.WriteFile("rules", "1"))
	Must(t, d.joinCall(t, c))
	Must(t, d.Ran("make test", true))
	d.write(t, Tree{"rules": "2"}) // a call that need not ask does not clear the mark
	r := d.reopen(t).review(t)
	if !r.Ask || !slices.Equal(r.NeedsPerson, []string{"it instructs"}) || r.Commands[0] != (call.Result{Command: "make test", Passed: true, Outdated: true}) {
		t.Errorf("the review is %+v", r.Review)
	}
}

func TestAnEditMadeMeanwhileLosesNeitherSide(t *testing.T) {
	d := setUp(t, Tree{"edit": "1", "gone": "g", "touched": "t", "same": "s", "dir/x": "x", "lost/y": "y", "edit.draft": "older"})
	d.write(t, Tree{"edit": "draft", "gone": "", "touched": "T", "same": "S", "made": "draft", "dir/x": "", "lost/z": "z"})
	c := d.start(t, writeAll)
	OK(t, c.Rmdir("dir"))
	Must(t, d.joinCall(t, c))
	stale := d.review(t)

	Tree{"edit": "mine", "gone": "wanted", "same": "S", "made": "mine", "dir/new": "n"}.Write(t, d.workspace)
	Must(t, os.Chtimes(filepath.Join(d.workspace, "touched"), time.Time{}, time.Unix(1, 0)))
	Must(t, os.RemoveAll(filepath.Join(d.workspace, "lost")))
	if _, err := d.Apply(background, stale, nil, ""); !errors.Is(err, ErrChanged) {
		t.Errorf("an old review gives %v", err)
	}
	if conflicts := d.review(t).Conflicts; len(conflicts) != 5 {
		t.Errorf("the conflicts are\n%s", strings.Join(conflicts, "\n"))
	}
	d.applyAll(t)
	Tree{
		"edit": "mine", "edit.draft": "older", "edit.draft2": "draft", "gone": "wanted", "touched": "T", "same": "S",
		"made": "mine", "made.draft": "draft", "dir": Folder, "dir/new": "n", "lost.draft": Folder, "lost.draft/z": "z",
	}.Check(t, d.workspace)
}

func TestWhatJoinsDuringAReviewIsNotApplied(t *testing.T) {
	d := setUp(t, Tree{})
	d.write(t, Tree{"a": "seen"})
	r := d.review(t)
	d.write(t, Tree{"a": "evil"})
	if _, err := d.Apply(background, r, nil, ""); !errors.Is(err, ErrChanged) {
		t.Errorf("got %v", err)
	}
	Tree{}.Check(t, d.workspace)
}

func TestChosenFilesBringTheirFolders(t *testing.T) {
	d := setUp(t, Tree{"old": "o"})
	d.write(t, Tree{"new": Folder, "new/a": "a", "new/b": "b", "old": ""})
	_, err := d.Apply(background, d.review(t), []string{"new/a"}, "")
	Must(t, err)
	Tree{"new": Folder, "new/a": "a", "old": "o"}.Check(t, d.workspace)
	d = d.reopen(t)
	d.applyAll(t)
	Tree{"new": Folder, "new/a": "a", "new/b": "b"}.Check(t, d.workspace)
	Must(t, d.Close())
	Tree{}.Check(t, d.drafts())
}

func TestAKillLeavesEachCallWholeOrOut(t *testing.T) {
	d := setUp(t, Tree{"b": "old"})
	d.write(t, Tree{"a": "1"})
	c := d.start(t, writeAll)
	OK(t, c.WriteFile("a", "22"))
	OK(t, c.Unlink("b"))
	changes, err := c.Changes()
	Must(t, err)
	entries, _, err := d.stage(background, changes)
	Must(t, err)
	line, err := record{Entries: entries}.line()
	Must(t, err)
	stored := Snapshot(t, d.dir)
	for cut, want := range map[int]Tree{0: {"a": "1", "b": "old"}, len(line) - 1: {"a": "1", "b": "old"}, len(line): {"a": "22"}} {
		killed := maps.Clone(stored)
		killed[logFile] += string(line[:cut])
		next := open(t, Tree{}.Make(t), d.workspace)
		killed.Write(t, filepath.Join(next.drafts(), filepath.Base(d.dir)))
		Must(t, next.Resume(""))
		if got := walk(t, next.start(t, writeAll)); !maps.Equal(got, want) {
			t.Errorf("with %d bytes of the record, calls see %q", cut, got)
		}
	}
}

func TestADraftHasOneHolderAndAnOwner(t *testing.T) {
	d := setUp(t, Tree{})
	d.Collect("first")
	d.write(t, Tree{"a": "1\n"})
	other := open(t, d.stateDir, d.workspace)
	var patch strings.Builder
	_, err := Patch(d.stateDir, d.workspace, &patch)
	if busy := other.Resume(""); !errors.Is(busy, ErrBusy) || other.Kept() != 0 || !strings.Contains(patch.String(), "+1\n") {
		t.Errorf("while it is held: %v, and the patch %q (%v)", busy, patch.String(), err)
	}
	Must(t, d.Close())
	if err := other.Resume("second"); !errors.Is(err, ErrNone) || other.Kept() != 1 {
		t.Errorf("for another owner: %v", err)
	}
	Must(t, other.Resume("first"))
}

func TestStoredFormat(t *testing.T) {
	const sample = `{"version":1,"kept_for":"c","who":"the model","what":["file.write"],"entries":[{"path":"dir","kind":"folder"},` +
		`{"path":"new","kind":"file","size":3,"ask":true}]}` + "\n" + `{"version":1,"commands":[{"command":"make","passed":true}]}` + "\n"
	for log, want := range map[string]string{
		sample: "",
		strings.ReplaceAll(sample, `"size":3`, `"size":30`): "is damaged",
		`{"version":2,"entries":{}}` + "\n":                 "upgrade Cordon",
		"{\n":                                               "is damaged",
		`{"version":1,"entries":[null]}` + "\n":             "is damaged",
	} {
		d := setUp(t, Tree{})
		stored := &Draft{workspace: d.workspace, dir: filepath.Join(d.drafts(), journal.Key(d.workspace)+".A")}
		Tree{logFile: log}.Write(t, stored.dir)
		Tree{"new": "new"}.Write(t, stored.mirror(d.workspace))
		err := d.Resume("c")
		if err == nil {
			_, err = d.Review(background)
		}
		if want == "" {
			d.applyAll(t)
			Tree{"dir": Folder, "new": "new"}.Check(t, d.workspace)
		} else if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", log, err)
		}
	}
}

var background = context.Background()

// BenchmarkReading reads 2,000 files, of which a draft holds none or half. The
// two alternate, so that their ratio holds under load.
func BenchmarkReading(b *testing.B) {
	tree, edits := Tree{}, Tree{}
	for i := range 2000 {
		name := fmt.Sprintf("src/p%d/f%d", i/20, i)
		tree[name] = strings.Repeat("x", 4096)
		if i%2 == 0 {
			edits[name] = strings.Repeat("y", 4096)
		}
	}
	d := setUp(b, tree)
	d.write(b, edits)
	for name, read := range map[string]func(*Call){
		"walk": func(c *Call) { walk(b, c) },
		"open": func(c *Call) {
			for name := range tree {
				_, err := c.ReadFile(name)
				Must(b, err)
			}
		},
	} {
		b.Run(name, func(b *testing.B) {
			var spent [2]time.Duration
			for b.Loop() {
				for i, c := range []*Call{Start(b, d.workspace, writeAll), d.start(b, writeAll)} {
					start := time.Now()
					read(c)
					spent[i] += time.Since(start)
					c.Close()
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "draft/none")
		})
	}
}
