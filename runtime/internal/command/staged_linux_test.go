package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// deniedTargets returns what the supervisor was told is denied.
func (f *fixture) deniedTargets() (targets []string) {
	for _, event := range f.log.Events() {
		if event.Denial != nil {
			targets = append(targets, event.Target)
		}
	}
	slices.Sort(targets)
	return targets
}

// drops checks that a script's changes to just these names are refused.
func (f *fixture) drops(script string, names ...string) {
	f.t.Helper()
	earlier := f.deniedTargets()
	_, err := f.exec(f.t.Context(), shell(script), "")
	want := slices.Sorted(slices.Values(append(earlier, names...)))
	if got := f.deniedTargets(); !errors.As(err, new(*call.DeniedError)) || !slices.Equal(got, want) {
		f.t.Errorf("%s: got %v and denials of %q, want %q", script, err, got, want)
	}
}

func (f *fixture) writeQuestions() int {
	return len(slices.DeleteFunc(f.log.Questions(), func(q call.Question) bool { return q.Kind != rights.Write }))
}

func TestChangesWaitForTheAnswer(t *testing.T) {
	f := newStaged(t)
	before := f.snapshot()
	f.log.Answer = func(q call.Question) error {
		if q.Kind != rights.Write {
			return nil
		}
		if !maps.Equal(before, f.snapshot()) || q.Argv[0] != "sh" || len(q.Changes) != 2 {
			t.Errorf("asked %+v with the workspace %v", q, f.snapshot())
		}
		return &call.DeniedError{}
	}
	f.refuses("rm readme && touch new")
}

func TestAFailedCommandOffersItsChangesAndAKilledOneNone(t *testing.T) {
	f := newStaged(t)
	f.run(shell("touch failed; echo first; echo broke; exit 7"))
	if q := f.log.Questions()[1]; q.Exit != 7 || q.LastLine != "broke" {
		t.Errorf("asked %+v", q)
	}
	f.run(shell("touch killed; kill -9 $$"))
	ctx, cancel := context.WithCancel(t.Context())
	f.Live = writerFunc(cancel)
	if _, err := f.exec(ctx, shell("touch cancelled; echo up; sleep 300"), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	f.holdsOnly("failed", "readme")
}

type writerFunc func()

func (w writerFunc) Write(data []byte) (int, error) {
	w()
	return len(data), nil
}

func TestChangingNothingAsksNothing(t *testing.T) {
	f := newStaged(t)
	f.write("sub/a", "a\n")
	f.prints("cat readme >/tmp/x; sleep 0.02; cat /tmp/x >readme; : >>sub/a; chmod 755 sub/a; touch gone; rm gone; mkfifo pipe; mv sub x; mv x sub", "")
	if f.writeQuestions() != 0 {
		t.Errorf("asked %+v", f.log.Questions())
	}
	f.prints("touch readme", "")
	if f.writeQuestions() != 1 {
		t.Error("touch was lost")
	}
}

func TestDeniedFilesAreMissing(t *testing.T) {
	f := newStaged(t)
	f.write(".env", "PRIVATE", "app/conf/KEY.PEM", "PRIVATE", "secrets/a", "PRIVATE", "app/conf/plain", "plain\n")
	f.check(os.Symlink(".env", f.workspace+"/alias"))
	f.refuses("cat .env", "cat alias", "cat app/conf/KEY.PEM", "cat secrets/a", "grep -r PRIV .", "echo x >.env", "ln .env seen", "mkdir -p secrets/b", "echo x >new.pem")
	f.prints("ls -A . app/conf", ".:\nalias\napp\nreadme\n\napp/conf:\nplain\n")
	// What was not shown stays where it is, with the folders above it.
	f.drops(`perl -e 'rename "app", "moved" or die'`, "app/conf/KEY.PEM")
	if f.read("moved/conf/plain") != "plain\n" || f.read("app/conf/KEY.PEM") != "PRIVATE" || f.read("app/conf/plain")+f.read("moved/conf/KEY.PEM") != "" {
		t.Errorf("the workspace is now %v", f.snapshot())
	}
}

func TestAReadOnlyWorkspaceHoldsOnlyItsOwnNames(t *testing.T) {
	f := newStaged(t)
	f.check(os.Chmod(f.workspace, 0o555))
	defer func() { f.check(os.Chmod(f.workspace, 0o755)) }()
	f.prints("ls -A; cat *", "readme\nhello\n")
}

func TestManyDeniedFiles(t *testing.T) {
	f := newStaged(t)
	for i := range 2100 {
		f.write(fmt.Sprintf("keys/%d/a.pem", i), "PRIVATE")
	}
	f.prints("find keys -type f | wc -l", "0\n")
}

func TestProtectedNamesAreRefusedAndTheRestLands(t *testing.T) {
	f := newStaged(t)
	f.write("agent.hcl", "mine\n", "AGENTS.md", "mine\n", "sub/.cordon/x", "")
	f.prints("ls -A", "AGENTS.md\nagent.hcl\nreadme\nsub\n")
	f.drops("echo x >agent.hcl; rm AGENTS.md; echo x >agent.lock; mkdir -p a/.git/hooks; touch a/.git/hooks/x a/fine .cordon-apply-x; rm -r sub",
		"agent.hcl", "AGENTS.md", "agent.lock", "a/.git", ".cordon-apply-x", "sub/.cordon")
	f.holdsOnly("AGENTS.md", "a", "agent.hcl", "readme", "sub")
	if _, err := os.Stat(f.workspace + "/a/fine"); err != nil || f.read("agent.hcl") != "mine\n" {
		t.Errorf("the workspace is now %v", f.snapshot())
	}
}

func TestNoLinkStandsInForAProtectedPlace(t *testing.T) {
	f := newStaged(t)
	f.write("shared/prompts/a", "prompt")
	f.check(os.Symlink("readme", f.workspace+"/AGENTS.md"))
	f.check(os.Symlink("shared", f.workspace+"/team"))
	f.Rights.Protected = paths(f.workspace+"/team/prompts", f.workspace+"/other/prompts")
	f.refuses("echo x >AGENTS.md", "echo x >team/prompts/a", "ln -sfn . team", "ln -s shared other", "rm AGENTS.md")
}

func TestANameBelowAVeryLongPathIsRefused(t *testing.T) {
	f := newStaged(t)
	_, err := f.exec(t.Context(), shell(`perl -e 'for (1..30) { mkdir "d" x 200; chdir "d" x 200 or die } mkdir ".git"'`), "")
	if denial, ok := errors.AsType[*call.DeniedError](err); !ok || denial.Decision.Cause != tooDeep {
		t.Errorf("got %v", err)
	}
	f.prints("find . -name .git", "")
}

func TestSettingsHoldWithoutTheirCredentials(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		const settings = "\ufeffignore-scripts=true\r\n//r.example/:_authToken=PRIVATE\r\n; old PRIVATE\r\nregistry=https://me:PRIVATE@r.example/\r\n"
		const kept = "ignore-scripts=true\nregistry=https://r.example/\n"
		f.write(".npmrc", settings, "../home/.npmrc", settings, "secrets/.npmrc", settings)
		f.Rights.Deny = append(f.Rights.Deny, rights.PathRule{Pattern: "**/.npmrc", Liftable: true})
		f.prints("cat .npmrc ~/.npmrc", kept+kept)
		f.refuses("cat secrets/.npmrc", "echo x >>.npmrc")
	})
}

func TestAnEditMadeMeanwhileIsAConflict(t *testing.T) {
	f := newStaged(t)
	f.Live = writerFunc(func() {
		time.Sleep(20 * time.Millisecond) // a file's time is coarse
		f.write("readme", "theirs\n")
	})
	_, err := f.exec(t.Context(), shell("echo mine >readme; touch other; echo now"), "")
	if !errors.As(err, new(*journal.ConflictError)) || f.read("readme") != "theirs\n" {
		t.Errorf("got %v, and %q", err, f.read("readme"))
	}
	f.holdsOnly("readme")
}

func TestACommandSeesTheDraft(t *testing.T) {
	f := newStaged(t)
	f.write("old/a", "", "kept", "host\n")
	draft := t.TempDir()
	drafted := fixtureAt(t, draft+f.root)
	drafted.write("readme", "drafted\n", "new/b", "b\n", "new/.env", "PRIVATE")
	f.Draft = func() Layer { return Layer{Dir: draft, Removed: []string{f.workspace + "/old"}} }
	var got []string
	f.Settle = func(_ context.Context, _ *rights.Rights, _ call.Supervisor, changes []vfs.Change) error {
		for _, c := range changes {
			got = append(got, c.Path)
		}
		return nil
	}
	f.prints("ls -A . new; cat readme; rm new/b; echo hello >readme", ".:\nkept\nnew\nreadme\n\nnew:\nb\ndrafted\n")
	if slices.Sort(got); !slices.Equal(got, []string{"new/b", "readme"}) {
		t.Errorf("changes = %q", got)
	}
	if out := f.run(request{Argv: []string{"ls"}, Dir: "new"}); out.output != "b\n" {
		t.Errorf("in a drafted folder: %+v", out)
	}
}

// replace saves a file as editors do.
func (f *fixture) replace(name, text string) {
	f.write("../saving", text)
	f.check(os.Rename(f.root+"/saving", f.workspace+"/"+name))
}

func (c jobClient) awaitOutput(id int, text string) (output string) {
	c.t.Helper()
	c.eventually("the job prints "+text, func() bool {
		_, output = c.do("output", id)
		return strings.Contains(output, text)
	})
	return output
}

const untilGo = "echo up; until [ -e go ]; do sleep 0.02; done; "

func TestAJobSeesLaterEditsAndOffersOnlyItsOwn(t *testing.T) {
	f := newStaged(t)
	f.write("gone", "", "agent.hcl", "first", ".env", "PRIVATE", "sub/a", "")
	c := f.jobs()
	id := c.begin("cat readme gone new/a .env 2>/dev/null; echo built >out; " + untilGo + "cat readme new/a .env sub/late.pem; ls -A; echo x >agent.hcl")
	c.awaitOutput(id, "up")
	f.holdsOnly(".env", "agent.hcl", "gone", "readme", "sub")
	f.replace("readme", "edited\n")
	f.replace("agent.hcl", "second")
	f.replace(".env", "PRIVATE again")
	f.check(os.Remove(f.workspace + "/gone"))
	f.write("new/a", "new\n", "sub/late.pem", "PRIVATE")
	f.Stage.Refresh(nil)
	f.write("go", "")
	_, output := c.await(id)
	if !strings.Contains(output, "edited\nnew\n") || strings.Contains(output, "PRIVATE") || strings.Contains(output, "gone") {
		t.Errorf("the job printed %q", output)
	}
	if f.read("out") != "built\n" || f.read("agent.hcl") != "second" || !slices.Equal(f.deniedTargets(), []string{"agent.hcl"}) {
		t.Errorf("denied %q, and the workspace is now %v", f.deniedTargets(), f.snapshot())
	}
	f.holdsOnly(".env", "agent.hcl", "go", "new", "out", "readme", "sub")
}

func TestAJobSeesALargeChange(t *testing.T) {
	f := newStaged(t)
	c := f.jobs()
	id := c.begin("ls many 2>/dev/null; " + untilGo + "ls many | wc -l")
	c.awaitOutput(id, "up")
	for i := range 700 {
		f.write(fmt.Sprintf("../many/%d", i), "")
	}
	f.write("../many/a.pem", "PRIVATE")
	f.check(os.Rename(f.root+"/many", f.workspace+"/many"))
	f.Stage.Refresh(nil)
	f.write("go", "")
	if _, output := c.await(id); output != "up\n700\n" || f.writeQuestions() != 0 {
		t.Errorf("the job printed %q, and %d changes were asked about", output, f.writeQuestions())
	}
}

// A dev server watches each of its files with inotify.
func TestAJobsWatcherHearsOfEdits(t *testing.T) {
	f := newStaged(t)
	c := f.jobs()
	id := c.begin(fmt.Sprintf(`perl -e '$| = 1; $name = "readme"; open W, "<&=", syscall(%d, 0); syscall(%d, fileno W, $name, %d);
		do { open F, $name; print <F> } while sysread W, $event, 4096'`, unix.SYS_INOTIFY_INIT1, unix.SYS_INOTIFY_ADD_WATCH, unix.IN_MODIFY))
	c.awaitOutput(id, "hello")
	for _, text := range []string{"second", "third"} {
		f.replace("readme", text)
		c.awaitOutput(id, text)
	}
	c.do("stop", id)
	if f.writeQuestions() != 0 {
		t.Error("a stopped job offered changes")
	}
}

func TestAHostsSocketDoesNotConnect(t *testing.T) {
	f := newStaged(t)
	c := f.jobs()
	id := c.begin(untilGo + `perl -MSocket -e 'socket S, AF_UNIX, SOCK_STREAM, 0; print connect(S, pack_sockaddr_un("s")) ? "connected" : "refused"'`)
	c.awaitOutput(id, "up")
	t.Chdir(f.workspace) // a socket's path is short
	listener, err := net.Listen("unix", "s")
	f.check(err)
	defer listener.Close()
	f.write("go", "")
	if _, output := c.await(id); output != "up\nrefused" {
		t.Errorf("the job printed %q", output)
	}
}

func TestADirectJobDoesNotOutliveAGuard(t *testing.T) {
	for _, name := range []string{"agent.hcl", ".env"} {
		f := newFixture(t, true)
		f.write(name, "first")
		c := f.jobs()
		id := c.begin("echo up; sleep 300")
		c.awaitOutput(id, "up")
		f.replace(name, "second")
		if _, output := c.await(id); !strings.Contains(output, name+" was replaced") {
			t.Errorf("the job printed %q", output)
		}
	}
}

func TestAProgramOffersEachChangeOnce(t *testing.T) {
	f := newStaged(t)
	orders, give, _ := os.Pipe()
	answers, answer, _ := os.Pipe()
	defer give.Close()
	p, err := Start(t.Context(), f.Options, []string{"sh"}, "", Streams{Stdin: orders, Stdout: answer}, true)
	f.check(err)
	defer p.Stop()
	do := func(script string) (output string, err error) {
		fmt.Fprintf(give, "echo \"$(%s).\"\n", script)
		_, _ = fmt.Fscanln(answers, &output)
		return output, p.Offer(t.Context(), f.Options)
	}
	if _, err := do("mkdir d; echo one >d/a; rm readme"); err != nil || f.read("d/a") != "one\n" {
		t.Fatalf("got %v and %v", err, f.snapshot())
	}
	f.log.Answer = func(call.Question) error { return &call.DeniedError{} }
	if _, err := do("echo two >d/a; touch b"); err == nil {
		t.Error("a refused change gave no error")
	}
	if output, err := do("cat d/a; ls b readme 2>/dev/null"); output != "one." || err != nil {
		t.Errorf("after the refusal: %q, %v", output, err)
	}
	f.holdsOnly("d")
}

func TestNothingIsLeftWhenCordonIsKilled(t *testing.T) {
	f := newStaged(t)
	f.Stage.Close()
	host := f.host("rm readme; touch made; sleep 300")
	f.check(host.Start())
	f.eventually("the command has written", func() bool {
		found, _ := filepath.Glob(f.stateDir + "/stage/*/writes-*/*/made")
		inMemory, _ := filepath.Glob("/proc/[0-9]*/root" + f.stateDir + "/stage/*/memory/writes-*/*/made")
		return len(found)+len(inMemory) > 0
	})
	f.check(host.Process.Kill())
	_ = host.Wait()
	f.eventually("the stage is empty", func() bool { left, _ := os.ReadDir(f.stateDir + "/stage"); return len(left) == 0 })
	f.holdsOnly("readme")
}

func tree(root string) map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		info, _ := entry.Info()
		data, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content, _ := os.ReadFile(path)
			data = string(content)
		}
		all[path[len(root):]] = info.Mode().String() + data
		return nil
	})
	return all
}

func TestStagedAndDirectGiveTheSameTree(t *testing.T) {
	f := newStaged(t)
	direct := f.root + "/direct"
	name := rapid.SampledFrom([]string{"a", "b", "c", "a/a", "a/b", "b/a", "a/a/a", "a/b/c"})
	operation := rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"echo $N >$A", "echo $N >>$A", ": >$A", "mkdir -p $A", "mkdir -p $A", "rm -f $A", "rm -rf $A", "rmdir $A",
			"cp -RP $A t && cp -RP t $B; rm -rf t", // a copy into itself would depend on the order of inodes
			`perl -e 'rename "$A", "$B"'`, `perl -e 'rename "$A", "$B"'`, "ln -s nowhere$N $A", "chmod 750 $A", "chmod 1755 $A/.",
		}).Draw(t, "form")
		return strings.NewReplacer("$A", name.Draw(t, "a"), "$B", name.Draw(t, "b"), "$N", fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "n"))).Replace(form)
	})
	rapid.Check(t, func(t *rapid.T) {
		for _, dir := range []string{f.workspace, direct} {
			f.check(errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o755)))
			f.write("../"+filepath.Base(dir)+"/a/b/c", "old\n", "../"+filepath.Base(dir)+"/c", "old\n")
		}
		before := tree(f.workspace)
		script := strings.Join(rapid.SliceOfN(operation, 1, 12).Draw(t, "operations"), "; ")
		native := exec.Command("sh", "-c", script)
		native.Dir = direct
		_ = native.Run() // many operations fail, alike in both
		asked := f.writeQuestions()
		if _, err := f.exec(context.Background(), shell(script), ""); err != nil {
			t.Fatal(err)
		}
		if got, want := tree(f.workspace), tree(direct); !maps.Equal(got, want) {
			t.Fatalf("staged gave\n%v\nand direct\n%v", got, want)
		}
		if f.writeQuestions() > asked {
			if _, err := journal.Undo(f.stateDir, f.workspace); err != nil || !maps.Equal(tree(f.workspace), before) {
				t.Fatalf("undo gave %v and\n%v", err, tree(f.workspace))
			}
		}
	})
}
