//go:build unix

package command

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"cordon/internal/base/limits"
	"cordon/internal/dev/testenv"
	"cordon/runtime/internal/call"
	"cordon/runtime/internal/call/calltest"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

const patience = 60 * time.Second

// fixture is a skill with the default grant of proc.run, in a workspace that
// lies beside a home and a folder called outside.
type fixture struct {
	Options
	t               testing.TB
	log             *calltest.Recorder
	root, workspace string
	stateDir        string
	rule            *rights.ExecRule
}

func paths(patterns ...string) []rights.PathRule {
	rules := make([]rights.PathRule, len(patterns))
	for i, pattern := range patterns {
		rules[i].Pattern = pattern
	}
	return rules
}

func fixtureAt(t testing.TB, root string) *fixture {
	f := &fixture{t: t, log: new(calltest.Recorder), root: root, workspace: root + "/work"}
	f.Options = Options{
		Rights: &rights.Rights{
			Skill: "test", Workspace: f.workspace,
			Grant: rights.Grant{Exec: []rights.ExecRule{{Pattern: "**", Write: paths("**")}}},
			Deny:  append(paths("secrets/**"), rights.PathRule{Pattern: "**/{.env,*.pem,.ssh}", Liftable: true}),
		},
		Supervisor: f.log, Limits: call.Limits(limits.Limits{Output: 1 << 20}.OrDefaults()),
		Env: []string{"PATH=/usr/bin:/bin", "HOME=" + root + "/home"},
	}
	f.Unsettled = func(error) {}
	f.rule = &f.Rights.Grant.Exec[0]
	return f
}

func newFixture(t testing.TB, confined bool) *fixture {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	f := fixtureAt(t, root)
	f.write("readme", "hello\n", "../home/diary", "PRIVATE", "../outside/file", "PRIVATE")
	if !confined {
		f.findBwrap = noBwrap
	} else if err := Confinement(); err != nil {
		testenv.Missing(t, err.Error())
	}
	return f
}

// newStaged is a fixture whose commands are staged, and whose changes go through the journal.
func newStaged(t testing.TB) *fixture {
	t.Helper()
	f := newFixture(t, true)
	f.stage(t.TempDir())
	t.Cleanup(f.Stage.Close)
	if err := TryStaging(f.Stage, f.workspace, nil); err != nil {
		testenv.Missing(t, err.Error())
	}
	return f
}

func (f *fixture) stage(stateDir string) {
	f.stateDir, f.Stage = stateDir, NewStage(stateDir)
	f.Settle = func(ctx context.Context, files *rights.Rights, supervisor call.Supervisor, changes []vfs.Change) error {
		return journal.Commit(ctx, journal.Options{StateDir: stateDir, Rights: files, Supervisor: supervisor}, changes)
	}
}

func noBwrap() (string, error) { return "", errors.New("not in this test") }

// write makes executable files from pairs of a name in the workspace and a text.
func (f *fixture) write(pairs ...string) {
	f.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(f.workspace, pairs[i])
		f.check(os.MkdirAll(filepath.Dir(path), 0o755))
		f.check(os.WriteFile(path, []byte(pairs[i+1]), 0o755))
	}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(f.workspace, name))
	return string(data)
}

type outcome struct {
	result
	output string
}

func (f *fixture) exec(ctx context.Context, asked request, stdin string) (outcome, error) {
	header, _ := json.Marshal(asked)
	options := f.Options
	var unsettled error
	options.Unsettled = func(err error) { unsettled = err }
	header, body, err := Exec(options)(ctx, header, []byte(stdin))
	got := outcome{output: string(body)}
	if err == nil {
		err = errors.Join(json.Unmarshal(header, &got.result), unsettled)
	}
	return got, err
}

func shell(script string) request { return request{Argv: []string{"sh", "-c", script}} }

func (f *fixture) run(asked request) outcome {
	f.t.Helper()
	got, err := f.exec(f.t.Context(), asked, "")
	if err != nil {
		f.t.Fatalf("%q: %v", asked.Argv, err)
	}
	return got
}

// prints checks that a script succeeds with just this output.
func (f *fixture) prints(script, want string) {
	f.t.Helper()
	if got := f.run(shell(script)); got.Exit != 0 || got.output != want {
		f.t.Errorf("%s: exit %d and %q, want %q", script, got.Exit, got.output, want)
	}
}

// refuses checks that each script fails or has its changes refused, shows nothing private and changes nothing.
func (f *fixture) refuses(scripts ...string) {
	f.t.Helper()
	before := f.snapshot()
	for _, script := range scripts {
		got, err := f.exec(f.t.Context(), shell(script), "")
		if _, denied := errors.AsType[*call.DeniedError](err); !denied {
			f.check(err)
		}
		if got.Exit == 0 && err == nil || got.Exit == 127 || strings.Contains(got.output, "PRIVATE") {
			f.t.Errorf("%s: exit %d and %q", script, got.Exit, got.output)
		}
		if after := f.snapshot(); !maps.Equal(before, after) {
			f.t.Fatalf("%s changed\n%v to\n%v", script, before, after)
		}
	}
}

func (f *fixture) denied(asked request, cause rights.Cause) {
	f.t.Helper()
	_, err := f.exec(f.t.Context(), asked, "")
	denial, ok := errors.AsType[*call.DeniedError](err)
	if !ok || denial.Decision.Cause != cause {
		f.t.Fatalf("%+v: got %v, want a denial because %s", asked, err, cause)
	}
	if events := f.log.Events(); len(events) == 0 || events[len(events)-1].Denial != denial {
		f.t.Errorf("%+v: the denial was not observed", asked)
	}
}

func (f *fixture) fails(asked request, text string) {
	f.t.Helper()
	if _, err := f.exec(f.t.Context(), asked, ""); err == nil || !strings.Contains(err.Error(), text) {
		f.t.Errorf("got %v, want an error with %q", err, text)
	}
}

// snapshot describes everything below the fixture's root.
func (f *fixture) snapshot() map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil {
			var data []byte
			if info.Mode().IsRegular() {
				data, _ = os.ReadFile(path)
			}
			all[path[len(f.root):]] = info.Mode().String() + string(data)
		}
		return nil
	})
	return all
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatal("gave up waiting until " + what)
		}
	}
}

// lingering is the start of a script that leaves a child behind, which holds
// the file "alive" open and locked for as long as it lives.
const lingering = `exec 7>>alive; perl -e "open F, q(>>&=7); flock F, 2"; (trap "" TERM HUP; sleep 300) & echo yes >>alive; `

// lingers reports whether some process of a lingering script is alive.
func (f *fixture) lingers() bool {
	file, err := os.Open(f.workspace + "/alive")
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

func (f *fixture) awaitLingering() {
	f.t.Helper()
	f.eventually("the command has started", func() bool { return f.read("alive") != "" })
	if !f.lingers() {
		f.t.Fatal("the command holds no lock")
	}
}

func (f *fixture) awaitDeath() {
	f.t.Helper()
	f.eventually("every process has ended", func() bool { return !f.lingers() })
}

// bothWays runs test with and without bubblewrap.
func bothWays(t *testing.T, test func(*testing.T, *fixture)) {
	t.Run("unconfined", func(t *testing.T) { test(t, newFixture(t, false)) })
	if runtime.GOOS == "linux" {
		t.Run("confined", func(t *testing.T) { test(t, newFixture(t, true)) })
	}
}

// allWays is bothWays, and staged too.
func allWays(t *testing.T, test func(*testing.T, *fixture)) {
	bothWays(t, test)
	if runtime.GOOS == "linux" {
		t.Run("staged", func(t *testing.T) { test(t, newStaged(t)) })
	}
}
