//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"cordon/internal/base/trust"
	"cordon/internal/session"
)

// These tests act on the program while it runs, which a script cannot.

// account is a home folder, with the workspace "work" in it.
type account struct {
	*testing.T
	home string
	env  []string
}

func newAccount(t *testing.T) account {
	a := account{T: t, home: t.TempDir()}
	variables, err := homeVariables(a.home)
	a.must(err)
	a.env = append(os.Environ(), variables...)
	a.write("work/a.txt", "text")
	return a
}

func (a account) must(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a account) write(name, text string) {
	name = filepath.Join(a.home, name)
	a.must(os.MkdirAll(filepath.Dir(name), 0o700))
	a.must(os.WriteFile(name, []byte(text), 0o600))
}

func (a account) cordon(args ...string) *exec.Cmd {
	command := exec.CommandContext(a.Context(), "cordon", args...)
	command.Dir, command.Env = filepath.Join(a.home, "work"), a.env
	return command
}

func (a account) run(args ...string) {
	a.Helper()
	if out, err := a.cordon(args...).CombinedOutput(); err != nil {
		a.Fatalf("cordon %q: %v\n%s", args, err, out)
	}
}

func TestReloadInPlace(t *testing.T) {
	a := newAccount(t)
	command := a.cordon("--json")
	in, err := command.StdinPipe()
	a.must(err)
	out, err := command.StdoutPipe()
	a.must(err)
	a.must(command.Start())
	defer func() { _, _ = in.Close(), command.Wait() }()
	results := json.NewDecoder(bufio.NewReader(out))
	expect := func(line string, code int, text string) {
		t.Helper()
		fmt.Fprintln(in, line)
		var r session.Result
		a.must(results.Decode(&r))
		if r.Exit != code || !strings.Contains(r.Output+r.Error, text) {
			t.Fatalf("%s gave %+v, want exit %d and %q", line, r, code, text)
		}
	}
	const mine = ".config/cordon/agent.hcl"

	expect("~read a.txt", 0, "text")
	a.write(mine, `deny = ["a.txt"]`)
	a.write("work/.cordon/commands/new.md", "Fresh.")
	expect("~read a.txt", 0, "text")
	expect("~reload", 0, "1 command")
	expect("~read a.txt", 3, "a deny rule covers it")
	expect("/new", 0, "Fresh.")
	expect("~status", 0, "since a.txt was read")

	a.write(mine, "deny = [")
	expect("~reload", 2, "nothing was reloaded")
	expect("~read a.txt", 3, "a deny rule covers it")

	a.write(mine, "")
	a.write("work/agent.hcl", `aliases = { show = "read a.txt" }`)
	expect("~reload", 3, "is not trusted")
	expect("~show", 2, "unknown command")
	a.run("trust")
	expect("~reload", 0, "Reloaded")
	expect("~show", 0, "text")
}

func TestAnInstallThatIsStoppedChangesNothing(t *testing.T) {
	// 130 shows that work which cannot be cancelled does not outlast a request to end.
	for signal, code := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGTERM: 130} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			a := newAccount(t)
			a.write("notes/SKILL.md", "Take notes.")
			// While this is held, an install stops between filling the cache and editing.
			unlock, err := trust.Open(filepath.Join(a.home, ".local/state/cordon")).Lock()
			a.must(err)
			add := a.cordon("skill", "add", "--accept", "../notes")
			a.must(add.Start())
			found := func(pattern string) []string {
				names, _ := filepath.Glob(filepath.Join(a.home, pattern))
				return names
			}
			for deadline := time.Now().Add(time.Minute); found(".cache/cordon/skills/*/SKILL.md") == nil; time.Sleep(5 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the cache was never filled")
				}
			}
			a.must(add.Process.Signal(signal))
			defer time.AfterFunc(time.Minute, func() { _ = add.Process.Kill() }).Stop()
			if err := add.Wait(); add.ProcessState.ExitCode() != code {
				t.Errorf("it ended with %v, want code %d", err, code)
			}
			unlock()
			if left := found(".config/cordon/*"); left != nil {
				t.Errorf("it left %q", left)
			}
			a.run("skill", "add", "--accept", "../notes")
			a.run("check", "--strict")
		})
	}
}

// A kill between the two files leaves a pin with no block.
func TestAnInstallIsRepeatedAfterOnlyItsLockWasWritten(t *testing.T) {
	a := newAccount(t)
	a.write("notes/SKILL.md", "Take notes.")
	a.run("skill", "add", "--accept", "../notes")
	a.must(os.Remove(filepath.Join(a.home, ".config/cordon/agent.hcl")))
	if a.cordon("skill", "show", "notes").Run() == nil {
		t.Error("a pin alone made the skill exist")
	}
	a.run("skill", "add", "--accept", "../notes")
	a.run("skill", "show", "notes")
}
