//go:build linux

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"cordon/internal/dev/ptytest"
	"cordon/internal/dev/testenv"
)

func newServerDesk(t *testing.T, grant string) *desk {
	testenv.Require(t, "bwrap")
	d := newDesk(t, "")
	d.configure("mcp \"t\" {\n  command = [\"mcptest\"]\n  grant { " + grant + " }\n}\n")
	return d
}

func TestTerminalShowsAServersWrite(t *testing.T) {
	d := newServerDesk(t, `write = ["**"]`)
	s := d.open()
	s.enter("~t.write a.txt refused")
	s.answer(sayNo, "+refused")
	s.done("the user said no")
	s.enter("~t.read a.txt") // the server does not keep what was refused
	s.done("no such file")
	s.enter("~t.write a.txt agreed")
	s.answer(sayYes, "+agreed")
	s.done("Changed a.txt")
	d.wantFile("a.txt", "agreed\n")
	s.enter("~undo")
	s.done("a.txt")
	s.enter("~t.read a.txt")
	s.done("no such file")

	s.Send("~t.struc" + ptytest.Tab + "--" + ptytest.Tab)
	s.ExpectScreen("--loud")
	s.Send("ra" + ptytest.Tab + "2" + ptytest.Enter)
	s.done(`{"ratio":2}`)
	s.leave()
}

func TestTerminalShowsAServersQuestionAsItsOwn(t *testing.T) {
	s := newServerDesk(t, "").open("--yes")
	s.enter("~t.ask")
	s.answer(sayNo, "The MCP server t asks this itself", "Cordon needs your colour.")
	s.done("decline")
	s.enter("~t.ask")
	s.answer(sayYes, "Answer t?")
	s.Expect("t asks: colour")
	s.Send("green" + ptytest.Enter)
	s.done("accept map[colour:green]")
	s.neverShowed("colour.\x1b[2J")
	s.leave()
}

func TestTerminalCancelsAServersCall(t *testing.T) {
	// One that can write is stopped, as that alone drops the cancelled call's writes.
	for grant, next := range map[string]string{"": "call 2", `write = ["**"]`: "call 1"} {
		t.Run(next, func(t *testing.T) {
			d := newServerDesk(t, grant)
			s := d.open("--yes")
			s.enter("~t.count")
			s.done("call 1")
			s.enter("~t.hang hung.txt")
			s.Expect("1 of 2 waiting")
			s.Send(ptytest.CtrlC)
			s.done("Cancelled.")
			s.enter("~t.count")
			s.done(next)
			d.wantFile("hung.txt", "")
			s.leave()
		})
	}
}

func TestAServerRunsUnconfinedOnlyIfAPersonAgrees(t *testing.T) {
	d := newServerDesk(t, "")
	program, err := exec.LookPath("mcptest")
	d.check(err)
	d.env = append(d.env, "PATH="+filepath.Dir(program)) // which has no bwrap
	d.write("policy.hcl", "ceiling { unconfined_commands = false }")

	s := d.start("--yes", "run", "t.count")
	s.answer(sayNo, "unconfined")
	s.exits(3)
	s = d.start("mcp", "add", "other", "--accept", "--", "mcptest")
	s.answer(sayNo, "unconfined")
	s.exits(3)
	s = d.start("--policy", "policy.hcl", "run", "t.count")
	s.Expect("policy.hcl")
	s.exits(3)

	s = d.open()
	s.enter("~t.count")
	s.answer(sayYes, "unconfined")
	s.done("call 1")
	s.enter("~t.count")
	s.done("call 2")
	s.leave()
}

func TestAServerDiesWithCordon(t *testing.T) {
	testenv.Require(t, "bwrap")
	d, mark := newDesk(t, ""), rand.Text()
	// The shell would outlast the end of the server's input.
	d.configure(fmt.Sprintf(`mcp "t" { command = ["sh", "-c", "mcptest; sleep 600; :", %q] }`, mark))
	isRunning := func() bool {
		lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range lines {
			if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(mark)) {
				return true
			}
		}
		return false
	}
	s := d.open()
	s.enter("~t.count")
	s.done("call 1")
	if !isRunning() {
		t.Fatal("the server was not found")
	}
	d.check(s.command.Process.Kill())
	for deadline := time.Now().Add(time.Minute); isRunning(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the server still runs")
		}
	}
}
