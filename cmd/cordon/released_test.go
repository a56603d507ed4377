//go:build unix

package main

// testdata/released holds a project and a home folder, byte for byte as the first release
// (d085d64) wrote them below /tmp/released. Never edit it: it stands for what users have.

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/ptytest"
)

// newReleasedDesk moves the sample to the test's folders. The state holds the project's
// path and hashes of it, so those change and nothing else does.
func newReleasedDesk(t *testing.T, script string) *desk {
	d := newDesk(t, script)
	dir, err := filepath.EvalSymlinks(d.dir)
	d.check(err)
	const written = "/tmp/released/project"
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	// A trust record's digest of a path that holds one file.
	trusted := func(project, file string) string {
		content, err := os.ReadFile("testdata/released/project/" + file)
		d.check(err)
		return hash(fmt.Sprintf("%s/%s\x00file %s\x00", project, file, hash(string(content))))
	}
	move := strings.NewReplacer(
		written, dir,
		trusted(written, "agent.lock"), trusted(dir, "agent.lock"),
		trusted(written, "skills/style/SKILL.md"), trusted(dir, "skills/style/SKILL.md"),
		hash(written+"/agent.hcl"), hash(dir+"/agent.hcl"),
		hash(written)[:32], hash(dir)[:32],
		hash(written)[:16], hash(dir)[:16],
	).Replace
	for from, to := range map[string]string{
		"project": dir, "home/state": filepath.Join(d.home, ".local", "state"), "home/cache": filepath.Join(d.home, ".cache"),
	} {
		sample := os.DirFS(filepath.Join("testdata", "released", from))
		d.check(fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(sample, name)
			d.writeAt(filepath.Join(to, move(name)), move(string(content)))
			return err
		}))
	}
	d.check(os.Chmod(filepath.Join(dir, "notes", "plan.md"), 0o644)) // as the undo journal has it
	return d
}

// wantRun runs Cordon with no terminal, and checks its status and all that it printed.
func (d *desk) wantRun(status int, want string, args ...string) {
	d.t.Helper()
	command := d.command("cordon", args...)
	out, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status || !bytes.Contains(out, []byte(want)) {
		d.t.Errorf("cordon %q: exit %d, want %d and %q:\n%s", args, got, status, want, out)
	}
}

// The project is still trusted, its lock holds, and its module runs under its grant.
func TestReleasedTrustLockAndSkills(t *testing.T) {
	d := newReleasedDesk(t, "text Noted.")
	d.wantRun(0, "Ship on Friday.", "run", "peek", "notes/plan.md")
	d.wantRun(3, "may not read private/code.txt", "run", "peek", "private/code.txt")
	d.wantRun(0, "Noted.", "-p", "~style tidy up")
	d.wantSent("Write short sentences.")
	d.wantRun(0, "", "skill", "sync")
	d.wantRun(0, "Ship on Friday.", "run", "peek", "notes/plan.md")
	lock, err := os.ReadFile("testdata/released/project/agent.lock")
	d.check(err)
	d.wantFile("agent.lock", string(lock))
}

func TestReleasedConversation(t *testing.T) {
	d := newReleasedDesk(t, "text Still 1234.")
	d.wantRun(0, "200 in (0 cached), 14 out", "--resume", "0c2090587657", "-p", "~status")
	d.wantRun(0, "private, since private/code.txt was read", "--continue", "-p", "~status")
	d.wantRun(0, "Still 1234.", "--continue", "-p", "say it again")
	d.wantSent("what is the door code?", "door code 1234", "The code is 1234.", "say it again")
	d.wantRun(0, "6 messages", "--continue", "-p", "~status")
}

func TestReleasedAuditLog(t *testing.T) {
	d := newReleasedDesk(t, "")
	d.wantRun(0, "Ship on Friday.", "run", "peek", "notes/plan.md") // a new record joins the old
	for _, field := range []string{
		`"action":"add"`, `"source":"./skills/style"`, `"read":["private/code.txt"]`, `"written":["notes/plan.md"]`,
		`"target":"private/code.txt"`, `"answer":"flag"`, `"branch":"prompt"`,
	} {
		d.wantRun(0, field, "--json", "audit")
	}
	d.wantRun(0, "private/code.txt", "audit", "--denied")
}

func TestReleasedUndoJournal(t *testing.T) {
	d := newReleasedDesk(t, "")
	d.wantRun(0, "notes/plan.md", "undo")
	d.wantFile("notes/plan.md", "Ship on Monday.\n")
}

func TestReleasedHistory(t *testing.T) {
	s := newReleasedDesk(t, "").open()
	s.Send(ptytest.Up + ptytest.Up)
	s.ExpectScreen("> ~read notes/plan.md")
	s.Send(ptytest.Enter)
	s.done("Ship on Friday.\n")
	s.leave()
}
