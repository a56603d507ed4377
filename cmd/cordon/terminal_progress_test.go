//go:build linux

package main

import (
	"strings"
	"testing"

	"cordon/internal/dev/ptytest"
	"cordon/internal/dev/testenv"
)

func TestTerminalShowsACommandsLastLinesAsItRuns(t *testing.T) {
	testenv.Require(t, "bwrap")
	d := newDesk(t, `call proc_run {"command": ["sh", "-c", "seq -f line-%g 9; sleep 600"]}`)
	s := d.open("--yes")
	s.enter("build it")
	s.ExpectScreen("  | line-5\n  | line-6\n  | line-7\n  | line-8\n  | line-9")
	s.Send(ptytest.CtrlC)
	s.done("Cancelled.")
	if strings.Contains(s.Screen(), "| line-") {
		t.Errorf("the lines were left behind:\n%s", s.Screen())
	}
	s.leave()
}

func TestPromptCompletesAnAttachment(t *testing.T) {
	d := newDesk(t, "text Read it.")
	d.write("my notes/today.md", "buy milk\n")
	s := d.open()
	s.Send("see @my" + ptytest.Tab + ptytest.Tab + ptytest.Enter)
	s.done("Read it.")
	s.ExpectScreen(`> see @"my notes/today.md"`)
	d.wantSent("buy milk")
	s.leave()
}
