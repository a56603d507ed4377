package command

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

func (f *fixture) wantSetAside(name string) {
	f.t.Helper()
	aside, _ := filepath.Glob(filepath.Join(f.workspace, name+".refused-*"))
	if _, err := os.Lstat(filepath.Join(f.workspace, name)); err == nil || len(aside) != 1 {
		f.t.Errorf("%s was not set aside: %v", name, f.snapshot())
	}
}

func (f *fixture) wantRefusal(err error, name string) {
	f.t.Helper()
	denial, ok := errors.AsType[*call.DeniedError](err)
	if !ok || denial.Decision.Target != name || !strings.HasPrefix(string(denial.Decision.Cause), string(rights.Protected)) {
		f.t.Errorf("got %v, want a refusal of %s", err, name)
	}
}

func TestProtectedNamesInSubfoldersAreSetAside(t *testing.T) {
	f := newFixture(t, true)
	f.write("pinned/.env", "PRIVATE")
	for name, script := range map[string]string{
		"a/b/.git":         "mkdir -p a/b/.git/hooks",
		"pinned/agent.hcl": "echo x >pinned/agent.hcl",
		"link/.git":        "mkdir link && ln -s .. link/.git",
		"case/Agent.LOCK":  "mkdir case && touch case/Agent.LOCK",
		"mimic/.cordon":    "mkdir mimic && mkdir -m 1700 mimic/.cordon && touch mimic/.cordon/x",
	} {
		_, err := f.exec(t.Context(), shell(script), "")
		f.wantRefusal(err, name)
		f.wantSetAside(name)
	}
}

func TestALongPathHidesNoProtectedName(t *testing.T) {
	f := newFixture(t, true)
	_, err := f.exec(t.Context(), shell(`perl -e 'for (1..30) { mkdir "d" x 200; chdir "d" x 200 or die } mkdir ".git"'`), "")
	f.wantRefusal(err, strings.Repeat(strings.Repeat("d", 200)+"/", 30)+".git")
	f.prints("echo later", "later\n")
}

func TestLockingAFolderHidesNoProtectedName(t *testing.T) {
	f := newFixture(t, true)
	_, err := f.exec(t.Context(), shell("mkdir -p a/b/.git && chmod 100 a/b && chmod 400 a"), "")
	f.wantRefusal(err, "a/b/.git")
	if info, err := os.Stat(f.workspace + "/a"); err != nil || info.Mode().Perm() != 0o400 {
		t.Errorf("the folder did not keep its mode: %v, %v", info, err)
	}
	f.check(os.Chmod(f.workspace+"/a", 0o700))
	f.check(os.Chmod(f.workspace+"/a/b", 0o700))
	f.wantSetAside("a/b/.git")
}

func TestTheSweepLeavesWhatIsNotPlanted(t *testing.T) {
	f := newFixture(t, true)
	f.write("old/.git/config", "mine", "edited/agent.hcl", "first", "other/file", "", "../outside/.git/config", "outside")
	c := f.jobs()
	id := c.begin("mkdir package && touch package/AGENTS.md && ln -s ../outside out && echo yes >up && sleep 300")
	f.eventually("the job runs", func() bool { return f.read("up") != "" })
	f.check(os.Rename(f.workspace+"/old", f.workspace+"/moved"))
	f.write("edited/draft", "second")
	f.check(os.Rename(f.workspace+"/edited/draft", f.workspace+"/edited/agent.hcl"))
	f.check(os.Mkdir(f.workspace+"/other/.cordon", 0o700|os.ModeSticky)) // another Cordon's placeholder
	if _, output := c.do("stop", id); output != "" {
		t.Errorf("got %q", output)
	}
	for name := range f.snapshot() {
		if strings.Contains(name, ".refused-") {
			t.Errorf("%s was set aside", name)
		}
	}
}

func TestAJobsRefusalIsReportedOnce(t *testing.T) {
	f := newFixture(t, true)
	c := f.jobs()
	c.await(c.begin("mkdir -p polled/.git"))
	c.do("list", 0)
	var denials []error
	for _, event := range f.log.Events() {
		if event.Denial != nil {
			denials = append(denials, event.Denial)
		}
	}
	if f.wantRefusal(errors.Join(denials...), "polled/.git"); len(denials) != 1 {
		t.Errorf("got %v", denials)
	}

	c.begin("mkdir -p forgotten/.git && echo yes >up && sleep 300")
	f.eventually("the job runs", func() bool { return f.read("up") != "" })
	f.wantRefusal(c.Close(), "forgotten/.git")
	f.wantSetAside("forgotten/.git")
}
